"""Who a cut-off serves, group by group. All figures are observed on the cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from impactibility.analytics import disclosure
from impactibility.analytics.cohort import Cohort
from impactibility.analytics.groups import groups_of
from impactibility.analytics.intervals import Z95, Estimate, wilson
from impactibility.analytics.values import Counts, Floats

# The normal approximation behind a flag is not trusted for a group with fewer events.
FEWEST_EVENTS = 10


def equity_table(
    cohort: Cohort, by: str, enrolled: Counts, risks: Floats, *, pooled: bool = False
) -> pd.DataFrame:
    """A row for each group of column `by`, when the patients in rows `enrolled` get the places.

    `patient_share`, `event_share` and `place_share` each add up to 1. The last two, `sensitivity`,
    `ppv` and `calibration` (observed over predicted events; NaN if `risks` are not probabilities)
    have `_low` and `_high`. `gap` is -1 or 1 where sensitivity is clearly under or over others'.
    If `pooled`, groups whose size the small-count rule would hide share one row.
    """
    cohort.require_both_outcomes()
    groups = _pooled(groups_of(cohort, by)) if pooled else groups_of(cohort, by)
    codes, size = groups.codes, len(groups.categories)
    patients, events, places, reached = (
        np.bincount(chosen, minlength=size)
        for chosen in (
            codes,
            codes[cohort.events],
            codes[enrolled],
            codes[enrolled][cohort.events[enrolled]],
        )
    )
    is_probability = ((risks >= 0) & (risks <= 1)).all()
    predicted = np.bincount(codes, risks) / patients if is_probability else np.full(size, np.nan)
    predicted[predicted == 0] = np.nan
    return pd.DataFrame(
        {
            "group": groups.categories,
            "patients": patients,
            "events": events,
            "enrolled": places,
            "reached": reached,
            "patient_share": patients / cohort.size,
            **_proportion("event_share", events, events.sum()),
            **_proportion("place_share", places, places.sum()),
            **_proportion("sensitivity", reached, events),
            **_proportion("ppv", reached, places),
            **{n: v / predicted for n, v in _proportion("calibration", events, patients).items()},
            "gap": _gaps(reached, events),
        }
    )


def _pooled(groups: pd.Categorical) -> pd.Categorical:
    """Three patients of unknown sex would otherwise hide every figure for men as well."""
    sizes = pd.DataFrame({"n": np.bincount(groups.codes)})
    hidden = disclosure.protect(sizes, [sizes.n], ["n"]).n.isna().to_numpy()
    if hidden.sum() < 2:
        return groups
    large = groups.categories[hidden & ~disclosure.is_small(sizes.n)]
    small = hidden.sum() - len(large)
    name = " and ".join([*large, f"{small:,} small group{'s' * int(small > 1)}"])
    codes = np.where(hidden, (~hidden).sum(), (~hidden).cumsum() - 1)
    return pd.Categorical.from_codes(codes[groups.codes], [*groups.categories[~hidden], name])


def _proportion(name: str, part: Counts, whole: Counts) -> dict[str, Floats]:
    low, high = wilson(part, whole)
    with np.errstate(invalid="ignore"):
        return {name: part / whole, f"{name}_low": low, f"{name}_high": high}


def _gaps(reached: Counts, events: Counts) -> Floats:
    """Each group against all others, with Bonferroni's correction: sixty practices would otherwise
    give three false alarms."""
    total, overall = events.sum(), reached.sum() / events.sum()
    tested = (events >= FEWEST_EVENTS) & (total - events >= FEWEST_EVENTS)
    # With two groups, each one's test is the other's.
    tests = 1 if np.count_nonzero(events) == 2 else max(tested.sum(), 1)
    spread = np.sqrt(events * overall * (1 - overall) * (total - events) / max(total - 1, 1))
    surplus = reached - events * overall
    clear = np.abs(surplus) - 0.5 > ndtri(1 - 0.025 / tests) * spread
    return np.where(tested & clear, np.sign(surplus), 0.0)


def protect_equity(table: pd.DataFrame) -> pd.DataFrame:
    """Apply the small-count rule to an `equity_table`, one kind of figure at a time."""
    patients, events, places, reached = (
        table[name].to_numpy() for name in ("patients", "events", "enrolled", "reached")
    )

    def hidden(*counts: Counts) -> np.ndarray:
        return disclosure.protect(table, counts, ["patients"]).patients.isna().to_numpy()

    size = hidden(patients)
    outcome = size | hidden(events, patients - events)
    place = size | hidden(places, patients - places)
    missed = events - reached
    both = outcome | place | hidden(reached, missed, places - reached, patients - places - missed)
    # A group that is left behind often has few events reached. It is still named, provided that
    # its gap would be clear whichever small count it has.
    least = np.minimum(disclosure.LARGEST_HIDDEN, events / 2)
    sure = _gaps(np.where(both, np.clip(reached, least, events - least), reached), events)
    table = disclosure.blank(table, both & ((sure == 0) | (sure != table.gap.to_numpy())), ["gap"])
    for rows, stems in (
        (size, ("patient",)),
        (outcome, ("event", "calibration")),
        (place, ("enrolled", "place")),
        (both, ("reached", "sensitivity", "ppv")),
    ):
        table = disclosure.blank(table, rows, [name for name in table if name.startswith(stems)])
    return table


def finding(table: pd.DataFrame, attribute: str) -> str:
    """The table in a sentence. It uses only what the table shows, so protect the table first."""

    def named(row: int) -> str:
        group = table.group[row]
        return group if group.startswith(attribute) else f"{attribute} “{group}”"

    for gaps, verb in ((table.gap < 0, "is under-served"), (table.gap > 0, "is better served")):
        if gaps.any():
            widest = (table.sensitivity * table.gap)[gaps].fillna(-2).idxmax()
            more = f" (one of {gaps.sum()})" if gaps.sum() > 1 else ""
            return f"{named(widest)} {verb}{more}{_against(table, widest)}."
    compared = int((table.gap.notna() & (table.events >= FEWEST_EVENTS)).sum())
    if compared < 2:
        return f"{attribute}: the counts are too small to compare the groups."
    if compared == len(table):
        return f"{attribute}: the share of events reached does not clearly differ between groups."
    return (
        f"{attribute}: no clear gap shows among {compared} of the {len(table):,} groups; the rest "
        "have counts too small to judge."
    )


def _against(table: pd.DataFrame, row: int) -> str:
    if pd.isna(table.sensitivity[row]):
        return ", though its figures are hidden to protect small counts"
    own = f": {_percent(table.sensitivity[row])} of its events are reached"
    others = table.drop(index=row).dropna(subset="reached")
    if not others.events.sum():
        return own
    where = "elsewhere" if len(others) == len(table) - 1 else "in the other groups shown"
    return f"{own}, against {_percent(others.reached.sum() / others.events.sum())} {where}"


def _percent(share: float) -> str:
    return f"{share:.{int(0 < share < 0.0995)}%}"


@dataclass(frozen=True)
class AllocationCost:
    """Sensitivity with one queue and with places shared out, and the first less the second."""

    unallocated: float
    allocated: float
    loss: Estimate
    moved: int
    discloses: bool


def allocation_cost(cohort: Cohort, unallocated: Counts, allocated: Counts) -> AllocationCost:
    """Compare two lists of row numbers. Only patients who are on one alone add uncertainty."""
    cohort.require_both_outcomes()
    out, into = (
        cohort.events[np.setdiff1d(a, b, assume_unique=True)]
        for a, b in ((unallocated, allocated), (allocated, unallocated))
    )
    total, reached = cohort.event_count, int(cohort.events[unallocated].sum())
    lost = int(out.sum()) - int(into.sum())
    margin = Z95 * np.sqrt(len(out) * (out.var() + into.var())) if len(out) else 0.0
    loss = Estimate(lost / total, (lost - margin) / total, (lost + margin) / total)
    counts = [abs(lost), len(out), reached, total - reached, reached - lost, total - reached + lost]
    discloses = bool(disclosure.is_small(counts).any())
    return AllocationCost(reached / total, (reached - lost) / total, loss, len(out), discloses)
