"""Making a mapping for one file from a user's choice of columns."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from impactibility.analytics.errors import InputError
from impactibility.records.documents import validated
from impactibility.records.extracts.formats import Cell, Feed, RecordFormat
from impactibility.records.extracts.recognition import SourceFile
from impactibility.records.headers import match_name
from impactibility.records.layout import TABLES

# A choice is a column's name after COLUMN, a value for every row after CONSTANT, or one of these.
COLUMN, CONSTANT, KEEP, NONE = "column:", "constant:", "keep", "none"
# The source's own flags and scores that the heart-failure study looks for.
_SPLIT = ("CHD", "DD", "ASTH", "DM", "OST", "HT")
MARKERS = (
    *("rub", "acg_probability", "risk_score", "HF", "CAN", "AF", "CVD", "AD", "COPD", "CKD"),
    *_SPLIT,
    *(f"{name}_gap" for name in _SPLIT),
)


def fields_of(table: str) -> tuple[str, ...]:
    return ("patient_id", "date", *MARKERS) if table == "markers" else tuple(TABLES[table])


def current_choices(file: SourceFile, table: str) -> dict[str, tuple[str, str]]:
    """For each field, the choice and translation that the file's mapping makes, or a guess."""
    feed, header = _feed(file, table), file.table.columns
    choices = {}
    for field in fields_of(table):
        cells = _cells(feed, field, header)
        if feed is None:
            guess = match_name(field, header)
            choices[field] = (f"{COLUMN}{guess}" if guess else NONE), ""
        elif feed.each and field in ("code", "position"):
            choices[field] = KEEP, ""
        else:
            choices[field] = _choice(cells, header)
    return choices


def with_choices(
    file: SourceFile,
    table: str,
    choices: Mapping[str, tuple[str, str]],
    others: Sequence[SourceFile],
) -> RecordFormat:
    """The file's own mapping, with this table's feed as chosen. It will fit next month's file."""
    before, header = _feed(file, table), file.table.columns
    columns: dict[str, Any] = {}
    markers: list[Any] = []
    for field in fields_of(table):
        choice, translation = choices.get(field, (NONE, ""))
        made = [dict(cell) for cell in _cells(before, field, header)] if choice == KEEP else []
        if choice.startswith(COLUMN):
            made = [{"column": choice.removeprefix(COLUMN), "values": _translation(translation)}]
        elif choice.startswith(CONSTANT):
            made = [{"constant": choice.removeprefix(CONSTANT)}]
        if field in TABLES[table]:
            columns |= {field: made[0]} if made else {}
        else:
            markers += [cell | {"name": field} for cell in made]
    kept = {"where": before.where, "identity": before.identity} if before else {}
    if before and choices.get("code", (NONE,))[0] == KEEP:
        kept["each"] = before.each
    feed = {"table": table, "columns": columns, "markers": markers, **kept}
    return _own_format(file, [*(dict(f) for f in file.feeds if f is not before), feed], others)


def _own_format(
    file: SourceFile, feeds: list[dict[str, Any]], others: Sequence[SourceFile]
) -> RecordFormat:
    stem = _stem(file.name)
    twins = (other for other in others if other.table.columns == file.table.columns)
    by_name = (stem,) if any(_stem(twin.name) != stem for twin in twins) else ()
    known = {"needs": file.table.columns, "exactly": True, "file_names": by_name, "signs": ()}
    content = {
        "title": f"Your mapping of {stem or 'a file'}"[:100],
        "feeds": [f | known for f in feeds],
    }
    return validated(content, RecordFormat, "The mapping")


def _stem(name: str) -> str:
    """The name up to its first digit, since dates in it will change."""
    return re.split(r"[0-9.]", PurePosixPath(name).name.lstrip("0123456789-_ "))[0].strip("-_ ")


def _feed(file: SourceFile, table: str) -> Feed | None:
    return next((feed for feed in file.feeds if feed.table == table), None)


def _cells(feed: Feed | None, field: str, header: Sequence[str]) -> list[Cell]:
    if feed is None:
        return []
    if cell := feed.columns.get(field):
        return [cell] if cell.can_fill(header) else []
    return [cell for cell in feed.markers if cell.name == field and cell.headers(header)]


def _choice(cells: list[Cell], header: Sequence[str]) -> tuple[str, str]:
    if not cells:
        return NONE, ""
    used = cells[0].model_dump(exclude_defaults=True).keys() - {"name"}
    if len(cells) == 1 and used == {"constant"}:
        return f"{CONSTANT}{cells[0].constant}", ""
    if (
        len(cells) == 1
        and used <= {"column", "values"}
        and len(found := cells[0].headers(header)) == 1
    ):
        return f"{COLUMN}{found[0]}", ", ".join(f"{a}={b}" for a, b in cells[0].values.items())
    return KEEP, ""


def _translation(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if odd := [value for value, equals, _ in pairs if not equals]:
        raise InputError(f"Say what '{odd[0].strip()}' stands for, like '1=Male, 2=Female'.")
    return {value.strip(): meaning.strip() for value, _, meaning in pairs}
