"""One batch of a file as rows of a plain table, and the faults found on the way."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.analytics.values import Mask
from impactibility.records.cells.words import Distinct, composed, without_decimal_zero
from impactibility.records.codes import system_name
from impactibility.records.extracts.fields import Batch, Parsed
from impactibility.records.extracts.formats import Cell, Feed, ImportOptions
from impactibility.records.headers import name_key
from impactibility.records.layout import REFERRALS, REQUIRED, SETTINGS, TABLES

_DATED_LATER = ("diagnoses", "date")
_WANTED = {"date": "a date", "number": "a number", "flag": "yes or no"}
_SPELLINGS = {
    "setting": {name_key(word): word for word in SETTINGS}
    | dict.fromkeys(("ip", "hospital", "admitted"), "inpatient")
    | dict.fromkeys(("op", "clinic"), "outpatient")
    | dict.fromkeys(("ed", "er", "ae", "a&e", "emergencydepartment"), "emergency")
    | dict.fromkeys(("gp", "primary", "generalpractice"), "primary_care"),
    "referral": {word: word for word in REFERRALS},
}


@dataclass(frozen=True)
class Mapped:
    """Both are indexed by position in the batch. A fault rejects its row, or blanks one cell."""

    rows: pd.DataFrame
    faults: pd.DataFrame


def mapped_rows(batch: Batch, feed: Feed, options: ImportOptions) -> Iterator[Mapped]:
    kept = batch.kept(feed.where)
    if not kept.any():
        return
    kinds = TABLES[feed.table]
    common = {name: _tidied(name, batch.read(c, kinds[name])) for name, c in feed.columns.items()}
    if feed.table == "markers" and options.markers_date:
        stated = Cell(otherwise=Cell(constant=options.markers_date.isoformat()))
        own = feed.columns.get("date", Cell())
        common["date"] = batch.read(own.changed(otherwise=own.otherwise or stated), "date")
    if present := Cell(column=feed.identity).headers(batch.header):
        key = pd.DataFrame(
            {name: batch.read(Cell(column=(name,)), "text").values for name in present}
        )
        common["identity"] = Parsed(pd.util.hash_pandas_object(key, index=False), key.iloc[:0, 0])
    for extra, filled in _expansions(batch, feed):
        readings = common | extra
        mapped = _checked(feed.table, readings, kept if filled is None else kept & filled)
        if "system" in kinds:
            mapped.rows["system"] = _systems(mapped.rows, feed.table, batch.file_name, options)
        yield mapped


def _expansions(batch: Batch, feed: Feed) -> Iterator[tuple[dict[str, Parsed], Mask | None]]:
    """The columns that differ between the rows made from one source row, and where they apply."""
    for column, position in feed.positions(batch.header).items():
        code = batch.read(Cell(column=(column,)), "text")
        if (filled := code.values.notna().to_numpy()).any():
            place = batch.read(Cell(constant=str(position)), "number")
            yield {"code": code, "position": place}, filled
    for marker in (cell for cell in feed.markers if cell.headers(batch.header)):
        value = batch.read(marker, "number")
        filled = value.values.notna().to_numpy() | value.values.index.isin(value.unread.index)
        yield {"name": batch.read(Cell(constant=marker.name), "text"), "value": value}, filled
    if not (feed.each or feed.markers):
        yield {}, None


def _tidied(name: str, reading: Parsed) -> Parsed:
    if name in ("patient_id", "admission_id"):
        return Parsed(without_decimal_zero(reading.values), reading.unread)
    if name in ("practice", "provider", "deprivation", "sex", "ethnicity", "insurance"):
        return Parsed(without_decimal_zero(composed(reading.values)), reading.unread)
    if name not in _SPELLINGS:
        return reading
    found = Distinct.of(reading.values)
    known = found.words.map(name_key, na_action="ignore").map(_SPELLINGS[name]).astype("str")
    values = found.spread(known.array)
    return Parsed(values, reading.values[values.isna()].dropna())


def _checked(table: str, readings: dict[str, Parsed], chosen: Mask) -> Mapped:
    rows = pd.DataFrame({name: reading.values for name, reading in readings.items()})[chosen]
    faults = []

    def fault(values: pd.Series, reason: str, *, rejects: bool) -> None:
        nonlocal rows
        values = values[values.index.isin(rows.index)] if len(values) else values
        if len(values):
            found = {"table": table, "reason": reason, "value": values, "rejected": rejects}
            faults.append(pd.DataFrame(found).join(rows["patient_id"]))
            rows = rows.drop(values.index) if rejects else rows

    for name, kind in TABLES[table].items():
        if name not in readings:
            continue
        # A diagnosis with no date of its own may yet take its admission's.
        needed = name in REQUIRED[table] and name != "system" and (table, name) != _DATED_LATER
        wanted = (
            _WANTED.get(kind)
            or f"one of {', '.join(dict.fromkeys(_SPELLINGS.get(name, {}).values()))}"
        )
        fault(readings[name].unread, f"{name} is not {wanted}", rejects=needed or kind == "date")
        if needed:
            empty = rows.index[rows[name].isna()]
            fault(pd.Series(None, empty, dtype="str"), f"{name} is empty", rejects=True)
    return Mapped(rows, pd.concat(faults) if faults else pd.DataFrame())


def _systems(rows: pd.DataFrame, table: str, file: str, options: ImportOptions) -> pd.Series:
    found = Distinct.of(rows.get("system", pd.Series(None, rows.index, dtype="str")))
    names = found.spread(found.words.map(system_name, na_action="ignore").astype("str").array)
    if table == "dispensings":
        return names.fillna("ATC")
    stated, vague = options.diagnosis_system, (names == "ICD10").any()
    if (names.isna().any() and not stated) or (vague and stated in (None, "ICD9CM")):
        choices = "ICD10CM or ICD10WHO" if vague else "ICD9CM, ICD10CM or ICD10WHO"
        raise InputError(
            f"'{file}' does not say whether its diagnoses are coded in {choices}, and the same "
            "code can mean different things in each. Say which it is (--diagnosis-system)."
        )
    return names.mask(names.isna() | (names == "ICD10"), stated)
