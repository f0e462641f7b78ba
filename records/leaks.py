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
    """Predictors that give an outcome away become follow-up, whatever they are called."""
    outcomes = [
        reading.read(raw.column(reading.name))
        for reading in mapping.columns
        if reading.role == "outcome" and reading.coding
    ]

    def checked(reading: Reading) -> Reading:
        flag = reading.role == "condition" and reading.coding
        use = (reading.role, reading.kind) == ("attribute", "number")
        suspect = flag or (use and roles.is_service_use(reading.name))
        if not outcomes or not suspect or match_name(reading.name, trusted):
            return reading
        values = raw.column(reading.name)
        read = reading.read(values) if flag else cells.numbers(values, decimal=".", strict=False)
        leaks = any(_gives_away(read, outcome) for outcome in outcomes)
        return reading.with_role("follow_up") if leaks else reading

    return mapping.changed(columns=tuple(map(checked, mapping.columns)))


def _gives_away(values: pd.Series, outcome: pd.Series) -> bool:
    """Whether a condition is the outcome again, or a measure of use counts the outcome itself.

    Such a count is above zero for every patient with the event, and for few of the others.
    """
    is_flag = pd.api.types.is_bool_dtype(values)
    event, no_event = _true(outcome), _true(~outcome)
    events, others = np.count_nonzero(event), np.count_nonzero(no_event)
    if min(events, others) < _EVENTS:
        return False
    held = _true(values if is_flag else values > 0)
    with_event, without = np.count_nonzero(held & event), np.count_nonzero(held & no_event)
    if is_flag:
        return (with_event, without) in ((events, 0), (0, others))
    return with_event == events and without < others / 2


def _true(flags: pd.Series) -> Mask:
    return flags.to_numpy() if flags.dtype == bool else flags.to_numpy(bool, na_value=False)
