"""Applying a mapping: from a raw table to a checked patient table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.analytics.table import Column, FunnelStep, PatientTable
from impactibility.analytics.values import Counts
from impactibility.records import cells, damage, repeats, roles
from impactibility.records.cells.codings import ONE_TWO
from impactibility.records.headers import match_name
from impactibility.records.mapping import Mapping, Reading
from impactibility.records.raw import RawTable


@dataclass(frozen=True, eq=False)
class ImportedTable(PatientTable):
    """A patient table that remembers how it was read, so another file can be read the same way."""

    mapping: Mapping = field(kw_only=True)


def apply_mapping(raw: RawTable, mapping: Mapping) -> ImportedTable:
    used = [reading for reading in mapping.columns if reading.role not in ("id", "ignore")]
    ids = patient_ids(raw, mapping)
    notes = [*raw.notes, *damage.of_length(raw.rows), *damage.of_ids(ids)]
    if mapping.id is None:
        notes.append("No column is a patient id, so patients are numbered by their row.")
    typed, gaps = {}, {}
    for reading in progress.track(used, "Checking columns"):
        values = reading.read(raw.column(reading.name)).rename(reading.name)
        if reading.role == "condition":
            gaps[reading.name] = len(values) - values.count()
            values = pd.Series(values.to_numpy(bool, na_value=False), name=reading.name)
        elif reading.kind == "text":
            notes += [*damage.of_codes(values), *damage.of_stray_values(values)]
        typed[reading.name] = values
    rows, funnel = _one_row_each(ids, list(typed.values()), raw, mapping)
    typed = {str(ids.name): ids, **typed}
    if rows is not None:
        for name, values in typed.items():
            typed[name] = pd.Series(values.array.take(rows), copy=False)
    columns = [Column(name=r.name, role=r.role, label=r.label) for r in used if r.role != "ignore"]
    return ImportedTable(
        pd.DataFrame(typed, copy=False),
        (Column(name=str(ids.name), role="id"), *columns),
        funnel,
        (*notes, *_notes_on_readings(used, gaps)),
        mapping=mapping,
    )


def patient_ids(raw: RawTable, mapping: Mapping) -> pd.Series:
    if mapping.id is None:
        name = "patient_row" if match_name("patient_id", raw.columns) else "patient_id"
        numbers = cells.text(pd.Series(np.arange(1, raw.rows + 1)))
        return numbers.str.pad(len(str(raw.rows)), fillchar="0").rename(name)
    ids = cells.text(raw.column(mapping.id.name)).rename(mapping.id.name)
    if not ids.count():
        raise InputError(f"Column '{ids.name}' is empty, so it cannot be the patient id.")
    # pandas writes the id 7 as 7.0 in a column with gaps.
    return ids.str.replace(r"^([0-9]+)\.0$", r"\1", regex=True) if _ends_in_point(ids) else ids


def _ends_in_point(ids: pd.Series) -> bool:
    return int(ids.str.endswith(".0").sum()) == ids.count()


def _one_row_each(
    ids: pd.Series, columns: Sequence[pd.Series], raw: RawTable, mapping: Mapping
) -> tuple[Counts | None, tuple[FunnelStep, ...]]:
    """The rows that stand, in order of id, and the steps that led to them. `None` is every row."""
    order = repeats.in_id_order(ids, _sequence(raw, mapping))
    as_they_are = len(order) == raw.rows and bool((order[1:] > order[:-1]).all())
    repeated = repeats.repeats_previous(ids if as_they_are else ids.take(order))
    steps = []
    if len(order) < raw.rows:
        steps.append(FunnelStep(label="With a patient id", remaining=len(order)))
    if repeated.any():
        if mapping.keep is None:
            repeats.refuse_conflicts(ids, columns, order, repeated)
        order = order[repeats.standing(repeated, mapping.keep)]
        label = f"Each patient's {mapping.keep} row" if mapping.keep else "Without duplicate rows"
        steps.append(FunnelStep(label=label, remaining=len(order)))
    if not steps:
        return None if as_they_are else order, ()
    return order, (FunnelStep(label="Rows in the file", remaining=raw.rows), *steps)


def _sequence(raw: RawTable, mapping: Mapping) -> pd.Series | None:
    if mapping.keep is None or mapping.order_by is None:
        return None
    values = raw.column(mapping.order_by)
    reading = mapping.reading(mapping.order_by)
    dated = reading is not None and reading.kind == "date"
    return reading.read(values) if reading and dated else cells.numbers(values)


def _notes_on_readings(used: Sequence[Reading], gaps: dict[str, int]) -> Iterator[str]:
    if one_two := [r.name for r in used if r.kind == "yes_no" and r.coding == ONE_TWO]:
        yield f"1 is read as yes and 2 as no in {in_words(one_two)}."
    if unknown := [f"{name} ({count:,})" for name, count in gaps.items() if count]:
        yield f"An empty or unknown cell counts as not having the condition: {in_words(unknown)}."
    later = [
        reading.name
        for reading in used
        if reading.role == "follow_up"
        or (
            reading.role == "attribute"
            and reading.kind == "yes_no"
            and roles.is_death(reading.name)
        )
    ]
    if later:
        yield f"Not used to predict, as each looks like an outcome or follow-up: {in_words(later)}."


def in_words(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
