"""The pictures of effectiveness and efficiency, for their pages and for a scorecard."""

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.providers.effectiveness import THRESHOLD
from impactibility.components import blocks, charts, provider_charts

_EFFECT_SIZE = charts.axis("Improvement (adjusted effect size)", hoverformat=".2f")


def effectiveness_card(table: pd.DataFrame, marked: str | None = None) -> Component:
    chart = provider_charts.caterpillar(
        table,
        "saes",
        "designation",
        reference=(THRESHOLD, f"Moderate effect, {THRESHOLD:.2f}"),
        name="effectiveness",
        marked=marked,
        description="Each provider's adjusted effect size with its 90% interval, in order.",
        y=_EFFECT_SIZE,
    )
    return blocks.card(
        "How much patients improve",
        chart,
        reading="Improvement in standard deviations, allowing for severity, with 90% intervals.",
    )


def efficiency_card(table: pd.DataFrame, marked: str | None = None) -> Component:
    groups = len(table.dropna(subset="residual").groupby(["region", "type"]))
    most = provider_charts.MOST_PEER_GROUPS
    return blocks.card(
        "Visits against regional peers",
        provider_charts.peer_ranges(table, name="efficiency", marked=marked),
        blocks.note(f"The {most} largest of {groups} peer groups.") if groups > most else None,
        reading="Shading covers each peer group's 20th to 80th percentiles.",
    )


def both_card(table: pd.DataFrame) -> Component:
    chart = provider_charts.scatter(
        table,
        ("residual", "saes", "standing"),
        name="both",
        hover="Effect size %{y}; %{x} visits",
        description="Each provider's effect size against its visits beyond those expected.",
        x=charts.axis("Visits per episode, beyond those expected", hoverformat="+.1f"),
        y=_EFFECT_SIZE,
        shapes=[charts.rule(y=THRESHOLD), charts.rule(x=0)],
        height=460,
    )
    return blocks.card(
        "Improvement against visits",
        chart,
        reading="Towards the top left, patients improve more in fewer visits. The dotted lines "
        "are a moderate effect and the expected number of visits.",
    )
