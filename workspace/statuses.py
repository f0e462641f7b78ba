"""What follows from a change of status, whether a person or an extract makes it."""

from collections.abc import Sequence

from sqlalchemy import Connection, select, update

from impactibility.analytics.places import OPEN, Status
from impactibility.workspace.policies import Programme
from impactibility.workspace.schema import cases
from impactibility.workspace.waiting import add_history, among, refill, same_people


def change_status(
    connection: Connection, programme: Programme, ids: Sequence[int], status: Status, who: str
) -> None:
    _set(connection, ids, status, who, "")
    if status is Status.DIED:
        patients = connection.scalars(select(cases.c.patient_id).where(among(cases.c.id, ids)))
        why = "Recorded under another policy"
        close_everywhere(connection, programme, patients.all(), status, who, why)


def close_everywhere(
    connection: Connection,
    programme: Programme,
    patients: Sequence[str],
    status: Status,
    who: str,
    why: str,
) -> None:
    """Close these patients' open cases under every policy. The other policies then refill."""
    theirs = select(*cases.c["id", "programme_id", "status"]).where(
        among(cases.c.patient_id, patients)
    )
    sharing = set(connection.scalars(same_people(programme)))
    found = connection.execute(theirs)
    still_open = [case for case in found if case.status in OPEN and case.programme_id in sharing]
    _set(connection, [case.id for case in still_open], status, who, why)
    for other in {case.programme_id for case in still_open} - {programme.id}:
        refill(connection, Programme.read(connection, other), who)


def _set(connection: Connection, ids: Sequence[int], status: Status, who: str, why: str) -> None:
    which = among(cases.c.id, ids)
    connection.execute(update(cases).where(which).values(status=status))
    add_history(connection, which, who, "status", f"Status: {status.label}" + (why and f". {why}"))
