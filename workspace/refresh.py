"""Applying a policy to an extract: a preview with warnings, then one all-or-nothing change."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd
from sqlalchemy import Connection, Table, delete, insert, select, update

from impactibility.analytics.errors import InputError
from impactibility.analytics.places import Status
from impactibility.records.importing import NUMBERED_BY_ROW
from impactibility.workspace.accounts import User
from impactibility.workspace.audit import log
from impactibility.workspace.database import Database, frame_of, now
from impactibility.workspace.extracts import Extract
from impactibility.workspace.plan import CLOSING, Lists, Plan
from impactibility.workspace.policies import Programme, Version
from impactibility.workspace.schema import cases, exclusions, programmes, refreshes, waiting
from impactibility.workspace.statuses import close_everywhere
from impactibility.workspace.waiting import add_history, among, barred, refill

NOTABLE_FALL, NOTABLE_RISE, NOTABLY_BARRED = 0.1, 0.2, 0.25
_MOST_QUOTED = 5
_STANDING = ("id", "patient_id", "status", "subgroup", "pool", "rank", "risk", "reason", "lapse")


@dataclass(frozen=True)
class Refresh:
    version: int
    at: datetime
    who: str
    dataset: str
    extract: str
    fingerprint: str
    index_date: date | None
    patients: int
    counts: dict[str, int]


@dataclass(frozen=True, eq=False)
class Preview:
    """`applied` is the latest refresh, if it was this very one."""

    plan: Plan
    warnings: list[str]
    applied: Refresh | None


def past_refreshes(connection: Connection, programme: Programme) -> list[Refresh]:
    """Newest first."""
    past = select(*refreshes.c[tuple(Refresh.__annotations__)]).filter_by(programme_id=programme.id)
    return [Refresh(*row) for row in connection.execute(past.order_by(refreshes.c.id.desc()))]


def preview(database: Database, version: Version, extract: Extract) -> Preview:
    with database.read() as connection:
        return _preview(connection, version, extract)


def apply(
    database: Database,
    version: Version,
    extract: Extract,
    user: User,
    *,
    accept_warnings: bool = False,
) -> Preview:
    """Planned afresh under the write lock, so work done since the preview is kept."""
    with database.write() as connection:
        seen = _preview(connection, version, extract)
        if seen.applied:
            return seen
        if seen.warnings and not accept_warnings:
            raise InputError(
                f"Nothing was changed. {' '.join(seen.warnings[:_MOST_QUOTED])} "
                "To apply it all the same, accept the warnings (--accept-warnings)."
            )
        plan, programme_id, dataset = seen.plan, version.programme.id, extract.dataset.id
        connection.execute(update(programmes).filter_by(id=programme_id).values(quotas=plan.quotas))
        programme = Programme.read(connection, programme_id)
        _remember_exclusions(connection, extract, dataset)
        _update_cases(connection, plan, user, dataset)
        _replace_waiting_list(connection, plan, dataset)
        for status, why in CLOSING.items():
            patients = [patient for patient, bar in extract.barred.items() if bar is status]
            close_everywhere(connection, programme, patients, status, user.name, why)
        refill(connection, programme, user.name)
        _record(connection, plan, user, dataset)
    return seen


def _preview(connection: Connection, version: Version, extract: Extract) -> Preview:
    programme = Programme.read(connection, version.programme.id)
    if extract.dataset.synthetic != programme.synthetic:
        kind = "synthetic" if programme.synthetic else "real"
        raise InputError(
            f"'{programme.name}' was frozen on {kind} data, so it needs a {kind} extract."
        )
    if NUMBERED_BY_ROW in extract.table.notes:
        raise InputError(
            "This extract has no patient id, and a row number means someone else next month. "
            "Add a patient_id column."
        )
    standing = select(*cases.c[_STANDING]).filter_by(programme_id=programme.id)
    lists = Lists(
        programme, frame_of(connection, standing), frame_of(connection, barred(programme))
    )
    plan, past = Plan(version, extract, lists), past_refreshes(connection, programme)
    if past and (past[0].version, past[0].fingerprint) == (version.number, extract.fingerprint):
        return Preview(plan, [], past[0])
    warnings = [*_out_of_order(extract, past), *_doubts(plan, past), *extract.warnings]
    warnings += version.policy.targeting.warnings(plan.cohort)
    return Preview(plan, warnings, None)


def _out_of_order(extract: Extract, past: list[Refresh]) -> Iterator[str]:
    repeats = [each for each in past if each.fingerprint == extract.fingerprint]
    if repeats and repeats[0] is not past[0]:
        yield f"This extract was applied on {repeats[0].at:%Y-%m-%d}, and another since."
    last_date = past[0].index_date if past else None
    if extract.index_date and last_date and extract.index_date < last_date:
        yield f"The index date is earlier than the last refresh's, which was {last_date}."


def _doubts(plan: Plan, past: list[Refresh]) -> Iterator[str]:
    """Signs that this is the wrong file, or only part of it."""
    before, size = past[0].patients if past else plan.version.policy.patients, plan.cohort.size
    if size < before * (1 - NOTABLE_FALL) or size > before * (1 + NOTABLE_RISE):
        since = "last time" if past else "when the policy was frozen"
        doubt = "The extract may be incomplete" if size < before else "The cohort has grown sharply"
        yield f"{doubt}: {size:,} patients meet the criteria, against {before:,} {since}."
    cases, why_absent = plan.current, plan.extract.why_absent
    expected = cases[cases.stays & (cases.old_lapse != why_absent)]
    if (absent := int((expected.lapse == why_absent).sum())) > max(len(expected) * NOTABLE_FALL, 2):
        yield (
            f"{absent:,} of {len(expected):,} open cases are not in this extract. Check that it is "
            "complete, and that patient ids are written as before."
        )
    if plan.newly_barred > size * NOTABLY_BARRED:
        yield (
            f"{plan.newly_barred:,} of {size:,} patients would be recorded for good as having died "
            f"or opted out. {plan.extract.where_bars_come_from}"
        )


def _remember_exclusions(connection: Connection, extract: Extract, dataset: str) -> None:
    """They hold for good, even if a later extract lacks the column."""
    known = frame_of(connection, exclusions.select().filter_by(synthetic=extract.dataset.synthetic))
    still_here = known[known.patient_id.isin(extract.ids) | known.patient_id.isin(extract.barred)]
    before = dict(zip(still_here.patient_id, still_here.status, strict=True))
    dead = {patient: status for patient, status in before.items() if status == Status.DIED}
    found = before | extract.barred | dead
    rows = pd.DataFrame({"patient_id": list(found), "status": list(map(str, found.values()))})
    _insert(
        connection, exclusions, rows.assign(synthetic=extract.dataset.synthetic, dataset=dataset)
    )


def _update_cases(connection: Connection, plan: Plan, user: User, dataset: str) -> None:
    current = plan.current
    present = current[current.row >= 0]
    described = plan.profiles(present.patient_id).assign(dataset=dataset)
    standing = ["rank", "subgroup", "pool", "risk", "reason", "lapse"]
    _update(connection, described.join(present[[*standing, "id"]]))
    _update(connection, current.loc[current.row < 0, ["lapse", "id"]])
    had_lapsed, has_lapsed = current.old_lapse != "", current.lapse != ""
    for text, which in {
        "No longer qualifies; kept open for review": has_lapsed & ~had_lapsed,
        "Qualifies again": current.qualifies & had_lapsed,
        "Moved to another subgroup": current.subgroup != current.was,
    }.items():
        add_history(
            connection, among(cases.c.id, current.id[which].tolist()), user.name, "data", text
        )


def _replace_waiting_list(connection: Connection, plan: Plan, dataset: str) -> None:
    programme_id = plan.version.programme.id
    connection.execute(delete(waiting).filter_by(programme_id=programme_id))
    columns = ["rank", "held_back", "patient_id", "subgroup", "pool", "risk", "reason"]
    rows = plan.waiting[columns].join(plan.profiles(plan.waiting.patient_id))
    _insert(connection, waiting, rows.assign(programme_id=programme_id, dataset=dataset))


def _record(connection: Connection, plan: Plan, user: User, dataset: str) -> None:
    version, extract = plan.version, plan.extract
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
