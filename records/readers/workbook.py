"""Excel and OpenDocument workbooks, as the text that a CSV of the same sheet would hold."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from impactibility.analytics.errors import InputError
from impactibility.records import limits
from impactibility.records.headers import HEAD_ROWS, find_header
from impactibility.records.readers.base import TableFile, damaged
from impactibility.records.readers.tidy import as_batches, tidy_rows


class WorkbookFile(TableFile):
    """The largest visible sheet: the others are usually a cover page and a code book."""

    def __init__(self, path: Path) -> None:
        try:
            _check_size(path)
            with path.open("rb") as file:
                book = CalamineWorkbook.from_filelike(file)
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
            self._sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        except (CalamineError, zipfile.BadZipFile):
            raise damaged(path, "a workbook without a password") from None
        rows = list(islice(self._rows(), HEAD_ROWS))
        header = find_header(rows, path.name)
        self._header, self._skipped = rows[header.row], header.first_data_row
        super().__init__(path, self._header, header.notes)
        if len(shown) > 1:
            self.note(f"Of {len(shown)} sheets, the largest was read: '{self._sheet.name}'.")

    def _batches(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        rows = as_batches(islice(self._rows(), self._skipped, None), self.columns)
        for batch in tidy_rows(rows, self._header, self.note):
            yield batch.select(columns)

    def _rows(self) -> Iterator[list[str]]:
        rows = self._sheet.iter_rows() if self._sheet.height else ()
        return (list(map(_text, row)) for row in rows)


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
