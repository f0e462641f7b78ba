"""Deleting a dataset or a policy, with everything that came from it."""

import shutil

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select, update

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.analytics.places import OPEN
from impactibility.workspace.accounts import Role, User
from impactibility.workspace.audit import log
from impactibility.workspace.database import Database
from impactibility.workspace.datasets import DEMO
from impactibility.workspace.policies import Programme
from impactibility.workspace.schema import (
    audit_log,
    cases,
    exclusions,
    history,
    policies,
    programmes,
    refreshes,
    selections,
    waiting,
)
from impactibility.workspace.waiting import NEVER_AGAIN, refill
from impactibility.workspace.workspace import Workspace


def consequences(workspace: Workspace, dataset_id: str) -> list[str]:
    """What deleting this dataset would remove, in words to confirm."""
    name = workspace.datasets.get(dataset_id).name
    with workspace.database.read() as connection:
        doomed = _derived_from(connection, dataset_id)
        whole = connection.scalars(select(programmes.c.name).where(doomed[programmes])).all()
        notes = (history.c.kind == "note") & history.c.case_id.in_(
            select(cases.c.id).where(doomed[cases])
        )
        is_open = cases.c.status.in_(OPEN)
        counts = {
            "Policy versions fitted on it": _count(connection, policies, doomed[policies]),
            "Cases": _count(connection, cases, doomed[cases]),
            "Of those, still open": _count(connection, cases, doomed[cases] & is_open),
            "Notes on those cases": _count(connection, history, notes),
            "Patients on waiting lists": _count(connection, waiting, doomed[waiting]),
            "Patients in a lottery's record": _count(connection, selections, doomed[selections]),
            "Records of deaths and opt-outs": _count(connection, exclusions, doomed[exclusions]),
        }
    return [
        f"The dataset '{name}', with its saved scenarios and cached results",
        *(f"The whole policy '{policy}', with its worklists and tool kits" for policy in whole),
        *(f"{what}: {count:,}" for what, count in counts.items() if count),
    ]


def delete_dataset(workspace: Workspace, dataset_id: str, user: User) -> None:
    """The audit log keeps who did what and when, but no longer to which of its patients."""
    _require_owner(user)
    dataset = workspace.datasets.get(dataset_id)
    if dataset.id == DEMO:
        raise InputError("The demo holds no real patients, and cannot be deleted.")
    with workspace.database.write() as connection:
        doomed = _derived_from(connection, dataset.id)
        _remember_bars(connection, doomed[cases] & (cases.c.dataset != dataset.id))
        for table, rows in progress.track(doomed.items(), "Deleting"):
            connection.execute(delete(table).where(rows))
        for row in connection.execute(programmes.select()).all():
            refill(connection, Programme.of(row), user.name)
        connection.execute(update(audit_log).filter_by(dataset=dataset.id).values(patient_id=""))
        log(connection, user, "deleted", f"The dataset {dataset.name}", dataset=dataset.id)
    workspace.database.flush()
    remove_files(workspace, dataset.id)


def remove_files(workspace: Workspace, dataset_id: str) -> None:
    """The description goes last, so that an interrupted deletion can be run again."""
    workspace.cache.forget(dataset_id)
    folder = workspace.datasets.folder(dataset_id)
    for part in sorted(folder.iterdir(), key=lambda part: part.name == "dataset.json"):
        shutil.rmtree(part) if part.is_dir() else part.unlink()
    folder.rmdir()


def delete_policy(database: Database, programme: Programme, user: User) -> None:
    """Every version, case and note goes. Who died or declined is remembered for other policies."""
    _require_owner(user)
    with database.write() as connection:
        _remember_bars(connection, cases.c.programme_id == programme.id)
        for table in progress.track((waiting, selections, cases), "Deleting"):
            connection.execute(delete(table).filter_by(programme_id=programme.id))
        progress.announce("Deleting", seconds=0)
        connection.execute(delete(programmes).filter_by(id=programme.id))
        log(connection, user, "deleted", f"The policy {programme.name}")
    database.flush()


def _remember_bars(connection: Connection, going: ColumnElement[bool]) -> None:
    """A patient who declined must not be offered a place because their case has gone."""
    barred = select(programmes.c.synthetic, *cases.c["patient_id", "status", "dataset"])
    barred = barred.join_from(cases, programmes).where(going, cases.c.status.in_(NEVER_AGAIN))
    names = ["synthetic", "patient_id", "status", "dataset"]
    connection.execute(insert(exclusions).prefix_with("OR IGNORE").from_select(names, barred))


def _derived_from(connection: Connection, dataset_id: str) -> dict[Table, ColumnElement[bool]]:
    """A case belongs to the latest extract that held its patient, and to its policy."""
    with_other_versions = select(policies.c.programme_id).where(policies.c.dataset != dataset_id)
    whole = connection.scalars(
        select(programmes.c.id).where(programmes.c.id.not_in(with_other_versions))
    ).all()
    return {
        **{
            table: (table.c.dataset == dataset_id) | table.c.programme_id.in_(whole)
            for table in (cases, waiting, selections, refreshes, policies)
        },
        exclusions: exclusions.c.dataset == dataset_id,
        programmes: programmes.c.id.in_(whole),
    }


def _count(connection: Connection, table: Table, rows: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).select_from(table).where(rows)).scalar_one()


def _require_owner(user: User) -> None:
    if user.role < Role.OWNER:
        raise InputError("Only an owner can delete a dataset or a policy.")
