"""A first guess at how to read each column, from its values, its name and last month's file."""

import re
from collections.abc import Callable
from typing import TypeVar

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.records import cells, roles
from impactibility.records.cells.codings import ONE_TWO, STANDARD_CODINGS, ZERO_ONE, levels
from impactibility.records.cells.figures import DecimalMark, is_written
from impactibility.records.headers import match_name
from impactibility.records.mapping import Kind, Mapping, Reading
from impactibility.records.raw import RawTable

T = TypeVar("T")
_OUTCOME_LEVELS = 6


def propose(raw: RawTable, previous: Mapping | None = None) -> Mapping:
    """Columns that `previous` knows keep their role, coding and spelling."""
    mapping = _fresh(raw)
    if previous is None:
        return mapping
    names = list(raw.columns)
    known = {match_name(reading.name, names): reading for reading in previous.columns}
    keeps_id = any(name and reading.role == "id" for name, reading in known.items())
    columns = []
    for new in mapping.columns:
        if new.name in known:
            new = _carried_over(known[new.name], new, raw.columns[new.name])
        elif new.role == "id" and keeps_id:
            new = new.with_role("ignore")
        columns.append(new)
    order_by = previous.order_by if match_name(previous.order_by or "", names) else None
    keep = previous.keep if order_by == previous.order_by else None
    return Mapping(columns=tuple(columns), keep=keep, order_by=order_by)


def _fresh(raw: RawTable) -> Mapping:
    samples = {name: raw.sample(name) for name in raw.columns}
    # One program wrote the whole file, so one column's habits settle what another leaves open.
    decimal = _agreed({cells.decimal_mark(sample) for sample in samples.values()})
    day_first = _agreed({cells.day_comes_first(sample) for sample in samples.values()})
    readings = []
    for name, values in raw.columns.items():
        coding = cells.propose_coding(values)
        reading = Reading(
            name=name, role="attribute", coding=coding, label=raw.labels.get(name, "")
        )
        kind = _kind(reading, values, samples[name], decimal)
        reading = reading.changed(kind=kind, decimal=decimal, day_first=day_first)
        readings.append(_with_role(reading, samples[name]))
    if not any(reading.role == "outcome" for reading in readings):
        readings = [_death_as_outcome(reading) for reading in readings]
    mapping = Mapping(columns=tuple(readings))
    patient_id = mapping.reading(_patient_id(raw) or "")
    return mapping.with_reading(patient_id.with_role("id")) if patient_id else mapping


def _agreed(shown: set[T | None]) -> T | None:
    shown -= {None}
    return shown.pop() if len(shown) == 1 else None


def _kind(
    reading: Reading, values: pd.Series, sample: pd.Series, decimal: DecimalMark | None
) -> Kind:
    name, coding = reading.name, reading.coding
    if values.dtype.kind == "M":
        return "date"
    if coding in (ZERO_ONE, ONE_TWO):
        counts = re.search(r"^(n|num|number) | counts?$|^age$", roles.words(name))
        if not counts and not roles.is_code(name):
            return "yes_no"
    elif coding and roles.words(name) not in ("sex", "gender"):
        return "yes_no"
    written = cells.text(sample).dropna()
    if written.empty:
        return "text"
    numeric = _all_numbers(sample, decimal)
    if (not numeric or roles.is_date(name)) and _all_dates(sample) and _all_dates(values):
        return "date"
    if not numeric or roles.is_code(name) or written.str.fullmatch("0[0-9]{2,}").any():
        return "text"
    return "number" if not is_written(values) or _all_numbers(values, decimal) else "text"


def _all_numbers(values: pd.Series, decimal: DecimalMark | None) -> bool:
    return _readable(lambda: cells.numbers(values, decimal=decimal or "."))


def _all_dates(values: pd.Series) -> bool:
    return _readable(lambda: cells.dates(values, day_first=True))


def _readable(read: Callable[[], pd.Series]) -> bool:
    try:
        return bool(read().count())
    except InputError:
        return False


def _with_role(reading: Reading, sample: pd.Series) -> Reading:
    name, kind = reading.name, reading.kind
    distinct = cells.text(sample).nunique()
    if not distinct and roles.is_event(name):
        return reading.with_role("outcome")
    if not distinct or roles.is_row_number(name):
        return reading.with_role("ignore")
    if kind == "yes_no":
        if roles.is_event(name) or roles.is_later(name):
            return reading.with_role("outcome")
        not_clinical = roles.is_death(name) or roles.is_allocation(name)
        return reading if not_clinical else reading.with_role("condition")
    if kind == "text" and roles.is_event(name) and distinct <= _OUTCOME_LEVELS:
        return reading.with_role("outcome")
    if kind == "number" and roles.is_score(name) and "outcome" not in roles.words(name):
        return reading.with_role("score")
    if roles.is_later(name) or roles.is_death(name):
        return reading.with_role("follow_up")
    # Names, addresses and record numbers identify a person and describe no group.
    identifies = kind == "text" and len(sample) >= 50 and distinct > 0.9 * len(sample)
    return reading.with_role("ignore") if identifies else reading


def _death_as_outcome(reading: Reading) -> Reading:
    """Beside an admission, death is a reason to exclude. On its own, it is what is predicted."""
    dies = reading.kind == "yes_no" and roles.is_death(reading.name)
    return reading.with_role("outcome") if dies and "alive" not in reading.name.lower() else reading


def _patient_id(raw: RawTable) -> str | None:
    if named := roles.patient_id_among(list(raw.columns)):
        return named
    name, first = next(iter(raw.columns.items()))
    id_like = roles.is_code(name) or not _all_numbers(raw.sample(name), None)
    return name if id_like and first.nunique() == raw.rows else None


def _carried_over(old: Reading, new: Reading, values: pd.Series) -> Reading:
    """A standard coding follows the file; one that the user chose is asked again if it must be."""
    if old.kind == "yes_no" and not (old.coding and old.coding.covers(levels(values))):
        standard = old.coding is None or old.coding in STANDARD_CODINGS
        old = old.changed(coding=new.coding if standard else None)
    day_first = old.day_first if new.day_first is None else new.day_first
    return old.changed(day_first=day_first, decimal=new.decimal or old.decimal)
