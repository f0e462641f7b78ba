"""SAS, SPSS and Stata data files, which keep their types and their labels."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from impactibility.records import limits
from impactibility.records.readers.base import TableFile, damaged
from impactibility.records.readers.tidy import trimmed

# Each suffix's package, and the pyreadstat function that reads it.
PACKAGES = {
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".dta": ("Stata", "read_dta"),
}
_BATCH_CELLS = 10_000_000


class StatisticalFile(TableFile):
    def __init__(self, path: Path) -> None:
        self._package, self._function = PACKAGES[path.suffix.lower()]
        self.path = path
        _, meta = self._read(metadataonly=True)
        super().__init__(path, meta.column_names)
        self._rows = meta.number_rows
        self._stored = dict(zip(self.columns, meta.column_names, strict=True))
        for name, stored in self._stored.items():
            self.labels[name] = meta.column_names_to_labels.get(stored) or ""
            self.value_labels[name] = meta.variable_value_labels.get(stored, {})
        if self._package != "SAS":
            limits.check_size(path.name, path.stat().st_size, in_memory=True)

    @property
    def length(self) -> int:
        return self._rows or 0

    def _batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        stored = [self._stored[name] for name in columns]
        step, total = _BATCH_CELLS // len(columns), 0
        for offset in count(0, step):
            frame, meta = self._read(usecols=stored, row_offset=offset, row_limit=step)
            total += len(frame)
            if len(frame):
                arrays = [
                    _array(frame[name], meta.readstat_variable_types[name]) for name in stored
                ]
                yield pa.record_batch(arrays, columns)
            if len(frame) < step:
                break
        if total < self.length:
            raise damaged(self.path, f"a {self._package} file")

    def _read(self, **options: Any) -> tuple[Any, Any]:
        import pyreadstat

        try:
            read = getattr(pyreadstat, self._function)
            return read(self.path, dates_as_pandas_datetime=True, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
            raise damaged(self.path, f"a {self._package} file") from None


def _array(values: Any, stored_type: str) -> pa.Array:
    """The same type in every batch, even one in which the column is empty."""
    if stored_type == "string":
        return trimmed(pa.array(list(values.fillna("")), pa.string()))
    array = pa.array(values, from_pandas=True)
    if pa.types.is_temporal(array.type):
        return array
    return array.cast(pa.float64())
