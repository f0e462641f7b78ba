"""Risk-adjusted outcomes: each provider's results against what its own case mix predicts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit, stdtrit

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import InputError, NotEstimable
from impactibility.analytics.models.design import encode
from impactibility.analytics.progress import announce
from impactibility.analytics.providers.cases import TOO_FEW, number_providers
from impactibility.analytics.providers.funnel import Funnel, funnel
from impactibility.analytics.providers.linear import fit_linear
from impactibility.analytics.providers.logistic import fit_hierarchical
from impactibility.analytics.providers.mixed import Fit, Grouped
from impactibility.analytics.table import FunnelStep
from impactibility.analytics.values import Floats, Value

HIGHER, EXPECTED, LOWER = "Higher than expected", "As expected", "Lower than expected"
# The fewest on which CMS reports a hospital.
MIN_CASES = 25
WITHIN = "Within limits"
_POSITIONS = ["Below 99.8%", "Below 95%", WITHIN, "Above 95%", "Above 99.8%"]


class Comparison(Value):
    """`outcome` is yes/no or a number. A provider needs `min_cases` patients to be marked."""

    provider: str
    outcome: str
    adjust: tuple[str, ...] = ()
    min_cases: int = Field(MIN_CASES, ge=1)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`table` has a row for each provider; docs/providers.md defines its columns.

    `values` are the outcomes of the patients compared, and `terms` the names of their case mix.
    There is a `funnel` where the outcome is yes/no and some provider has enough cases.
    """

    table: pd.DataFrame
    fit: Fit
    values: np.ndarray
    terms: list[str]
    funnel: Funnel | None
    steps: tuple[FunnelStep, ...]
    notes: tuple[str, ...]

    @property
    def overall(self) -> float:
        return float(self.values.mean())


def compare(cohort: Cohort, comparison: Comparison) -> Outcomes:
    """Fit the hierarchical model: logistic for a yes/no outcome, and linear for a number."""
    provider, outcome, adjust = _columns(cohort, comparison)
    announce("Comparing providers", seconds=cohort.size * (10 + len(adjust)) * 6e-8)
    cohort, steps = _recorded(cohort, {"Provider recorded": provider, "Outcome recorded": outcome})
    codes, names = number_providers(cohort.column(provider))
    design, columns = encode(cohort, adjust)
    rows = Grouped.of(codes, columns)
    values = cohort.column(outcome).to_numpy(float)
    if yes_no := ((values == 0) | (values == 1)).all():
        values = values.astype(bool)
    fit = fit_hierarchical(rows, values) if yes_no else fit_linear(rows, values)
    table = pd.DataFrame({"provider": names, **_figures(fit, values)})
    judged = rows.sizes >= comparison.min_cases
    table["verdict"] = np.where(judged, _verdicts(fit), TOO_FEW)
    limits = None
    if yes_no and judged.any():
        risks = expit(fit.baseline)
        expected, ratios = table.expected.to_numpy(), (table.observed / table.expected).to_numpy()
        limits = funnel(ratios[judged], expected[judged], risk=risks @ risks / risks.sum())
        sides = limits.side(expected, ratios, "95") + limits.side(expected, ratios, "998")
        table["ratio"] = ratios
        table["funnel"] = np.where(judged, np.take(_POSITIONS, sides + 2), TOO_FEW)
    return Outcomes(table, fit, values, design.names(cohort.labels), limits, steps, design.notes)


def margins(fit: Fit) -> Floats:
    """Half of each effect's 95% interval. Student's t, as few providers understate their spread."""
    return stdtrit(len(fit.effects) - 1, 0.975) * fit.prediction_errors()


def _columns(cohort: Cohort, comparison: Comparison) -> tuple[str, str, list[str]]:
    find = cohort.table.find
    provider, outcome = find(comparison.provider), find(comparison.outcome)
    adjust = list(dict.fromkeys(map(find, comparison.adjust)))
    if cohort.column(outcome).dtype.kind not in "biuf":
        raise InputError(f"Column '{outcome}' is neither yes/no nor a number, so it is no outcome.")
    for name, role in ((provider, "provider"), (outcome, "outcome"), (cohort.table.id, "id")):
        if name in adjust:
            raise InputError(f"Column '{name}' is the {role}, so it cannot be adjusted for.")
    if provider == outcome:
        raise InputError(f"Column '{outcome}' cannot be both the provider and the outcome.")
    return provider, outcome, adjust


def _recorded(cohort: Cohort, needed: dict[str, str]) -> tuple[Cohort, tuple[FunnelStep, ...]]:
    steps = [FunnelStep(label="Patients in the cohort", remaining=cohort.size)]
    for label, name in needed.items():
        known = cohort.column(name).notna().to_numpy()
        if not known.any():
            raise NotEstimable(f"Column '{name}' is empty for all of these patients.")
        if not known.all():
            cohort = cohort.subset(cohort.pack(known))
            steps.append(FunnelStep(label=label, remaining=cohort.size))
    return cohort, tuple(steps)


def _figures(fit: Fit, values: np.ndarray) -> dict[str, np.ndarray]:
    rows, overall, yes_no = fit.rows, values.mean(), values.dtype == bool

    def predicted(effects: Floats) -> Floats:
        levels = fit.baseline + effects[rows.provider]
        return rows.total(expit(levels) if yes_no else levels)

    def standardised(effects: Floats) -> Floats:
        if yes_no:
            return np.minimum(overall * predicted(effects) / expected, 1)
        return overall + effects

    observed, expected = rows.total(values), predicted(np.zeros_like(fit.effects))
    margin = margins(fit)
    return {
        "n": rows.sizes,
        "effect": fit.effects,
        "se": fit.errors,
        "observed": observed.astype(int) if yes_no else observed,
        "expected": expected,
        "predicted": predicted(fit.effects),
        "unadjusted": observed / rows.sizes,
        "standardised": standardised(fit.effects),
        "low": standardised(fit.effects - margin),
        "high": standardised(fit.effects + margin),
        "reliability": fit.reliability,
    }


def _verdicts(fit: Fit) -> np.ndarray:
    apart = fit.variation.detectable & (np.abs(fit.effects) > margins(fit))
    return np.where(apart, np.where(fit.effects > 0, HIGHER, LOWER), EXPECTED)
