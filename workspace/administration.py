"""An owner's changes to accounts, from the browser or a command. Each is audited."""

import pandas as pd
from sqlalchemy import func, select

from impactibility.analytics.places import OPEN
from impactibility.workspace.accounts import Role, User
from impactibility.workspace.schema import cases
from impactibility.workspace.sessions import Sessions
from impactibility.workspace.workspace import Workspace


def account_table(workspace: Workspace) -> pd.DataFrame:
    """`name, role, active, open_cases`."""
    loads = select(cases.c.owner_id, func.count()).where(cases.c.status.in_(OPEN))
    with workspace.database.read() as connection:
        open_cases = dict(connection.execute(loads.group_by("owner_id")).all())
    rows = [
        (user.name, user.role.title, user.active, open_cases.get(user.id, 0))
        for user in workspace.accounts.all()
    ]
    return pd.DataFrame(rows, columns=["name", "role", "active", "open_cases"])


def add_account(workspace: Workspace, by: User, name: str, password: str, role: Role) -> User:
    user = workspace.accounts.create(name, password, role)
    workspace.audit.record(by, "changed", f"Account of {user.name}: added as {role.title.lower()}")
    return user


def change_account(
    workspace: Workspace,
    by: User,
    user: User,
    *,
    password: str | None = None,
    role: Role | None = None,
    active: bool | None = None,
) -> None:
    """A new password also lifts the wait that wrong ones have caused."""
    workspace.accounts.change(user, password=password, role=role, active=active)
    if password:
        Sessions(workspace.accounts).forgive(user)
    changes = [
        password and "new password",
        role and f"now {role.title.lower()}",
        None if active is None else "enabled" if active else "disabled",
    ]
    detail = ", ".join(change for change in changes if change)
    workspace.audit.record(by, "changed", f"Account of {user.name}: {detail}")
