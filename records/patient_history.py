"""Individual patients' stays and deaths, for their case managers."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa

from impactibility.records.codes import classify
from impactibility.records.engines import duckdb_engine
from impactibility.records.sql import members, stays
from impactibility.records.sql.dates import day
from impactibility.records.study import Study


def admissions(folder: Path, study: Study, patient_ids: Sequence[str]) -> pd.DataFrame:
    """The patients' overnight stays that began before the study's index date, latest first.

    Columns: patient_id, admitted, discharged, emergency, diagnosis (the principal code),
    diagnosis_name (where it is one of the study's conditions) and preventable (by the AHRQ list).
    """
    with duckdb_engine() as engine:
        engine.attach(folder)
        chosen = engine.upload(pa.table({"patient_id": pa.array(patient_ids, pa.string())}))
        episodes = stays.episodes_of(f"(SELECT DISTINCT * FROM {chosen})", history_only=False)
        rows = engine.frame(
            f"""SELECT s.patient_id, s.date AS admitted, s.discharge_date AS discharged,
                       s.emergency, d.system, d.code
                FROM ({stays.stays(episodes)}) s LEFT JOIN diagnoses d
                  ON d.patient_id = s.patient_id AND d.date BETWEEN s.date AND s.discharge_date
                 AND d.position = 1 AND coalesce(d.setting, 'inpatient') = 'inpatient'
                WHERE NOT s.day_case AND s.date < {day(study.index_date or date.max)}
                ORDER BY s.patient_id, s.date DESC, d.date, d.code"""
        )
    found = classify(rows, {"preventable": study.lists["ahrq_preventable"]})
    titles = {name: c.title for c in reversed(study.conditions) for name in c.diagnoses}
    named = classify(rows, {n: study.lists[n] for c in study.conditions for n in c.diagnoses})
    found["name"] = named.assign(**{"": True}).idxmax(axis=1).replace(titles) if len(rows) else ""
    by_stay = rows.join(found).groupby(["patient_id", "admitted"], sort=False, as_index=False)
    return by_stay.agg(
        discharged=("discharged", "first"),
        emergency=("emergency", "first"),
        diagnosis=("code", "first"),
        diagnosis_name=("name", "first"),
        preventable=("preventable", "max"),
    )


def deaths(folder: Path) -> pd.Series:
    """The date of every recorded death, by patient id."""
    with duckdb_engine() as engine:
        engine.attach(folder)
        sql = f"SELECT * FROM ({members.people()}) WHERE death_date IS NOT NULL"
        return engine.frame(sql).set_index("patient_id")["death_date"].sort_index()
