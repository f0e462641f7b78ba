"""Regression to the mean: patients chosen in a bad year have a better one, with no programme."""

import re

import numpy as np
import pandas as pd

from impactibility.analytics import disclosure
from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import InputError, NotEstimable
from impactibility.analytics.intervals import Z95
from impactibility.analytics.values import Counts

_ADMISSION = re.compile("admi|inpatient|hospitali[sz]", re.IGNORECASE)
_EARLIER = re.compile("prior|prev(?!ent)|past|last|before|baseline|history|number", re.IGNORECASE)


def earlier_use(cohort: Cohort) -> list[str]:
    """The columns whose names suggest admissions before the patients were ranked."""
    return [
        name
        for name in cohort.table.named("condition", "attribute")
        if _ADMISSION.search(name)
        and _EARLIER.search(name)
        and cohort.table.frame[name].dtype.kind in "iufb"
    ]


def like_for_like(cohort: Cohort, before: str) -> str | None:
    """The outcome that counts the same admissions: preventable ones in both periods, or all."""
    outcomes = dict.fromkeys(filter(None, (cohort.outcome, *cohort.table.named("outcome"))))
    alike = (
        name
        for name in outcomes
        if _ADMISSION.search(name) and ("prevent" in name.lower()) == ("prevent" in before.lower())
    )
    return next(alike, cohort.outcome)


def untreated_change(cohort: Cohort, selected: Counts, before: str, after: str) -> pd.DataFrame:
    """The share admitted at least once in each period, of those `selected` and of everyone else.

    `change` is after less before, with the 95% interval (`low`, `high`) of a paired difference.
    Patients missing either value are left out.
    """
    if cohort.table.find(before) == cohort.table.find(after):
        raise InputError("The events before and after must be in different columns.")
    periods = np.array([_admissions(cohort, name) for name in (before, after)])
    chosen = np.zeros(cohort.size, dtype=bool)
    chosen[selected] = True
    known = ~np.isnan(periods).any(axis=0)
    if not (chosen & known).any():
        raise NotEstimable("No selected patient has a record of admissions in both periods.")
    rows = []
    for name, members in (("Selected", chosen & known), ("Everyone else", ~chosen & known)):
        if members.any():
            first, second = periods[:, members] > 0
            change = second.astype(float) - first
            mean, margin = change.mean(), Z95 * change.std() / np.sqrt(len(change))
            rows.append(
                (
                    name,
                    len(change),
                    first.mean(),
                    second.mean(),
                    mean,
                    mean - margin,
                    mean + margin,
                    (change < 0).sum(),
                    (change > 0).sum(),
                )
            )
    columns = ["group", "patients", "before", "after", "change", "low", "high", "fell", "rose"]
    return pd.DataFrame(rows, columns=columns)


def protect_change(table: pd.DataFrame) -> pd.DataFrame:
    """Apply the small-count rule. The interval gives away how many patients changed each way."""
    twice = (table.before * table.patients).round() - table.fell
    cells = [table.fell, table.rose, twice, table.patients - table.fell - table.rose - twice]
    return disclosure.protect(table, cells, list(table.columns.drop("group")))


def _admissions(cohort: Cohort, column: str) -> np.ndarray:
    values = cohort.column(column)
    if values.dtype.kind not in "iufb":
        raise InputError(f"Column '{column}' must be yes/no or a number of admissions.")
    return values.to_numpy(float, na_value=np.nan)
