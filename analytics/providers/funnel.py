"""Funnel limits for observed over expected events, allowing for overdispersion.

Chance alone gives exact binomial limits. Spiegelhalter's additive model (2005) then widens them
by the spread that ordinary providers show, estimated with the most extreme reined in.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrik, chdtrc, ndtri

from impactibility.analytics.values import Floats

TAILS = {"95": 0.025, "998": 0.001}
_TRIM = 0.1
# The variance left in a standard normal after winsorising 10% at each end.
_WINSORISED_VARIANCE = 0.67865


@dataclass(frozen=True, eq=False)
class Funnel:
    """`dispersion` is 1 where chance explains the scatter, and `spread` is the extra deviation.

    `limits` has the ratios `low_95`, `high_95`, `low_998` and `high_998` along `expected`. The
    same curves are drawn and decide who is outside, so a mark and its picture cannot disagree.
    """

    dispersion: float
    spread: float
    limits: pd.DataFrame

    def side(self, expected: Floats, ratios: Floats, level: str) -> np.ndarray:
        """1 above the limit, -1 below it, and 0 on or between them."""
        low, high = (
            np.interp(expected, self.limits.expected, self.limits[f"{edge}_{level}"])
            for edge in ("low", "high")
        )
        return (ratios > high).astype(int) - (ratios < low)


def funnel(ratios: Floats, expected: Floats, *, risk: float) -> Funnel:
    """By chance alone, a provider's events have a variance of expected × (1 − `risk`)."""
    dispersion, spread = _overdispersion(ratios, (1 - risk) / expected)
    along = np.geomspace(min(expected.min() * 0.9, expected.max() / 10), expected.max() * 1.1, 200)
    patients = along / risk
    limits = {"expected": along}
    for level, tail in TAILS.items():
        extra = ndtri(tail) * spread
        fewest = bdtrik(tail, patients, risk)
        most = bdtrik(1 - tail, patients, risk) + 1
        limits[f"low_{level}"] = np.maximum(1 - np.hypot(1 - fewest / along, extra), 0)
        limits[f"high_{level}"] = 1 + np.hypot(most / along - 1, extra)
    return Funnel(dispersion, spread, pd.DataFrame(limits))


def _overdispersion(ratios: Floats, variances: Floats) -> tuple[float, float]:
    count, precision = len(ratios), 1 / variances
    scores = (ratios - 1) * np.sqrt(precision)
    reined = np.clip(scores, *np.quantile(scores, [_TRIM, 1 - _TRIM]))
    dispersion = float((reined**2).mean() / _WINSORISED_VARIANCE)
    if count < 2 or chdtrc(count - 1, count * dispersion) >= 0.05:
        return dispersion, 0.0
    scale = precision.sum() - (precision**2).sum() / precision.sum()
    return dispersion, float(np.sqrt((count * dispersion - (count - 1)) / scale))
