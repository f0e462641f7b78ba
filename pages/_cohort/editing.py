"""What the study's editors share."""

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from impactibility.analytics.cohort import Selection
from impactibility.pages._site import go, tell
from impactibility.records.study import Study
from impactibility.workspace.studies import save_study, study_of
from impactibility.workspace.view import View


def current_study(view: View) -> Study:
    return study_of(view.workspace.datasets, view.dataset, view.scenario.study)


def apply_study(view: View, study: Study, **options: str) -> None:
    """Save the edited study under a key of its own, so that earlier links keep their meaning."""
    key = save_study(view.workspace.datasets, view.dataset, study)
    keeps_columns = _columns(current_study(view)) <= _columns(study)
    selection = view.scenario.selection if keeps_columns else Selection()
    view.record("changed", f"study {key}")
    tell("The study is saved.")
    go(view.link("/cohort", view.scenario.changed(study=key, selection=selection), **options))


def text_box(label: str, component_id: str, value: str, *, rows: int) -> Component:
    box = dbc.Textarea(id=component_id, value=value, rows=rows, spellcheck=False, className="code")
    return html.Label([html.Span(label, className="field-label"), box], className="field wide")


def _columns(study: Study) -> set[str]:
    shown = {name for name, item in study.predictors.items() if not item.hidden}
    return shown | {outcome.name for outcome in study.shown_outcomes if not study.scoring}
