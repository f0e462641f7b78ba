"""Changing cases. Nothing here overwrites a change that its author has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Row, Select, delete, func, insert, select, update

from impactibility.analytics import progress
from impactibility.analytics.errors import InputError
from impactibility.analytics.places import OPEN, Status
from impactibility.workspace.accounts import Role, User, require_case_worker
from impactibility.workspace.audit import log
from impactibility.workspace.database import Conflict
from impactibility.workspace.frames import ROWS_A_STEP
from impactibility.workspace.policies import Programme
from impactibility.workspace.schema import cases, exclusions, history, ticks
from impactibility.workspace.statuses import change_status
from impactibility.workspace.tool_kits import read_kit
from impactibility.workspace.waiting import NEVER_AGAIN, add_history, among, refill
from impactibility.workspace.worklist import Filter, Worklist

LONGEST_NOTE = 10_000
NOT_YOURS = "That case is not on your lists. It may have been given to someone else."
Chosen = Filter | Sequence[int]


@dataclass(frozen=True)
class Done:
    """`skipped` cases had been changed by someone else meanwhile, and were left as they are."""

    changed: int
    skipped: int = 0
    refilled: int = 0


class Casework:
    """`seen` is the `Worklist.latest_change` from before the page read what it shows."""

    def __init__(self, worklist: Worklist) -> None:
        self._worklist, self._user = worklist, worklist.user

    def set_status(self, chosen: Chosen, status: Status, *, seen: int) -> Done:
        if status in NEVER_AGAIN and isinstance(chosen, Filter):
            raise InputError(
                f"'{status.label}' bars a patient from every policy, so it cannot be set for a "
                "whole list. Tick each patient."
            )
        with self._worklist.database.write() as connection:
            programme = Programme.read(connection, self._worklist.programme.id)
            found, skipped = self._unchanged_since(connection, chosen, "status", seen)
            found = [case for case in found if case.status != status]
            if status in OPEN:
                self._lift_exclusions(connection, [c for c in found if c.status not in OPEN])
            for ids in progress.track(list(_in_steps(found)), "Changing the cases"):
                change_status(connection, programme, ids, status, self._user.name)
            self._log(connection, found, "Status")
            if status in OPEN:
                return Done(len(found), skipped)
            owners = {case.owner_id for case in found}
            heir = owners.pop() if len(owners) == 1 else None
            return Done(len(found), skipped, refill(connection, programme, self._user.name, heir))

    def assign(self, chosen: Chosen, owners: Sequence[User], *, seen: int) -> Done:
        """Deal cases out in order of priority, for a like mix each. No owners unassigns."""
        if self._user.role < Role.ANALYST:
            raise InputError("Only an analyst or an owner can assign cases.")
        for owner in owners:
            require_case_worker(owner)
        with self._worklist.database.write() as connection:
            found, skipped = self._unchanged_since(connection, chosen, "owner", seen)
            hands: Sequence[User | None] = owners or [None]
            shares = []
            for turn, hand in enumerate(hands):
                moving = [c for c in found[turn :: len(hands)] if c.owner_id != (hand and hand.id)]
                shares += [(hand, ids) for ids in _in_steps(moving)]
            for hand, ids in progress.track(shares, "Assigning the cases"):
                which = among(cases.c.id, ids)
                connection.execute(update(cases).where(which).values(owner_id=hand and hand.id))
                said = f"Assigned to {hand.name}" if hand else "Unassigned"
                add_history(connection, which, self._user.name, "owner", said)
            self._log(connection, found, "Owner")
        return Done(len(found), skipped)

    def add_note(self, case_id: int, text: str) -> None:
        """Notes are only ever added, so two people's notes cannot clash."""
        if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
            raise InputError(f"Write a note of 1 to {LONGEST_NOTE:,} characters.")
        with self._worklist.database.write() as connection:
            found = self._find(connection, [case_id])
            add_history(connection, cases.c.id == case_id, self._user.name, "note", text)
            self._log(connection, found, "Note")

    def tick(self, case_id: int, step: str, done: bool) -> None:
        """Mark one step of the subgroup's tool kit, leaving the others as they are."""
        with self._worklist.database.write() as connection:
            found = self._find(connection, [case_id])
            if step not in read_kit(connection, self._worklist.programme, found[0].subgroup).steps:
                raise Conflict("That step is no longer in the tool kit. Open the card again.")
            this = {"case_id": case_id, "step": step}
            add = insert(ticks).prefix_with("OR IGNORE").values(this)
            if connection.execute(add if done else delete(ticks).filter_by(**this)).rowcount:
                said = f"{'Done' if done else 'Not done after all'}: {step}"
                add_history(connection, cases.c.id == case_id, self._user.name, "step", said)
                self._log(connection, found, "Checklist")

    def _ids(self, chosen: Chosen) -> Select:
        if isinstance(chosen, Filter):
            return self._worklist.matching(chosen)
        return self._worklist.numbered(chosen)

    def _find(self, connection: Connection, chosen: Chosen) -> Sequence[Row]:
        columns = cases.c["id", "patient_id", "status", "owner_id", "subgroup", "dataset"]
        found = select(*columns).where(cases.c.id.in_(self._ids(chosen))).order_by(cases.c.rank)
        rows = connection.execute(found).all()
        if rows or isinstance(chosen, Filter):
            return rows
        raise InputError(NOT_YOURS)

    def _unchanged_since(
        self, connection: Connection, chosen: Chosen, kind: str, seen: int
    ) -> tuple[list[Row], int]:
        found = self._find(connection, chosen)
        since = select(history).where(history.c.id > seen, history.c.kind == kind)
        clashes = {entry.case_id: entry for entry in connection.execute(since.order_by("id"))}
        kept = [case for case in found if case.id not in clashes]
        if found and not kept:
            entry = clashes[found[0].id]
            raise Conflict(
                f"Not saved: {entry.who} changed this after you opened it ({entry.text}). "
                "Check the latest, then make your change again if it is still right."
            )
        asked = len(found) if isinstance(chosen, Filter) else len(set(chosen))
        return kept, asked - len(kept)

    def _lift_exclusions(self, connection: Connection, found: Sequence[Row]) -> None:
        """Reopening a case overrules the extract that closed it, one patient at a time."""
        theirs = among(exclusions.c.patient_id, (case.patient_id for case in found))
        theirs &= exclusions.c.synthetic == self._worklist.programme.synthetic
        excluded = connection.scalar(select(func.count()).where(theirs))
        if len(found) > 1 and (excluded or any(case.status in NEVER_AGAIN for case in found)):
            raise InputError("Patients who died or declined can only be reopened one at a time.")
        if excluded and self._user.role < Role.ANALYST:
            raise InputError(
                "An extract says that this patient has died or opted out. If it is wrong, "
                "ask an analyst to reopen the case."
            )
        connection.execute(delete(exclusions).where(theirs))

    def _log(self, connection: Connection, found: Sequence[Row], what: str) -> None:
        if found:
            one = found[0].patient_id if len(found) == 1 else ""
            which = "a case" if one else f"{len(found):,} cases"
            detail = f"{what} of {which} in {self._worklist.programme.name}"
            log(connection, self._user, "changed", detail, dataset=found[0].dataset, patient_id=one)


def _in_steps(found: Sequence[Row]) -> Iterator[list[int]]:
    for start in range(0, len(found), ROWS_A_STEP):
        yield [case.id for case in found[start : start + ROWS_A_STEP]]
