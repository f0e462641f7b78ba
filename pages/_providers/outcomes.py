"""From the page's options to a comparison of the cohort's providers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import InputError, NotEstimable
from impactibility.analytics.providers.defaults import Defaults
from impactibility.analytics.providers.outcomes import MIN_CASES, Comparison, compare
from impactibility.analytics.providers.protection import protect_outcomes, protect_strata
from impactibility.analytics.providers.report import Report
from impactibility.analytics.providers.social import Stratum, stratified_table, stratify
from impactibility.analytics.values import Value
from impactibility.components import blocks, controls
from impactibility.pages._providers import frame
from impactibility.workspace.view import View

_USES = {
    "none": "Leave it out",
    "stratify": "Show results for each group",
    "adjust": "Adjust for it",
}


class _Options(Value):
    by: str | None = None
    adjust: frame.Names = None
    social: str | None = None
    social_use: Literal["none", "stratify", "adjust"] = "none"
    min_cases: int = MIN_CASES


@dataclass(frozen=True)
class Compared:
    view: View

    @cached_property
    def options(self) -> _Options:
        return frame.options(self.view, _Options, open_to_all=["social_use"])

    @cached_property
    def cohort(self) -> Cohort:
        return self.view.analysis.cohort

    @cached_property
    def defaults(self) -> Defaults:
        return self.view.analysis.cached("provider defaults", lambda: Defaults.of(self.cohort))

    @property
    def provider(self) -> str | None:
        return self.options.by or self.defaults.provider

    @property
    def social(self) -> str | None:
        return self.options.social or self.defaults.social

    @cached_property
    def case_mix(self) -> tuple[str, ...]:
        chosen = self.defaults.case_mix if self.options.adjust is None else self.options.adjust
        return tuple(name for name in chosen if name not in (self.provider, self.social))

    def comparison(self, *, with_social: bool) -> Comparison:
        if self.provider is None:
            raise InputError("Choose the column that names each patient's provider.")
        if self.cohort.outcome is None:
            raise NotEstimable("These patients have no outcome yet, so there is none to compare.")
        if self.options.social_use != "none" and self.social is None:
            raise InputError("Choose the column that measures social risk.")
        return Comparison(
            provider=self.provider,
            outcome=self.cohort.outcome,
            adjust=(*self.case_mix, *([self.social] if with_social and self.social else [])),
            min_cases=max(self.options.min_cases, 1),
        )

    def report_for(self, *, with_social: bool) -> Report:
        asked = self.comparison(with_social=with_social)
        return self.view.analysis.cached(
            "providers", lambda: Report.of(compare(self.cohort, asked)), asked
        )

    @cached_property
    def report(self) -> Report:
        return self.report_for(with_social=self.options.social_use == "adjust")

    def table(self, *, exact: bool) -> pd.DataFrame:
        return self.report.table if exact else protect_outcomes(self.report.table)

    @cached_property
    def strata(self) -> list[Stratum]:
        asked, column = self.comparison(with_social=False), self.social or ""
        return self.view.analysis.cached(
            "provider strata", lambda: stratify(self.cohort, asked, column), asked, column
        )

    def strata_table(self, *, exact: bool) -> pd.DataFrame:
        table = stratified_table(self.strata)
        return table if exact else protect_strata(table, self.report.table)

    def provider_choice(self) -> Component:
        return self._column_choice("Provider", "?by", self.provider)

    def _column_choice(self, label: str, setting: str, chosen: str | None) -> Component:
        names = {name: self.cohort.labels[name] for name in self.cohort.table.named("attribute")}
        columns = {None: "Choose…"} | names
        return controls.choice(label, setting, chosen, columns, disabled=not self.view.exact)

    def settings(self) -> list[Component]:
        labels, locked = self.cohort.labels, not self.view.exact
        offered = (*self.cohort.table.named("condition", "attribute", "score"), *self.case_mix)
        mix = {n: labels.get(n, n) for n in offered if n not in (self.provider, self.social)}
        outcomes = {name: labels[name] for name in self.cohort.table.named("outcome")}
        outcome = controls.choice(
            "Outcome", "selection.outcome", self.cohort.outcome, outcomes, disabled=locked
        )
        least = self.options.min_cases
        ticks = controls.several("Case mix", "?adjust", self.case_mix, mix, disabled=locked)
        return [
            controls.controls(
                self.provider_choice(),
                outcome if len(outcomes) > 1 else None,
                self._column_choice("Social risk", "?social", self.social),
                controls.choice(
                    "What to do with it", "?social_use", self.options.social_use, _USES
                ),
                controls.number("Fewest patients to judge", "?min_cases", least, disabled=locked),
            ),
            blocks.folded(
                f"Adjusted for {len(self.case_mix)} of {len(mix)} columns",
                "Tick only what was true of the patient before the provider's care began.",
                ticks,
            ),
        ]
