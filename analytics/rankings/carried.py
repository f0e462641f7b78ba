"""A ranking made elsewhere, carried to these patients as it is or with its risks corrected."""

from typing import ClassVar, Literal, Self

from scipy.special import expit

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import NotEstimable
from impactibility.analytics.models.agreement import fit_level, fit_slope, log_odds
from impactibility.analytics.rankings import AnyRanking
from impactibility.analytics.rankings.base import Method, Ranking
from impactibility.analytics.values import Floats

Update = Literal["none", "level", "slope"]


class Recalibrated(Ranking):
    """The same order of patients, with log-odds of `intercept` + `slope` × the original's."""

    kind: str = "recalibrated"
    ranking: AnyRanking
    intercept: float
    slope: float = 1

    def risk(self, cohort: Cohort) -> Floats:
        return expit(self.intercept + self.slope * log_odds(self.ranking.risk(cohort)))

    def priority(self, cohort: Cohort) -> Floats:
        return self.ranking.priority(cohort)

    def cautions(self, cohort: Cohort) -> list[str]:
        return self.ranking.cautions(cohort)

    def describe(self) -> str:
        return (
            f"The weights are the original model's. Recalibration multiplies their sum by "
            f"{self.slope:.3f} and adds {self.intercept:.3f}."
        )

    def reasons(self, cohort: Cohort) -> list[str]:
        return self.ranking.reasons(cohort)


class Carried(Method):
    kind: str = "carried"
    title: ClassVar[str] = "Model fitted elsewhere"
    ranking: AnyRanking
    update: Update = "none"

    def fit(self, cohort: Cohort) -> Ranking:
        return recalibrate(self.ranking, cohort, self.update)

    @classmethod
    def offered(cls, cohort: Cohort) -> list[Self]:
        return []


def recalibrate(ranking: Ranking, cohort: Cohort, update: Update) -> Ranking:
    """Correct the average risk (`level`), or that and how widely risks spread (`slope`)."""
    if update == "none":
        return ranking
    logits = log_odds(ranking.risk(cohort))
    level = fit_level(logits, cohort.events)
    if update == "level" or not (line := fit_slope(logits, cohort.events)):
        return Recalibrated(ranking=ranking, intercept=level.coefficients[0])
    intercept, slope = line.coefficients
    if slope <= 0:
        raise NotEstimable(
            "Among these patients a higher score does not mean a higher risk, so recalibrating "
            "cannot mend it. Fit a new model instead."
        )
    return Recalibrated(ranking=ranking, intercept=intercept, slope=slope)


def original(ranking: Ranking) -> Ranking:
    """The ranking under any recalibration."""
    return original(ranking.ranking) if isinstance(ranking, Recalibrated) else ranking
