"""A subgroup's tool kit: the team's protocol as a checklist, and who takes its new patients."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, insert

from impactibility.analytics.errors import InputError
from impactibility.workspace.accounts import User
from impactibility.workspace.audit import log
from impactibility.workspace.database import Conflict, Database
from impactibility.workspace.policies import Programme
from impactibility.workspace.schema import tool_kits

MOST_STEPS, LONGEST_STEP = 40, 300
# The process only. What care a subgroup needs is for the team's clinicians to write.
STARTER_STEPS = (
    "Check the record, and that the patient is suitable",
    "Contact the patient and ask for their consent",
    "Assess their needs and review their medicines",
    "Agree a care plan and share it with their doctor",
    "Book the next review",
)


@dataclass(frozen=True)
class ToolKit:
    """`revision` counts the times it has been saved."""

    subgroup: str
    steps: tuple[str, ...] = STARTER_STEPS
    owner_id: int | None = None
    revision: int = 0
    editor: str = ""


def read_kit(connection: Connection, programme: Programme, subgroup: str) -> ToolKit:
    stored = tool_kits.select().filter_by(programme_id=programme.id, subgroup=subgroup)
    if row := connection.execute(stored).first():
        return ToolKit(subgroup, tuple(row.steps), row.owner_id, row.revision, row.editor)
    return ToolKit(subgroup)


def checked_steps(lines: Iterable[str]) -> tuple[str, ...]:
    steps = tuple(dict.fromkeys(filter(None, map(str.strip, lines))))
    if len(steps) > MOST_STEPS or any(len(step) > LONGEST_STEP for step in steps):
        raise InputError(
            f"Write up to {MOST_STEPS} steps, of up to {LONGEST_STEP} characters each."
        )
    return steps


def save_kit(database: Database, programme: Programme, kit: ToolKit, user: User) -> None:
    """`kit` has the revision that its editor started from."""
    with database.write() as connection:
        stored = read_kit(connection, Programme.read(connection, programme.id), kit.subgroup)
        if stored.revision != kit.revision:
            raise Conflict(
                f"Not saved: {stored.editor} changed this tool kit after you opened it. "
                "Copy your text, then reload the page to see theirs."
            )
        saved = vars(kit) | {"revision": kit.revision + 1, "editor": user.name}
        saved |= {"programme_id": programme.id, "steps": checked_steps(kit.steps)}
        connection.execute(insert(tool_kits).prefix_with("OR REPLACE"), saved)
        log(connection, user, "changed", f"A tool kit of {programme.name}")
