"""The database's tables as they stand today. `migrations/` holds the steps that lead here."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

# The newest migration. Knowing it here saves importing Alembic at every start.
REVISION = "0002"

metadata = MetaData()

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False, unique=True),
    Column("password_hash", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("active", Boolean, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("user_id", ForeignKey("users.id"), nullable=False),
    Column("started", DateTime, nullable=False),
    Column("last_seen", DateTime, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("name_hash", Text, primary_key=True),
    Column("failures", Integer, nullable=False),
    Column("latest", DateTime, nullable=False),
)

server_secrets = Table(
    "server_secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("who", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("patient_id", Text, nullable=False),
)


def _part_of(table: str, name: str, *, key: bool = False) -> Column[int]:
    parent = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, parent, nullable=False, primary_key=key)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _listing() -> list[Column[Any]]:
    """What a patient's latest extract, `dataset`, said of them. The last two hold JSON."""
    return [
        Column("risk", Float),
        *_texts("patient_id", "name", "subgroup", "pool", "dataset", "reason"),
        *_texts("conditions", "gaps", "details", "admissions"),
    ]


LISTING = tuple(column.name for column in _listing())

# A policy's name. Its cases, tool kits and lottery carry on from one version to the next.
programmes = Table(
    "programmes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False, unique=True),
    Column("synthetic", Boolean, nullable=False),
    Column("holdback", JSON, nullable=False),
    Column("lottery_open", Boolean, nullable=False),
    Column("quotas", JSON, nullable=False),
    Column("last_version", Integer, nullable=False),
    sqlite_autoincrement=True,
)

policies = Table(
    "policies",
    metadata,
    _part_of("programmes", "programme_id", key=True),
    Column("version", Integer, primary_key=True),
    Column("created", DateTime, nullable=False),
    *_texts("author", "dataset", "definition"),
)

refreshes = Table(
    "refreshes",
    metadata,
    Column("id", Integer, primary_key=True),
    _part_of("programmes", "programme_id"),
    Column("version", Integer, nullable=False),
    Column("at", DateTime, nullable=False),
    *_texts("who", "dataset", "extract", "fingerprint"),
    Column("index_date", Date),
    Column("patients", Integer, nullable=False),
    Column("counts", JSON, nullable=False),
)

waiting = Table(
    "waiting",
    metadata,
    _part_of("programmes", "programme_id", key=True),
    Column("rank", Integer, primary_key=True),
    Column("held_back", Boolean, nullable=False),
    *_listing(),
)

cases = Table(
    "cases",
    metadata,
    Column("id", Integer, primary_key=True),
    _part_of("programmes", "programme_id"),
    Column("rank", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("owner_id", Integer, ForeignKey("users.id")),
    Column("listed", DateTime, nullable=False),
    # Why the patient no longer qualifies. Empty while they do.
    Column("lapse", Text, nullable=False),
    *_listing(),
    UniqueConstraint("patient_id", "programme_id"),
    # Lists are filtered, searched and counted from these alone, without reading the wide rows.
    Index(
        "cases_in_order",
        *("programme_id", "rank", "status", "owner_id", "subgroup", "lapse"),
        *("patient_id", "name", "risk", "listed"),
    ),
    Index("cases_by_subgroup", "programme_id", "subgroup", "status", "owner_id", "lapse", "rank"),
    Index("cases_by_status", "programme_id", "status", "pool"),
    sqlite_autoincrement=True,
)

# Notes and changes, only ever added. Ids only grow, so one marks what a page had seen.
history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    _part_of("cases", "case_id"),
    Column("at", DateTime, nullable=False),
    *_texts("who", "kind", "text"),
    Index("history_by_case", "case_id"),
    sqlite_autoincrement=True,
)

ticks = Table(
    "ticks",
    metadata,
    _part_of("cases", "case_id", key=True),
    Column("step", Text, primary_key=True),
)

tool_kits = Table(
    "tool_kits",
    metadata,
    _part_of("programmes", "programme_id", key=True),
    Column("subgroup", Text, primary_key=True),
    Column("steps", JSON, nullable=False),
    Column("owner_id", Integer, ForeignKey("users.id")),
    Column("revision", Integer, nullable=False),
    Column("editor", Text, nullable=False),
)

# Both arms of a lottery, as they were when each patient's turn came.
selections = Table(
    "selections",
    metadata,
    _part_of("programmes", "programme_id", key=True),
    Column("patient_id", Text, primary_key=True),
    Column("held_back", Boolean, nullable=False),
    Column("risk", Float),
    Column("selected", DateTime, nullable=False),
    *_texts("subgroup", "dataset"),
)

# People whom an extract showed to have died or opted out. No policy offers them a place.
exclusions = Table(
    "exclusions",
    metadata,
    Column("synthetic", Boolean, primary_key=True),
    Column("patient_id", Text, primary_key=True),
    *_texts("status", "dataset"),
)
