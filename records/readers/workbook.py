"""Excel and OpenDocument workbooks, as the text that a CSV of the same sheet would hold."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from cachetools import LRUCache
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.records import limits
from impactibility.records.headers import HEAD_ROWS, find_header
from impactibility.records.readers.base import TableFile, damaged
from impactibility.records.readers.tidy import as_batches, tidy_rows

_BYTES_A_SECOND = 4e6
_Head = tuple[list[str], int, tuple[str, ...]]
# The names cannot be had without loading the sheet, and several readers may ask for only those.
_heads: LRUCache[tuple[Path, int, int], _Head] = LRUCache(64)


class WorkbookFile(TableFile):
    """The largest visible sheet: the others are usually a cover page and a code book."""

    def __init__(self, path: Path) -> None:
        self.path = path
        key = (path.resolve(), path.stat().st_mtime_ns, path.stat().st_size)
        _heads[key] = head = _heads.get(key) or self._head()
        self._header, self._skipped, notes = head
        super().__init__(path, self._header, notes)

    @property
    def length(self) -> int:
        return self._sheets[0].height

    @cached_property
    def _sheets(self) -> list[CalamineSheet]:
        """The visible ones, largest first."""
        try:
            _check_size(self.path)
            seconds = self.path.stat().st_size / _BYTES_A_SECOND
            progress.announce(f"Opening {self.path.name}", seconds=seconds)
            with self.path.open("rb") as file:
                book = CalamineWorkbook.from_filelike(file)
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown]
        except (CalamineError, zipfile.BadZipFile, zlib.error):
            sheets = []
        if not sheets:
            raise damaged(self.path, "a workbook without a password")
        return sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)

    def _head(self) -> _Head:
        rows = list(islice(self._rows(), HEAD_ROWS))
        header = find_header(rows, self.path.name)
        largest, *others = self._sheets
        chosen = f"Of the workbook's sheets, the largest was read: '{largest.name}'."
        notes = (*header.notes, *[chosen] * any(sheet.height for sheet in others))
        return rows[header.row], header.first_data_row, notes

    def _batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        rows = as_batches(islice(self._rows(), self._skipped, None), self.columns)
        for batch in tidy_rows(rows, self._header, self.note):
            yield batch.select(columns)

    def _rows(self) -> Iterator[list[str]]:
        sheet = self._sheets[0]
        return (list(map(_text, row)) for row in (sheet.iter_rows() if sheet.height else ()))


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if abs(cell) < 1e15 else f"{cell:.14E}"
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


def _check_size(path: Path) -> None:
    """A sheet is laid out whole in memory, from its first cell to its furthest."""
    limits.check_size(path.name, path.stat().st_size, in_memory=True)
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(path.name, path.stat().st_size, unpacked)
        limits.check_size(path.name, unpacked, in_memory=True)
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"A sheet of '{path.name}' reaches to cell {(corner[1] + corner[2]).decode()}, "
                    f"over the limit of {limits.WORKBOOK_CELLS:,} cells. Delete the unused rows "
                    "and columns, or save the sheet as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
