"""The callbacks behind a worklist's grid: its rows, exports, printing and changes in bulk."""

from collections.abc import Callable
from dataclasses import replace
from textwrap import shorten
from typing import Any

import pandas as pd
from dash import ClientsideFunction, Input, Output, State, set_props
from flask import render_template

from impactibility.analytics.errors import InputError
from impactibility.analytics.places import OPEN, Status
from impactibility.analytics.values import Value
from impactibility.components import grid, text
from impactibility.components.grid import GridColumn
from impactibility.pages._desk import Desk, Shown, desk
from impactibility.pages._grids import reload_on_search, send_table
from impactibility.pages._site import Site, tell
from impactibility.pages._worklists import overview
from impactibility.workspace.accounts import Role
from impactibility.workspace.casework import Casework, Chosen, Done
from impactibility.workspace.database import Conflict, now
from impactibility.workspace.view import View
from impactibility.workspace.worklist import UNASSIGNED, Filter, Worklist

MOST_PRINTED = 5000
_NOTE_SHOWN = 120
_LABELS = {status.value: status.label for status in Status}
_SHOWN = State("worklist-shown", "data")
_SEARCH = State("worklist-search", "value")
_CHOICE = (
    _SHOWN,
    _SEARCH,
    State("worklist-scope", "value"),
    State("worklist-grid", "selectedRows"),
    State("worklist-seen", "data"),
)


class Listed(Shown):
    wanted: Filter


class _Ticked(Value, extra="ignore"):
    """A row carries the mark of the moment at which it was read."""

    id: int
    seen: int


def columns(worklist: Worklist, wanted: Filter, *, with_owner: bool) -> list[GridColumn]:
    shape = worklist.shape()
    risk = GridColumn("risk", "Risk", "percent", 75)
    subgroup = None if wanted.subgroup else GridColumn("subgroup", "Subgroup", width=180)
    listed = [
        GridColumn("patient_id", "Patient", width=min(max(25 + 10 * shape.id_length, 95), 190)),
        GridColumn("name", "Name", width=130) if shape.has_names else None,
        GridColumn("reason", "Why", width=200, late=True) if shape.has_own_reasons else subgroup,
        risk if shape.has_probabilities else replace(risk, title="Score", kind="number"),
        GridColumn("status", "Status", width=105),
        GridColumn("owner", "Owner", width=120) if with_owner else None,
        None if with_owner else GridColumn("latest_note", "Latest note", width=160, late=True),
        GridColumn("listed", "Listed", width=105),
    ]
    return [column for column in listed if column]


def register(site: Site) -> None:
    reload_on_search(site, "worklist")
    for function, source in (
        ("fetchRowsAgain", Input("worklist-changed", "data")),
        ("fitColumns", Input("worklist-grid", "getRowsRequest")),
    ):
        site.app.clientside_callback(
            ClientsideFunction("worklists", function), source, prevent_initial_call=True
        )
    site.callback(
        Output("worklist-grid", "getRowsResponse"),
        Output("worklist-count", "children"),
        Input("worklist-grid", "getRowsRequest"),
        *(_SHOWN, _SEARCH),
        role=Role.CASE_MANAGER,
    )(_rows)
    site.callback(
        Input("worklist-csv", "n_clicks"),
        Input("worklist-xlsx", "n_clicks"),
        State("worklist-grid", "getRowsRequest"),
        *(_SHOWN, _SEARCH),
        role=Role.CASE_MANAGER,
    )(_export)
    site.callback(
        Input("worklist-set-status", "n_clicks"),
        State("worklist-status", "value"),
        *_CHOICE,
        role=Role.CASE_MANAGER,
    )(_set_status)
    site.callback(
        Input("worklist-assign", "n_clicks"),
        State("worklist-owners", "value"),
        *_CHOICE,
        role=Role.ANALYST,
    )(_assign)
    site.route("/print/worklist", role=Role.CASE_MANAGER)(_print)


def _opened(view: View, shown: Any, search: str | None) -> tuple[Desk, Worklist, Filter]:
    here, listed = desk(view), Listed.model_validate(shown)
    return here, here.worklist(listed), listed.wanted.changed(search=search or "")


