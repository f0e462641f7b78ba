"""Streams files through their mappings into Parquet, noting each row that cannot be used."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.records import cells, damage
from impactibility.records.extracts.feeding import Mapped, mapped_rows
from impactibility.records.extracts.fields import Batch, Lookups
from impactibility.records.extracts.formats import Cell, ImportOptions
from impactibility.records.extracts.recognition import SourceFile
from impactibility.records.files import TableFile
from impactibility.records.layout import TABLES

BATCH_CELLS = 3_000_000
_TYPES = {"text": pa.string(), "date": pa.date32(), "number": pa.float64(), "flag": pa.bool_()}
_ORIGIN = {"file": pa.int32(), "row": pa.int64()}
SCHEMAS = {
    table: pa.schema(
        {**{n: _TYPES[k] for n, k in columns.items()}, "identity": pa.uint64(), **_ORIGIN}
    )
    for table, columns in TABLES.items()
}
SCHEMAS["faults"] = pa.schema(
    {
        **_ORIGIN,
        **dict.fromkeys(("table", "patient_id", "reason", "value"), pa.string()),
        "rejected": pa.bool_(),
    }
)


def stage(files: Sequence[SourceFile], folder: Path, options: ImportOptions) -> list[int]:
    """Write TABLE.parquet for every table, and faults.parquet. Returns each file's row count."""
    lookups = _lookups(files)
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(pq.ParquetWriter(folder / f"{name}.parquet", schema))
            for name, schema in SCHEMAS.items()
        }
        counts = [0] * len(files)
        for number, file in enumerate(progress.track(files, "Reading the files")):
            for batch in _batches(file, lookups, options) if file.feeds else ():
                for feed in file.feeds:
                    for mapped in mapped_rows(batch, feed, options):
                        _write(writers, feed.table, mapped, number, counts[number])
                counts[number] += len(batch.rows)
                progress.announce(f"Reading {file.name}: {counts[number]:,} rows", seconds=1)
        return counts


def _write(
    writers: dict[str, pq.ParquetWriter], table: str, mapped: Mapped, file: int, offset: int
) -> None:
    for name, frame in ((table, mapped.rows), ("faults", mapped.faults)):
        if len(frame):
            given = {"file": np.full(len(frame), file), "row": frame.index + offset + 1}
            columns = [
                pa.array(given.get(field.name, frame.get(field.name)), from_pandas=True)
                if field.name in given or field.name in frame
                else pa.nulls(len(frame))
                for field in SCHEMAS[name]
            ]
            writers[name].write_table(pa.table(columns, SCHEMAS[name].names).cast(SCHEMAS[name]))


def _batches(file: SourceFile, lookups: Lookups, options: ImportOptions) -> Iterator[Batch]:
    columns = sorted(set().union(*(feed.headers(file.table.columns) for feed in file.feeds)))
    evident_order = cache(partial(_evident_order, file.table, columns))

    def read_dates(values: pd.Series) -> pd.Series:
        try:
            return cells.dates(values, day_first=options.day_first, strict=False)
        except cells.AmbiguousDates as error:
            if evident_order() is None:
                raise InputError(
                    f"In '{file.name}': {error} (--day-first or --month-first)"
                ) from None
            return cells.dates(values, day_first=evident_order(), strict=False)

    for number, rows in enumerate(_enlarged(file.table.batches(columns))):
        for note in () if number else _damage(file, rows):
            file.table.note(note)
        yield Batch(rows, file.name, lookups, read_dates, file.table.decimal)


def _damage(file: SourceFile, rows: pa.RecordBatch) -> Iterator[str]:
    """What a spreadsheet did to the ids and codes before the file came here."""
    header = rows.schema.names
    for feed in file.feeds:
        for name in feed.columns["patient_id"].headers(header):
            yield from damage.of_ids(cells.text(rows[name][:50_000].to_pandas()).rename(name))
        code = feed.columns.get("code", Cell())
        for name in (*feed.positions(header), *(() if code.lookup else code.headers(header))):
            if pa.types.is_floating(rows[name].type) or pa.types.is_integer(rows[name].type):
                yield "Its codes are stored as numbers, so 428.0 may have become 428, and 0389 389."


def _enlarged(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Each distinct date or code is read once a batch, so larger batches are quicker."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) * batch.num_columns >= BATCH_CELLS:
            yield pa.concat_batches(held)
            held = []
    if held:
        yield pa.concat_batches(held)


def _evident_order(table: TableFile, columns: Sequence[str]) -> bool | None:
    """A day above 12 anywhere in the file settles the order for all of it."""
    shown = (
        cells.day_comes_first(values.to_pandas())
        for batch in table.batches(columns)
        for values in batch.columns
    )
    return next((order for order in shown if order is not None), None)


def _lookups(files: Sequence[SourceFile]) -> Lookups:
    found: dict[str, pd.Series] = {}
    for file in files:
        for name, lookup in (pair for each in file.mappings for pair in each.lookups.items()):
            if lookup.fits(file.name, file.table.columns):
                parts = []
                for rows in file.table.batches([lookup.key, lookup.value, *lookup.where]):
                    batch = Batch(rows, file.name, {}, cells.dates)
                    key, value = (
                        batch.read(Cell(column=(column,)), "text").values
                        for column in (lookup.key, lookup.value)
                    )
                    parts.append(value.set_axis(key)[batch.kept(lookup.where)])
                pairs = pd.concat(parts)
                found[name] = pairs[~pairs.index.duplicated()]
    return found
