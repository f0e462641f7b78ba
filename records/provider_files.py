"""Questionnaires, visits and eligibility: from users' files to the tables that analytics takes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.analytics.providers.episodes import commonest
from impactibility.records import cells, provider_words, roles
from impactibility.records.files import open_table
from impactibility.records.headers import name_key
from impactibility.records.proposal import propose
from impactibility.records.raw import RawTable, raw_from_frame, read_raw

Source: TypeAlias = Path | str | pd.DataFrame
Kind = Literal["questionnaires", "visits", "eligibility"]

# Each column's other names, as patterns on `name_key`. Its own name is tried first.
_NAMES = {
    "clinician": r"(clinician|therapist|practitioner|(rendering)?provider)(id|code|name|npi)?|npi",
    "date": r"(assessment|questionnaire|visit|service|session|appointment)date|dateofservice|dos",
    "score": r"(total|gd|globaldistress|phq-?9|gad-?7|who-?5)(score|total)?",
    "clinician_type": r"(clinician|provider|licen[cs]e)(type|level)|licen[cs]e|profession",
    "start": r"(eligibility|coverage|enrol?lment)?(start|from)(date)?|effectivedate",
    "end": r"(eligibility|coverage|enrol?lment)?(end|to)(date)?|term(ination)?date",
    "group": r"(group|practice|grouppractice|clinic|team)(id|code|name)?",
    "region": r"(region|market)(id|code|name)?",
    "scale": "form|agegroup",
    "age": "patientage|ageyears",
    "sex": "gender",
    "diagnosis": r"(primary|principal)?(diagnosis|dx)(code|group)?",
    "inpatient": "inpatientduring(episode)?",
}
_REQUIRED: dict[Kind, tuple[str, ...]] = {
    "visits": ("patient_id", "clinician", "date", "clinician_type"),
    "questionnaires": ("patient_id", "clinician", "date", "score"),
    "eligibility": ("patient_id", "start", "end"),
}
_CASE_MIX = ("work_impairment", "health_status", "public_sector", "prior_inpatient")
_OPTIONAL: dict[Kind, tuple[str, ...]] = {
    "visits": ("group", "region", "age", "diagnosis", "inpatient"),
    "questionnaires": ("group", "scale", "age", "sex"),
    "eligibility": (),
}
_DATES = ("date", "start", "end")
_READERS: dict[str, Callable[[pd.Series], pd.Series]] = {
    "score": cells.numbers,
    "age": cells.numbers,
    "inpatient": cells.yes_no,
    "scale": provider_words.scales,
    "clinician_type": provider_words.licences,
}


@dataclass(frozen=True, eq=False)
class ProviderFile:
    frame: pd.DataFrame
    notes: tuple[str, ...]


def recognise(columns: Sequence[str]) -> Kind | None:
    """The kind of file whose required columns these include."""
    complete = (k for k, names in _REQUIRED.items() if all(_find(n, columns) for n in names))
    if (kind := next(complete, None)) == "visits" and _find("score", columns):
        return "questionnaires"
    return kind


def matched(columns: Sequence[str], kind: Kind) -> dict[str, str]:
    """Each standard name that these columns supply, with the column that does."""
    found = {name: _find(name, columns) for name in _REQUIRED[kind] + _OPTIONAL[kind]}
    return {name: column for name, column in found.items() if column}


def refuse_stray_text(values: pd.Series) -> None:
    """One slip in a column of numbers would turn it into categories, and change every result."""
    if roles.is_code(str(values.name)):
        return
    if cells.numbers(values, decimal=".", strict=False).count() >= 0.95 * values.count():
        cells.numbers(values, decimal=".")


def read_provider_file(
    source: Source, kind: Kind, *, day_first: bool | None = None
) -> ProviderFile:
    """Typed columns under their standard names. Rows that cannot be placed are counted out."""
    raw = raw_from_frame(source) if isinstance(source, pd.DataFrame) else read_raw(source)
    found = matched(list(raw.columns), kind)
    if missing := [name for name in _REQUIRED[kind] if name not in found]:
        raise InputError(
            f"'{raw.name}' has no column for {' or '.join(missing)}. A file of {kind} needs "
            f"{', '.join(_REQUIRED[kind])}: add or rename the column."
        )
    given = {name: raw.columns[source] for name, source in found.items()}
    if day_first is None:
        orders = (cells.day_comes_first(given[name]) for name in _DATES if name in given)
        day_first = next((order for order in orders if order is not None), None)
    frame = pd.DataFrame({name: _read(name, v, day_first) for name, v in given.items()})
    if kind == "eligibility":
        _require_ordered(frame, raw.name)
    else:
        frame = frame.assign(**_others(raw, taken=[*found.values()]))
    if kind == "visits":
        usual = commonest(frame, "clinician", "clinician_type")
        frame["clinician_type"] = frame["clinician"].map(usual).astype("category")
    return _complete(frame, [name for name in _REQUIRED[kind] if name != "end"], raw)


def read_provider_files(
    paths: Sequence[Path], *, day_first: bool | None = None
) -> tuple[dict[Kind, pd.DataFrame], tuple[str, ...]]:
    """Each file as the kind that its columns show, with those of one kind joined; and the notes."""
    files: dict[Kind, list[ProviderFile]] = {}
    for path in sorted(paths):
        if not (kind := recognise(open_table(path).columns)):
            layouts = "; ".join(f"{each}: {', '.join(_REQUIRED[each])}" for each in _REQUIRED)
            raise InputError(
                f"'{path.name}' lacks the columns of any provider file ({layouts}). Rename its "
                "columns, or import it on its own."
            )
        files.setdefault(kind, []).append(read_provider_file(path, kind, day_first=day_first))
    notes = tuple(note for each in files.values() for file in each for note in file.notes)
    return {kind: _joined([file.frame for file in each]) for kind, each in files.items()}, notes


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    frame = pd.concat(frames, ignore_index=True)
    words = [name for name in frame if frame[name].dtype in ("object", "str")]
    return frame.assign(**{name: cells.categories(frame[name]) for name in words})


def _find(name: str, columns: Sequence[str]) -> str | None:
    if name == "patient_id":
        return roles.patient_id_among(list(columns))
    patterns = (name_key(name), _NAMES[name])
    return next((c for p in patterns for c in columns if re.fullmatch(p, name_key(c))), None)


def _read(name: str, values: pd.Series, day_first: bool | None) -> pd.Series:
    if name in _DATES:
        return cells.dates(values, day_first=day_first)
    return _READERS.get(name, cells.categories)(values)


def _others(raw: RawTable, *, taken: list[str]) -> dict[str, pd.Series]:
    """The remaining columns that could be case mix, read as a patient table's would be."""
    others = {name: values for name, values in raw.columns.items() if name not in taken}
    readings = propose(replace(raw, columns=others)).columns if others else ()
    standard = {name_key(name): name for name in _CASE_MIX}
    for reading in readings:
        if reading.kind == "text" and name_key(reading.name) in standard:
            refuse_stray_text(others[reading.name])
    return {
        standard.get(name_key(reading.name), reading.name): reading.read(others[reading.name])
        for reading in readings
        if reading.role not in ("id", "ignore", "detail") and reading.kind != "date"
        if reading.kind != "yes_no" or reading.coding
    }


def _require_ordered(spans: pd.DataFrame, file: str) -> None:
    if (backwards := spans["end"] < spans["start"]).any():
        raise InputError(
            f"In data row {backwards.argmax() + 1:,} of '{file}', eligibility ends before it "
            "starts. Correct the dates, or leave the end empty if it has not ended."
        )


def _complete(frame: pd.DataFrame, needed: list[str], raw: RawTable) -> ProviderFile:
    notes = list(raw.notes)
    for name in needed:
        known = frame[name].notna()
        if not known.any():
            raise InputError(f"No row of '{raw.name}' has a {name}. Export it again.")
        if not known.all():
            notes.append(f"Rows of '{raw.name}' left out for having no {name}: {(~known).sum():,}.")
            frame = frame[known]
    return ProviderFile(frame.reset_index(drop=True), tuple(notes))
