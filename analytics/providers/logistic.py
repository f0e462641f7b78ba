"""The logistic random-intercept model, by Laplace's approximation and its exact gradient."""

import numpy as np
from scipy.special import expit

from impactibility.analytics.errors import NotEstimable
from impactibility.analytics.models.design import centred_blocks
from impactibility.analytics.models.regression import Separated, fit_logistic, invert
from impactibility.analytics.progress import announce
from impactibility.analytics.providers.mixed import Fit, Grouped
from impactibility.analytics.threads import one_thread
from impactibility.analytics.values import Floats, Mask

MOST_STEPS = 200
# Beyond this, providers' odds differ a million-fold: each has all events or none.
_LARGEST_VARIANCE = 50.0
_LOGISTIC_VARIANCE = np.pi**2 / 3


@one_thread()
def fit_hierarchical(rows: Grouped, events: Mask) -> Fit:
    """The fit of lme4's `glmer(events ~ case mix + (1 | provider), family = binomial)`.

    A term with no finite estimate, such as a rare category without events, keeps the value that
    Firth's penalty gives it in the ordinary regression.
    """
    if events.all() or not events.any():
        who = "Every" if events.any() else "No"
        raise NotEstimable(f"{who} patient had the outcome, so providers cannot differ on it.")
    try:
        ordinary = fit_logistic(rows.design.T[1:], events)
    except Separated:
        raise NotEstimable(
            "The case-mix columns give the outcome away for every patient, so nothing is left to "
            "compare. Leave out any that restates the outcome; with few events, adjust for fewer."
        ) from None
    model = _Laplace(rows, events)
    weights, between = _maximise(model, ordinary.coefficients, np.r_[True, ~ordinary.separated])
    height = model.climb(weights, between)
    curvature, information, profiles = model.curvature(between)
    return Fit(
        rows=rows,
        weights=weights,
        covariance=invert(curvature),
        between=between,
        within=_LOGISTIC_VARIANCE,
        effects=between * model.surplus + 0.0,  # Adding zero turns -0.0 into 0.0.
        information=information,
        profiles=profiles,
        improvement=2 * (height - ordinary.log_likelihood) if between else 0.0,
    )


class _Laplace:
    """Keeps the providers' modes from one call to the next, since they move little.

    A mode is held as `surplus`, the effect over the variance, so that a variance of zero is no
    special case. At the mode it equals the provider's observed less its predicted events.
    """

    def __init__(self, rows: Grouped, events: Mask) -> None:
        self.rows, self.events = rows, events.astype(float)
        self.surplus = np.zeros(len(rows.sizes))

    def climb(self, weights: Floats, between: float) -> float:
        """Find each provider's most likely effect, and return the log-likelihood."""
        rows = self.rows
        announce("Fitting the hierarchical model", seconds=rows.design.size * 1e-7)
        baseline = rows.design @ weights
        for _ in range(MOST_STEPS):
            logits = baseline + (between * self.surplus)[rows.provider]
            self.risks = expit(logits)
            self.variances = self.risks * (1 - self.risks)
            self.information = rows.total(self.variances)
            gap = rows.total(self.events - self.risks) - self.surplus
            step = gap / (1 + between * self.information)
            size = between * np.abs(step)
            # Shortened to log(1 + size), Newton's step on a logistic likelihood never overshoots.
            self.surplus += step * np.log1p(size + 1e-300) / (size + 1e-300)
            if size.max() < 1e-9:
                break
        fit = logits @ self.events - (np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits)))).sum()
        penalty = between * self.surplus**2 + np.log1p(between * self.information)
        return float(fit - penalty.sum() / 2)

    def slope(self, between: float) -> Floats:
        """The gradient at the last `climb`: for each weight, and then for the variance."""
        rows = self.rows
        shrink = 1 / (1 + between * self.information)
        skews = self.variances * (1 - 2 * self.risks)
        doubt = between * shrink
        skew = doubt * rows.total(skews)
        pull = doubt[rows.provider] * skews - (doubt * skew)[rows.provider] * self.variances
        for_between = self.surplus**2 - shrink * (self.information + skew * self.surplus)
        return np.r_[(self.events - self.risks - pull / 2) @ rows.design, for_between.sum() / 2]

    def curvature(self, between: float) -> tuple[Floats, Floats, Floats]:
        """At the last `climb`: the weights' information, each provider's own, and its profile."""
        rows, roots, columns = self.rows, np.sqrt(self.variances), self.rows.design.T
        totals = np.column_stack([rows.total(column * self.variances) for column in columns])
        products = np.zeros((len(columns), len(columns)))
        for run, block in centred_blocks(columns[1:], np.zeros(len(columns) - 1), len(roots)):
            block *= roots[run]
            products += block @ block.T
        explained = totals.T * (between / (1 + between * self.information)) @ totals
        profiles = totals / np.maximum(self.information, 1e-300)[:, None]
        return products - explained, self.information, profiles


def _maximise(model: _Laplace, start: Floats, free: Mask) -> tuple[Floats, float]:
    """Search in steps of one standard error, where the likelihood is nearly a round hill."""
    from scipy.optimize import minimize

    model.climb(start, 0.0)
    excess = 2 * model.slope(0.0)[-1] / (model.information**2).sum()
    guess = float(np.clip(excess, 0, 2))
    model.surplus /= 1 + guess * model.information
    model.climb(start, guess)
    curvature, information, _ = model.curvature(guess)
    axes = np.linalg.inv(np.linalg.cholesky(curvature[np.ix_(free, free)])).T
    unit = float(np.sqrt(2 / ((information / (1 + guess * information)) ** 2).sum()))

    def place(steps: Floats) -> tuple[Floats, float]:
        weights = start.copy()
        weights[free] += axes @ steps[:-1]
        return weights, float(unit * steps[-1])

    def descent(steps: Floats) -> tuple[float, Floats]:
        weights, between = place(steps)
        height, slope = model.climb(weights, between), model.slope(between)
        return -height, -np.r_[slope[:-1][free] @ axes, slope[-1] * unit]

    found = minimize(
        descent,
        np.r_[np.zeros(len(axes)), guess / unit],
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None)] * len(axes) + [(0, _LARGEST_VARIANCE / unit)],
        options={"maxiter": MOST_STEPS, "gtol": 2e-4, "ftol": 0},
    )
    weights, between = place(found.x)
    _require_settled(between, found.jac)
    return weights, between


def _require_settled(between: float, descent: Floats) -> None:
    if between > 0.999 * _LARGEST_VARIANCE:
        raise NotEstimable(
            "The outcome is nearly always the same for all of a provider's patients, so the model "
            "has no finite answer. Check that it describes patients, and has enough events."
        )
    held_at_zero = between == 0 and descent[-1] > 0
    if not np.abs(descent[:-1] if held_at_zero else descent).max() < 1e-2:
        raise NotEstimable(
            "The hierarchical model did not converge, so no provider is marked. Adjust for fewer "
            "columns, or look for extreme values among them."
        )
