"""The two pictures of risk-adjusted outcomes, for the overview and for a scorecard."""

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.providers import findings
from impactibility.analytics.providers.cases import TOO_FEW
from impactibility.analytics.providers.report import Report
from impactibility.components import blocks, provider_charts, text
from impactibility.pages._providers.figures import Figure


def funnel_card(report: Report, table: pd.DataFrame, marked: str | None = None) -> Component | None:
    title = "Is anyone an outlier? (funnel plot)"
    if not report.yes_no:
        return None
    if report.funnel is None:
        return blocks.card(title, blocks.note("No provider has enough patients to be drawn."))
    judged = table[table.verdict != TOO_FEW]
    hidden = text.plural(count := judged.ratio.isna().sum(), "provider")
    return blocks.card(
        title,
        provider_charts.funnel_plot(judged, report.funnel, name="funnel", marked=marked),
        blocks.note(f"Not drawn, to protect small counts: {hidden}.") if count else None,
        reading=findings.of_funnel(judged, report.funnel),
    )


def caterpillar_card(report: Report, table: pd.DataFrame, marked: str | None = None) -> Component:
    figure = Figure(report.yes_no)
    chart = provider_charts.caterpillar(
        table[table.verdict != TOO_FEW],
        "standardised",
        "verdict",
        reference=(report.overall, f"Overall {figure.rough(report.overall)}"),
        name="rates",
        marked=marked,
        description=f"Each provider's standardised {figure.noun} with its 95% interval, in order.",
        y=figure.axis(figure.standardised),
    )
    return blocks.card(
        f"{figure.noun.capitalize()}s on a common case mix (caterpillar plot)",
        chart,
        reading="Each line is a 95% interval. Where two overlap, their order means little.",
    )
