"""The record of who viewed, changed or exported patient data. Entries are only ever added."""

from collections.abc import Mapping
from typing import Literal

import pandas as pd
from sqlalchemy import ColumnElement, Connection, Text, func, insert, select, type_coerce

from impactibility.workspace.accounts import User
from impactibility.workspace.database import Database, Unavailable, now
from impactibility.workspace.frames import frame_of
from impactibility.workspace.schema import audit_log
from impactibility.workspace.searching import mentions, search_words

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
        try:
            with self._database.write() as connection:
                log(connection, user, action, detail, dataset=dataset, patient_id=patient_id)
        except Unavailable as error:
            if action not in ("viewed", "exported"):
                raise
            withheld = "Patients cannot be shown, since the audit log could not record it"
            raise Unavailable(withheld, error.cause) from error

    def entries(
        self,
        search: str = "",
        *,
        start: int = 0,
        size: int | None = None,
        datasets: Mapping[str, str] | None = None,
    ) -> tuple[pd.DataFrame, int]:
        """Newest first, and how many there are in all. Every word of `search` must appear.

        `datasets` are names by id, which a search finds too.
        """
        passes = [_mentions(word, datasets or {}) for word in search_words(search)]
        shown = select(*audit_log.c["at", "who", "action", "detail", "dataset", "patient_id"])
        newest = shown.where(*passes).order_by(audit_log.c.id.desc()).offset(start).limit(size)
        counted = select(func.count()).select_from(audit_log).where(*passes)
        with self._database.read() as connection:
            if size is None:
                total = connection.execute(counted).scalar_one()
                return frame_of(connection, newest, rows=total), total
            page = frame_of(connection, newest)
            # A page that is not full is the last, which saves searching the log a second time.
            is_last = len(page) < size and (len(page) or not start)
            return page, start + len(page) if is_last else connection.execute(counted).scalar_one()


def _mentions(word: str, datasets: Mapping[str, str]) -> ColumnElement[bool]:
    texts = audit_log.c["who", "action", "detail", "dataset", "patient_id"]
    named = [key for key, name in datasets.items() if word.casefold() in name.casefold()]
    return mentions(word, *texts, type_coerce(audit_log.c.at, Text)) | audit_log.c.dataset.in_(
        named
    )


def latest_change(connection: Connection) -> int:
    """Moves on whenever anything stored does, since each change is logged with it."""
    changes = select(audit_log.c.id).where(audit_log.c.action.in_(("changed", "deleted")))
    return connection.scalar(changes.order_by(audit_log.c.id.desc()).limit(1)) or 0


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
