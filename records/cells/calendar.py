"""Dates as people and programs write them. The order of day and month is never guessed."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from impactibility.analytics.errors import InputError
from impactibility.analytics.values import Mask
from impactibility.records.cells.words import Distinct

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, None)
}
_TIME = r"(?:(?:[t :]|, )[0-9]{1,2}[:.][0-9]{2}[0-9:.,+\- ]*(?:[ap]m|z|utc)?)?$"
_YEAR, _TWO = r"(?P<year>[0-9]{4}|[0-9]{2})", "[0-9]{1,2}"
_DAY = rf"(?P<day>{_TWO})(?:st|nd|rd|th)?"
_EITHER_ORDER = rf"^(?P<day>{_TWO})[-/. ](?P<month>{_TWO})[-/. ]{_YEAR}{_TIME}"
_FIXED_ORDERS = (
    rf"^(?P<year>[0-9]{{4}})[-/.](?P<month>{_TWO})[-/.](?P<day>{_TWO}){_TIME}",
    r"^(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})(?:\.0+)?$",
    rf"^{_DAY}[-/. ]*(?P<month>[a-z]{{3,9}})[-/., ]*{_YEAR}{_TIME}",
    rf"^(?P<month>[a-z]{{3,9}})[-/. ]+{_DAY}[-/, ]+{_YEAR}{_TIME}",
)
# Systems that cannot leave a date empty write these: HES uses 1800 and 1801.
_PLACEHOLDER = (
    r"(0000-00-00|0001-01-01|180[01]-?01-?01|9999-?12-?31|(31.12|12.31).9999|none)\b.*|0+"
)
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30")


class AmbiguousDates(InputError):
    """Every date in a column could be day-first or month-first, so the user has to say."""

    def __init__(self, column: str, example: str) -> None:
        super().__init__(column, example)
        self.column, self.example = column, example

    def __str__(self) -> str:
        return (
            f"The dates in column '{self.column}', such as '{self.example}', could be day-first "
            "or month-first. Say which they are, or write them like 2024-12-31."
        )


def dates(values: pd.Series, *, day_first: bool | None = None, strict: bool = True) -> pd.Series:
    """Days, as `datetime64[s]`: the time of day is dropped.

    `day_first` settles only what the column's own values leave open. A two-digit year is the
    latest that is not beyond next year. Five digits are a spreadsheet's day number.
    """
    if values.dtype.kind == "M":
        days = values.dt.tz_localize(None).dt.floor("D").astype("datetime64[s]")
        return days.where(days.dt.year.between(1802, 9998))
    found = Distinct.of(values)
    words = found.words.str.lower()
    read = _spreadsheet_days(words)
    for pattern in _FIXED_ORDERS:
        read = np.where(np.isnat(read), _days(*_parts(words, pattern)), read)
    year, second, first = _parts(words, _EITHER_ORDER)
    order = _evident_order(first, second)
    order = day_first if order is None else order
    if order is None and (example := found.first((first != second) & (first * second > 0))):
        raise AmbiguousDates(str(values.name), example[1])
    month, day = (second, first) if order else (first, second)
    read = np.where(np.isnat(read), _days(year, month, day), read)
    blank = blank_dates(words)
    read[blank] = np.datetime64("NaT")
    if strict:
        found.refuse(np.isnat(read) & ~blank, "a date written like the others, or like 2024-12-31")
    return found.spread(read.astype("datetime64[s]"))


def blank_dates(words: pd.Series) -> Mask:
    """Where a column of text holds no date on purpose: it is missing, or a placeholder."""
    return (words.isna() | words.str.fullmatch(_PLACEHOLDER, case=False)).to_numpy(bool)


def day_comes_first(values: pd.Series) -> bool | None:
    """The order that a column shows, by a day above 12. It can settle a neighbouring column."""
    if values.dtype.kind != "O":
        return None
    _, second, first = _parts(Distinct.of(values).words.str.lower(), _EITHER_ORDER)
    return _evident_order(first, second)


def _evident_order(first: np.ndarray, second: np.ndarray) -> bool | None:
    day_first = np.count_nonzero((first > 12) & (first <= 31) & (second <= 12))
    month_first = np.count_nonzero((second > 12) & (second <= 31) & (first <= 12))
    return bool(day_first >= month_first) if day_first or month_first else None


def _parts(words: pd.Series, pattern: str) -> tuple[np.ndarray, ...]:
    """Year, month and day, each 0 where the pattern does not match."""
    matches = pc.extract_regex(pa.array(words, pa.string(), from_pandas=True), pattern)
    if matches.null_count == len(matches):
        return (np.zeros(len(matches), dtype=int),) * 3

    def part(name: str) -> np.ndarray:
        codes, found = pd.factorize(pc.struct_field(matches, name).to_pandas())
        return np.array([*(_number(word, name) for word in found), 0])[codes]

    return part("year"), part("month"), part("day")


def _number(word: str, part: str) -> int:
    if not word.isdigit():
        return _MONTH_NUMBERS.get(word, 0)
    if part == "year" and len(word) == 2:
        latest = date.today().year + 1
        return latest - (latest - int(word)) % 100
    return int(word)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year >= 1800) & (year < 3000) & (month >= 1) & (month <= 12)
    return np.where(real & (days.astype("datetime64[M]") == months), days, np.datetime64("NaT"))


def _spreadsheet_days(words: pd.Series) -> np.ndarray:
    """Shorter numbers are days only beside five-digit ones: on their own they may be years."""
    serial = words.where(words.str.fullmatch(r"[1-9][0-9]{2,4}(\.[0-9]+)?")).astype("float64")
    if not serial.max() >= 10_000:
        serial[:] = np.nan
    return _SPREADSHEET_EPOCH + np.floor(serial.to_numpy()).astype("timedelta64[D]")
