"""The waiting list, from which free places are filled."""

import json
from collections.abc import Iterable

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Connection,
    Select,
    delete,
    func,
    insert,
    literal,
    select,
    union_all,
)

from impactibility.analytics.places import OPEN, Status, take_turns
from impactibility.workspace.accounts import Role
from impactibility.workspace.database import now
from impactibility.workspace.policies import Programme
from impactibility.workspace.schema import (
    LISTING,
    cases,
    exclusions,
    history,
    programmes,
    selections,
    tool_kits,
    users,
    waiting,
)

HELD_BACK = "held_back"
NEVER_AGAIN = (Status.DECLINED, Status.DIED)


def among(column: ColumnElement, values: Iterable[int | str]) -> ColumnElement[bool]:
    """`IN` for any number of values: SQLite limits parameters, but not a JSON list's length."""
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value")))


def same_people(programme: Programme) -> Select:
    """The programmes in which an id means the same person: all real ones, or all synthetic."""
    return select(programmes.c.id).filter_by(synthetic=programme.synthetic)


def barred(programme: Programme) -> CompoundSelect:
    """`patient_id, status` of all who died, opted out or are held back, under any policy."""
    return union_all(*_bars(programme))


def _bars(programme: Programme) -> list[Select]:
    lotteries = same_people(programme).filter_by(lottery_open=True)
    return [
        select(exclusions.c.patient_id, exclusions.c.status).filter_by(
            synthetic=programme.synthetic
        ),
        select(cases.c.patient_id, cases.c.status).where(
            cases.c.programme_id.in_(same_people(programme)), cases.c.status.in_(NEVER_AGAIN)
        ),
        select(selections.c.patient_id, literal(HELD_BACK)).where(
            selections.c.programme_id.in_(lotteries), selections.c.held_back
        ),
    ]


def still_waiting(programme: Programme) -> list[ColumnElement[bool]]:
    """Checked at every use, since someone may die or decline elsewhere while they wait."""
    free_of = (
        ~bar.where(bar.selected_columns[0] == waiting.c.patient_id).exists()
        for bar in _bars(programme)
    )
    return [waiting.c.programme_id == programme.id, *free_of]


def places_taken(connection: Connection, programme: Programme) -> dict[str, int]:
    """Open cases in each pool."""
    is_open = (cases.c.programme_id == programme.id) & cases.c.status.in_(OPEN)
    # Grouping in the index's order saves a sort.
    counts = (
        select(cases.c.pool, func.count()).where(is_open).group_by(cases.c.status, cases.c.pool)
    )
    taken: dict[str, int] = {}
    for pool, count in connection.execute(counts):
        taken[pool] = taken.get(pool, 0) + count
    return taken


def refill(connection: Connection, programme: Programme, who: str, heir: int | None = None) -> int:
    """Open a case for each free place, and return how many.

    It goes to its subgroup's standing owner, or else to `heir`, whose case freed the place.
    """
    taken = places_taken(connection, programme)
    pools = [pool for pool, quota in programme.quotas.items() if quota > taken.get(pool, 0)]
    in_line = select(waiting.c.rank, waiting.c.pool, waiting.c.held_back).order_by(waiting.c.rank)
    in_line = in_line.where(among(waiting.c.pool, pools), *still_waiting(programme))
    if not pools:
        return 0
    with connection.execute(in_line) as queue:
        ranks = list(take_turns(queue, programme.quotas, taken))
    their_turn = (waiting.c.programme_id == programme.id) & among(waiting.c.rank, ranks)
    if programme.lottery_open:
        _record_arms(connection, their_turn)
    opened = _open_cases(connection, their_turn & ~waiting.c.held_back, who, heir)
    connection.execute(delete(waiting).where(their_turn))
    return opened


def _record_arms(connection: Connection, chosen: ColumnElement[bool]) -> None:
    names = ["programme_id", "patient_id", "held_back", "risk", "subgroup", "dataset"]
    arms = select(*(waiting.c[name] for name in names), literal(now())).where(chosen)
    first_time = insert(selections).prefix_with("OR IGNORE")
    connection.execute(first_time.from_select([*names, "selected"], arms))


def _open_cases(
    connection: Connection, chosen: ColumnElement[bool], who: str, heir: int | None
) -> int:
    last_id = connection.scalar(select(func.max(cases.c.id))) or 0
    standing_owner = (
        select(users.c.id)
        .join(tool_kits)
        .where(tool_kits.c.programme_id == waiting.c.programme_id)
        .where(tool_kits.c.subgroup == waiting.c.subgroup)
        .where(users.c.active, users.c.role != Role.VIEWER.name)
    )
    case = {name: waiting.c[name] for name in ("programme_id", "rank", *LISTING)} | {
        "owner_id": func.coalesce(standing_owner.scalar_subquery(), heir),
        "status": literal(Status.TO_CONTACT.value),
        "listed": literal(now()),
        "lapse": literal(""),
    }
    listed = select(*case.values()).where(chosen).order_by(waiting.c.rank)
    connection.execute(insert(cases).from_select(list(case), listed))
    return add_history(connection, cases.c.id > last_id, who, "status", "Added to the list")


def add_history(
    connection: Connection, which: ColumnElement[bool], who: str, kind: str, text: str
) -> int:
    """Add one entry to the history of each of these cases, and return how many there are."""
    entries = select(cases.c.id, *map(literal, (now(), who, kind, text))).where(which)
    columns = ["case_id", "at", "who", "kind", "text"]
    return connection.execute(insert(history).from_select(columns, entries)).rowcount
