"""CSV and its relatives, plain or packed, streamed as text so that no type is ever guessed."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import charset_normalizer
import pyarrow as pa
import pyarrow.csv as arrow_csv

from impactibility.analytics.errors import InputError
from impactibility.records import limits
from impactibility.records.archives import only_member
from impactibility.records.headers import HEAD_ROWS, find_header
from impactibility.records.readers.base import TableFile, damaged
from impactibility.records.readers.tidy import is_footer, tidy_rows

SEPARATORS = ",;\t|"
_HEAD_BYTES = 1 << 20
_BATCH_BYTES = 8 << 20


class DelimitedFile(TableFile):
    def __init__(self, path: Path) -> None:
        with _opened(path) as stream:
            head = stream.read(_HEAD_BYTES)
        self._head_encoding = _encoding(head, path.name)
        text = head.decode(self._head_encoding, "ignore").removeprefix("\ufeff")
        if "\0\0" in text[:2000] or text.startswith(("%PDF", "{", "<")):
            raise _not_a_table(path.name)
        self.separator = max(SEPARATORS, key=lambda mark: _regularity(_head_rows(text, mark)[0]))
        rows, lines = _head_rows(text, self.separator)
        header = find_header(rows, path.name)
        self._header, self._skipped = rows[header.row], lines[header.first_data_row - 1]
        # Some systems end every row but the header with a separator.
        body = [row for row in rows[header.first_data_row :] if len(row) > 1]
        if body and all(len(row) == len(self._header) + 1 and not row[-1] for row in body):
            self._header.append("")
        super().__init__(path, self._header, header.notes)

    def _batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        for batch in tidy_rows(self._parsed(), self._header, self.note):
            yield batch.select(columns)

    def _parsed(self) -> Iterator[pa.RecordBatch]:
        faults: list[Any] = []

        def skip_or_stop(row: Any) -> str:
            text = row.text.strip(f"{self.separator} \t\0\x1a")
            if not text or is_footer(text):
                return "skip"
            faults.append(row)
            return "error"

        reading = arrow_csv.ReadOptions(
            column_names=self.columns,
            skip_rows=self._skipped,
            encoding=self._body_encoding(),
            block_size=_BATCH_BYTES,
            use_threads=False,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=True, invalid_row_handler=skip_or_stop
        )
        as_text = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(self.columns, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        )
        try:
            with _opened(self.path) as stream:
                yield from arrow_csv.open_csv(stream, reading, parsing, as_text)
        except (pa.ArrowInvalid, UnicodeError) as error:
            if faults:
                raise _ragged(self.name, faults[0]) from None
            if not re.search("Empty CSV|Could not skip", str(error)):
                raise _unparsed(self.name, error) from None

    def _body_encoding(self) -> str:
        """Judged where the first accent is, which may be a million rows down."""
        unpacked, packed, sample = 0, self.path.stat().st_size, b""
        with _opened(self.path) as stream:
            while block := stream.read(_HEAD_BYTES):
                if not sample and not block.isascii():
                    sample = block + stream.read(4096)
                limits.check_unpacked(self.name, packed, unpacked := unpacked + len(block))
        return _encoding(sample, self.name)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    with path.open("rb") as file:
        start = file.peek(4)[:4]
        try:
            if start.startswith(b"\x1f\x8b"):
                yield gzip.GzipFile(fileobj=file)
            elif start == b"PK\x03\x04":
                archive = zipfile.ZipFile(file)
                yield archive.open(only_member(archive, path.name))
            else:
                yield file
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
            raise damaged(path, "a compressed file") from None


def _encoding(sample: bytes, name: str) -> str:
    if len(sample) >= _HEAD_BYTES:
        # End at a line break, not inside a character; UTF-16 needs an even length.
        sample = sample[: sample.rfind(b"\n") + 1 or None]
        sample = sample[: len(sample) & ~1]
    choices = ["utf_8", "utf_16", "cp1252"]
    best = charset_normalizer.from_bytes(sample, cp_isolation=choices, threshold=1).best()
    if best is None:
        raise _not_a_table(name)
    return "utf8" if best.encoding == "utf_8" else best.encoding


def _head_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, lines = [], []
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            lines.append(reader.line_num)
    except csv.Error:
        pass  # An endless cell. Reading the rows reports it, with its place.
    return rows, lines


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows a separator cuts into the same number of cells, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _ragged(name: str, row: Any) -> InputError:
    cause = (
        "The file may be cut short (truncated), or a quotation mark is not closed"
        if row.actual_columns < row.expected_columns
        else "A value that contains the separator needs quotation marks around it"
    )
    return InputError(
        f"Line {row.number:,} of '{name}' has {row.actual_columns} values, but there are "
        f"{row.expected_columns} columns. {cause}. Mend that line, or export the file again."
    )


def _unparsed(name: str, error: Exception) -> InputError:
    if isinstance(error, UnicodeError) or "UTF8" in str(error):
        return InputError(f"'{name}' mixes text encodings. Save it again as CSV in UTF-8.")
    return InputError(
        f"'{name}' has a row longer than {limits.size(_BATCH_BYTES)}. "
        "Look for a quotation mark that is not closed."
    )


def _not_a_table(name: str) -> InputError:
    return InputError(
        f"'{name}' is not a table that can be read. Save it as CSV (in UTF-8), Excel or Parquet, "
        "or as a SAS, SPSS or Stata data file."
    )
