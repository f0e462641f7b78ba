"""The Veneto study's checks on one validation sample: ROC, DeLong's test and calibration."""

from dataclasses import dataclass

import pandas as pd

from impactibility.analytics import disclosure
from impactibility.analytics.calibration import HosmerLemeshow, calibration_table, hosmer_lemeshow
from impactibility.analytics.cohort import Cohort
from impactibility.analytics.discrimination import Placements, paired_test, roc_curve
from impactibility.analytics.errors import NotEstimable
from impactibility.analytics.heldout import HeldOut, over_splits
from impactibility.analytics.intervals import Estimate
from impactibility.analytics.progress import announce
from impactibility.analytics.rankings.base import Method
from impactibility.analytics.rankings.imported import ImportedScore
from impactibility.analytics.splits import splits
from impactibility.analytics.tally import Tally
from impactibility.analytics.values import Floats, Mask

GROUPS = (5, 10, 15)


@dataclass(frozen=True, eq=False)
class Check:
    """One ranking on the validation sample. A text stands where a result is not estimable."""

    auc: Estimate
    roc: tuple[Floats, Floats]
    calibration: pd.DataFrame | str
    hosmer_lemeshow: dict[int, HosmerLemeshow | str]


@dataclass(frozen=True, eq=False)
class Validation:
    """`against_first` holds DeLong's z and p for the first ranking minus each of the others."""

    patients: int
    checks: list[Check]
    against_first: list[tuple[float, float]]


def validate(cohort: Cohort, methods: list[Method], *, exact: bool = True) -> Validation:
    """Fit each method on the same 75% and check it on the rest. `exact` keeps small counts."""
    announce("Checking one validation sample", seconds=cohort.size * len(methods) * 1e-6)
    training, test = next(splits(cohort))
    checks, placed = [], []
    for method in methods:
        ranking = method.fit(training)
        priority, risks = ranking.priority(test), ranking.risk(test)
        placed.append(Placements.of(priority, test.events))
        tally = Tally.of(priority, test.events)
        roc = roc_curve(tally if exact else disclosure.protect_tally(tally))
        tests = {groups: _fit_test(risks, test.events, groups) for groups in GROUPS}
        checks.append(Check(placed[-1].auc, roc, _bands(risks, test.events, exact=exact), tests))
    return Validation(test.size, checks, [paired_test(placed[0], other) for other in placed[1:]])


def compare_scores(cohort: Cohort, scores: list[str]) -> pd.DataFrame:
    """Each column's AUC on the whole cohort, with DeLong's test of the first minus it."""
    cohort.require_both_outcomes()
    placed = [
        Placements.of(ImportedScore(column=name).priority(cohort), cohort.events) for name in scores
    ]
    tests = [(None, None), *(paired_test(placed[0], other) for other in placed[1:])]
    rows = [
        (name, auc.value, auc.low, auc.high, *test)
        for name, auc, test in zip(scores, (each.auc for each in placed), tests, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["score", "auc", "auc_low", "auc_high", "z", "p"])
    return table.astype({"z": float, "p": float})


def auc_gain(new: HeldOut, old: HeldOut) -> Estimate:
    """Every method meets the same splits in the same order, so the differences are paired."""
    shared = min(len(new.aucs), len(old.aucs))
    return over_splits(new.aucs[:shared] - old.aucs[:shared])


def _bands(risks: Floats, events: Mask, *, exact: bool) -> pd.DataFrame | str:
    try:
        bands = calibration_table(risks, events)
    except NotEstimable as reason:
        return str(reason)
    counts = [bands.events, bands.n - bands.events]
    return bands if exact else disclosure.protect(bands, counts, list(bands.columns)).dropna()


def _fit_test(risks: Floats, events: Mask, groups: int) -> HosmerLemeshow | str:
    try:
        return hosmer_lemeshow(risks, events, groups=groups)
    except NotEstimable as reason:
        return str(reason)
