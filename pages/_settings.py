"""Turns a change in any of `components.controls` into a new URL."""

import json
from typing import Any

from dash import ALL, ClientsideFunction, Input, State

from impactibility.analytics.errors import InputError
from impactibility.pages._site import LOCATION, Site, go, redraw
from impactibility.workspace.accounts import Role
from impactibility.workspace.view import View


def register(site: Site) -> None:
    site.app.clientside_callback(
        ClientsideFunction("shell", "noticeChange"),
        Input({"setting": ALL, "label": ALL}, "value"),
        State({"shown": ALL, "label": ALL}, "data"),
        prevent_initial_call=True,
    )

    @site.callback(Input("change", "data"), State(LOCATION, "pathname"), role=Role.VIEWER)
    def apply_change(view: View, change: dict[str, Any], path: str) -> None:
        setting, options = change["setting"], dict(view.options)
        try:
            value = _typed(change)
            if setting.startswith("?"):
                options[setting[1:]] = (
                    (",".join(value) or ",") if isinstance(value, list) else value
                )
                scenario = view.scenario
            else:
                scenario = view.scenario.with_setting(setting, value)
        except InputError:
            redraw()
            raise
        go(view.link(path, scenario, **options))


def _typed(change: dict[str, Any]) -> Any:
    value = change.get("value")
    if change.get("json"):
        return json.loads(str(value))
    if template := change.get("template"):
        if value is None:
            raise InputError("Type a number.")
        return template.replace("{}", str(value))
    return round(value / 100, 12) if change.get("percent") and value is not None else value
