"""A table in memory as its file holds it, before any column has been given a meaning."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.records import cells
from impactibility.records.cells.codings import ZERO_ONE, levels
from impactibility.records.files import open_table
from impactibility.records.headers import find_name

SAMPLE_ROWS = 2_000
_BYTES_A_SECOND = 50e6


@dataclass(frozen=True, eq=False)
class RawTable:
    name: str
    columns: dict[str, pd.Series]
    notes: tuple[str, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)

    @cached_property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))

    def column(self, name: str) -> pd.Series:
        return self.columns[find_name(name, list(self.columns))]

    def sample(self, name: str) -> pd.Series:
        """Values from all over the column, without the empty cells."""
        values = self.column(name)
        values = values.dropna() if values.hasnans else values
        return values.iloc[:: max(1, len(values) // SAMPLE_ROWS)]


def read_raw(path: Path | str) -> RawTable:
    file = open_table(path)
    progress.announce(f"Reading {file.name}", seconds=file.path.stat().st_size / _BYTES_A_SECOND)
    columns = {
        name: _labelled(_narrow(values), file.value_labels.get(name, {}))
        for name, values in zip(file.columns, file.each_column(), strict=True)
    }
    if not any(map(len, columns.values())):
        raise InputError(f"'{file.name}' has column names but no rows. Export it again.")
    return RawTable(file.name, columns, tuple(file.notes), file.labels)


def _narrow(values: pd.Series) -> pd.Series:
    small = values.dtype.kind in "iu" and values.count() and 0 <= values.min() <= values.max() < 128
    return values.astype("Int8" if values.hasnans else "int8") if small else values


def _labelled(values: pd.Series, labels: dict[float, str]) -> pd.Series:
    """SPSS and Stata codes as their labels, where all have one. Flags stay as 0 and 1."""
    if not labels or not set(values.dropna().unique()) <= set(labels):
        return values
    named = values.astype(object).map(labels).astype("category")
    flag = ZERO_ONE.covers(levels(values))
    return values if flag and not cells.propose_coding(named) else named
