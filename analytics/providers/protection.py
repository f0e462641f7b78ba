"""Provider tables under the small-count rule."""

import pandas as pd

from impactibility.analytics import disclosure
from impactibility.analytics.providers.cases import TOO_FEW

# Events can be worked back from any of these, given the others.
_FROM_EVENTS = (
    *("effect", "se", "observed", "expected", "predicted", "unadjusted", "standardised"),
    *("low", "high", "reliability", "ratio"),
)


def protect_outcomes(table: pd.DataFrame) -> pd.DataFrame:
    """Verdicts stay, but not the funnel position, which at the low limit can mean one count."""
    events = table["observed"].to_numpy()
    columns = [name for name in (*_FROM_EVENTS, "funnel") if name in table]
    shown = disclosure.protect(table, [events, table["n"] - events], columns)
    shown = disclosure.protect(shown, [table["n"]], ["n", *columns])
    return shown.assign(verdict=shown["verdict"].mask(disclosure.is_small(table["n"]), TOO_FEW))


def protect_episodes(table: pd.DataFrame) -> pd.DataFrame:
    """A hidden count beside a designation would have to be exactly 10, so that goes too."""
    figures = list(table.select_dtypes("number"))
    small = disclosure.is_small(table["episodes"])
    shown = disclosure.protect(table, [table["episodes"]], figures)
    return shown.assign(designation=shown["designation"].mask(small, TOO_FEW))
