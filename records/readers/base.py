"""What every reader gives: names, and rows in batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from impactibility.analytics.errors import InputError
from impactibility.records import limits
from impactibility.records.headers import find_name, unique_names


class TableFile(ABC):
    """A table in a file. Opening it reads little more than the names.

    Text formats give text, without surrounding spaces and with empty cells missing; the others
    keep their types. `notes` says what was skipped, and is complete once the rows have been read.
    `labels` and `value_labels` are those that a statistics package stored with the columns.
    """

    def __init__(self, path: Path, header: Sequence[str], notes: Sequence[str] = ()) -> None:
        limits.check_columns(path.name, len(header))
        self.path, self.name = path, path.name
        self.columns, renamed = unique_names(header)
        self.notes = [*notes, *renamed]
        self.labels: dict[str, str] = {}
        self.value_labels: dict[str, dict[float, str]] = {}

    def find(self, name: str) -> str:
        """The column's name as the file spells it: case, spaces and underscores are ignored."""
        return find_name(name, self.columns)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """The rows, a few megabytes at a time. There is always at least one batch."""
        names = list(self.columns if columns is None else dict.fromkeys(map(self.find, columns)))
        empty = True
        for batch in self._batches(names):
            empty = False
            yield batch
        if empty:
            yield pa.record_batch({name: pa.array([], pa.string()) for name in names})

    def frame(
        self, columns: Sequence[str] | None = None, *, rows: int | None = None
    ) -> pd.DataFrame:
        """The table in memory, or only its first `rows`."""
        batches, count = [], 0
        for batch in self.batches(columns):
            batches.append(batch)
            count += len(batch)
            if rows is not None and count >= rows:
                break
        table = pa.Table.from_batches(batches).slice(0, rows)
        return pd.DataFrame({name: as_series(table[name], name) for name in table.column_names})

    def each_column(self) -> Iterator[pd.Series]:
        """Every column in turn, in as little memory as the format allows."""
        chunks: dict[str, list[pa.Array]] = {name: [] for name in self.columns}
        rows, repetitive = 0, None
        for batch in self.batches():
            rows += len(batch)
            limits.check_patient_cells(self.name, rows, len(self.columns))
            repetitive = repetitive or [repeats_often(values) for values in batch.columns]
            for name, values, encode in zip(self.columns, batch.columns, repetitive, strict=True):
                chunks[name].append(values.dictionary_encode() if encode else values)
        for name in self.columns:
            yield as_series(pa.chunked_array(chunks.pop(name)), name)

    def as_parquet(self, scratch: Path, columns: Sequence[str] | None = None) -> Path:
        """A Parquet file with at least these columns, streamed to `scratch` if one is needed."""
        batches = self.batches(columns)
        first = next(batches)
        try:
            with pq.ParquetWriter(scratch, first.schema) as writer:
                writer.write_batch(first)
                for batch in batches:
                    writer.write_batch(batch)
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise
        return scratch

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    @abstractmethod
    def _batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]: ...


def damaged(path: Path, kind: str) -> InputError:
    return InputError(
        f"'{path.name}' cannot be read as {kind}: it is cut short (truncated) or damaged. "
        "Export or copy it again."
    )


def as_series(values: pa.ChunkedArray, name: str) -> pd.Series:
    if pa.types.is_decimal(values.type):
        values = values.cast(pa.string())
    if pa.types.is_dictionary(values.type) and pa.types.is_floating(values.type.value_type):
        # pandas allows no NaN among its categories.
        if any(chunk.dictionary.is_nan().true_count for chunk in values.chunks):
            values = values.cast(values.type.value_type)
    # By default, whole numbers with gaps become floats, which cannot hold a long id.
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    types = {**nullable, pa.bool_(): pd.BooleanDtype()} if values.null_count else {}
    return values.to_pandas(types_mapper=types.get, date_as_object=False).rename(name)


def repeats_often(values: pa.Array | pa.ChunkedArray) -> bool:
    """Whether a column is worth holding as codes: a byte a row, where its values take eight."""
    sample, kind = values[:2000], values.type
    wide = pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_float64(kind)
    return wide and 10 * len(sample.unique()) < len(sample)
