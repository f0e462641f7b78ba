"""Logistic regression by Newton's method, with Firth's penalty where the data are separated."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from impactibility.analytics.errors import NotEstimable
from impactibility.analytics.models.design import centred_blocks
from impactibility.analytics.progress import announce
from impactibility.analytics.threads import one_thread
from impactibility.analytics.values import Floats, Mask

_PILOT_ROWS = 25_000
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class Regression:
    """The intercept comes first. `separated` marks the terms with no finite estimate: if there are
    any, the coefficients are Firth's, with the intercept reset to give the observed event rate."""

    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    separated: Mask

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    def logits(self, matrix: Floats) -> Floats:
        return self.coefficients[0] + matrix @ self.coefficients[1:]


@dataclass(frozen=True, eq=False)
class Point:
    """The objective at some centred coefficients, with its slope and curvature there."""

    at: Floats
    height: float
    slope: Floats
    curvature: Floats


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Its coefficients apply to the matrix less `centre`, which keeps the arithmetic accurate."""

    matrix: Floats
    events: Mask
    centre: Floats
    offset: Floats | None = None

    def plain(self, at: Floats) -> Point:
        height, slope, curvature = 0.0, np.zeros(len(at)), np.zeros((len(at), len(at)))
        for rows, block in centred_blocks(self.matrix, self.centre):
            logits = at @ block if self.offset is None else at @ block + self.offset[rows]
            odds = np.exp(-np.abs(logits))
            height += logits @ self.events[rows] - (np.maximum(logits, 0) + np.log1p(odds)).sum()
            slope += block @ (self.events[rows] - np.where(logits > 0, 1, odds) / (1 + odds))
            block *= np.sqrt(odds) / (1 + odds)
            curvature += block @ block.T
        return Point(at, height, slope, curvature)

    def firth(self, at: Floats) -> Point:
        """Each patient counts for an extra half event and half non-event, times their leverage."""
        plain = self.plain(at)
        slope, curvature, covariance = plain.slope, plain.curvature.copy(), invert(plain.curvature)
        for _, block in centred_blocks(self.matrix, self.centre):
            risks = expit(at @ block)
            weights = risks * (1 - risks)
            leverage = weights * np.einsum("ij,ij->j", covariance @ block, block)
            slope += block @ (leverage * (0.5 - risks))
            curvature += (block * (weights * leverage)) @ block.T
        return Point(at, plain.height + np.linalg.slogdet(plain.curvature)[1] / 2, slope, curvature)

    def start(self) -> Floats:
        """The event rate; on a large cohort, a slightly shrunk fit to a sample of it."""
        level = np.zeros(self.matrix.shape[1] + 1)
        level[0] = np.log(self.events.sum() / (~self.events).sum())
        if self.offset is not None:
            level[0] -= self.offset.mean()
            return level
        every = len(self.events) // _PILOT_ROWS
        if every < 3 or not 200 < self.events[::every].sum() < _PILOT_ROWS - 200:
            return level
        sample = np.asfortranarray(self.matrix[::every]), self.events[::every]
        pilot = Likelihood(*sample, self.centre)
        point = first = pilot.plain(level)
        ridge = np.diag(np.diag(first.curvature) / 1000)
        for _ in range(5):
            point = pilot.plain(point.at + invert(point.curvature + ridge) @ point.slope)
        return point.at if point.height > first.height else level


def invert(curvature: Floats) -> Floats:
    scale = np.sqrt(np.maximum(np.diag(curvature), 1e-300))
    scales = np.outer(scale, scale)
    return np.linalg.pinv(curvature / scales, hermitian=True, rcond=1e-14) / scales


@one_thread()
def fit_logistic(matrix: Floats, events: Mask, *, offset: Floats | None = None) -> Regression:
    """Maximum likelihood, with an intercept added. `matrix` must be of full rank (see `encode`),
    and `events` hold both outcomes."""
    if (seconds := matrix.size * (1 + matrix.shape[1] / 100) * 2e-8) > 0.5:
        announce("Fitting the regression", seconds=seconds)
    likelihood = Likelihood(matrix, events, matrix.mean(axis=0), offset)
    point, moving = _climb(likelihood, firth=False)
    if moving.any():
        slopes = _climb(likelihood, firth=True)[0].at[1:]
        logits = matrix @ slopes - likelihood.centre @ slopes
        level = fit_logistic(matrix[:, :0], events, offset=logits).coefficients
        point = likelihood.plain(np.concatenate([level, slopes]))
    uncentre = np.eye(len(point.at))
    uncentre[0, 1:] = -likelihood.centre
    covariance = uncentre @ invert(point.curvature) @ uncentre.T
    return Regression(uncentre @ point.at, covariance, float(point.height), moving)


def _climb(likelihood: Likelihood, *, firth: bool) -> tuple[Point, Mask]:
    """The top, and the terms that were still moving when the objective had stopped rising."""
    objective = likelihood.firth if firth else likelihood.plain
    point = objective(likelihood.start())
    spread = np.sqrt(np.diag(point.curvature) / point.curvature[0, 0])
    for _ in range(_MOST_STEPS):
        step = invert(point.curvature) @ point.slope
        if step @ point.slope < 1e-11:
            # At a true top the step has vanished too. Under separation it never shrinks.
            moving = np.abs(step * spread)[1:] > 1e-4
            return Point(point.at + step, point.height, point.slope, point.curvature), moving
        floor = point.height - 1e-11 * abs(point.height)
        while not (trial := objective(point.at + step)).height >= floor and step.any():
            step = np.nan_to_num(step) / 2
        point = trial
    raise NotEstimable(
        "The regression did not settle on an answer. Look for extreme values among the "
        "predictors, or choose fewer of them."
    )
