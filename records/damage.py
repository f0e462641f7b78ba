"""Signs that a file was harmed before it got here, usually by a spreadsheet."""

from collections.abc import Iterator

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.records import cells, roles
from impactibility.records.cells.codings import WORDS, spelling
from impactibility.records.cells.words import Distinct

_MEND = "Export the file again, without opening it in a spreadsheet."
_SCIENTIFIC = r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+"
_SHEET_ROWS = (65_535, 1_048_575)


def of_ids(ids: pd.Series) -> Iterator[str]:
    """Raises where rounding has merged ids: no choice of row can then be right."""
    rounded = ids[ids.str.fullmatch(_SCIENTIFIC)]
    if len(rounded):
        found = (
            f"{len(rounded):,} of the ids in '{ids.name}' were rounded to scientific notation, "
            f"such as '{rounded.iloc[0]}'"
        )
        if not rounded.is_unique:
            raise InputError(f"{found}, so patients can no longer be told apart. {_MEND}")
        yield f"{len(rounded):,} ids were rounded to scientific notation (1.2E+15). {_MEND}"
    lengths = ids.str.len()
    if lengths.min() < lengths.max() and (padded := ids.str.match("0[0-9]+$")).any():
        short = int(ids[lengths < lengths[padded].min()].str.isdigit().sum())
        if short:
            yield (
                f"{short:,} of the ids in '{ids.name}' are shorter than those that begin with 0, "
                "so they may have lost their leading zeros. '007' and '7' are read as two patients."
            )


def of_codes(values: pd.Series) -> Iterator[str]:
    """`values` is a `category`."""
    name, codes = str(values.name), values.cat.categories.astype("str")
    if (
        roles.is_diagnosis(name)
        and codes.str.fullmatch(r"[0-9]{3}\.?[0-9]*").sum() > len(codes) / 2
    ):
        if codes.str.fullmatch(r"[0-9]{1,2}(\.[0-9]+)?").any():
            yield f"Some ICD-9 codes in '{name}' have lost their leading zeros (038 became 38)."
    if codes.str.fullmatch(_SCIENTIFIC).any():
        yield f"Some codes in '{name}' were rounded to scientific notation. {_MEND}"
    if codes.str.fullmatch("[0-9]{2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)").any():
        yield f"Some values in '{name}' look like ranges or codes turned into dates. {_MEND}"


def of_stray_values(values: pd.Series) -> Iterator[str]:
    """Why a column that is nearly all yes/no, numbers or dates was read as categories."""
    if roles.is_code(str(values.name)) or roles.is_diagnosis(str(values.name)):
        return
    found = Distinct.of(values)
    words, rows = found.words, values.value_counts(sort=False).to_numpy()
    flags = spelling(words).isin([*WORDS.yes, *WORDS.no])
    readable = {
        "yes or no": flags if flags.sum() > 1 else flags & False,
        "a number": cells.numbers(words, decimal=".", strict=False).notna(),
        "a date": cells.dates(words, day_first=True, strict=False).notna(),
    }
    for wanted, read in readable.items():
        stray = ~read.to_numpy()
        if rows[stray].sum() <= rows.sum() / 3 and (example := found.first(stray)):
            yield (
                f"Column '{values.name}' is read as categories, so it is no condition or measure: "
                f"data row {example[0]:,} holds a value that is not {wanted}."
            )
            return


def of_length(rows: int) -> Iterator[str]:
    if rows in _SHEET_ROWS:
        yield f"The file has {rows:,} rows, exactly a full Excel sheet: it may be cut short. {_MEND}"
