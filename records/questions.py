"""What only the user can settle about a file. The Data page asks; commands take options."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from impactibility.records import cells
from impactibility.records.cells.codings import levels
from impactibility.records.cells.figures import require_clear_mark
from impactibility.records.mapping import Mapping, Reading
from impactibility.records.raw import RawTable


@dataclass(frozen=True)
class Question:
    """`about` is the field of the column's `Reading` that answers it."""

    column: str
    about: Literal["coding", "day_first", "decimal"]
    example: str = ""


def open_questions(raw: RawTable, mapping: Mapping) -> Iterator[Question]:
    for reading in mapping.columns:
        if reading.is_used and (question := question_for(raw, reading)):
            yield question


def question_for(raw: RawTable, reading: Reading) -> Question | None:
    values = raw.column(reading.name)
    try:
        if reading.kind == "yes_no" and reading.coding is None and levels(values):
            return Question(reading.name, "coding")
        if reading.kind == "date" and reading.day_first is None:
            cells.dates(values, strict=False)
        if reading.kind == "number" and reading.decimal is None:
            require_clear_mark(values)
    except cells.AmbiguousDates as doubt:
        return Question(reading.name, "day_first", doubt.example)
    except cells.AmbiguousNumbers as doubt:
        return Question(reading.name, "decimal", doubt.example)
    return None
