"""Subgroups as the steps of a cut-off: whom each adds, and how many of them get a place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.rankings.base import NO_SUBGROUP
from impactibility.analytics.values import Counts

MOST_BANDS = 24


@dataclass(frozen=True)
class Band:
    """The patients whose first subgroup is one of `positions`: usually one, more where merged."""

    positions: tuple[int, ...]
    names: tuple[str, ...]
    patients: int
    events: int

    @property
    def subgroups(self) -> int:
        """The patients who match none are no subgroup."""
        return len(self.names) - (self.names[-1] == NO_SUBGROUP)

    @property
    def name(self) -> str:
        first, *rest = self.names
        if rest and rest[-1] == NO_SUBGROUP:
            return f"{first}, and everyone else"
        if len(rest) > 2:
            return f"{first} and {len(rest)} further subgroups"
        return (", or " if any("+" in name for name in self.names) else " or ").join(self.names)


def bands(priority_table: pd.DataFrame, cohort: Cohort) -> list[Band]:
    """A band ends wherever the table shows a running total, and the last takes in everyone left.

    A subgroup that adds no patient has no band. Past `MOST_BANDS`, the rest are one band.
    """
    names = [*priority_table["name"], NO_SUBGROUP]
    enrolled = [*priority_table.enrolled, cohort.size]
    captured = [*priority_table.captured, cohort.event_count]
    found: list[Band] = []
    start, patients, events = 0, 0, 0
    for end, (total, hits) in enumerate(zip(enrolled, captured, strict=True), 1):
        if pd.isna(total) or (len(found) == MOST_BANDS - 1 and end < len(names)):
            continue
        if total > patients:
            positions = tuple(range(start, end))
            added = int(total - patients), int(hits - events)
            found.append(Band(positions, tuple(names[start:end]), *added))
        start, patients, events = end, total, hits
    return found


def filled_in_order(steps: Sequence[Band], places: ArrayLike) -> Counts:
    """Places go to one band after another."""
    sizes = np.array([band.patients for band in steps])
    return np.clip(np.atleast_1d(places)[:, None] - (np.cumsum(sizes) - sizes), 0, sizes)


def filled_from_queue(steps: Sequence[Band], positions: np.ndarray, places: ArrayLike) -> Counts:
    """Places go down a queue of patients, whose first subgroups are `positions`."""
    spans = ((band.positions[0], band.positions[-1]) for band in steps)
    turns = (np.flatnonzero((positions >= first) & (positions <= last)) for first, last in spans)
    return np.array([np.searchsorted(each, np.atleast_1d(places)) for each in turns]).T
