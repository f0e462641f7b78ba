"""A scenario: whom to rank, how, for how many places, at what cost. It lives in the URL."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainSerializer, ValidationError

from impactibility.analytics.allocation import Allocation
from impactibility.analytics.business import Assumptions
from impactibility.analytics.capacity import Capacity
from impactibility.analytics.cohort import Selection
from impactibility.analytics.enrolment import TieBreak
from impactibility.analytics.errors import InputError, explain
from impactibility.analytics.rankings import AnyMethod
from impactibility.analytics.rankings.published import Published
from impactibility.analytics.values import Value
from impactibility.workspace.datasets import DEMO

_PLAIN_TEXT = ("dataset", "study", "capacity")
_MAX_PARAMETER = 20_000

CapacityText = Annotated[
    Capacity,
    BeforeValidator(lambda given: Capacity.parse(given) if isinstance(given, str) else given),
    PlainSerializer(str),
]


class Scenario(Value):
    """`study` names a stored study of routine records. `comparator` is drawn beside `method`."""

    dataset: str = DEMO
    study: str = ""
    selection: Selection = Selection()
    method: AnyMethod = Published()
    comparator: AnyMethod | None = None
    capacity: CapacityText = Capacity()
    tie_break: TieBreak = TieBreak()
    allocation: Allocation = Allocation()
    costs: Assumptions = Assumptions()

    def with_setting(self, path: str, value: Any) -> Self:
        """A copy with one setting changed, named like `method.min_share`."""
        settings = self.model_dump(mode="json")
        *parents, name = path.split(".")
        holder = settings
        for parent in parents:
            holder = holder.get(parent) if isinstance(holder, dict) else None  # type: ignore[assignment]
        if not isinstance(holder, dict):
            raise InputError(f"A scenario has no setting called '{path}'.")
        holder[name] = value.model_dump(mode="json") if isinstance(value, Value) else value
        return self._checked(settings)

    def to_query(self) -> dict[str, str]:
        """The dataset, and each other part that differs from its default."""
        query = {"dataset": self.dataset}
        for name, field in type(self).model_fields.items():
            part = getattr(self, name)
            if part == field.default:
                continue
            if name in _PLAIN_TEXT:
                query[name] = str(part)
            else:
                kind = {"kind": part.kind} if hasattr(part, "kind") else {}
                changed = part.model_dump(mode="json", exclude_defaults=True)
                query[name] = json.dumps(kind | changed, separators=(",", ":"))
        return query

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        settings: dict[str, Any] = {}
        for name in cls.model_fields.keys() & query.keys():
            text = query[name][:_MAX_PARAMETER]
            try:
                settings[name] = text if name in _PLAIN_TEXT else json.loads(text)
            except (ValueError, RecursionError):
                raise InputError(f"The link's '{name}' is damaged. Was it copied whole?") from None
        return cls._checked(settings)

    @classmethod
    def _checked(cls, settings: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise explain(error) from error
