"""How a file's columns become a patient table. It is saved, and offered for next month's file."""

from typing import Literal

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.analytics.table import Role
from impactibility.analytics.values import Value
from impactibility.records import cells
from impactibility.records.cells import Coding
from impactibility.records.cells.codings import levels, listed
from impactibility.records.cells.figures import DecimalMark
from impactibility.records.headers import match_name

Kind = Literal["text", "yes_no", "number", "date"]
Keep = Literal["first", "last"]
_KIND_OF_ROLE: dict[str, Kind] = {
    "id": "text",
    "condition": "yes_no",
    "outcome": "yes_no",
    "score": "number",
}


class Reading(Value):
    """One column's role, and how its cells are read. `None` is a question not yet answered."""

    name: str
    role: Role | Literal["ignore"]
    kind: Kind = "text"
    coding: Coding | None = None
    day_first: bool | None = None
    decimal: DecimalMark | None = None
    label: str = ""

    def with_role(self, role: Role | Literal["ignore"]) -> "Reading":
        return self.changed(role=role, kind=_KIND_OF_ROLE.get(role, self.kind))

    def read(self, values: pd.Series) -> pd.Series:
        """The column typed by kind: `category`, nullable `boolean`, a number or a date."""
        if self.kind == "text":
            return cells.categories(values)
        if self.kind == "date":
            return cells.dates(values, day_first=self.day_first)
        if self.kind == "number":
            read = cells.numbers(values, decimal=self.decimal)
            whole = (
                self.role != "score" and (read == read.round()).all() and read.abs().max() < 1e15
            )
            return read.astype("int64") if whole else read
        if self.coding is None and (found := levels(values)):
            mend = (
                "Say which values count as the event (--event)"
                if self.role == "outcome"
                else "Recode it as 0 and 1, or say which values mean yes on the Data page"
            )
            raise InputError(
                f"Column '{values.name}' is not yes/no: it has {listed(found)}. {mend}."
            )
        return cells.yes_no(values, self.coding)


class Mapping(Value):
    """With no id among the columns, patients are numbered by row.

    `keep` says which of a patient's differing rows stands for them, in the order of the column
    `order_by`, or else of the file. Without it, such rows are refused.
    """

    version: Literal[1] = 1
    columns: tuple[Reading, ...]
    keep: Keep | None = None
    order_by: str | None = None

    @property
    def id(self) -> Reading | None:
        return next((reading for reading in self.columns if reading.role == "id"), None)

    def reading(self, name: str) -> Reading | None:
        by_name = {reading.name: reading for reading in self.columns}
        return by_name.get(match_name(name, by_name) or "")

    def with_reading(self, new: Reading) -> "Mapping":
        """One column read differently. A new id takes the role from the old one."""

        def replaced(old: Reading) -> Reading:
            if old.name == new.name:
                return new
            return old.with_role("ignore") if old.role == new.role == "id" else old

        return self.changed(columns=tuple(map(replaced, self.columns)))
