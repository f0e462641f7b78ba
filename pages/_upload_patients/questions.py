"""The points about a patient table that only its owner can settle."""

from collections.abc import Iterator
from collections.abc import Mapping as Options
from typing import Any

from dash import html
from dash.development.base_component import Component

from impactibility.components import blocks, controls, text
from impactibility.records import roles
from impactibility.records.cells.codings import STANDARD_CODINGS
from impactibility.records.findings import MOST_LEVELS, Finding
from impactibility.records.mapping import Mapping, Reading
from impactibility.records.periods import NO_COLUMN

_MOST_ASKED = 12


def questions(mapping: Mapping, findings: list[Finding], options: Options[str, str]) -> list[Any]:
    """A point stays on show once it is settled, so that the answer can be changed."""
    asked = []
    for at, (reading, finding) in enumerate(zip(mapping.columns, findings, strict=True)):
        parts = (
            _repeats(mapping, finding)
            if reading.role == "id"
            else _about(at, reading, finding, options)
        )
        if shown := list(parts):
            is_open = is_unsettled(mapping, finding)
            asked.append((is_open, _point(reading.name, shown, is_open=is_open)))
    if len(asked) > _MOST_ASKED:
        asked.sort(key=lambda each: not each[0])
    return [*_pairs(mapping), *(point for _, point in asked[:_MOST_ASKED])]


def is_unsettled(mapping: Mapping, finding: Finding) -> bool:
    return bool(finding.problem) or (finding.conflicting and mapping.keep is None)


def periods(doubt: str, proposed: Mapping, options: Options[str, str]) -> Component:
    names = {str(at): reading.name for at, reading in enumerate(proposed.columns)}
    choices = {NO_COLUMN: "None: the roles below are right", **names}
    chosen = options.get("later")
    parts = [
        html.P(f"{doubt} Predicting from follow-up promises far more than a programme can reach."),
        _asking("Follow-up begins at the column", "?later", chosen, choices),
    ]
    return _point("What was known in time?", parts, is_open=chosen is None)


def _point(title: str, parts: list[Any], *, is_open: bool) -> Component:
    symbol = blocks.icon("question-circle-fill" if is_open else "check-circle-fill")
    look = "point open" if is_open else "point"
    return html.Div([html.H3([symbol, title]), *parts], className=look)


def _pairs(mapping: Mapping) -> Iterator[Component]:
    pairs = [reading for reading in mapping.columns if reading.is_used and reading.is_pair]
    if pairs and pairs[0].coding:
        meanings = {"1": "1 is yes, 2 is no", "2": "2 is yes, 1 is no"}
        names = text.listed([reading.name for reading in pairs], most=3)
        parts = [
            html.P(f"Files differ in which means yes. Check the shares below for {names}."),
            controls.choice("Meaning of 1 and 2", "?pair", pairs[0].coding.yes[0], meanings),
        ]
        yield _point("Columns of 1 and 2", parts, is_open=False)


def _repeats(mapping: Mapping, finding: Finding) -> Iterator[Component]:
    if finding.problem:
        yield html.P(finding.problem)
    if not finding.conflicting:
        return
    yield html.P(
        f"Some patients have several rows that differ ({finding.summary}). Each patient is counted "
        "once, so that nobody is both learned from and tested on."
    )
    orders = {
        str(at): reading.name
        for at, reading in enumerate(mapping.columns)
        if reading.kind in ("date", "number")
        or (reading.role == "detail" and roles.is_code(reading.name))
    }
    order = next((at for at, name in orders.items() if name == mapping.order_by), "file")
    rows = {"first": "Each patient's first row", "last": "Each patient's last row"}
    yield controls.controls(
        _asking("Row to keep", "?keep", mapping.keep, rows),
        controls.choice("In order of", "?order", order, {"file": "The file", **orders}),
    )


def _about(
    at: int, reading: Reading, finding: Finding, options: Options[str, str]
) -> Iterator[Component]:
    about, example = (finding.doubt.about, finding.doubt.example) if finding.doubt else ("", "")
    if about == "day_first":
        order = None if reading.day_first is None else "day" if reading.day_first else "month"
        yield html.P(f"Dates such as {example} could be read either way.")
        orders = {"day": "Day first (31/12/2024)", "month": "Month first (12/31/2024)"}
        yield _asking(f"Dates in {reading.name}", f"?first{at}", order, orders)
    if about == "decimal" and (reading.decimal is None or f"mark{at}" in options):
        yield html.P(f"Numbers such as {example} could have decimals or thousands.")
        marks = {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}
        yield _asking(f"Decimal mark in {reading.name}", f"?mark{at}", reading.decimal, marks)
    unanswered = (about, None) in (("day_first", reading.day_first), ("decimal", reading.decimal))
    if reading.is_used and reading.kind == "yes_no":
        chosen = not reading.coding or not any(map(reading.coding.agrees_with, STANDARD_CODINGS))
        opened = options.get("open") == str(at) or f"yes{at}" in options
        only_yes = reading.role == "outcome" and finding.empty and len(finding.levels) == 1
        if (
            finding.problem
            or opened
            or only_yes
            or (chosen and finding.levels and not reading.is_pair)
        ):
            yield from _coding(at, reading, finding)
    elif reading.is_used and ((finding.problem and not unanswered) or not reading.strict):
        yield html.P(finding.problem or finding.summary)
        label = f"Take what cannot be read in {reading.name} as missing"
        yield controls.switch(label, f"?skip{at}", not reading.strict)


def _coding(at: int, reading: Reading, finding: Finding) -> Iterator[Component]:
    if not finding.levels:
        many = f"It has more than {MOST_LEVELS} values, so it cannot be yes or no. Change its role."
        yield html.P(many if finding.problem else "It has no values.")
        return
    yes, no = (reading.coding.yes, reading.coding.no) if reading.coding else ((), ())
    meaning = "count as the event" if reading.role == "outcome" else "mean yes"
    yield controls.several(
        f"Which values of {reading.name} {meaning}?",
        f"?yes{at}",
        [str(n) for n, level in enumerate(finding.levels) if level.spelling in yes],
        {
            str(n): f"{level.shown} ({text.plural(level.rows, 'row')})"
            for n, level in enumerate(finding.levels)
        },
    )
    if finding.empty:
        label = f"Empty cells in {reading.name} mean no ({text.plural(finding.empty, 'row')})"
        yield controls.switch(label, f"?empty{at}", "" in no)


def _asking(label: str, setting: str, value: str | None, options: dict[str, str]) -> Component:
    prompt = {"": "Choose…"} if value is None else {}
    return controls.choice(label, setting, value or "", prompt | options)