def _sorting(request: dict[str, Any]) -> dict[str, Any]:
    first = (request.get("sortModel") or [{}])[0]
    return {"sort": first.get("colId", "rank"), "falling": first.get("sort") == "desc"}


def _rows(view: View, request: dict[str, Any] | None, shown: Any, search: str | None) -> Any:
    here, worklist, wanted = _opened(view, shown, search)
    request, seen = request or {}, worklist.latest_change()
    start = int(request.get("startRow", 0))
    rows, total = worklist.page(wanted, start=start, size=grid.PAGE_ROWS, **_sorting(request))
    data = grid.row_data(_readable(rows), columns(worklist, wanted, with_owner=here.is_analyst))
    for row, case_id in zip(data, rows.id.tolist(), strict=True):
        row |= {"id": case_id, "seen": seen}
    set_props("worklist-seen", {"data": seen})
    return {"rowData": data, "rowCount": total}, text.plural(total, "patient")


def _readable(rows: pd.DataFrame) -> pd.DataFrame:
    status = [
        _LABELS[status] + (" · review" if lapse and status in OPEN else "")
        for status, lapse in zip(rows.status, rows.lapse, strict=True)
    ]
    listed = [f"{day:%d %b %Y}" for day in rows.listed]
    notes = [shorten(note, _NOTE_SHOWN, placeholder="…") for note in rows.latest_note]
    return rows.assign(
        status=status, listed=listed, latest_note=notes, risk=rows.risk.astype(float)
    )


def _export(view: View, _csv: int, _xlsx: int, request: Any, shown: Any, search: str) -> None:
    _, worklist, wanted = _opened(view, shown, search)
    rows = worklist.export(wanted, **_sorting(request or {}))
    send_table("worklist", rows, synthetic=worklist.programme.synthetic)


def _print(view: View) -> str | tuple[str, int]:
    """It opens in a tab of its own, so a refusal has to be a page too."""
    here = desk(view)
    try:
        if not (programmes := here.programmes()):
            raise InputError("There is no list to print. If you were signed out, sign in again.")
        worklist = here.worklist(here.shown(here.chosen(programmes)))
        rows = worklist.export(overview.filter_of(view, worklist.summary()), most=MOST_PRINTED)
    except InputError as error:
        return render_template("worklist.html", title="Not printed", refusal=str(error)), 400
    return render_template(
        "worklist.html",
        title=worklist.programme.name,
        synthetic=worklist.programme.synthetic,
        patients=text.plural(len(rows), "patient"),
        printed=f"{here.user.name} on {now():%d %b %Y}",
        groups=rows.groupby("subgroup", sort=False),
        labels=_LABELS,
        open_statuses=OPEN,
        with_reasons=worklist.shape().has_own_reasons,
    )


def _set_status(view: View, _clicks: int, status: str | None, *choice: Any) -> None:
    new = Status.parse(status or "")
    _change(view, lambda _, work, chosen, seen: work.set_status(chosen, new, seen=seen), *choice)


def _assign(view: View, _clicks: int, owners: list[int] | None, *choice: Any) -> None:
    if not owners:
        raise InputError("Choose whom to assign the patients to.")

    def assign(here: Desk, work: Casework, chosen: Chosen, seen: int) -> Done:
        people = [here.member(owner) for owner in owners if owner != UNASSIGNED]
        return work.assign(chosen, people, seen=seen)

    _change(view, assign, *choice)


def _change(
    view: View,
    act: Callable[[Desk, Casework, Chosen, int], Done],
    shown: Any,
    search: str | None,
    scope: str,
    ticked_rows: list[Any] | None,
    seen: int | None,
) -> None:
    here, worklist, wanted = _opened(view, shown, search)
    chosen: Chosen = wanted
    if scope != "list":
        if not (ticked := [_Ticked.model_validate(row) for row in ticked_rows or ()]):
            raise InputError("Tick some patients, or choose to change everyone on this list.")
        chosen, seen = [row.id for row in ticked], min(row.seen for row in ticked)
    try:
        done = act(here, Casework(worklist), chosen, seen or 0)
        tell(overview.in_words(done), "warning" if done.skipped else "good")
    except Conflict as conflict:
        tell(str(conflict), "error")
    # So that the next change does not reach a whole list by oversight.
    set_props("worklist-scope", {"value": "ticked"})
    overview.show_change(here, worklist)
