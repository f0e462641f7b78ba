"""Rows of text as people leave them: padded cells, empty rows, repeated headers and totals."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# What spreadsheets and database consoles write below a table.
is_footer = re.compile(
    r"(grand )?(totals?|totale|sum)\b:?|\(?\d+ rows?( affected| selected)?\)?\.?|```", re.IGNORECASE
).fullmatch

_BATCH_CELLS = 1_000_000
_PADDING = " \t\r\n\0\x1a\xa0\u2007\u200b\u202f\u3000\ufeff"


def tidy_rows(
    batches: Iterable[pa.RecordBatch], header: Sequence[str], note: Callable[[str], None]
) -> Iterator[pa.RecordBatch]:
    """The batches trimmed, and without the rows that are not data."""
    held = None
    for batch in batches:
        batch = pa.record_batch([trimmed(values) for values in batch.columns], batch.schema.names)
        batch = _without_headers(_without_empty_rows(batch), header, note)
        if len(batch):
            if held is not None:
                yield held
            held = batch
    if held is not None:
        yield _without_footer(held, note)


def as_batches(rows: Iterator[Sequence[str]], names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    while some := list(islice(rows, _BATCH_CELLS // len(names))):
        columns = zip(*some, strict=True)
        yield pa.record_batch([pa.array(cells, pa.string()) for cells in columns], list(names))


def trimmed(values: pa.Array) -> pa.Array:
    """Without surrounding spaces, and with empty cells missing."""
    _, offsets, data = values.buffers()
    # One look at the bytes spares most columns the work.
    if data and np.frombuffer(data, np.int8).min() <= ord(" "):
        values = pc.utf8_trim(values, _PADDING)
        _, offsets, data = values.buffers()
    ends = np.frombuffer(offsets, np.int32, len(values) + 1)
    if (filled := ends[1:] != ends[:-1]).all():
        return values
    known = pa.py_buffer(np.packbits(filled, bitorder="little"))
    return pa.StringArray.from_buffers(len(values), offsets, data, known)


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    if not all(values.null_count for values in batch.columns):
        return batch
    return batch.filter(reduce(pc.or_, map(pc.is_valid, batch.columns)))


def _without_headers(
    batch: pa.RecordBatch, header: Sequence[str], note: Callable[[str], None]
) -> pa.RecordBatch:
    """Files joined end to end repeat their column names."""
    same = None
    for values, name in zip(batch.columns, header, strict=True):
        if name.strip():
            equal = pc.equal(values, name.strip()).fill_null(False)
            same = equal if same is None else pc.and_(same, equal)
            if not same.true_count:
                return batch
    if same is None:
        return batch
    note("Rows that repeat the column names were skipped.")
    return batch.filter(pc.invert(same))


def _without_footer(batch: pa.RecordBatch, note: Callable[[str], None]) -> pa.RecordBatch:
    last = (values[-1].as_py() for values in batch.columns)
    if not is_footer(label := next(filter(None, last), "")):
        return batch
    note(f"The last row, '{label}', is not data and was skipped.")
    return batch[:-1]
