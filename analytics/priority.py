"""The Veneto study's Table 1, and how far its order can be trusted. All counts are observed."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from impactibility.analytics import bits, disclosure
from impactibility.analytics.capacity import measures
from impactibility.analytics.clauses import Clause
from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import NotEstimable
from impactibility.analytics.intervals import wilson
from impactibility.analytics.progress import track
from impactibility.analytics.rankings.base import Method, SubgroupList
from impactibility.analytics.splits import FOLDS, splits
from impactibility.analytics.values import Counts, Floats, Mask

OWN_COLUMNS = ("n", "events", "share", "support", "ppv", "ppv_low", "ppv_high", "lift")
RUNNING_COLUMNS = (
    *("enrolled", "enrolled_share", "captured", "sensitivity", "specificity"),
    *("cum_ppv", "npv", "auc", "cum_lift"),
)


def priority_table(cohort: Cohort, ranking: SubgroupList) -> pd.DataFrame:
    """Each subgroup by itself, then the effect of enrolling it with all those above it.

    `ppv` is the rule's confidence. `auc` is (sensitivity + specificity) / 2.
    """
    counted = [cohort.counts(cohort.where(*subgroup.clauses)) for subgroup in ranking.subgroups]
    n, events = np.array(counted, dtype=int).reshape(-1, 2).T
    tally = ranking.tally(cohort)
    enrolled, captured = tally.enrolled[1:-1], tally.captured[1:-1]
    own = measures(n, events, patients=cohort.size, events=cohort.event_count)
    running = measures(enrolled, captured, patients=cohort.size, events=cohort.event_count)
    low, high = wilson(events, n)
    return pd.DataFrame(
        {
            "subgroup": ranking.codes()[:-1],
            "n": n,
            "events": events,
            "share": n / cohort.size,
            "support": events / cohort.size,
            "ppv": own["ppv"],
            "ppv_low": low,
            "ppv_high": high,
            "lift": own["lift"],
            "enrolled": enrolled.astype(int),
            "enrolled_share": enrolled / cohort.size,
            "captured": captured.astype(int),
            "sensitivity": running["sensitivity"],
            "specificity": running["specificity"],
            "cum_ppv": running["ppv"],
            "npv": running["npv"],
            "auc": (running["sensitivity"] + running["specificity"]) / 2,
            "cum_lift": running["lift"],
        }
    )


def protect_priority_table(
    table: pd.DataFrame, cohort: Cohort, ranking: SubgroupList
) -> pd.DataFrame:
    """Apply the small-count rule to a whole `priority_table`.

    A small subgroup loses its size as well: its rank brackets its PPV, which would give its events.
    """
    totals = np.array([[cohort.event_count], [cohort.size - cohort.event_count]])
    own = np.array([table.events, table.n - table.events])
    running = np.array([table.captured, table.enrolled - table.captured])
    added = np.diff(running, prepend=0, append=totals)
    cells = disclosure.two_by_two(
        table.n, table.events, patients=cohort.size, events=cohort.event_count
    )
    small = disclosure.any_small(cells) | _nearly_all_of_another(own.T, cohort, ranking)

    def telling(run: slice) -> bool:
        if run.stop > len(table):
            return False
        if small[run].any():
            return run.stop - run.start == 1
        # Own counts less added ones are the overlap with the subgroups above.
        return bool(disclosure.is_small((own[:, run] - added[:, run]).sum(axis=1)).any())

    shown = disclosure.safe_steps(list(added), telling=telling)[:-1]
    return disclosure.blank(disclosure.blank(table, small, OWN_COLUMNS), ~shown, RUNNING_COLUMNS)


def _nearly_all_of_another(own: Counts, cohort: Cohort, ranking: SubgroupList) -> Mask:
    """Rows such as `A + B` whose events or non-events fall short of `A`'s by a small count."""
    shown: dict[frozenset[str], list[Counts]] = defaultdict(list)
    for name in cohort.conditions:
        n, events = cohort.counts(cohort.where(Clause(column=name)))
        shown[frozenset([name])].append(np.array([events, n - events]))
    columns = [{clause.column for clause in each.clauses} for each in ranking.subgroups]
    for names, counts in zip(columns, own, strict=True):
        shown[frozenset(names)].append(counts)

    def telling(names: set[str], counts: Counts) -> bool:
        parts = (part for size in range(len(names)) for part in combinations(names, size + 1))
        wider = [each for part in parts for each in shown[frozenset(part)]]
        return bool(disclosure.is_small(np.array(wider) - counts).any())

    return np.array(list(map(telling, columns, own)), dtype=bool)


def rank_stability(cohort: Cohort, method: Method, ranking: SubgroupList) -> pd.DataFrame:
    """Each subgroup's rank across resamples: the median, and the 5th to 95th centile.

    Resamples are random halves, whose scatter around the whole cohort matches the cohort's own
    sampling error. `listed` is the share of them in which the subgroup was found at all.
    """
    row_of = {subgroup.clauses: row for row, subgroup in enumerate(ranking.subgroups)}
    rounds = method.rounds(cohort.size)
    quarters = [test.rows for _, test in splits(cohort, rounds=rounds)]
    ranks = np.full((len(quarters), len(row_of)), np.nan)
    for index in track(range(len(quarters)), "Ranking resamples"):
        partner = index - index % FOLDS + (index + 1) % FOLDS
        try:
            refitted = method.fit(cohort.subset(quarters[index] | quarters[partner]))
        except NotEstimable:
            continue
        assert isinstance(refitted, SubgroupList)
        for rank, subgroup in enumerate(refitted.subgroups, 1):
            if subgroup.clauses in row_of:
                ranks[index, row_of[subgroup.clauses]] = rank
    found = pd.DataFrame(ranks)
    spread = found.quantile([0.05, 0.5, 0.95], interpolation="nearest").T
    spread.columns = ["best", "median", "worst"]
    return spread.assign(subgroup=ranking.codes()[:-1], listed=found.notna().mean())


def overlap(cohort: Cohort, ranking: SubgroupList, *, sizes: ArrayLike, exact: bool) -> Floats:
    """The share of each of the first subgroups (rows) who are also in each other one (columns).

    `sizes` are those shown in the priority table. Unless `exact`, small counts give NaN.
    """
    size = np.asarray(sizes, dtype=float)[:, None]
    held = np.stack([cohort.where(*each.clauses) for each in ranking.subgroups[: len(size)]])
    shared = np.array([bits.count_each(held & row) for row in held])
    hidden = np.eye(len(size), dtype=bool)
    if not exact:
        hidden |= disclosure.any_small([shared, size - shared, size.T - shared]) | np.isnan(size.T)
    return np.where(hidden, np.nan, shared / size)
