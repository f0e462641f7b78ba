"""Apriori: the sets of conditions X that enough patients hold, as rules X ⇒ outcome."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations
from math import ceil

import numpy as np

from impactibility.analytics import bits
from impactibility.analytics.bits import Bits
from impactibility.analytics.clauses import Clause
from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import InputError

MAX_CANDIDATES = 200_000
Items = tuple[int, ...]
Rule = tuple[tuple[str, ...], int, int]


def frequent_rules(
    cohort: Cohort, *, max_size: int, min_share: float, min_confidence: float = 0.0
) -> list[Rule]:
    """Conditions, patients and events of each rule, by falling confidence.

    `min_share` is a floor on the share of patients who hold X, as in the Veneto study's Table 1.
    A set exactly on a floor is kept. A condition that everyone has defines no subgroup.
    """
    names = sorted(cohort.conditions)
    if not names:
        raise InputError("There are no yes/no condition columns to build subgroups from.")
    floor = max(1, ceil(Fraction(str(min_share)) * cohort.size))
    held = np.stack([cohort.where(Clause(column=name)) for name in names])
    candidates: dict[Items, list[int]] = {
        (): np.flatnonzero(bits.count_each(held) < cohort.size).tolist()
    }
    found: list[tuple[Items, int, int]] = []
    for size in range(1, max_size + 1):
        level = _count(candidates, held, cohort, floor)
        found += level
        if size < max_size:
            candidates = _next_candidates([items for items, _, _ in level])
    least = Fraction(str(min_confidence))
    rules = [
        (tuple(names[item] for item in items), patients, events)
        for items, patients, events in found
        if events * least.denominator >= patients * least.numerator
    ]
    return sorted(rules, key=lambda rule: (-rule[2] / rule[1], -rule[1], len(rule[0]), rule[0]))


def _count(
    candidates: dict[Items, list[int]], held: Bits, cohort: Cohort, floor: int
) -> list[tuple[Items, int, int]]:
    """Count each stem joined to each of its last items, and keep those that reach the floor."""
    level = []
    for stem, lasts in candidates.items():
        holders = np.bitwise_and.reduce(held[list(stem)]) if stem else cohort.rows
        for last in lasts:
            joined = holders & held[last]
            if (patients := bits.count(joined)) >= floor:
                level.append(((*stem, last), patients, bits.count(joined & cohort.with_event)))
    return level


def _next_candidates(frequent: list[Items]) -> dict[Items, list[int]]:
    """Apriori's step: a set can only be frequent if all of its subsets are."""
    endings: dict[Items, set[int]] = defaultdict(set)
    for items in frequent:
        endings[items[:-1]].add(items[-1])
    candidates, total = {}, 0
    for items in frequent:
        allowed = set.intersection(*(endings[rest] for rest in combinations(items, len(items) - 1)))
        if lasts := sorted(last for last in allowed if last > items[-1]):
            candidates[items] = lasts
            total += len(lasts)
        if total > MAX_CANDIDATES:
            raise InputError(
                f"There are over {MAX_CANDIDATES:,} candidate sets of {len(items) + 1} conditions. "
                "Raise the minimum share, allow fewer conditions in a subgroup, or drop some."
            )
    return candidates
