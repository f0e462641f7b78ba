"""Datasets of routine records, and the mappings that users have made for their own files."""

from hashlib import sha256
from pathlib import Path

from impactibility.records.documents import read_document, write_document
from impactibility.records.engines import duckdb_engine
from impactibility.records.extracts.formats import ImportOptions, RecordFormat
from impactibility.records.extracts.importing import import_records
from impactibility.records.extracts.opening import stored_report
from impactibility.records.extracts.quality import Report, assess
from impactibility.workspace.datasets import Dataset, Datasets
from impactibility.workspace.files import replacing
from impactibility.workspace.studies import records_folder
from impactibility.workspace.workspace import Workspace


class Mappings:
    """A file each. A mapping replaces any earlier one that recognises files in the same way."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root / "mappings"

    def all(self) -> tuple[RecordFormat, ...]:
        files = sorted(self._root.glob("*.yaml"), key=lambda file: -file.stat().st_mtime_ns)
        return tuple(read_document(file, RecordFormat) for file in files)

    def save(self, mapping: RecordFormat) -> None:
        with replacing(self._file(mapping)) as draft:
            draft.write_text(write_document(mapping), "utf-8")

    def forget(self, mapping: RecordFormat) -> None:
        self._file(mapping).unlink(missing_ok=True)

    def _file(self, mapping: RecordFormat) -> Path:
        known_by = sorted({(feed.needs, feed.file_names, feed.signs) for feed in mapping.feeds})
        return self._root / f"{sha256(repr(known_by).encode()).hexdigest()[:16]}.yaml"


def add_records(
    datasets: Datasets, name: str, source: Path, options: ImportOptions | None = None
) -> Dataset:
    """Import a folder or zip as a new dataset."""
    with datasets.creating(name, kind="records") as (dataset, folder):
        import_records(source, records_folder(folder), options)
    return dataset


def quality_report(workspace: Workspace, dataset: Dataset) -> Report:
    """The import's report. The demo was never imported, so it is assessed where it lies."""
    folder = records_folder(workspace.datasets.folder(dataset.id))

    def assessed() -> Report:
        with duckdb_engine() as engine:
            return assess(engine, folder)

    return stored_report(folder) or workspace.cache.result(dataset.id, ("quality",), assessed)
