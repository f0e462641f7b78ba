"""Finding the files of an extract, and the mapping that fits each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.records import limits
from impactibility.records.extracts.formats import Feed, RecordFormat, shipped_formats
from impactibility.records.files import SUFFIXES, TableFile, open_table


@dataclass(frozen=True)
class SourceFile:
    """`name` is the path within the extract. A file that fits no mapping has no feeds."""

    name: str
    table: TableFile
    mapping: RecordFormat | None = None
    feeds: tuple[Feed, ...] = ()


def table_paths(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise InputError(f"'{source}' does not exist. Give a folder or a zip file of records.")
    paths = []
    for path in source.rglob("*"):
        # Spark, Excel and macOS leave such files beside the data.
        clutter = any(part.startswith((".", "_", "~$")) for part in path.relative_to(source).parts)
        if path.suffix.lower() in (*SUFFIXES, ".zip") and path.is_file() and not clutter:
            paths.append(path)
        if len(paths) > limits.FILES:
            raise InputError(f"'{source.name}' holds more than {limits.FILES:,} files, the limit.")
    return sorted(paths)


def recognise(source: Path, mappings: Sequence[RecordFormat] = ()) -> list[SourceFile]:
    """Each table in a folder, with the first mapping that has a use for it."""
    files = []
    for path in progress.track(table_paths(source), "Looking at the files"):
        name = path.name if path == source else path.relative_to(source).as_posix()
        try:
            files.append(matched(name, open_table(path), mappings))
        except InputError:
            if not path.stem.lower().startswith(("readme", "licen", "notice", "sha256")):
                raise
    return files


def matched(name: str, table: TableFile, mappings: Sequence[RecordFormat]) -> SourceFile:
    for mapping in (*mappings, *shipped_formats()):
        feeds = tuple(feed for feed in mapping.feeds if feed.fits(name, table.columns))
        if feeds or any(lookup.fits(name, table.columns) for lookup in mapping.lookups.values()):
            return SourceFile(name, table, mapping, feeds)
    return SourceFile(name, table)
