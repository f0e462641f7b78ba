"""An import from end to end. It leaves a whole dataset or nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.analytics.wording import listed
from impactibility.records.archives import unpack
from impactibility.records.engines import DuckDB, duckdb_engine
from impactibility.records.extracts.formats import ImportOptions
from impactibility.records.extracts.quality import FileCount, Report, TableCount, assess
from impactibility.records.extracts.recognition import SourceFile, recognise
from impactibility.records.extracts.staging import stage
from impactibility.records.extracts.tidying import NOT_A_PERSON, tidy

REPORT, REJECTED = "report.json", "rejected.parquet"
# More than this is no longer a few bad rows: the column is being misread.
MOST_UNREADABLE = 0.2


def import_records(source: Path, folder: Path, options: ImportOptions | None = None) -> Report:
    """Write the plain layout and its quality report to `folder`, which must not exist yet."""
    options = options or ImportOptions()
    if folder.exists():
        raise InputError(f"'{folder}' already exists. Give the name of a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(prefix=".import-", dir=folder.parent) as work,
        duckdb_engine(Path(work)) as engine,
    ):
        staged, result = Path(work, "staged"), Path(work, "result")
        staged.mkdir()
        result.mkdir(mode=0o700)
        with unpacked(source, Path(work)) as files_folder:
            files = recognise(files_folder, options.mappings)
            _require_people(files, source)
            size = sum(file.table.path.stat().st_size for file in files)
            progress.announce("Importing the records", seconds=0.7 + size / 10e6)
            rows = stage(files, staged, options)
        listing = [n for n, file in enumerate(files) if "people" in file.tables]
        if not any(rows[n] for n in listing):
            raise InputError(f"'{files[listing[0]].name}' has no rows, so there are no people.")
        report = _report(engine, files, rows, tidy(engine, staged, result), result)
        (result / REPORT).write_text(report.model_dump_json(), "utf-8")
        result.rename(folder)
    return report


@contextmanager
def unpacked(source: Path, work: Path | None = None) -> Iterator[Path]:
    """The source itself or, for a zip file, a folder of its contents for the time being."""
    if source.suffix.lower() != ".zip" or not source.is_file():
        yield source
        return
    with TemporaryDirectory(prefix="impactibility-", dir=work) as scratch:
        unpack(source, Path(scratch, source.stem))
        yield Path(scratch, source.stem)


def _require_people(files: Sequence[SourceFile], source: Path) -> None:
    if not files:
        raise InputError(f"'{source.name}' holds no tables. Give CSV, Excel or Parquet files.")
    if not any("people" in file.tables for file in files):
        unknown = [file.name for file in files if not file.mappings]
        unfit = f" No mapping fits {listed(unknown)}." if unknown else ""
        raise InputError(
            f"No file in '{source.name}' lists people, with a patient id and a date of birth."
            f"{unfit} Name the columns as the plain layout does (patient_id, birth_date), or map "
            "them on the Data page or in a mapping file (--mapping). A table that already has "
            "each patient's conditions and outcome needs no study: give it to 'rules' or 'select'."
        )


def _report(
    engine: DuckDB,
    files: Sequence[SourceFile],
    rows: Sequence[int],
    tables: dict[str, tuple[int, int]],
    result: Path,
) -> Report:
    names = engine.upload(pa.table({"file": range(len(files)), "name": [f.name for f in files]}))
    engine.write(
        f"""SELECT name AS file, row AS data_row, "table", patient_id, reason, value,
                   CASE WHEN rejected THEN 'row rejected' ELSE 'cell left empty' END AS action
            FROM (SELECT DISTINCT * FROM faults) JOIN {names} USING (file) ORDER BY 1, 2, 3, 5""",
        result / REJECTED,
    )
    _refuse_misreadings(engine, files, rows)
    rejected = engine.frame('SELECT "table", count(*) AS n FROM faults WHERE rejected GROUP BY 1')
    by_table = dict(rejected.itertuples(index=False))
    by_file = dict(
        engine.frame("SELECT file, count(DISTINCT row) FROM faults GROUP BY 1").itertuples(
            index=False
        )
    )
    return assess(engine, result).changed(
        files=tuple(
            FileCount(
                name=file.name,
                mapping=file.title,
                tables=file.tables,
                rows=rows[number],
                faulty=by_file.get(number, 0),
            )
            for number, file in enumerate(files)
        ),
        tables=tuple(
            TableCount(table=name, kept=kept, merged=usable - kept, rejected=by_table.get(name, 0))
            for name, (usable, kept) in tables.items()
        ),
        notes=tuple(dict.fromkeys(_notes(files, rows))),
    )


def _refuse_misreadings(engine: DuckDB, files: Sequence[SourceFile], rows: Sequence[int]) -> None:
    faults = engine.fetch(
        """SELECT file, "table", reason, count(DISTINCT row) AS count, min(row) AS first,
                  arg_min(value, row) AS example
           FROM faults GROUP BY ALL ORDER BY count DESC, file, reason"""
    ).to_pylist()
    for fault in faults:
        count, total, name = fault["count"], rows[fault["file"]], files[fault["file"]].name
        unreadable = fault["example"] is not None and count > max(10, MOST_UNREADABLE * total)
        if unreadable or count == total:
            example = f" ('{fault['example'][:40]}')" if fault["example"] else ""
            mend = "ids are written alike" if fault["reason"] == NOT_A_PERSON else "column is right"
            raise InputError(
                f"In {count:,} of the {total:,} rows of '{name}', {fault['reason']}: first in "
                f"data row {fault['first']:,}{example}. Check that the {mend}."
            )


def _notes(files: Sequence[SourceFile], rows: Sequence[int]) -> Iterator[str]:
    for file, count in zip(files, rows, strict=True):
        if file.feeds and not count:
            yield f"'{file.name}' has column names but no rows."
        yield from (f"{file.name}: {note}" for note in file.table.notes)
        yield from (note for mapping in file.mappings for note in mapping.notes)
        if not file.mappings:
            yield f"No mapping fits '{file.name}', so it was not read."
