"""The workspace's SQLite database. Threads and processes may share it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

import pandas as pd
from sqlalchemy import URL, Connection, Executable, create_engine, event
from sqlalchemy.exc import OperationalError

from impactibility.analytics.errors import InputError
from impactibility.analytics.values import FROM_NEWER_RELEASE
from impactibility.workspace.schema import REVISION

FILE_NAME = "workspace.sqlite"
# For a turn to write. Far longer than the largest refresh takes, so nobody fails behind one.
LONGEST_WAIT_SECONDS = 600
_PRAGMAS = (
    "journal_mode = WAL",
    # A commit returns only once it is on the disk, so what was acknowledged survives a crash.
    "synchronous = FULL",
    # Deleted patients are overwritten, not left in free pages.
    "secure_delete = ON",
    "foreign_keys = ON",
)
_WHY_NOT_SAVED = {
    sqlite3.SQLITE_FULL: "the disk that holds the workspace is full. Free some space",
    sqlite3.SQLITE_IOERR: "the workspace's disk could not be written. Check it has free space",
    sqlite3.SQLITE_BUSY: "another long change is under way. Wait for it to finish",
}
# Alembic keeps the running migration in module globals.
_migrating = Lock()


class NotSaved(InputError):
    """A change that could not be written. Everything before it is intact."""


class Conflict(InputError):
    """Someone else changed the same thing after this person's page was drawn."""


def now() -> datetime:
    """UTC to the second, without a zone, as every stored time is."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def frame_of(connection: Connection, query: Executable) -> pd.DataFrame:
    result = connection.execute(query)
    return pd.DataFrame(list(map(tuple, result.all())), columns=list(result.keys()))


class Database:
    def __init__(self, root: Path) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path = root / FILE_NAME
        if not self.path.exists():
            self.path.touch(mode=0o600)
        self.engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            # Transactions are begun by hand below, to choose when the write lock is taken.
            connect_args={"isolation_level": None, "timeout": LONGEST_WAIT_SECONDS},
            max_overflow=-1,
            # Otherwise an error would put patients' values in the log.
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)
        if self._revision() != REVISION:
            self._migrate()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which neither waits for writers nor holds them up."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. Writers take turns, so what is read inside stays true until the end."""
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except OperationalError as error:
            primary_code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            if why := _WHY_NOT_SAVED.get(primary_code):
                raise NotSaved(f"Not saved: {why}, then try again.") from error
            raise

    def flush(self) -> None:
        """Empty the write-ahead log, which still holds what has just been deleted."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _revision(self) -> str | None:
        with self.read() as connection:
            if not self.engine.dialect.has_table(connection, "alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        if (self._revision() or "") > REVISION:
            raise InputError(f"The workspace in {self.path.parent} {FROM_NEWER_RELEASE}")
        with _migrating, self.write() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "impactibility.workspace:migrations")
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
