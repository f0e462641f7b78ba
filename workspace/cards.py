"""Everything on one patient's card."""

import json
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import select

from impactibility.analytics.errors import InputError
from impactibility.analytics.places import OPEN, Status
from impactibility.workspace.audit import Audit
from impactibility.workspace.casework import NOT_YOURS
from impactibility.workspace.profiles import SEPARATOR
from impactibility.workspace.schema import cases, history, ticks, users
from impactibility.workspace.tool_kits import read_kit
from impactibility.workspace.worklist import Worklist


@dataclass(frozen=True)
class Entry:
    """`kind` is `note`, `status`, `owner`, `step` or `data`."""

    at: datetime
    who: str
    kind: str
    text: str


@dataclass(frozen=True)
class Admission:
    admitted: date
    discharged: date | None
    diagnosis: str
    preventable: bool
    emergency: bool


@dataclass(frozen=True)
class Card:
    """`admissions` is None where the extract does not list them. Both lists are newest first."""

    id: int
    seen: int
    patient_id: str
    name: str
    subgroup: str
    risk: float | None
    reason: str
    lapse: str
    status: Status
    owner_id: int | None
    owner: str | None
    conditions: list[str]
    gaps: list[str]
    details: dict[str, object]
    steps: dict[str, bool]
    admissions: list[Admission] | None
    history: list[Entry]


def open_card(worklist: Worklist, case_id: int) -> Card:
    seen = worklist.latest_change()
    this = select(cases, users.c.name.label("owner")).outerjoin(users)
    entries = select(*history.c["at", "who", "kind", "text"]).filter_by(case_id=case_id)
    with worklist.database.read() as connection:
        case = connection.execute(this.where(cases.c.id.in_(worklist.numbered([case_id])))).first()
        if case is None:
            raise InputError(NOT_YOURS)
        done = set(connection.scalars(select(ticks.c.step).filter_by(case_id=case_id)))
        kit = read_kit(connection, worklist.programme, case.subgroup)
        past = [Entry(*row) for row in connection.execute(entries.order_by(history.c.id.desc()))]
    Audit(worklist.database).record(
        worklist.user,
        "viewed",
        f"A card in {worklist.programme.name}",
        dataset=case.dataset,
        patient_id=case.patient_id,
    )
    plain = ("id", "patient_id", "name", "subgroup", "risk", "reason", "owner_id", "owner")
    return Card(
        **{name: getattr(case, name) for name in plain},
        seen=seen,
        lapse=case.lapse if case.status in OPEN else "",
        status=Status(case.status),
        conditions=case.conditions.split(SEPARATOR) if case.conditions else [],
        gaps=case.gaps.split(SEPARATOR) if case.gaps else [],
        details=json.loads(case.details),
        steps={step: step in done for step in kit.steps},
        admissions=_admissions(case.admissions) if case.admissions else None,
        history=past,
    )


def _admissions(stored: str) -> list[Admission]:
    return [
        Admission(
            date.fromisoformat(admitted), discharged and date.fromisoformat(discharged), *rest
        )
        for admitted, discharged, *rest in json.loads(stored)
    ]
