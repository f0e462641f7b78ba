"""Applying an extract to a policy's lists, as one all-or-nothing change."""

import pandas as pd
from sqlalchemy import Connection, Table, TableClause, delete, insert, update

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.analytics.places import Status
from impactibility.workspace.accounts import User
from impactibility.workspace.audit import log
from impactibility.workspace.database import Database, now
from impactibility.workspace.extracts import Extract
from impactibility.workspace.frames import frame_of, stage
from impactibility.workspace.plan import CLOSING, Plan, is_in
from impactibility.workspace.policies import Programme
from impactibility.workspace.preview import Preview, Refresh, brought_up_to_date
from impactibility.workspace.schema import cases, exclusions, programmes, refreshes, waiting
from impactibility.workspace.statuses import close_everywhere
from impactibility.workspace.waiting import add_history, among, refill

_MOST_QUOTED = 5


def apply(
    database: Database, seen: Preview, user: User, *, accept_warnings: bool = False
) -> Preview:
    """Returns what was applied: if someone has closed a case since `seen`, it is planned again.

    The rows are made ready before the turn to write is taken, since everyone else waits for that.
    """
    staged: dict[str, TableClause] = {}

    def prepare(connection: Connection) -> None:
        if not seen.applied:
            _require_accepted(seen.warnings, accept_warnings)
            staged.update(_staged(connection, seen.plan))
            _ = seen.plan.counts  # Worked out now, and not while others wait.

    with database.write(prepare) as connection:
        if (latest := brought_up_to_date(connection, seen)) is not seen:
            seen = latest
            prepare(connection)
        if not seen.applied:
            _write(connection, seen.plan, staged, user)
    return seen


def _require_accepted(warnings: list[str], accepted: bool) -> None:
    if warnings and not accepted:
        raise InputError(
            f"Nothing was changed. {' '.join(warnings[:_MOST_QUOTED])} "
            "To apply it all the same, accept the warnings (--accept-warnings)."
        )


def _staged(connection: Connection, plan: Plan) -> dict[str, TableClause]:
    """The cases that are `present` in the extract or `absent` from it, and the new `queue`."""
    listed, current = ["rank", "subgroup", "pool", "risk", "reason"], plan.current
    present = current[current.row >= 0].sort_values("id")
    queue = plan.waiting[[*listed, "held_back", "patient_id"]]
    queue = queue.assign(programme_id=plan.version.programme.id)
    rows = {
        "present": plan.profiles(present.patient_id).join(present[[*listed, "lapse", "id"]]),
        "absent": current.loc[current.row < 0, ["lapse", "id"]],
        "queue": plan.profiles(queue.patient_id).join(queue),
    }
    return {name: stage(connection, name, frame) for name, frame in rows.items()}


def _write(connection: Connection, plan: Plan, staged: dict[str, TableClause], user: User) -> None:
    extract, programme_id = plan.extract, plan.version.programme.id

    def announce(label: str) -> None:
        progress.announce(label, seconds=len(plan.ranked) * 2e-6)

    announce("Updating the cases")
    connection.execute(update(programmes).filter_by(id=programme_id).values(quotas=plan.quotas))
    programme = Programme.read(connection, programme_id)
    _remember_exclusions(connection, extract)
    for rows in (staged["present"], staged["absent"]):
        changes = {column.name: column for column in rows.c if column.name != "id"}
        connection.execute(update(cases).where(cases.c.id == rows.c.id).values(changes))
    _note_changes(connection, plan.current, user)
    announce("Filling the places")
    connection.execute(delete(waiting).filter_by(programme_id=programme_id))
    _insert(connection, waiting, staged["queue"])
    for status, why in CLOSING.items():
        patients = [patient for patient, bar in extract.barred.items() if bar is status]
        close_everywhere(connection, programme, patients, status, user.name, why)
    refill(connection, programme, user.name)
    announce("Saving")
    _record(connection, plan, user)


def _remember_exclusions(connection: Connection, extract: Extract) -> None:
    """They hold for good, even if a later extract lacks the column."""
    known = frame_of(connection, exclusions.select().filter_by(synthetic=extract.dataset.synthetic))
    still_here = set(extract.ids[is_in(extract.ids, known.patient_id)]) | extract.barred.keys()
    pairs = zip(known.patient_id.tolist(), known.status.tolist(), strict=True)
    before = {patient: status for patient, status in pairs if patient in still_here}
    dead = {patient: status for patient, status in before.items() if status == Status.DIED}
    found = before | extract.barred | dead
    rows = pd.DataFrame({"patient_id": list(found), "status": list(map(str, found.values()))})
    rows = rows.assign(synthetic=extract.dataset.synthetic, dataset=extract.dataset.id)
    _insert(connection, exclusions, stage(connection, "barred", rows))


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


def _insert(connection: Connection, table: Table, rows: TableClause) -> None:
    connection.execute(insert(table).prefix_with("OR REPLACE").from_select(rows.c.keys(), rows))
