"""From staged rows to the stored tables: duplicates merged, and unusable rows set aside."""

from pathlib import Path

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.records.engines import DuckDB
from impactibility.records.layout import IMPORTED, TABLES
from impactibility.records.sql import members, stays

# An inpatient diagnosis belongs to the stay that its date falls in, so it must fall in its own.
_DATED_DIAGNOSES = """
    SELECT e.* REPLACE (
        CASE WHEN a.admitted IS NULL OR e.date BETWEEN a.admitted AND a.discharged THEN e.date
             ELSE a.discharged END AS date,
        coalesce(e.setting, CASE WHEN a.admitted IS NOT NULL THEN 'inpatient'
                                 WHEN e.admission_id IS NOT NULL THEN 'outpatient' END) AS setting)
"""
_REASONS = {
    "diagnoses": "WHEN e.date IS NULL THEN 'there is no date, nor an admission to take one from'",
    "registrations": " ".join(
        f"WHEN {test} THEN '{reason}'" for reason, test in members.REGISTRATION_FAULTS.items()
    ),
}
NOT_A_PERSON = "the patient is not in the people file"


def tidy(engine: DuckDB, staged: Path, folder: Path) -> dict[str, tuple[int, int]]:
    """Write each table that has rows, and rejected.parquet. Returns rows staged and kept."""
    sources = {name: str(engine.find(str(staged), name)) for name in (*TABLES, "faults")}
    with_admission = stays.beside_admission(sources["diagnoses"], sources["admissions"])
    sources["diagnoses"] = f"({_DATED_DIAGNOSES} FROM {with_admission})"
    engine.view("people", f"FROM {sources['people']}")
    engine.view("deaths", f"FROM {sources['deaths']}")
    people = engine.keep(members.people())
    _refuse_rival_markers(engine, sources["markers"])
    faults, counts = [f"FROM {sources['faults']}"], {}
    for table in progress.track(TABLES, "Checking the tables"):
        judged = f"""
            SELECT e.*, CASE WHEN c.patient_id IS NULL THEN '{NOT_A_PERSON}'
                             {_REASONS.get(table, "")} END AS reason
            FROM {sources[table]} e LEFT JOIN {people} c ON c.patient_id = e.patient_id"""
        staged_rows = engine.row(f"SELECT count(*) AS n FROM {sources[table]}")["n"]
        if not staged_rows:
            continue
        rejected = engine.keep(
            f"""SELECT file, row, '{table}' AS "table", patient_id, reason, true AS rejected
                FROM ({judged}) WHERE reason IS NOT NULL"""
        )
        faults.append(f"FROM {rejected}")
        columns = ", ".join(f'"{name}"' for name in TABLES[table])
        usable = f"SELECT DISTINCT {columns}, identity FROM ({judged}) WHERE reason IS NULL"
        stored = f"SELECT {columns}, true AS {IMPORTED} FROM ({usable})"
        kept = engine.write(stored, folder / f"{table}.parquet")
        counts[table] = staged_rows - engine.row(f"SELECT count(*) AS n FROM {rejected}")["n"], kept
    engine.view("faults", " UNION ALL BY NAME ".join(faults))
    return counts


def _refuse_rival_markers(engine: DuckDB, markers: str) -> None:
    """Of two undated exports, the later might describe the very outcome that is predicted."""
    rivals = engine.frame(
        f"""SELECT name FROM (
                SELECT patient_id, name, max(value) AS value FROM {markers} WHERE date IS NULL
                GROUP BY patient_id, name, file, row
            ) GROUP BY patient_id, name HAVING min(value) < max(value) LIMIT 1"""
    )
    if len(rivals):
        raise InputError(
            f"Some patients have two values of '{rivals['name'][0]}' and no date to choose by. "
            "Bring one export, or give each a column 'as_of' with the last day it describes."
        )
