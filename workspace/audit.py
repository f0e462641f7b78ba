"""The record of who viewed, changed or exported patient data. Entries are only ever added."""

from typing import Literal

from sqlalchemy import Connection, insert

from impactibility.workspace.accounts import User
from impactibility.workspace.database import Database, now
from impactibility.workspace.schema import audit_log

Action = Literal[
    "viewed", "changed", "exported", "imported", "deleted", "signed in", "signed out", "refused"
]


class Audit:
    """`detail` says what was done, never a patient's values: those must go when a dataset does."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self,
        user: User | None,
        action: Action,
        detail: str,
        *,
        dataset: str = "",
        patient_id: str = "",
    ) -> None:
        with self._database.write() as connection:
            log(connection, user, action, detail, dataset=dataset, patient_id=patient_id)


def log(
    connection: Connection,
    user: User | None,
    action: Action,
    detail: str,
    *,
    dataset: str = "",
    patient_id: str = "",
) -> None:
    """Record inside a change's own transaction, so that neither is stored without the other."""
    entry = {"at": now(), "who": user.name if user else "(signed out)", "action": action}
    connection.execute(
        insert(audit_log), {**entry, "detail": detail, "dataset": dataset, "patient_id": patient_id}
    )
