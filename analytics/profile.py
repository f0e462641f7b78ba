"""Describing a cohort: how it was reached, and who is in it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from impactibility.analytics import bits, disclosure
from impactibility.analytics.clauses import Clause
from impactibility.analytics.cohort import Cohort, measures
from impactibility.analytics.table import FunnelStep

MOST_CATEGORIES = 8


def funnel_table(funnel: Sequence[FunnelStep], *, exact: bool = True) -> pd.DataFrame:
    """`step, excluded, remaining`. Unless `exact`, a step that excludes few joins its neighbour."""
    labels, remaining = [step.label for step in funnel], np.array([s.remaining for s in funnel])
    ends = np.arange(len(funnel))
    if not exact and len(funnel) > 1:
        ends = np.flatnonzero([True, *disclosure.safe_steps([-np.diff(remaining)])])
        if disclosure.is_small(remaining[0] - remaining[-1]):
            ends = ends[-1:]
    starts = [0, *(ends[:-1] + 1)]
    return pd.DataFrame(
        {
            "step": ["; ".join(labels[a : b + 1]) for a, b in zip(starts, ends, strict=True)],
            "excluded": -np.diff(remaining[ends], prepend=np.nan),
            "remaining": remaining[ends],
        }
    )


def condition_profile(cohort: Cohort, *, exact: bool = True) -> pd.DataFrame:
    """`name, n, share` for each condition, commonest first."""
    held = [bits.count(cohort.where(Clause(column=name))) for name in cohort.conditions]
    table = pd.DataFrame({"name": [cohort.labels[name] for name in cohort.conditions], "n": held})
    if not exact:
        # Left out and not blanked: the priority table hides the size of one with few events.
        table = table[~disclosure.any_small(_condition_cells(cohort, np.array(held)))]
    table = table.assign(share=table.n / cohort.size)
    return table.sort_values("n", ascending=False, kind="stable", ignore_index=True)


def category_profile(cohort: Cohort, *, exact: bool = True) -> pd.DataFrame:
    """`name, n, share, rate` (of the outcome) for each value of attributes that have few."""
    parts = []
    for name in cohort.table.named("attribute"):
        values = cohort.column(name)
        if not isinstance(values.dtype, pd.CategoricalDtype):
            continue
        levels = [*values.cat.categories, "not recorded"]
        codes = values.cat.codes.to_numpy() % len(levels)
        n = np.bincount(codes, minlength=len(levels))
        if not 1 < np.count_nonzero(n) <= MOST_CATEGORIES:
            continue
        events = np.bincount(codes, cohort.events, len(levels)) if cohort.outcome else n * np.nan
        names = [f"{cohort.labels[name]}: {level}" for level in levels]
        part = pd.DataFrame({"name": names, "n": n, "events": events})[n > 0]
        part = part.assign(share=part.n / cohort.size, rate=part.events / part.n)
        cells = [part.n, part.events.fillna(0), (part.n - part.events).fillna(0)]
        parts.append(part if exact else disclosure.protect(part, cells, list(part.columns[1:])))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def measure_profile(cohort: Cohort) -> pd.DataFrame:
    """`name, mean, low, median, high` (the quartiles) for each numeric attribute."""
    rows = []
    for name in measures(cohort.table):
        values = cohort.column(name).dropna().to_numpy(float)
        if len(values) > disclosure.LARGEST_HIDDEN:
            rows.append(
                (cohort.labels[name], values.mean(), *np.quantile(values, [0.25, 0.5, 0.75]))
            )
    return pd.DataFrame(rows, columns=["name", "mean", "low", "median", "high"])


def _condition_cells(cohort: Cohort, held: np.ndarray) -> list[np.ndarray]:
    if cohort.outcome is None:
        return [held, cohort.size - held]
    events = [cohort.counts(cohort.where(Clause(column=name)))[1] for name in cohort.conditions]
    return disclosure.two_by_two(held, events, patients=cohort.size, events=cohort.event_count)
