"""Previewing what an extract would do to a policy's lists, and applying it."""

from contextlib import nullcontext
from datetime import date
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.analytics.progress import listening
from impactibility.components import blocks, controls, text
from impactibility.components.grid import GridColumn, grid
from impactibility.pages._desk import Desk, Shown, desk
from impactibility.pages._grids import Rows, serve_grid
from impactibility.pages._site import Page, Site, go, tell
from impactibility.workspace import refresh
from impactibility.workspace.accounts import Role
from impactibility.workspace.datasets import COHORT_KINDS
from impactibility.workspace.extracts import Extract, open_extract
from impactibility.workspace.plan import Change, Plan
from impactibility.workspace.policies import Policies, Version
from impactibility.workspace.view import View
from impactibility.workspace.worklist import Worklist

_COLUMNS = [
    GridColumn("patient_id", "Patient", width=115),
    GridColumn("change", "Change", width=170),
    GridColumn("subgroup", "Subgroup", width=220),
    GridColumn("why", "Why", width=420),
]
_MEANINGS = {
    Change.NEW: "get a place now",
    Change.CONTINUING: "keep their place and notes",
    Change.LAPSED: "stay open, marked for review",
    Change.CLOSED: "died or opted out",
    Change.WAITING: "take the next free places",
}
_MOST_WARNINGS = 10
_SAME_DATA = (
    "This is the past data that the policy was fitted on. To list today’s patients, import a "
    "current extract."
)


class _Previewed(Shown):
    version: int


def render(view: View) -> list[Any]:
    here = desk(view)
    if not (programmes := here.programmes()):
        return here.nothing_yet("There are no lists to refresh yet")
    programme = here.chosen(programmes)
    version = Policies(here.database).version(programme)
    try:
        # A background job could not find a visitor's practice copy, and the demo is small.
        with listening(lambda step: None) if view.user is None else nullcontext():
            preview = _preview(here, version)
        answer, *rest = _findings(here, preview)
    except InputError as error:
        answer, rest = blocks.answer("Choose an extract"), [blocks.notice(str(error), "warning")]
    banner = here.banner(PAGE.path, programme, programmes)
    return [banner, answer, _choices(view), *rest]


def _choices(view: View) -> Component:
    names = {
        each.id: f"{each.name} (imported {each.created:%d %b %Y})"
        for each in view.datasets
        if each.kind in COHORT_KINDS
    }
    hint = "Empty for the latest."
    day = controls.words("Index date", "?date", view.options.get("date", ""), hint=hint)
    return controls.controls(
        controls.choice("Extract", "dataset", view.dataset.id, names),
        day if view.dataset.kind == "records" else None,
        blocks.link_button("Import a new extract", view.link("/data")),
    )


def _findings(here: Desk, preview: refresh.Preview) -> list[Component]:
    plan, counts = preview.plan, preview.plan.counts
    lists = blocks.link_button(
        "Open the worklists", here.link("/worklists", plan.version.programme)
    )
    if done := preview.applied:
        detail = f"{done.who} applied {done.extract} to {plan.version} on {done.at:%d %b %Y}."
        return [blocks.answer("The lists are up to date with this extract", detail), lists]
    previewed = _Previewed(**dict(here.shown(plan.version.programme)), version=plan.version.number)
    return [
        _answer(plan),
        blocks.stats(
            *(blocks.stat(c.value, text.count(counts[c]), m) for c, m in _MEANINGS.items())
        ),
        *([blocks.notice(_SAME_DATA)] if _is_what_it_was_fitted_on(plan) else []),
        *_decision(preview),
        dcc.Store(id="refresh-shown", data=previewed.model_dump()),
        blocks.card(
            "Who, and why",
            grid("changes", _COLUMNS, rows=len(plan.changes), search="Find a patient or a change"),
            blocks.note(plan.extract.where_bars_come_from),
        ),
    ]


