"""Social risk on the Providers page: what adjusting for it changes, or each group's results."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from impactibility.analytics import disclosure
from impactibility.analytics.providers.cases import TOO_FEW
from impactibility.analytics.providers.outcomes import HIGHER, LOWER
from impactibility.analytics.providers.social import Stratum
from impactibility.components import blocks, grid, provider_charts, text
from impactibility.components.blocks import Heading
from impactibility.components.grid import GridColumn
from impactibility.pages._grids import Rows
from impactibility.pages._providers.outcomes import Compared
from impactibility.workspace.view import View

GRID = "strata"
_COLUMNS = (
    GridColumn("provider", "Provider", width=150),
    GridColumn("stratum", "Group", width=150),
    GridColumn("verdict", "Verdict within the group", width=170),
    GridColumn("n", "Patients", "count"),
)


def card(compared: Compared) -> Component | None:
    use = compared.options.social_use
    return None if use == "none" else _adjusted(compared) if use == "adjust" else _strata(compared)


def rows(view: View, *, exact: bool) -> Rows:
    compared = Compared(view)
    return Rows(compared.strata_table(exact=exact), [*_COLUMNS, *compared.figure.columns()])


def _adjusted(compared: Compared) -> Component:
    before, after = compared.report_for(with_social=False).table, compared.report.table
    shown = compared.table(exact=compared.view.exact).assign(before=before.standardised)
    changed = text.plural((before.verdict != after.verdict).sum(), "verdict")
    return blocks.card(
        "What adjusting for social risk changes",
        provider_charts.two_rates(
            shown[shown.verdict != TOO_FEW].dropna(subset="standardised"),
            ("before", "Without social risk"),
            ("standardised", "With social risk"),
            name="social",
            percent=compared.report.yes_no,
        ),
        reading=f"It changes {changed}. It is fairer to providers in poorer areas, but it also "
        "expects worse results for poorer patients; showing each group apart does not.",
    )


def _strata(compared: Compared) -> Component:
    exact = compared.view.exact
    summary = pd.DataFrame(map(_summary, compared.strata))
    if not exact:
        counts = [summary.events.fillna(0), (summary.n - summary.events).fillna(0)]
        summary = disclosure.protect(summary, counts, ["n", "rate", "icc"])
    headings = [
        Heading("name", "Group"),
        Heading("n", "Patients", text.count),
        Heading("rate", f"Overall {compared.figure.noun}", compared.figure.rough),
        Heading("icc", "Providers' share (ICC)", text.percent),
        Heading("finding", "Providers"),
    ]
    each = rows(compared.view, exact=exact)
    return blocks.card(
        "Results within each group",
        blocks.table(summary, headings, label="Social groups"),
        html.Div(
            grid.grid(
                GRID,
                each.columns,
                rows=min(len(each.table), 6),
                search="Find a provider or group",
                filters=False,
            ),
            className="provider-rows",
        ),
        reading="Each group has its own model, so a provider is compared with how others do for "
        "the same kind of patient, and the gap between groups stays in view.",
    )


def _summary(stratum: Stratum) -> dict[str, object]:
    row = {"name": stratum.name, "rate": stratum.overall}
    if stratum.table is None or stratum.variation is None:
        return (
            row | dict.fromkeys(("n", "events", "icc"), float("nan")) | {"finding": stratum.reason}
        )
    counts = stratum.table.verdict.value_counts()
    states = (f"{counts[s]:,} {s.lower()}" for s in (HIGHER, LOWER, TOO_FEW) if s in counts)
    alike = [] if stratum.variation.detectable else ["No detectable variation"]
    return row | {
        "n": stratum.table.n.sum(),
        "events": stratum.table.observed.sum(),
        "icc": stratum.variation.icc,
        "finding": "; ".join([*alike, *states]) or "All as expected",
    }
