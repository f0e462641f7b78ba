"""What a new extract would do to a policy's lists. Working it out changes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from impactibility.analytics.comparison import held_back
from impactibility.analytics.places import OPEN, Status, take_turns
from impactibility.analytics.values import Mask
from impactibility.workspace.extracts import Extract
from impactibility.workspace.policies import Programme, Version
from impactibility.workspace.profiles import profiles

SHORTEST_WAITING_LIST = 1000
CLOSING = {Status.DIED: "Recorded as having died", Status.DECLINED: "Recorded as having opted out"}


class Change(StrEnum):
    NEW = "New"
    WAITING = "Qualifies, waiting for a place"
    CONTINUING = "Continuing"
    LAPSED = "No longer qualifying"
    CLOSED = "Closed"


@dataclass(frozen=True, eq=False)
class Lists:
    """How things stand. `barred` is `waiting.barred`."""

    programme: Programme
    cases: pd.DataFrame
    barred: pd.DataFrame

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Lists)
            and self.programme == other.programme
            and self.cases.equals(other.cases)
            and self.barred.equals(other.barred)
        )


class Plan:
    """An open case stays open, whatever its rank, unless the patient has died or opted out."""

    def __init__(self, version: Version, extract: Extract, lists: Lists) -> None:
        self.version, self.extract, self._lists = version, extract, lists
        self._targeting = version.policy.targeting
        self.cohort = self._targeting.cohort(extract.table)
        self.cases = lists.cases.assign(
            closing=lists.cases.patient_id.map(extract.barred),
            is_open=lists.cases.status.isin(OPEN),
        )
        self.cases["stays"] = self.cases.is_open & self.cases.closing.isna()
        self._staying = self.cases.patient_id[self.cases.stays]
        out = [lists.barred.patient_id, lists.cases.patient_id, pd.Series(list(extract.barred))]
        ids = pd.Index(self.cohort.ids)
        eligible = ~_marked(ids, *out) | _marked(ids, self._staying)
        queue = self._targeting.queue(self.cohort, eligible)
        self.quotas = queue.quotas
        self._line = pd.DataFrame({"row": queue.rows, "pool": queue.pools}).assign(
            rank=np.arange(1, len(queue.rows) + 1),
            has_case=_marked(ids, self._staying)[queue.rows],
            held_back=self._lottery()[queue.rows],
        )
        self._line["held_back"] &= ~self._line.has_case
        self._line["qualifies"] = _turns(self._line, self.quotas, {})

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The open cases that still meet the criteria, and enough others for a waiting list."""
        line, places = self._line, max(sum(self.quotas.values()), 1)
        depth = 1 + ceil(SHORTEST_WAITING_LIST / places)
        near = _turns(line, {pool: quota * depth for pool, quota in self.quotas.items()}, {})
        line = line[near | line.has_case].reset_index(drop=True)
        return line.join(self._targeting.explain(self.cohort, line.row.to_numpy()))

    @cached_property
    def waiting(self) -> pd.DataFrame:
        """Those with no case, in order. It is `their_turn` if a place is free for them now."""
        waiting = self.ranked[~self.ranked.has_case]
        pools = self.current.pool[self.current.stays]
        return waiting.assign(
            their_turn=_turns(waiting, self.quotas, pools.value_counts().to_dict())
        )

    @cached_property
    def current(self) -> pd.DataFrame:
        """Every case as it will be. `lapse` says why an open one no longer qualifies."""
        cases = self.cases.assign(was=self.cases.subgroup, old_lapse=self.cases.lapse)
        ranked = self.ranked[self.ranked.has_case].set_index("patient_id").reindex(cases.patient_id)
        ranked.index = cases.index
        for name in ("rank", "subgroup", "pool"):
            cases[name] = ranked[name].where(ranked.row.notna(), cases[name])
        cases["rank"] = cases["rank"].astype(int)
        cases["qualifies"] = ranked.qualifies.eq(True)
        # A lapsed case keeps the subgroup and reason for which it was chosen.
        cases["subgroup"] = cases.subgroup.where(cases.qualifies, cases.was)
        cases["risk"] = ranked.risk.where(ranked.row.notna(), cases.risk).astype(float)
        cases["reason"] = ranked.reason.where(cases.qualifies, cases.reason)
        cases["row"] = self.extract.ids.get_indexer(cases.patient_id)
        lapsed = cases.stays & ~cases.qualifies
        cases["lapse"] = ""
        cases.loc[lapsed, "lapse"] = self._lapses(cases.row[lapsed], ranked.reason[lapsed])
        return cases

    @cached_property
    def changes(self) -> pd.DataFrame:
        """`patient_id, change, subgroup, risk, why`. The comparison group is never named."""
        cases, waiting = self.current[self.current.is_open], self.waiting[~self.waiting.held_back]
        closed, lapsed = cases[~cases.stays], cases[cases.lapse != ""]
        new, queued = waiting[waiting.their_turn], waiting[waiting.qualifies & ~waiting.their_turn]
        kept = cases[cases.qualifies]
        moved = ("Moves from " + kept.was + ". " + kept.reason).where(kept.subgroup != kept.was)
        parts = {
            Change.NEW: new.assign(why=new.reason),
            Change.CLOSED: closed.assign(why=closed.closing.map(CLOSING)),
            Change.LAPSED: lapsed.assign(why=lapsed.lapse),
            Change.WAITING: queued.assign(why=queued.reason),
            Change.CONTINUING: kept.assign(why=moved.fillna(kept.reason)),
        }
        columns = ["patient_id", "change", "subgroup", "risk", "why"]
        tables = (part.assign(change=change.value)[columns] for change, part in parts.items())
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def counts(self) -> dict[str, int]:
        counted = self.changes.change.value_counts()
        return {change.value: int(counted.get(change, 0)) for change in Change}

    @cached_property
    def newly_barred(self) -> int:
        """How many of the cohort this extract is the first to show as dead or opted out."""
        ids = pd.Index(self.cohort.ids)
        flagged = _marked(ids, pd.Series(list(self.extract.barred)))
        return int((flagged & ~_marked(ids, self._lists.barred.patient_id)).sum())

    def profiles(self, ids: pd.Series) -> pd.DataFrame:
        """What the cards of these patients will show."""
        described = profiles(self.extract.table, self.extract.ids.get_indexer(ids))
        admissions = self.extract.admissions(ids)
        described["admissions"] = [admissions.get(each, "") for each in ids.tolist()]
        return described.assign(dataset=self.extract.dataset.id).set_axis(ids.index)

    def _lottery(self) -> Mask:
        programme = self._lists.programme
        if programme.lottery_open:
            return held_back(self.cohort.ids, programme.holdback)
        return np.zeros(self.cohort.size, dtype=bool)

    def _lapses(self, rows: pd.Series, reasons: pd.Series) -> list[str]:
        unmet = self._targeting.unmet(self.extract.table, rows.to_numpy())
        return [
            self.extract.why_absent
            if row < 0
            else f"No longer meets the criterion: {criterion}"
            if criterion
            else f"Now below the cut-off. {reason}"
            for row, criterion, reason in zip(rows, unmet, reasons, strict=True)
        ]


def _marked(ids: pd.Index, *groups: pd.Series) -> Mask:
    marked = np.zeros(len(ids) + 1, dtype=bool)
    for group in groups:
        # An id that is not there has position -1, which is the spare last entry.
        marked[ids.get_indexer(group)] = True
    return marked[:-1]


def _turns(line: pd.DataFrame, quotas: Mapping[str, int], taken: Mapping[str, int]) -> Mask:
    queue = zip(range(len(line)), line.pool.tolist(), line.held_back.tolist(), strict=True)
    has_turn = np.zeros(len(line), dtype=bool)
    has_turn[list(take_turns(queue, quotas, taken))] = True
    return has_turn
