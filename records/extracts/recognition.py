"""Finding the files of an extract, and the mapping that fits each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.records import limits, roles
from impactibility.records.extracts.formats import Feed, RecordFormat, shipped_formats
from impactibility.records.files import SUFFIXES, TableFile, open_table


@dataclass(frozen=True)
class SourceFile:
    """`name` is the path within the extract. A file that fits no mapping has no feeds."""

    name: str
    table: TableFile
    mappings: tuple[RecordFormat, ...] = ()
    feeds: tuple[Feed, ...] = ()

    @property
    def title(self) -> str:
        return " and ".join(mapping.title for mapping in self.mappings)

    @property
    def tables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feed.table for feed in self.feeds))


def is_table(path: Path, *, whole_path: bool = False) -> bool:
    """Spark, Excel and macOS leave other files beside the data, and people leave notes."""
    parts = path.parts if whole_path else [path.name]
    clutter = any(part.startswith((".", "_", "~$")) for part in parts)
    prose = path.name.lower().startswith(("readme", "license", "licence", "sha256sums"))
    return path.suffix.lower() in (*SUFFIXES, ".zip") and not (clutter or prose)


def lone_table(files: Sequence[Path]) -> Path | None:
    """The one table in a download, beside any licence and any small code books."""
    tables = sorted(filter(is_table, files), key=lambda file: file.stat().st_size)
    if len(files) == 1 or not tables:
        return files[0] if len(files) == 1 else None
    *others, largest = tables
    if sum(file.stat().st_size for file in others) > largest.stat().st_size / 20:
        return None
    names = [name for file in others for name in open_table(file).columns]
    return None if roles.patient_id_among(names) else largest


def table_paths(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise InputError(f"'{source}' does not exist. Give a folder or a zip file of records.")
    paths = []
    for path in source.rglob("*"):
        if is_table(path.relative_to(source), whole_path=True) and path.is_file():
            paths.append(path)
        if len(paths) > limits.FILES:
            raise InputError(f"'{source.name}' holds more than {limits.FILES:,} files, the limit.")
    return sorted(paths)


def recognise(source: Path, mappings: Sequence[RecordFormat] = ()) -> list[SourceFile]:
    """Each table in a folder, with the first mapping that has a use for it."""
    files = []
    for path in progress.track(table_paths(source), "Looking at the files"):
        name = path.name if path == source else path.relative_to(source).as_posix()
        files.append(matched(name, open_table(path), mappings))
    return files


def matched(name: str, table: TableFile, mappings: Sequence[RecordFormat]) -> SourceFile:
    """A file is known by its own name or, like Spark's parts, by its folder's."""
    for known_as in reversed(name.split("/")[-2:]):
        found: list[RecordFormat] = []
        for mapping in (*mappings, *shipped_formats()):
            if mapping.fits(known_as, table.columns):
                found.append(mapping)
                if not mapping.shares_files:
                    break
        if found:
            feeds = [feed for mapping in found for feed in mapping.feeds]
            fitting = tuple(feed for feed in feeds if feed.fits(known_as, table.columns))
            return SourceFile(name, table, tuple(found), fitting)
    return SourceFile(name, table)
