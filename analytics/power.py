"""Whether an evaluation could show the effect: a two-sided 5% test of two proportions."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from impactibility.analytics.errors import NotEstimable
from impactibility.analytics.intervals import Z95
from impactibility.analytics.values import Floats

WANTED_POWER = 0.8


@dataclass(frozen=True)
class Trial:
    """`risk` is that of the selected patients without the programme.

    Effects are the share of events prevented among all who are offered a place.
    """

    offered: int
    held_back: int
    risk: float

    def __post_init__(self) -> None:
        if min(self.offered, self.held_back) < 1:
            raise NotEstimable("An evaluation needs patients in both groups. Add places.")
        if not 0 < self.risk < 1:
            raise NotEstimable("An evaluation needs a risk between 0% and 100%.")

    def power(self, effects: ArrayLike) -> Floats:
        """The chance of a significant difference, in either direction."""
        gap, null_error, error = self._errors(effects)
        return ndtr((gap - Z95 * null_error) / error) + ndtr((-gap - Z95 * null_error) / error)

    def detectable(self) -> float | None:
        """The smallest effect shown with 80% power; None if preventing every event would not do."""
        effects = np.linspace(0, 1, 1001)
        enough = self.power(effects) >= WANTED_POWER
        return float(effects[enough.argmax()]) if enough.any() else None

    def needed(self, effect: float) -> int | None:
        """The patients to select for 80% power, split as these are; None for no effect."""
        gap, null_error, error = self._errors(effect)
        if not gap:
            return None
        scale = ((Z95 * null_error + ndtri(WANTED_POWER) * error) / gap) ** 2
        return ceil(scale * (self.offered + self.held_back))

    def _errors(self, effects: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """The risk difference, and its standard error without and with the effect."""
        treated = np.minimum(self.risk * (1 - np.asarray(effects, dtype=float)), 1)
        arms = self.offered + self.held_back
        pooled = (treated * self.offered + self.risk * self.held_back) / arms
        null_variance = pooled * (1 - pooled) * (1 / self.offered + 1 / self.held_back)
        variance = (
            treated * (1 - treated) / self.offered + self.risk * (1 - self.risk) / self.held_back
        )
        return np.abs(self.risk - treated), np.sqrt(null_variance), np.sqrt(variance)
