"""What is drawn in place of a page that is not ready, was cancelled or cannot be shown."""

from urllib.parse import urlencode

from dash import html
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError, NotEstimable
from impactibility.components import blocks
from impactibility.pages import _chrome
from impactibility.pages._site import Page
from impactibility.workspace.view import Forbidden, View


def waiting(address: str) -> Component:
    detail = "This is worked out once, then kept. You can look at other pages meanwhile."
    heading = blocks.answer("Working it out…", detail)
    return html.Div(heading, id="waiting", **{"data-address": address})


def cancelled() -> Component:
    again = html.Button("Try again", className="btn btn-outline-primary", **{"data-try-again": "1"})
    return _dead_end("Cancelled", None, [_go_back(), again])


def problem(error: InputError, page: Page | None, view: View, query: dict[str, str]) -> Component:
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
            _go_back(),
            blocks.link_button("Review the cohort", view.link("/cohort")),
            blocks.link_button("Start again", "/"),
        ]
        heading = (
            "This cannot be estimated"
            if isinstance(error, NotEstimable)
            else "This cannot be shown"
        )
    return _dead_end(heading, blocks.notice(str(error), "warning"), ways)


def _dead_end(heading: str, reason: Component | None, ways: list[Component]) -> Component:
    parts = [blocks.answer(heading), reason, html.Div(ways, className="actions")]
    return html.Div(parts, className="problem")


def _go_back() -> Component:
    return html.Button("Go back", className="btn btn-primary", **{"data-go-back": "true"})
