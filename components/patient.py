"""The parts of a patient's card."""

from collections.abc import Sequence
from datetime import date

from dash import html
from dash.development.base_component import Component

from impactibility.components import blocks, text
from impactibility.workspace.cards import Admission, Card, Entry
from impactibility.workspace.worklist import is_own_reason

_MOST_ENTRIES = 200


def title(patient_id: str, name: str, *, synthetic: bool) -> list[Component]:
    mark = [html.Span("Synthetic data", className="synthetic")] if synthetic else []
    return [html.Span(f"{name} · {patient_id}" if name else f"Patient {patient_id}"), *mark]


def facts(card: Card, outcome: str) -> list[Component]:
    """`outcome` is what the risk is of, if that is known."""
    review = f"{card.lapse}. The case stays open until someone closes it."
    summary = f"{card.subgroup} · {card.status.label} · {card.owner or 'No owner yet'}"
    return [
        html.P(summary, className="d-none d-print-block"),
        *(
            [blocks.notice([html.Strong("No longer qualifying. "), review], "warning")]
            if card.lapse
            else []
        ),
        html.H3("Why they were chosen"),
        html.P(_why(card)),
        *([blocks.note(f"The risk is of: {outcome}.")] if outcome else []),
        html.H3("Conditions"),
        _chips(card.conditions, "None recorded."),
        html.H3("Care gaps"),
        _chips(card.gaps, "None recorded.", look="gap"),
        html.H3("Admissions"),
        _admissions(card.admissions),
        *(
            [blocks.folded("Details", _details(card.details), start_open=True)]
            if card.details
            else []
        ),
    ]


def history(entries: Sequence[Entry]) -> Component:
    """Every note, among the latest changes."""
    kept = [e for place, e in enumerate(entries) if place < _MOST_ENTRIES or e.kind == "note"]
    items = [
        html.Li(
            [html.P(entry.text), html.Small(f"{entry.who}, {entry.at:%d %b %Y %H:%M} UTC")],
            className="written" if entry.kind == "note" else "",
        )
        for entry in kept
    ]
    return html.Ol(items, className="history")


def _why(card: Card) -> str:
    """An individual ranking's reason names neither the risk nor the list that they are on."""
    if card.risk is None or not is_own_reason(card.reason, card.subgroup):
        return card.reason
    risk = f"Risk {text.percent(card.risk)}" if 0 <= card.risk <= 1 else f"Score {card.risk:,.2f}"
    return f"{risk}. {card.reason.rstrip('.')}. Subgroup: {card.subgroup}."


def _chips(names: Sequence[str], otherwise: str, look: str = "") -> Component:
    if not names:
        return blocks.note(otherwise)
    return html.Ul([html.Li(name) for name in names], className=f"chips {look}")


def _details(details: dict[str, object]) -> Component:
    def said(value: object) -> str:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if isinstance(value, float):
            return f"{value:.4g}" if abs(value) < 1000 else text.count(value)
        return text.NOTHING if value is None else str(value)

    pairs = [html.Div([html.Dt(name), html.Dd(said(value))]) for name, value in details.items()]
    return html.Dl(pairs, className="details")


def _admissions(stays: Sequence[Admission] | None) -> Component:
    if stays is None:
        return blocks.note("A patient table does not list admissions. Routine records do.")
    if not stays:
        return blocks.note("None in the records.")
    lines = [html.Li(_in_words(stay), className=_look(stay)) for stay in stays]
    return html.Div([_timeline(stays), html.Ul(lines, className="stays")])


def _timeline(stays: Sequence[Admission]) -> Component:
    """Whole years, side by side, with a mark as long as each stay."""
    years = range(stays[-1].admitted.year, max(s.discharged or s.admitted for s in stays).year + 1)
    start, days = date(years[0], 1, 1), 365.25 * len(years)
    marks = [
        html.I(
            className=_look(stay),
            title=_in_words(stay),
            style={
                "left": f"{(stay.admitted - start).days / days:.2%}",
                "width": f"{((stay.discharged or stay.admitted) - stay.admitted).days / days:.2%}",
            },
        )
        for stay in stays
    ]
    axis = [html.Span(year) for year in years]
    return html.Div([*axis, *marks], className="timeline", **{"aria-hidden": "true"})


def _look(stay: Admission) -> str:
    return "preventable" if stay.preventable else ""


def _in_words(stay: Admission) -> str:
    nights = text.plural((stay.discharged - stay.admitted).days, "night") if stay.discharged else ""
    kinds = ["emergency" * stay.emergency, "potentially preventable" * stay.preventable]
    return f"{stay.admitted:%d %b %Y}: " + ", ".join(filter(None, [stay.diagnosis, nights, *kinds]))
