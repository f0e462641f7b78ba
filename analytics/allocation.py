"""Sharing places between areas or groups. Within each, the ranking still decides."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import InputError
from impactibility.analytics.groups import groups_of
from impactibility.analytics.values import Counts, Floats, Value

Rule = Literal["size", "equal", "weighted"]
RULE_WORDS: dict[Rule, str] = {
    "size": "in proportion to patients",
    "equal": "equally",
    "weighted": "by set weights",
}


class Allocation(Value):
    """With no column to share places `by`, they go to the top of one queue.

    Under the `weighted` rule, a group's places are in proportion to its patients times its weight,
    which is 1 unless it is listed in `weights`.
    """

    by: str | None = None
    rule: Rule = "size"
    weights: tuple[tuple[str, NonNegativeFloat], ...] = ()


def allocate(cohort: Cohort, order: Counts, places: int, allocation: Allocation) -> Counts:
    """The row numbers enrolled, in the order of `order`, which comes from `enrolment.queue`.

    Places are apportioned by Sainte-Laguë's method: a group's k-th patient is served at time
    (k − ½) / quota. So a further place never displaces anyone, and places that a group is too
    small to use pass to the others.
    """
    if allocation.by is None:
        return order[:places]
    groups = groups_of(cohort, allocation.by)
    queued = groups.codes[order]
    ahead = pd.Series(queued).groupby(queued).cumcount().to_numpy()
    with np.errstate(divide="ignore"):
        served_at = (ahead + 0.5) / _quotas(groups, allocation)[queued]
    return order[np.sort(np.argsort(served_at, kind="stable")[:places])]


def _quotas(groups: pd.Categorical, allocation: Allocation) -> Floats:
    patients = np.bincount(groups.codes).astype(float)
    if allocation.rule == "equal":
        return np.ones_like(patients)
    if allocation.rule == "size":
        return patients
    weights = dict(allocation.weights)
    if weights and not weights.keys() & set(groups.categories):
        raise InputError(
            f"None of the weighted groups, such as '{next(iter(weights))}', is a group of "
            f"'{allocation.by}' in these data. Set the weights again."
        )
    return patients * [weights.get(name, 1.0) for name in groups.categories]
