"""How good the case-mix model is: the checks that CMS asks a measure's developer to report."""

import numpy as np
import pandas as pd
from scipy.special import expit

from impactibility.analytics.calibration import HosmerLemeshow, hosmer_lemeshow
from impactibility.analytics.discrimination import Placements
from impactibility.analytics.intervals import Z95, Estimate
from impactibility.analytics.providers.outcomes import Outcomes


def c_statistic(outcomes: Outcomes) -> Estimate:
    """How well case mix alone tells patients with the outcome from the rest."""
    return Placements.of(outcomes.fit.baseline, outcomes.values).auc


def calibration(outcomes: Outcomes) -> HosmerLemeshow:
    """The test of each patient's predicted risk, with their own provider's effect."""
    fit = outcomes.fit
    return hosmer_lemeshow(expit(fit.baseline + fit.effects[fit.rows.provider]), outcomes.values)


def odds_ratios(outcomes: Outcomes) -> pd.DataFrame:
    slopes = outcomes.fit.weights[1:]
    margins = Z95 * np.sqrt(outcomes.fit.covariance.diagonal()[1:])
    ratios = {"odds_ratio": slopes, "low": slopes - margins, "high": slopes + margins}
    with np.errstate(over="ignore"):
        return pd.DataFrame({"term": outcomes.terms} | {k: np.exp(v) for k, v in ratios.items()})
