"""Tables as CSV and Excel files in which users' text stays text."""

from collections.abc import Mapping
from io import BytesIO

import pandas as pd

from impactibility.analytics.errors import InputError

EXCEL_ROWS = 1_048_575
# What a spreadsheet would run as a formula (OWASP's list), unless it is a plain number.
_FORMULA = r"[=+\-@\t\r]"
_NUMBER = r"[+\-]?\d+(\.\d+)?"


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets an apostrophe."""
    safe = table.apply(_defuse) if len(table) else table
    header = _defuse(pd.Series(table.columns, dtype="str")).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode("utf-8-sig")


def to_excel(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    file = BytesIO()
    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "constant_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, table in sheets.items():
            if len(table) > EXCEL_ROWS:
                raise InputError(f"Excel holds {EXCEL_ROWS:,} rows at most. Export as CSV.")
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for index, column in enumerate(table.columns):
                widest = max(map(len, map(str, [column, *table[column].head(200)])))
                sheet.set_column(index, index, min(widest + 2, 70))
            sheet.write_row(0, 0, list(table.columns), bold)
            cells = table.astype(object).where(table.notna(), None)
            for number, row in enumerate(cells.itertuples(index=False), 1):
                for index, cell in enumerate(row):
                    # The generic writer runs "{=…}" as a formula whatever the options say.
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(number, index, cell)
    return file.getvalue()


def _defuse(values: pd.Series) -> pd.Series:
    if values.dtype.kind != "O":
        return values
    text = values.astype("str")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)
