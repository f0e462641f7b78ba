"""A patient table for comparing providers, whose outcome may be a number."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from impactibility.analytics.providers.outcomes import Comparison
from impactibility.records import cells, roles
from impactibility.records.files import open_table
from impactibility.records.headers import match_name
from impactibility.records.importing import ImportedTable
from impactibility.records.mapping import Keep, Kind
from impactibility.records.patients import DEFAULT_ID, load_patients
from impactibility.records.raw import read_raw


def load_comparison(
    path: Path,
    comparison: Comparison,
    *,
    stratify: str | None = None,
    patient_id: str = DEFAULT_ID,
    event: Sequence[str] | None = None,
    keep: Keep | None = None,
) -> ImportedTable:
    """Only the id and the columns that are named are read, and they take the caller's spelling."""
    named = [comparison.provider, comparison.outcome, *comparison.adjust, *filter(None, [stratify])]
    raw = read_raw(
        path, lambda name: bool(match_name(name, [*named, patient_id]) or roles.patient_id_among([name]))
    )
    # A name that is missing is looked for among all the file's columns, for the message's sake.
    spelling = {match_name(n, raw.columns) or open_table(path).find(n): n for n in named}
    raw = replace(raw, columns={spelling.get(n, n): values for n, values in raw.columns.items()})
    kinds: dict[str, Kind] = {comparison.provider: "text"}
    if measured := not event and _is_measure(raw.column(comparison.outcome)):
        kinds[comparison.outcome] = "number"
    outcome = None if measured else comparison.outcome
    return load_patients(raw, id=patient_id, outcome=outcome, event=event, keep=keep, kinds=kinds)


def _is_measure(values: pd.Series) -> bool:
    if cells.propose_coding(values):
        return False
    first = cells.text(values.dropna().head(200)).dropna()
    return 2 * cells.numbers(first, decimal=".", strict=False).count() > len(first)