def _answer(plan: Plan) -> Component:
    counts = plan.counts
    sentence = f"{text.plural(counts[Change.NEW], 'patient')} would join the lists"
    if counts[Change.CONTINUING] or counts[Change.LAPSED]:
        sentence += (
            f", {counts[Change.CONTINUING]:,} continue "
            f"and {counts[Change.LAPSED]:,} no longer qualify"
        )
    places = text.plural(sum(plan.quotas.values()), "place")
    among = f"{places} among {text.plural(plan.cohort.size, 'patient')}"
    return blocks.answer(
        sentence, f"{plan.version}, on {plan.extract.name}: {among}. Nothing has changed yet."
    )


def _is_what_it_was_fitted_on(plan: Plan) -> bool:
    return plan.extract.dataset.id == plan.version.policy.dataset and not plan.extract.index_date


def _decision(preview: refresh.Preview) -> list[Component]:
    warnings = preview.warnings[:_MOST_WARNINGS]
    if more := len(preview.warnings) - len(warnings):
        warnings.append(f"And {more} more.")
    listed = [html.Strong("Check this extract first."), html.Ul(list(map(html.Li, warnings)))]
    accept = dbc.Checkbox(
        id="refresh-accept", label="I have read the warnings", value=False, class_name="m-0"
    )
    apply = blocks.button("Apply to the lists", "refresh-apply", primary=True, symbol="check2")
    return [
        blocks.notice(listed, "warning")
        if warnings
        else blocks.notice("No sign that this extract has drifted or is incomplete.", "good"),
        html.Div([html.Div(accept, hidden=not warnings), apply], className="actions gap-3"),
    ]


def _extract(view: View, version: Version) -> Extract:
    try:
        typed = view.options.get("date") if view.dataset.kind == "records" else None
        index_date = date.fromisoformat(typed) if typed else None
    except ValueError:
        raise InputError("Write the index date like 2026-01-31.") from None
    return view.workspace.cache.held(
        view.dataset.id,
        ("extract", version.policy.study, index_date),
        lambda: open_extract(view.workspace.datasets, view.dataset, version.policy, index_date),
    )


def _preview(here: Desk, version: Version) -> refresh.Preview:
    """Kept until anyone changes a case or refreshes, so that paging through it is quick."""
    view, extract = here.view, _extract(here.view, version)
    with here.database.read() as connection:
        refreshes = len(refresh.past_refreshes(connection, version.programme))
    state = Worklist(here.database, version.programme, here.user).latest_change(), refreshes
    return view.workspace.cache.held(
        view.dataset.id,
        ("preview", here.database.path, version.programme, version.number, extract.name, state),
        lambda: refresh.preview(here.database, version, extract),
    )


def _changes(view: View) -> Rows:
    here = desk(view)
    if not (programmes := here.programmes()):
        raise InputError("That policy no longer exists. Reload the page.")
    version = Policies(here.database).version(here.chosen(programmes))
    return Rows(_preview(here, version).plan.changes, _COLUMNS)


def register(site: Site) -> None:
    serve_grid(site, "changes", _changes, role=Role.ANALYST, noun="patient")

    @site.callback(
        Input("refresh-apply", "n_clicks"),
        State("refresh-accept", "value"),
        State("refresh-shown", "data"),
        role=Role.ANALYST,
        running=[(Output("refresh-apply", "disabled"), True, False)],
    )
    def apply(view: View, _clicks: int, accepted: bool, shown: Any) -> None:
        here, previewed = desk(view), _Previewed.model_validate(shown)
        programme = here.worklist(previewed).programme
        version = Policies(here.database).version(programme, previewed.version)
        done = refresh.apply(
            here.database, version, _extract(view, version), here.user, accept_warnings=accepted
        )
        new = text.plural(done.plan.counts[Change.NEW], "new patient")
        tell("This extract was already applied." if done.applied else f"Applied, with {new}.")
        go(here.link("/worklists", programme))


PAGE = Page(
    "/refresh", "Refresh", "Deliver", Role.ANALYST, render, order=50, own_data=True, on_cohort=False
)
