"""The drawer that holds a patient's card, and what can be done from it."""

from collections.abc import Callable
from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.analytics.places import Status
from impactibility.analytics.values import Value
from impactibility.components import blocks, controls, patient
from impactibility.pages._desk import Desk, Shown, desk
from impactibility.pages._site import Site, tell
from impactibility.pages._worklists import overview
from impactibility.pages._worklists.listing import Listed
from impactibility.workspace.accounts import Role
from impactibility.workspace.cards import Card, open_card
from impactibility.workspace.casework import LONGEST_NOTE, Casework, Done
from impactibility.workspace.database import Conflict
from impactibility.workspace.view import View
from impactibility.workspace.worklist import UNASSIGNED, Worklist

_OPENED = State("card-shown", "data")


class _Opened(Shown):
    """The case on the card, and the mark of the moment at which it was read."""

    case: int
    seen: int


class _Tick(Value, extra="ignore"):
    step: str
    done: bool


def drawer() -> Component:
    """The note's box stands apart from what is redrawn, so a half-written note survives."""
    note = dbc.Textarea(id="card-note", value="", rows=2, maxlength=LONGEST_NOTE)
    writing = [
        controls.field("New note (Ctrl+Enter adds it)", note),
        blocks.button("Add note", "card-add-note"),
    ]
    work = [
        html.H3("Tool kit"),
        dbc.Checklist(id="card-steps", options=[], value=[]),
        html.H3("Notes and history"),
        html.Div(writing, className="writing"),
        html.Div(id="card-history"),
    ]
    body = [
        html.Div(id="card-actions"),
        blocks.side_by_side(html.Div(id="card-facts"), html.Div(work)),
    ]
    stores = (dcc.Store(id=f"card-{name}") for name in ("open", "shown", "done", "tick"))
    return html.Div([dbc.Offcanvas(body, id="card", placement="end", is_open=False), *stores])


def _actions(here: Desk, card: Card) -> Component:
    statuses = {status.value: status.label for status in Status}
    fields = [
        controls.field("Status", dbc.Select(statuses, card.status.value, id="card-status")),
        blocks.button("Save status", "card-save-status", primary=True),
    ]
    if here.is_analyst:
        people = [user for user in here.team() if user.works_cases or user.id == card.owner_id]
        options = [{"value": str(UNASSIGNED), "label": "Nobody yet"}]
        options += [{"value": str(user.id), "label": user.name} for user in people]
        owner = dbc.Select(options, str(card.owner_id or UNASSIGNED), id="card-owner")
        fields += [controls.field("Owner", owner), blocks.button("Save owner", "card-save-owner")]
    look = "btn btn-outline-primary"
    return controls.controls(
        *fields,
        html.Button("Next patient", className=f"{look} ms-auto", **{"data-next": "true"}),
        html.Button([blocks.icon("printer"), "Print"], className=look, **{"data-print": "true"}),
    )


def _show(here: Desk, worklist: Worklist, case_id: int) -> None:
    card = open_card(worklist, case_id)
    opened = _Opened(**dict(here.shown(worklist.programme)), case=card.id, seen=card.seen)
    title = patient.title(card.patient_id, card.name, synthetic=worklist.programme.synthetic)
    set_props("card", {"is_open": True, "title": title})
    set_props("card-shown", {"data": opened.model_dump(mode="json")})
    set_props("card-actions", {"children": _actions(here, card)})
    source = worklist.source()
    set_props("card-facts", {"children": patient.facts(card, source.outcome if source else "")})
    done = [step for step, is_done in card.steps.items() if is_done]
    set_props("card-done", {"data": done})
    set_props("card-steps", {"options": list(card.steps), "value": done})
    set_props("card-history", {"children": patient.history(card.history)})


def _opened(view: View, shown: Any) -> tuple[Desk, Worklist, _Opened]:
    here, opened = desk(view), _Opened.model_validate(shown)
    return here, here.worklist(opened), opened


def _show_history(worklist: Worklist, case_id: int) -> None:
    """The status on show is left alone, so the mark of when it was read must not move either."""
    set_props("card-history", {"children": patient.history(open_card(worklist, case_id).history)})


def _change(view: View, shown: Any, act: Callable[[Desk, Casework, _Opened], Done]) -> None:
    here, worklist, opened = _opened(view, shown)
    try:
        tell(overview.in_words(act(here, Casework(worklist), opened)))
    except Conflict as conflict:
        tell(str(conflict), "error")
    _show(here, worklist, opened.case)
    overview.show_change(here, worklist)


def register(site: Site) -> None:
    worker = Role.CASE_MANAGER

    site.app.clientside_callback(
        ClientsideFunction("worklists", "noticeTick"),
        Input("card-steps", "value"),
        State("card-done", "data"),
        prevent_initial_call=True,
    )

    @site.callback(
        Input("card-open", "data"), State("worklist-shown", "data"), _OPENED, role=worker
    )
    def open_one(view: View, asked: dict[str, int] | None, listed: Any, before: Any) -> None:
        if asked:
            here = desk(view)
            _show(here, here.worklist(Listed.model_validate(listed)), int(asked["case"]))
            if not before or before["case"] != asked["case"]:
                set_props("card-note", {"value": ""})

    @site.callback(
        Input("card-save-status", "n_clicks"), State("card-status", "value"), _OPENED, role=worker
    )
    def save_status(view: View, _clicks: int, status: str, shown: Any) -> None:
        new = Status.parse(status)
        _change(
            view, shown, lambda _, work, card: work.set_status([card.case], new, seen=card.seen)
        )

    @site.callback(
        Input("card-save-owner", "n_clicks"),
        State("card-owner", "value"),
        _OPENED,
        role=Role.ANALYST,
    )
    def save_owner(view: View, _clicks: int, owner: str, shown: Any) -> None:
        def assign(here: Desk, work: Casework, card: _Opened) -> Done:
            people = [] if owner == str(UNASSIGNED) else [here.member(owner)]
            return work.assign([card.case], people, seen=card.seen)

        _change(view, shown, assign)

    @site.callback(
        Input("card-add-note", "n_clicks"),
        State("card-note", "value"),
        _OPENED,
        role=worker,
        running=[(Output("card-add-note", "disabled"), True, False)],
    )
    def add_note(view: View, _clicks: int, note: str | None, shown: Any) -> None:
        here, worklist, opened = _opened(view, shown)
        Casework(worklist).add_note(opened.case, note or "")
        overview.show_change(here, worklist)
        set_props("card-note", {"value": ""})
        _show_history(worklist, opened.case)

    @site.callback(Input("card-tick", "data"), _OPENED, role=worker)
    def tick(view: View, changed: Any, shown: Any) -> None:
        if not changed:
            return
        ticked = _Tick.model_validate(changed)
        try:
            _, worklist, opened = _opened(view, shown)
            Casework(worklist).tick(opened.case, ticked.step, ticked.done)
        except InputError:
            # The box now shows what was not saved, and opening the card again sets it right.
            set_props("card", {"is_open": False})
            raise
        _show_history(worklist, opened.case)
