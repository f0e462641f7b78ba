"""One provider's risk-adjusted outcomes."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics import disclosure
from impactibility.analytics.names import mid_sentence
from impactibility.analytics.providers.cases import TOO_FEW
from impactibility.components import blocks, controls, text
from impactibility.components.blocks import Heading
from impactibility.pages._providers import frame, outcome_parts, scorecards
from impactibility.pages._providers.outcomes import Compared
from impactibility.pages._site import Page
from impactibility.workspace.accounts import Role
from impactibility.workspace.view import View


def render(view: View) -> list[Any]:
    compared = Compared(view)
    table = compared.table(exact=view.exact)
    chooser = controls.controls(scorecards.chooser(view, table.provider.tolist()))
    return frame.page(view, frame.OUTCOMES, [chooser], lambda: _results(compared, table))


def _results(compared: Compared, table: pd.DataFrame) -> list[Any]:
    view, report = compared.view, compared.report
    name = scorecards.chosen(view, table.provider.tolist())
    row = table[table.provider == name].iloc[0]
    verdict = "too few cases to judge" if row.verdict == TOO_FEW else row.verdict.lower()
    outcome = mid_sentence(view.analysis.outcome_name)
    stratified = compared.options.social_use == "stratify"
    return [
        blocks.answer(
            f"{compared.cohort.labels.get(compared.provider or '', 'Provider')}: {name}, {verdict}"
            if name.isdigit()
            else f"{name}: {verdict}",
            f"The outcome is {outcome}: {text.percent(report.overall)} of all patients.",
        ),
        blocks.notice(disclosure.EXPLANATION)
        if pd.isna(row.observed)
        else _figures(row, report.table),
        blocks.side_by_side(
            outcome_parts.funnel_card(report, table, name),
            outcome_parts.caterpillar_card(report, table, name),
        ),
        blocks.attempt(lambda: _strata(compared, name), "Social risk") if stratified else None,
    ]


def _figures(row: pd.Series, everyone: pd.DataFrame) -> Component:
    interval = f"95% interval {text.span(row.low, row.high, text.exact_percent)}"
    risk = row.expected / row["n"] / (everyone.expected.sum() / everyone.n.sum())
    return blocks.stats(
        blocks.stat("Patients", text.count(row["n"]), f"at {text.times(risk)} the average risk"),
        blocks.stat(
            "Had the outcome",
            text.count(row.observed),
            text.exact_percent(row.unadjusted),
            term="observed",
        ),
        blocks.stat(
            "With a typical provider",
            text.number(row.expected, 1),
            "for these patients",
            term="expected",
        ),
        blocks.stat(
            "Best estimate", text.number(row.predicted, 1), "allowing for chance", term="predicted"
        ),
        blocks.stat("Standardised rate", text.exact_percent(row.standardised), interval),
        blocks.stat(
            "Signal", text.number(row.reliability), "0 is all chance, 1 none", term="reliability"
        ),
    )


def _strata(compared: Compared, name: str) -> Component:
    table = compared.strata_table(exact=compared.view.exact)
    headings = [
        Heading("stratum", "Group"),
        Heading("n", "Patients", text.count),
        Heading("unadjusted", "Unadjusted rate", text.exact_percent),
        Heading("standardised", "Standardised rate", text.exact_percent),
        Heading("verdict", "Verdict within the group"),
    ]
    own = table[table.provider == name]
    return blocks.card(
        "Within each social group",
        blocks.table(own, headings, label="Social groups", blank=disclosure.HIDDEN),
    )


PAGE = Page(frame.OUTCOME_CARD, "Scorecard", "Check", Role.VIEWER, render)
