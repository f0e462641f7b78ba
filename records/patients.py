"""A patient table from a file, in one call. Every command's FILE comes through here."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.records import cells
from impactibility.records.cells.codings import ONE_TWO, coding_for
from impactibility.records.headers import find_name, match_name
from impactibility.records.importing import ImportedTable, apply_mapping
from impactibility.records.leaks import without_leaks
from impactibility.records.mapping import Keep, Kind, Mapping, Reading
from impactibility.records.proposal import propose
from impactibility.records.raw import RawTable, read_raw

DEFAULT_ID = "patient_id"


def load_patients(
    path: Path | str,
    *,
    id: str = DEFAULT_ID,  # noqa: A002
    outcome: str | None = None,
    conditions: Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    event: Sequence[str] | None = None,
    keep: Keep | None = None,
    day_first: bool | None = None,
    kinds: dict[str, Kind] | None = None,
    like: Mapping | None = None,
) -> ImportedTable:
    """Read a table with one row per patient. What is not named is proposed, and noted.

    Without a `patient_id` column, a column named like an id is used, or else the row number.
    `event` lists the values of `outcome` that count as the event, and `keep` says which of a
    patient's differing rows stands. `kinds` fixes how columns are read, such as
    `{"practice": "text"}`; an `outcome` given the kind "number" is kept as a measure.
    `like` is an earlier table's `.mapping`, to read this file the same way.
    """
    raw = read_raw(path)
    mapping = propose(raw, like)
    if id != DEFAULT_ID:
        mapping = _assign(mapping, id, "id")
    if conditions is not None:
        mapping = _only(mapping, "condition", conditions, others="attribute")
    for name in scores or ():
        mapping = _assign(mapping, name, "score")
    if outcome is not None:
        mapping = _with_outcome(mapping, raw, outcome, event)
    for name, kind in (kinds or {}).items():
        mapping = _with_kind(mapping, name, kind)
    named = [outcome or "", *(conditions or ()), *(scores or ()), *(kinds or ())]
    columns = (
        _settled(r, raw, day_first, named=bool(match_name(r.name, named))) for r in mapping.columns
    )
    mapping = mapping.changed(columns=tuple(columns), keep=keep or mapping.keep)
    if like is None:
        mapping = without_leaks(raw, mapping, trusted=[*(conditions or ())])
    table = apply_mapping(raw, mapping)
    notes = [f"{step.label}: {step.remaining:,}." for step in table.funnel]
    if mapping.id and not match_name(mapping.id.name, [id]) and like is None:
        notes.append(f"Column '{mapping.id.name}' is taken as the patient id.")
    return replace(table, notes=(*table.notes, *notes))


def _reading(mapping: Mapping, name: str) -> Reading:
    by_name = {reading.name: reading for reading in mapping.columns}
    return by_name[find_name(name, list(by_name))]


def _assign(mapping: Mapping, name: str, role: str) -> Mapping:
    """Give a column a role, and the user's spelling where that differs by more than case."""
    old = _reading(mapping, name)
    new = old.with_role(role)  # type: ignore[arg-type]
    if old.name.casefold() != name.casefold():
        columns = (r.changed(name=name) if r is old else r for r in mapping.columns)
        mapping, new = mapping.changed(columns=tuple(columns)), new.changed(name=name)
    return mapping.with_reading(new)


def _only(mapping: Mapping, role: str, names: Sequence[str], *, others: str) -> Mapping:
    columns = (r.changed(role=others) if r.role == role else r for r in mapping.columns)
    mapping = mapping.changed(columns=tuple(columns))
    for name in names:
        mapping = _assign(mapping, name, role)
    return mapping


def _with_outcome(
    mapping: Mapping, raw: RawTable, outcome: str, event: Sequence[str] | None
) -> Mapping:
    mapping = _only(mapping, "outcome", [outcome], others="follow_up")
    reading, values = _reading(mapping, outcome), raw.column(outcome)
    if event:
        chosen = coding_for(values, tuple(event))
        # A file in which 2 is the event writes its conditions that way too.
        reverse = reading.coding == ONE_TWO and chosen.yes == ONE_TWO.no
        columns = (
            r.changed(coding=chosen) if r is reading or (reverse and r.coding == ONE_TWO) else r
            for r in mapping.columns
        )
        return mapping.changed(columns=tuple(columns))
    if reading.coding == ONE_TWO and _mostly_yes(cells.yes_no(values, ONE_TWO)):
        raise InputError(
            f"Column '{values.name}' holds 1 and 2, and most patients have 1, so either could be "
            "the event. Say which it is (--event)."
        )
    return mapping


def _mostly_yes(flags: pd.Series) -> bool:
    return 2 * flags.sum() > flags.count()


def _with_kind(mapping: Mapping, name: str, kind: Kind) -> Mapping:
    reading = _reading(mapping, name)
    if reading.role == "id" or (reading.kind == kind and reading.role != "ignore"):
        return mapping
    role = "follow_up" if reading.role in ("outcome", "follow_up") else "attribute"
    return mapping.with_reading(reading.changed(role=role, kind=kind))


def _settled(reading: Reading, raw: RawTable, day_first: bool | None, *, named: bool) -> Reading:
    """There is nobody to ask, so an open question matters only for a column that was named."""
    if day_first is not None:
        reading = reading.changed(day_first=day_first)
    if named or reading.role in ("id", "ignore"):
        return reading
    values = raw.column(reading.name)
    if reading.kind == "yes_no" and reading.coding is None and reading.role != "condition":
        return reading.changed(role="follow_up", kind="text") if values.count() else reading
    if reading.kind == "date" and reading.day_first is None:
        try:
            reading.read(values)
        except cells.AmbiguousDates:
            return reading.changed(kind="text")
    return reading
