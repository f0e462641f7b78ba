"""The record of who viewed, changed or exported patient data. Entries are only ever added."""

from typing import Literal

import pandas as pd
from sqlalchemy import Connection, func, insert, or_, select

from impactibility.workspace.accounts import User
from impactibility.workspace.database import Database, frame_of, now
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

    def entries(
        self, search: str = "", *, start: int = 0, size: int | None = None
    ) -> tuple[pd.DataFrame, int]:
        """Newest first, and how many there are in all. Every word of `search` must appear."""
        texts = audit_log.c["who", "action", "detail", "dataset", "patient_id"]
        found = select(audit_log.c.at, *texts)
        for word in search[:200].split()[:5]:
            found = found.where(or_(*(text.contains(word, autoescape=True) for text in texts)))
        newest = found.order_by(audit_log.c.id.desc()).offset(start).limit(size)
        counted = found.with_only_columns(func.count()).select_from(audit_log)
        with self._database.read() as connection:
            return frame_of(connection, newest), connection.execute(counted).scalar_one()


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
