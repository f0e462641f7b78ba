"""Applying an extract to a policy's lists, as one all-or-nothing change."""

from dataclasses import dataclass

import pandas as pd
from sqlalchemy import Connection, Table, delete, insert, update

from impactibility.analytics.errors import InputError
from impactibility.analytics.places import Status
from impactibility.workspace.accounts import User
from impactibility.workspace.audit import log
from impactibility.workspace.database import Database, frame_of, now
from impactibility.workspace.extracts import Extract
from impactibility.workspace.plan import CLOSING, Plan
from impactibility.workspace.policies import Programme, Version
from impactibility.workspace.preview import Preview, Refresh, look_ahead, standing
from impactibility.workspace.schema import cases, exclusions, programmes, refreshes, waiting
from impactibility.workspace.statuses import close_everywhere
from impactibility.workspace.waiting import add_history, among, refill

_MOST_QUOTED = 5


@dataclass(frozen=True, eq=False)
class _Rows:
    """The open and closed `cases` that the extract describes, and the new `waiting` list."""

    cases: pd.DataFrame
    waiting: pd.DataFrame


def apply(
    database: Database,
    version: Version,
    extract: Extract,
    user: User,
    *,
    accept_warnings: bool = False,
) -> Preview:
    """Planned before the write lock is taken, since everyone else waits while it is held."""
    with database.read() as connection:
        before = standing(connection, version)
    seen = look_ahead(version, extract, *before)
    if rows := _rows_to_write(seen, accept_warnings):
        with database.write() as connection:
            # If someone has worked a case meanwhile, the plan must keep what they did.
            if (latest := standing(connection, version)) != before:
                seen = look_ahead(version, extract, *latest)
                rows = _rows_to_write(seen, accept_warnings)
            if rows:
                _write(connection, seen.plan, rows, user)
    return seen


def _rows_to_write(seen: Preview, accept_warnings: bool) -> _Rows | None:
    if seen.applied:
        return None
    if seen.warnings and not accept_warnings:
        raise InputError(
            f"Nothing was changed. {' '.join(seen.warnings[:_MOST_QUOTED])} "
            "To apply it all the same, accept the warnings (--accept-warnings)."
        )
    plan, listed = seen.plan, ["rank", "subgroup", "pool", "risk", "reason"]
    present = plan.current[plan.current.row >= 0]
    return _Rows(
        plan.profiles(present.patient_id).join(present[[*listed, "lapse", "id"]]),
        plan.profiles(plan.waiting.patient_id).join(
            plan.waiting[[*listed, "held_back", "patient_id"]]
        ),
    )


def _write(connection: Connection, plan: Plan, rows: _Rows, user: User) -> None:
    extract, programme_id = plan.extract, plan.version.programme.id
    connection.execute(update(programmes).filter_by(id=programme_id).values(quotas=plan.quotas))
    programme = Programme.read(connection, programme_id)
    _remember_exclusions(connection, extract)
    _update(connection, rows.cases)
    _update(connection, plan.current.loc[plan.current.row < 0, ["lapse", "id"]])
    _note_changes(connection, plan.current, user)
    connection.execute(delete(waiting).filter_by(programme_id=programme_id))
    _insert(connection, waiting, rows.waiting.assign(programme_id=programme_id))
    for status, why in CLOSING.items():
        patients = [patient for patient, bar in extract.barred.items() if bar is status]
        close_everywhere(connection, programme, patients, status, user.name, why)
    refill(connection, programme, user.name)
    _record(connection, plan, user)


def _remember_exclusions(connection: Connection, extract: Extract) -> None:
    """They hold for good, even if a later extract lacks the column."""
    known = frame_of(connection, exclusions.select().filter_by(synthetic=extract.dataset.synthetic))
    still_here = known[known.patient_id.isin(extract.ids) | known.patient_id.isin(extract.barred)]
    before = dict(zip(still_here.patient_id, still_here.status, strict=True))
    dead = {patient: status for patient, status in before.items() if status == Status.DIED}
    found = before | extract.barred | dead
    rows = pd.DataFrame({"patient_id": list(found), "status": list(map(str, found.values()))})
    _insert(
        connection,
        exclusions,
        rows.assign(synthetic=extract.dataset.synthetic, dataset=extract.dataset.id),
    )


def _note_changes(connection: Connection, current: pd.DataFrame, user: User) -> None:
    had_lapsed, has_lapsed = current.old_lapse != "", current.lapse != ""
    for text, which in {
        "No longer qualifies; kept open for review": has_lapsed & ~had_lapsed,
        "Qualifies again": current.qualifies & had_lapsed,
        "Moved to another subgroup": current.subgroup != current.was,
    }.items():
        add_history(
            connection, among(cases.c.id, current.id[which].tolist()), user.name, "data", text
        )


def _record(connection: Connection, plan: Plan, user: User) -> None:
    version, extract, dataset = plan.version, plan.extract, plan.extract.dataset.id
    refresh = Refresh(
        version.number,
        now(),
        user.name,
        dataset,
        extract.name,
        extract.fingerprint,
        extract.index_date,
        plan.cohort.size,
        plan.counts,
    )
    connection.execute(insert(refreshes), {**vars(refresh), "programme_id": version.programme.id})
    log(connection, user, "changed", f"Refreshed the lists of {version}", dataset=dataset)


# Rows go to the driver as tuples, which is several times faster than as dictionaries.
def _insert(connection: Connection, table: Table, rows: pd.DataFrame) -> None:
    names, marks = ", ".join(rows.columns), ", ".join("?" * rows.shape[1])
    _for_each(connection, f"INSERT OR REPLACE INTO {table.name} ({names}) VALUES ({marks})", rows)


def _update(connection: Connection, rows: pd.DataFrame) -> None:
    """The last column is the case's id."""
    settings = ", ".join(f"{name} = ?" for name in rows.columns[:-1])
    _for_each(connection, f"UPDATE {cases.name} SET {settings} WHERE id = ?", rows)


def _for_each(connection: Connection, statement: str, rows: pd.DataFrame) -> None:
    if len(rows):
        values = zip(*(rows[name].tolist() for name in rows), strict=True)
        connection.exec_driver_sql(statement, list(values))
