"""First choices for a cohort's provider, social-risk and case-mix columns."""

import re
from dataclasses import dataclass

import numpy as np

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.discrimination import Placements
from impactibility.analytics.models.assessment import TOO_GOOD

_SAMPLE = 20_000
_FEWEST_EVENTS = 30
_PROVIDER = re.compile(
    r"provider|practice|hosp|clinician|doctor|^gp|clinic$|site|cent(re|er)", re.I
)
_SOCIAL = re.compile(r"depriv|imd|income|poverty|dual|medicaid|ethnic|race$|insur|social", re.I)
_DEMOGRAPHIC = re.compile(r"^(age|sex|gender)$", re.I)


@dataclass(frozen=True)
class Defaults:
    """`case_mix` is the cohort's predictors with age and sex, and without social risk.

    `leaks` are predictors that give the outcome away. A table that has any mixes follow-up with
    history, and adjusting for follow-up hides real differences, so age and sex then stand alone.
    """

    provider: str | None
    social: str | None
    case_mix: tuple[str, ...]
    leaks: tuple[str, ...]

    @classmethod
    def of(cls, cohort: Cohort) -> "Defaults":
        attributes, frame = cohort.table.named("attribute"), cohort.table.frame
        providers = (n for n in attributes if _PROVIDER.search(n) and frame[n].dtype.kind == "O")
        social = sorted(filter(_SOCIAL.search, attributes), key=lambda n: "depriv" not in n.lower())
        leaks = _leaks(cohort) if cohort.outcome else ()
        usual = [*(() if leaks else cohort.predictors), *filter(_DEMOGRAPHIC.search, attributes)]
        case_mix = tuple(name for name in dict.fromkeys(usual) if not _SOCIAL.search(name))
        return cls(next(providers, None), next(iter(social), None), case_mix, leaks)


def _leaks(cohort: Cohort) -> tuple[str, ...]:
    step = max(cohort.size // _SAMPLE, 1)
    events = cohort.events[::step]
    if min(events.sum(), (~events).sum()) < _FEWEST_EVENTS:
        return ()

    def gives_away(name: str) -> bool:
        values = cohort.column(name)[::step]
        if values.dtype.kind not in "biuf":
            return False
        # Being missing ranks lowest, since a date of death is recorded only for those who died.
        ranked = Placements.of(values.to_numpy(float, na_value=-np.inf), events)
        return abs(ranked.auc.value - 0.5) > TOO_GOOD - 0.5

    return tuple(filter(gives_away, cohort.predictors))
