"""Controls and labels that several pages use."""

from dash import html
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.analytics.rankings import offered_methods
from impactibility.analytics.rankings.base import Method
from impactibility.components import blocks, controls, theme
from impactibility.workspace.analysis import Analysis
from impactibility.workspace.view import View


def ranking_choice(view: View) -> Component:
    return _method_choice(view, "Rank patients by", "method", view.scenario.method)


def comparator_choice(view: View) -> Component | None:
    rival = view.analysis.comparator
    return rival and _method_choice(view, "Compare with", "comparator", rival.scenario.method)


def with_comparator(view: View) -> tuple[dict[str, Analysis], Component | None]:
    """The scenario's ranking and its comparator by name, and why the latter is missing if it is."""
    analysis = view.analysis
    rankings = {analysis.method.describe(analysis.cohort): analysis}
    if rival := analysis.comparator:
        try:
            rival.held_out  # noqa: B018
        except InputError as error:
            return rankings, blocks.notice(f"There is nothing to compare with. {error}")
        rankings.setdefault(rival.method.describe(analysis.cohort), rival)
    return rankings, None


def subgroup_name(analysis: Analysis, position: int, name: object) -> Component:
    """A name beside the colour of the subgroup at this position in `analysis.subgroup_list`."""
    colour = subgroup_colour(analysis, position)
    return html.Span([html.Span(className="swatch", style={"background": colour}), name])


def subgroup_colour(analysis: Analysis, position: int) -> str:
    subgroups = analysis.subgroup_list.subgroups
    if position == len(subgroups):
        return theme.FAINT
    return theme.subgroup_colour(subgroups[position], analysis.cohort)


def _method_choice(view: View, label: str, setting: str, current: Method) -> Component:
    cohort = view.analysis.cohort
    by_name = {method.describe(cohort): method for method in (*offered_methods(cohort), current)}
    return controls.choice(
        label, setting, current, [(each, name) for name, each in by_name.items()]
    )
