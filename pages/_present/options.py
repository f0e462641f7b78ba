"""What the Present page and presentation mode share."""

from pydantic import ValidationError

from impactibility.analytics.errors import explain
from impactibility.pages._decide.parts import at_approved_cut_off
from impactibility.reports.story.whole import Options
from impactibility.workspace.view import View

PRESENT, SHOW = "/present", "/present/show"
OPTIONS = ("by", "holdback")


def options_of(view: View) -> Options:
    """A saved scenario goes by its name. The rest is in the URL, as on the pages it comes from."""
    saved = view.workspace.saved.of(view.dataset.id).values()
    settings = {
        "name": next((each.name for each in saved if each.scenario == view.scenario), None),
        "equity_by": view.options.get("by"),
        "holdback": view.options.get("holdback"),
    }
    given = {name: value for name, value in settings.items() if value}
    approved = at_approved_cut_off(view).scenario == view.scenario
    try:
        return Options.model_validate({**given, "approved": approved})
    except ValidationError as error:
        raise explain(error) from None


def link(view: View, path: str) -> str:
    return view.link(path, **{name: view.options.get(name) for name in OPTIONS})
