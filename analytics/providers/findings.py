"""What a comparison shows, in sentences that pages and commands share."""

import pandas as pd

from impactibility.analytics.providers import effectiveness, efficiency
from impactibility.analytics.providers.cases import FAILS, MEETS, TOO_FEW, Level
from impactibility.analytics.providers.funnel import Funnel
from impactibility.analytics.providers.mixed import Variation
from impactibility.analytics.providers.outcomes import HIGHER, LOWER, WITHIN

NO_VARIATION = "There is no detectable variation between providers"


def variation(found: Variation) -> str:
    if not found.detectable:
        return f"{NO_VARIATION}: their differences are no more than chance would give."
    return f"{found.icc:.1%} of the variation left after case mix lies between providers (ICC)."


def period(ends: tuple[pd.Timestamp, pd.Timestamp]) -> str:
    return " to ".join(f"{day.day} {day:%B %Y}" for day in ends)


def minimum(family: str, found: Variation) -> str:
    """Whether these data bear out the minimum number of episodes."""
    if not found.detectable:
        return f"{family}: no detectable variation between providers."
    reached = efficiency.reliability_at(found.icc, efficiency.MIN_EPISODES)
    needed = efficiency.episodes_needed(found.icc)
    return (
        f"{family}: {efficiency.MIN_EPISODES} episodes give a reliability of {reached:.2f}, and "
        f"{needed:,} reach {efficiency.RELIABLE} (ICC {found.icc:.2f})."
    )


def of_outcomes(table: pd.DataFrame, found: Variation, noun: str = "rate") -> str:
    counts = table["verdict"].value_counts()
    judged = len(table) - counts.get(TOO_FEW, 0)
    if not judged:
        return "No provider has enough patients to be judged"
    if not found.detectable:
        return f"{NO_VARIATION}, once case mix is allowed for"
    higher, lower = counts.get(HIGHER, 0), counts.get(LOWER, 0)
    if not higher + lower:
        return f"Providers differ, but none of the {judged:,} judged stands apart with confidence"
    return (
        f"{higher or 'None'} of {judged:,} providers {'has' if higher == 1 else 'have'} a higher "
        f"{noun} than their case mix predicts, and {lower or 'none'} a lower one"
    )


def of_funnel(judged: pd.DataFrame, funnel: Funnel) -> str:
    """Why a provider with a verdict can still be inside the limits."""
    drawn = judged.dropna(subset="funnel")
    inside = drawn["funnel"] == WITHIN
    outside = int((~inside).sum())
    said = [
        f"{outside or 'None'} of {len(drawn):,} {'are' if outside > 1 else 'is'} outside the "
        "dashed limits; up to 1 in 20 would be by chance."
    ]
    if funnel.spread:
        said.append(
            f"Providers scatter {funnel.dispersion:.1f} times as much as chance explains, so the "
            "limits are widened."
        )
    if (inside & drawn["verdict"].isin([HIGHER, LOWER])).any():
        said.append(
            "A triangle inside them differs from a typical provider, but by no more than providers "
            "commonly do."
        )
    return " ".join(said)


def of_effectiveness(table: pd.DataFrame, level: Level) -> str:
    counts = table["designation"].value_counts()
    if not (judged := len(table) - counts.get(TOO_FEW, 0)):
        return f"No {level} has the {effectiveness.MIN_EPISODES} episodes needed to be judged"
    short = counts.get(FAILS, 0)
    return (
        f"{counts.get(MEETS, 0):,} of {judged:,} {level}s show at least a moderate effect; "
        f"{short or 'none'} clearly {'falls' if short == 1 else 'fall'} short"
    )


def of_efficiency(table: pd.DataFrame, level: Level) -> str:
    counts = table["designation"].value_counts()
    if not (judged := counts.get(MEETS, 0) + counts.get(FAILS, 0)):
        if efficiency.ALIKE in counts:
            return f"{NO_VARIATION} in visits, once case mix is allowed for"
        return f"No {level} has enough episodes, and enough regional peers, to be judged"
    outside = table[table["designation"] == FAILS]
    more = int((outside["residual"] > outside["p80"]).sum())
    return (
        f"{counts.get(MEETS, 0):,} of {judged:,} {level}s use a usual number of visits; "
        f"{more:,} use more and {len(outside) - more:,} fewer"
    )
