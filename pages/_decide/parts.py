"""Controls and notices that several of these pages share."""

from collections.abc import Callable, Container, Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Input, State, ctx, html
from dash.development.base_component import Component

from impactibility.analytics.equity import finding
from impactibility.components import blocks, controls, text
from impactibility.pages._site import LOCATION, Site, go
from impactibility.workspace import impact
from impactibility.workspace.accounts import Role
from impactibility.workspace.analysis import Analysis
from impactibility.workspace.scenario import Scenario
from impactibility.workspace.view import View

Pairs = tuple[tuple[str, float], ...]


def around(chooser: Component, findings: Callable[[], list[Any]], *, otherwise: str) -> list[Any]:
    """The answer, the controls, then the rest. The controls stay when there is no answer, so that
    the cause can be mended."""
    found = blocks.attempt(findings)
    answer, *rest = found if isinstance(found, list) else [blocks.answer(otherwise), found]
    return [answer, chooser, *rest]


def option(view: View, name: str, allowed: Container[str], default: str | None) -> str | None:
    return given if (given := view.options.get(name, "")) in allowed else default


def subgroup_names(analysis: Analysis) -> dict[str, str]:
    """By code, in order of priority. An individual ranking may have none."""
    if not (listed := analysis.subgroups_if_any):
        return {}
    return dict(zip(listed.codes(), listed.names(analysis.cohort), strict=True))


def places_box(view: View) -> Component:
    return controls.number("Places", "capacity", view.analysis.places, template="{}")


def at_approved_cut_off(view: View) -> View:
    """Two cut-offs a few places apart would give small counts away, group by group. So those who
    may not see them get the default cut-off, unless an analyst has saved theirs."""
    mine, default = view.scenario, Scenario()
    saved = view.workspace.saved.approved(mine.dataset)
    if view.exact or any(_cut_off(each) == _cut_off(mine) for each in saved):
        return view
    usual = {name: getattr(default, name) for name in ("capacity", "tie_break", "allocation")}
    return view.with_scenario(mine.changed(**usual))


def cut_off_notice(asked: View, shown: View) -> Component | None:
    places = impact.shown_places(shown.analysis, exact=shown.exact)
    counted = f"To protect small counts, these figures are for {text.plural(places, 'place')}"
    if shown.scenario != asked.scenario:
        saving = "An analyst can save your scenario, and it will then show here."
        return blocks.notice(f"{counted} from one queue. {saving}")
    return None if places == shown.analysis.places else blocks.notice(f"{counted}.")


def fixed_list_notice(view: View) -> Component | None:
    if view.exact:
        return None
    return blocks.notice(
        "To protect small counts, these subgroups were optimised for 20% of the cohort, or for the "
        "nearest capacity that an analyst has saved."
    )


def reported_equity(view: View, by: str) -> Component | None:
    """Tells an analyst when reports and viewers are shown other gaps than these, and why."""
    if not view.exact:
        return None
    analysis = view.analysis
    exact, safe = (impact.equity(analysis, by, exact=each) for each in (True, False))
    gaps = [
        set(zip(t.group[t.gap.abs() > 0], t.gap[t.gap.abs() > 0], strict=True))
        for t in (exact, safe)
    ]
    if gaps[0] == gaps[1]:
        return None
    counted = impact.shown_places(analysis, exact=False)
    why = "hide groups with small counts"
    if counted != analysis.places:
        places = text.plural(counted, "place")
        why = f"count at {places} to hide small counts, and that can tip a borderline gap"
    said = finding(safe, analysis.cohort.labels[by])
    return blocks.notice(f"Reports and viewers' pages {why}. They say: “{said}”")


def _cut_off(scenario: Scenario) -> tuple[object, ...]:
    price = scenario.costs.cost_per_place if scenario.capacity.unit == "budget" else None
    return scenario.capacity, scenario.tie_break, scenario.allocation, price


def figure_form(
    name: str, labels: Mapping[str, str], values: Mapping[str, float], *, usual: str, unit: str
) -> list[Any]:
    """A box for each of `labels`' keys, served by `serve_figure_form`. Empty means `usual`."""
    boxes = [
        controls.field(
            label,
            dbc.Input(
                id={"figure": name, "key": key},
                type="number",
                step="any",
                value=values.get(key),
                placeholder=usual,
            ),
            unit=unit,
        )
        for key, label in labels.items()
    ]
    apply = html.Div(blocks.button("Apply", f"{name}-apply"), className="actions")
    return [html.Div(boxes, className="figure-form"), apply]


def serve_figure_form(
    site: Site, name: str, change: Callable[[Scenario, Pairs], Scenario], *, role: Role
) -> None:
    boxes = {"figure": name, "key": ALL}

    @site.callback(
        Input(f"{name}-apply", "n_clicks"),
        Input(boxes, "n_submit"),
        State(boxes, "value"),
        State(LOCATION, "pathname"),
        role=role,
    )
    def apply(view: View, _clicks: int, _enters: Any, values: list[Any], path: str) -> None:
        keys = (box["id"]["key"] for box in ctx.states_list[0])
        pairs = zip(keys, values, strict=True)
        typed = tuple((key, value) for key, value in pairs if isinstance(value, int | float))
        go(view.link(path, change(view.scenario, typed), **view.options))
