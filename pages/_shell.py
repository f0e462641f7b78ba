"""Finds the pages, and draws whichever one the URL names for whoever asks."""

import json
from functools import partial
from hashlib import sha256
from importlib import import_module
from pkgutil import iter_modules
from typing import Any
from urllib.parse import urlencode

import dash
from dash import ClientsideFunction, Input, html, set_props
from dash.development.base_component import Component

from impactibility import pages
from impactibility.analytics.errors import InputError, NotEstimable
from impactibility.components import blocks
from impactibility.pages import _chrome, _jobs, _settings
from impactibility.pages._signin import current_user
from impactibility.pages._site import Page, Site, current_site
from impactibility.workspace.scenario import Scenario
from impactibility.workspace.view import Forbidden, View

ROUTING_INPUTS = {"_redraw": Input("redraw", "data")}


def install(site: Site) -> None:
    site.app.layout = _chrome.frame()
    for found in iter_modules(pages.__path__):
        if found.name.startswith("_"):
            continue
        module = import_module(f"{pages.__name__}.{found.name}")
        if page := getattr(module, "PAGE", None):
            site.pages[module.__name__] = page
            title = f"{page.title} · impactibility"
            layout = partial(_draw, module.__name__)
            dash.register_page(module.__name__, path=page.path, title=title, layout=layout)
        if hasattr(module, "register"):
            module.register(site)
    dash.register_page(
        "not_found_404", title="Not found · impactibility", layout=partial(_draw, "")
    )
    _settings.register(site)
    _jobs.register(site)
    for function, source in (
        ("go", Input("go", "data")),
        ("jobDone", Input("job-done", "data")),
        ("jobCancelled", Input("job-cancel", "n_clicks")),
    ):
        site.app.clientside_callback(
            ClientsideFunction("shell", function), source, prevent_initial_call=True
        )


def _draw(module: str, /, _redraw: Any = None, **parameters: Any) -> Component:
    site, user = current_site(), current_user()
    page = site.pages.get(module)
    query = {name: value for name, value in parameters.items() if isinstance(value, str)}
    view, ready = View(site.workspace, user, Scenario()), False
    try:
        view = View.from_query(site.workspace, user, query)
        if page is None:
            raise InputError("There is no page at this address.")
        view.require(page.role, signed_in=page.signed_in)
        address = address_of(page.path, query)
        waited = isinstance(_redraw, dict) and _redraw.get("address") == address
        try:
            content = page.render(view) if waited else _jobs.render_if_quick(page, view)
            ready = page.on_cohort
        except _jobs.TakesLong as long:
            _jobs.start(module, view, address=address, label=str(long))
            content = _waiting(address)
    except InputError as error:
        content = _problem(error, page, view, query)
    set_props("chrome", {"children": _chrome.header(site.pages.values(), page, view, ready=ready)})
    # The id makes the browser update a page in place, and replace it only with another page.
    return html.Div(content, id=f"page-{module.rpartition('.')[2]}", className="page")


def address_of(path: str, query: dict[str, str]) -> str:
    """Tells a finished job's page from any other that the user has moved on to."""
    return sha256(json.dumps([path, query]).encode()).hexdigest()


def _waiting(address: str) -> Component:
    detail = "This is worked out once, then kept. You can look at other pages meanwhile."
    return html.Div(
        blocks.answer("Working it out…", detail),
        id="waiting",
        className="",
        **{"data-address": address},
    )


def _problem(error: InputError, page: Page | None, view: View, query: dict[str, str]) -> Component:
    if isinstance(error, Forbidden) and view.user is None:
        here = f"{page.path if page else '/'}?{urlencode(query)}"
        has_owner = view.workspace.accounts.has_owner()
        ways = [
            _chrome.sign_in_link(here, has_owner=has_owner, look="btn btn-primary"),
            blocks.link_button("Explore the demo", "/"),
        ]
        heading = "Sign in to continue"
    else:
        ways = [
            html.Button("Go back", className="btn btn-primary", **{"data-go-back": "true"}),
            blocks.link_button("Review the cohort", view.link("/cohort")),
            blocks.link_button("Start again", "/"),
        ]
        heading = (
            "This cannot be estimated"
            if isinstance(error, NotEstimable)
            else "This cannot be shown"
        )
    return html.Div(
        [
            blocks.answer(heading),
            blocks.notice(str(error), "warning"),
            html.Div(ways, className="actions"),
        ],
        className="problem",
    )
