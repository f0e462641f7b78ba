"""Keeping what happened after the index date from being used to predict it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from impactibility.analytics.values import Mask
from impactibility.records import cells, roles
from impactibility.records.headers import match_name
from impactibility.records.mapping import Mapping, Reading
from impactibility.records.raw import RawTable

# With fewer events than this, a column can follow the outcome by chance.
_EVENTS = 30


def without_leaks(raw: RawTable, mapping: Mapping, *, trusted: Sequence[str] = ()) -> Mapping:
    """Predictors that give an outcome away, or are named for its year, become follow-up."""
    targets = [r for r in mapping.columns if r.role == "outcome" and r.coding]
    known = (r.changed(strict=False).read(raw.column(r.name)) for r in targets)
    outcomes = [(_true(flags), _true(~flags)) for flags in known]
    year = max((roles.year_in(r.name) for r in targets), default=0)

    def leaks(reading: Reading) -> bool:
        if year and roles.year_in(reading.name) >= year:
            return True
        if reading.role == "condition" and reading.coding:
            values = reading.read(raw.column(reading.name))
        elif reading.kind == "number" and roles.is_use(reading.name):
            values = cells.numbers(raw.column(reading.name), decimal=".", strict=False)
        else:
            return False
        return any(_gives_away(values, *outcome) for outcome in outcomes)

    def checked(reading: Reading) -> Reading:
        suspect = reading.predicts and reading.role != "score"
        if suspect and not match_name(reading.name, trusted) and leaks(reading):
            return reading.with_role("follow_up")
        return reading

    return mapping.with_each(checked) if targets else mapping


def _gives_away(values: pd.Series, event: Mask, no_event: Mask) -> bool:
    """Whether a condition is the outcome again, or a measure of use counts the outcome itself.

    Such a count is above zero for every patient with the event, and for few of the others.
    """
    is_flag = pd.api.types.is_bool_dtype(values)
    events, others = np.count_nonzero(event), np.count_nonzero(no_event)
    if min(events, others) < _EVENTS:
        return False
    held = _true(values if is_flag else values > 0)
    with_event, without = np.count_nonzero(held & event), np.count_nonzero(held & no_event)
    if is_flag:
        return (with_event, without) in ((events, 0), (0, others))
    return bool(with_event == events and without < others / 2)


def _true(flags: pd.Series) -> Mask:
    return flags.to_numpy() if flags.dtype == bool else flags.to_numpy(bool, na_value=False)
