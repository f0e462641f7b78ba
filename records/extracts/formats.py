"""Mappings: how a source's files become the tables of the plain layout. They are data."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from impactibility.analytics.values import Value
from impactibility.records.documents import Version, read_document
from impactibility.records.headers import name_key
from impactibility.records.layout import REQUIRED, TABLES
from impactibility.records.variables import Name, Names

# Stands where a column would, for sources that give the year only in a file's name.
FILE_YEAR = "year in the file name"
# The user can supply these at import, or they follow from a diagnosis's admission.
_SUPPLIED_LATER = {"diagnoses": ("system", "date"), "dispensings": ("system",)}
_SHIPPED = Path(__file__).parent.parent / "mappings"


def _shorthand(value: Any) -> Any:
    return {"column": value} if isinstance(value, str | list | tuple) else value


class Cell(Value):
    """Where a value comes from: the first of the columns that has one, else `otherwise`.

    In a column's name `*` is any text. `part` takes some characters, as a Python slice would.
    `values` translates, by the first pattern that fits; an empty translation is a missing value.
    A date can be made from `year`, `month` and `day`, and moved back by `minus_years`.
    """

    column: Names = ()
    part: str | None = Field(default=None, pattern=r"^(-?[0-9]{1,3})?:(-?[0-9]{1,3})?$")
    values: dict[str, str] = Field(default_factory=dict)
    lookup: str | None = None
    constant: str | None = None
    year: "CellOrName | None" = None
    month: "CellOrName | None" = None
    day: "CellOrName | None" = None
    minus_years: "CellOrName | None" = None
    otherwise: "CellOrName | None" = None

    def parts(self) -> Iterator["Cell"]:
        yield self
        for inner in (self.year, self.month, self.day, self.minus_years, self.otherwise):
            yield from inner.parts() if inner else ()

    def headers(self, header: Sequence[str]) -> list[str]:
        """Those of its own columns that a file has."""
        return [found for name in self.column if (found := find_header(name, header))]

    def can_fill(self, header: Sequence[str]) -> bool:
        """Whether a file with these columns can give it a value."""
        own = self.headers(header) or FILE_YEAR in self.column
        dated = own or (self.year and self.year.can_fill(header))
        if dated and (self.minus_years is None or self.minus_years.can_fill(header)):
            return True
        return self.constant is not None or bool(self.otherwise and self.otherwise.can_fill(header))


CellOrName = Annotated[Cell, BeforeValidator(_shorthand)]


class Recognised(Value):
    """Fits a file with all the headers of `needs`, none of `without` and, if either is given,
    one of `file_names` in its name or of `signs` among its headers.

    With `exactly` it has no other headers. Only rows whose `where` columns fit one of the
    patterns given are read.
    """

    needs: Names = ()
    exactly: bool = False
    without: Names = ()
    file_names: Names = ()
    signs: Names = ()
    where: dict[str, Names] = Field(default_factory=dict)

    def fits(self, file_name: str, header: Sequence[str]) -> bool:
        if not all(find_header(name, header) for name in (*self.needs, *self.where)):
            return False
        extra = self.exactly and len(header) > len(self.needs)
        if extra or any(find_header(name, header) for name in self.without):
            return False
        named = any(fnmatchcase(file_name.lower(), f"*{part.lower()}*") for part in self.file_names)
        signed = any(find_header(name, header) for name in self.signs)
        return named or signed or not (self.file_names or self.signs)


class MarkerCell(Cell):
    name: Name


class Feed(Recognised):
    """The rows that a file gives to one table.

    `each` names columns of diagnoses, with # for the position: every filled one gives a row.
    Every one of `markers` gives a row too. Rows are duplicates only if they also agree in the
    `identity` columns.
    """

    table: str
    columns: dict[str, CellOrName]
    each: Names = ()
    markers: tuple[MarkerCell, ...] = ()
    identity: Names = ()

    def fits(self, file_name: str, header: Sequence[str]) -> bool:
        cells = [self.columns[name] for name in self._required if name in self.columns]
        return (
            super().fits(file_name, header)
            and all(cell.can_fill(header) for cell in cells)
            and bool(not self.each or self.positions(header))
            and (not self.markers or any(cell.headers(header) for cell in self.markers))
        )

    def is_undated(self, header: Sequence[str]) -> bool:
        """Whether it gives flags or scores without saying which period they describe."""
        return self.table == "markers" and not self.columns.get("date", Cell()).can_fill(header)

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        """The columns of the first `each` pattern that the file has, and their positions."""
        for pattern in self.each:
            numbered = re.escape(name_key(pattern)).replace(r"\#", "([0-9]{1,3})")
            matches = {name: re.fullmatch(numbered, name_key(name)) for name in header}
            if found := {n: int((*m.groups(), 1)[0]) for n, m in matches.items() if m}:
                return found
        return {}

    def headers(self, header: Sequence[str]) -> set[str]:
        """Every column of a file that this feed reads."""
        cells = (part for cell in (*self.columns.values(), *self.markers) for part in cell.parts())
        named = Cell(column=(*self.where, *self.identity))
        return {name for c in (*cells, named) for name in c.headers(header)} | {
            *self.positions(header)
        }

    @property
    def _required(self) -> list[str]:
        given = ("code",) if self.each else ("name", "value") if self.markers else ()
        later = _SUPPLIED_LATER.get(self.table, ())
        return [name for name in REQUIRED[self.table] if name not in (*given, *later)]

    @model_validator(mode="after")
    def _fills_table(self) -> Self:
        if self.table not in TABLES:
            raise ValueError(f"the tables are {', '.join(TABLES)}")
        if unknown := self.columns.keys() - TABLES[self.table].keys():
            raise ValueError(f"{self.table} has no column '{min(unknown)}'")
        if absent := [name for name in self._required if name not in self.columns]:
            raise ValueError(f"{self.table} needs a column for {' and '.join(absent)}")
        if self.table == "diagnoses" and not self.columns.keys() & {"date", "admission_id"}:
            raise ValueError("diagnoses needs a column for date or for admission_id")
        if (self.each and self.table != "diagnoses") or (self.markers and self.table != "markers"):
            raise ValueError("'each' is for diagnoses, and 'markers' for the markers table")
        return self


class Lookup(Recognised):
    """A file that translates other files' values, as OMOP's concept table does."""

    key: str
    value: str


class RecordFormat(Value):
    """With `shares_files`, a file that it fits is still offered to the other mappings."""

    format: Version = 1
    title: str = Field(min_length=1, max_length=100)
    notes: Names = ()
    shares_files: bool = False
    lookups: dict[str, Lookup] = Field(default_factory=dict)
    feeds: tuple[Feed, ...] = Field(min_length=1, max_length=200)

    def fits(self, file_name: str, header: Sequence[str]) -> bool:
        return any(part.fits(file_name, header) for part in (*self.feeds, *self.lookups.values()))


class ImportOptions(Value):
    """What the files cannot say for themselves. `mappings` are tried before the shipped ones."""

    day_first: bool | None = None
    diagnosis_system: Literal["ICD9CM", "ICD10CM", "ICD10WHO"] | None = None
    markers_date: date | None = None
    mappings: tuple[RecordFormat, ...] = ()


@cache
def shipped_formats() -> tuple[RecordFormat, ...]:
    """The plain layout comes last, because its column names are the most general."""
    files = sorted(_SHIPPED.glob("*.yaml"), key=lambda file: (file.stem == "plain", file.stem))
    return tuple(read_document(file, RecordFormat) for file in files)


def find_header(pattern: str, header: Sequence[str]) -> str | None:
    """Case, spaces and underscores are ignored. Of several that fit `*`, the shortest is taken."""
    keys, wanted = _keys(tuple(header)), name_key(pattern)
    if wanted in keys or "*" not in wanted:
        return keys.get(wanted)
    fitting = [key for key in keys if fnmatchcase(key, wanted)]
    return keys[min(fitting, key=len)] if fitting else None


@lru_cache(maxsize=64)
def _keys(header: tuple[str, ...]) -> dict[str, str]:
    return {name_key(name): name for name in reversed(header)}
