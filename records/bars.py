"""Who has died or opted out, by an extract's own columns, and may never be offered a place."""

import re
from pathlib import Path

import pandas as pd

from impactibility.analytics.places import Status
from impactibility.analytics.table import PatientTable
from impactibility.records.engines import duckdb_engine
from impactibility.records.patient_history import deaths
from impactibility.records.roles import words

_OPTED_OUT = re.compile(r"\b(opt(ed)? ?out|dissent(ed)?|do not contact)\b")
_DEAD = re.compile(r"\b(died|dead|death|deceased|dod|deathdate)\b")
# Someone else's death, the chance of one, plans for it, or a length of follow-up.
_NOT_A_DEATH = re.compile(
    r"\b(family|fh|father|mother|spouse|partner|carer|relative|fetal|risk|expected|preferred|not?"
    r"|days|months|time to)\b"
)
_SAYS_NO = ("", "no", "n", "false", "f", "0", "0.0", "alive", "unknown")


def barring_columns(table: PatientTable) -> dict[str, tuple[Status, pd.Series]]:
    """Each column that tells, the status it leads to and for which rows. Deaths come last."""
    found = {name: _reading(name, table.frame[name]) for name in table.frame if name != table.id}
    telling = ((name, reading) for name, reading in found.items() if reading)
    return dict(sorted(telling, key=lambda item: item[1][0] is Status.DIED))


def barred_by(table: PatientTable) -> dict[str, Status]:
    barred: dict[str, Status] = {}
    for status, rows in barring_columns(table).values():
        barred |= dict.fromkeys(table.frame[table.id][rows].tolist(), status)
    return barred


def barred_in_records(folder: Path) -> dict[str, Status]:
    """Whatever the date: the offer would be made today. One row that opts out is enough."""
    with duckdb_engine() as engine:
        engine.attach(folder)
        asked = engine.frame("SELECT patient_id, opted_out FROM people WHERE opted_out IS NOT NULL")
    opted_out = dict.fromkeys(asked.patient_id[_says_yes(asked.opted_out)], Status.DECLINED)
    return opted_out | dict.fromkeys(deaths(folder).index, Status.DIED)


def _reading(name: str, values: pd.Series) -> tuple[Status, pd.Series] | None:
    said = words(name)
    if _OPTED_OUT.search(said):
        return Status.DECLINED, _says_yes(values)
    if said in ("alive", "is alive") and values.dtype.kind == "b":
        return Status.DIED, _says_yes(~values)
    if said.endswith("status") and values.dtype.kind == "O":
        dead = _lower(values).isin(["died", "dead", "deceased"])
        return (Status.DIED, dead) if dead.any() else None
    is_fraction = values.dtype.kind == "f" and (values % 1 > 0).any()
    if _DEAD.search(said) and not _NOT_A_DEATH.search(said) and not is_fraction:
        return Status.DIED, _says_yes(values)
    return None


def _says_yes(values: pd.Series) -> pd.Series:
    """Anything but a blank or a no, so a date or a reason counts."""
    if values.dtype.kind == "b":
        return values.fillna(False).astype(bool)
    return values.notna() if values.dtype.kind == "M" else ~_lower(values).isin(_SAYS_NO)


def _lower(values: pd.Series) -> pd.Series:
    return values.astype("str").fillna("").str.lower()
