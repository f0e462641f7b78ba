"""Provider tables under the small-count rule."""

import pandas as pd

from impactibility.analytics import disclosure
from impactibility.analytics.providers.cases import TOO_FEW, Level

# Events can be worked back from any of these, given the others.
_FROM_EVENTS = (
    *("effect", "se", "observed", "expected", "predicted", "unadjusted", "standardised"),
    *("low", "high", "reliability", "ratio", "funnel"),
)


def protect_outcomes(table: pd.DataFrame) -> pd.DataFrame:
    """Verdicts stay, but not the funnel position, which at the low limit can mean one count."""
    events, columns = table["observed"], _revealing(table)
    shown = disclosure.protect(table, [events, table["n"] - events], columns)
    shown = disclosure.protect(shown, [table["n"]], ["n", *columns])
    return shown.assign(verdict=shown["verdict"].mask(disclosure.is_small(table["n"]), TOO_FEW))


def protect_strata(strata: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """A provider's strata add up to its row of `whole`, so they are shown all or not at all."""
    parts = [protect_outcomes(rows) for _, rows in strata.groupby("stratum", sort=False)]
    shown, every = pd.concat(parts), pd.concat([*parts, protect_outcomes(whole)])
    left_out = whole.set_index("provider")["n"].sub(strata.groupby("provider")["n"].sum()) > 0
    hidden = {*every["provider"][every["observed"].isna()], *left_out.index[left_out]}
    rows = shown["provider"].isin(hidden).to_numpy()
    return disclosure.blank(shown, rows, ["n", *_revealing(shown)])


def protect_episodes(table: pd.DataFrame, level: Level) -> pd.DataFrame:
    """A hidden count beside a designation would have to be exactly 10, so that goes too.

    A group's count, less its clinicians' visible ones, would give a hidden one. So it is never
    shown, and averages are rounded, since an exact one gives away what it was divided by.
    """
    small = disclosure.is_small(table["episodes"])
    shown = disclosure.protect(table, [table["episodes"]], list(table.select_dtypes("number")))
    shown = shown.round(2).assign(designation=shown["designation"].mask(small, TOO_FEW))
    return shown.assign(episodes=float("nan")) if level == "group" else shown


def _revealing(table: pd.DataFrame) -> list[str]:
    return [name for name in _FROM_EVENTS if name in table]
