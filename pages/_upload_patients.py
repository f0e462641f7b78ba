"""Reviewing a table with one row per patient: its first rows, and each column's role and coding."""

from collections import Counter
from typing import Any

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from impactibility.components import blocks, controls, text
from impactibility.components.blocks import Heading
from impactibility.pages import _mapping_edits
from impactibility.pages._importing import IMPORT_PATH, UploadKind, confirm_bar
from impactibility.pages._mapping_edits import ROLES
from impactibility.pages._mapping_questions import is_unsettled, questions
from impactibility.records.findings import Finding
from impactibility.records.mapping import KIND_OF_ROLE, Mapping, Reading
from impactibility.workspace.datasets import TABLE_FILE, Dataset, Datasets, table_outline
from impactibility.workspace.patient_import import Overview, PatientImport
from impactibility.workspace.uploads import Upload
from impactibility.workspace.view import View

_COLUMNS_A_PAGE = 60
_KINDS = {"text": "Categories", "number": "Number", "date": "Date", "yes_no": "Yes or no"}
_ROLE_GUIDE = {
    "Condition": "A yes or no from which subgroups are built. An empty cell counts as no.",
    "Outcome": "What is predicted. Patients with an empty cell are left out, and counted.",
    "Risk score": "A ready-made prediction, such as ACG's, to compare with the subgroups.",
    "Attribute": "Age, practice or deprivation: for criteria and equity. Numbers also predict.",
    "Follow-up": "Recorded after the date of prediction, so it is not used to predict.",
    "Personal detail": "A name or phone number: shown beside its patient, and nowhere else.",
    "Leave out": "Not stored.",
}


def render(view: View, upload: Upload) -> list[Any]:
    review = PatientImport(upload, view.workspace.datasets)
    overview, (mapping, findings) = review.overview, _edited(view, review)
    unsettled = sum(is_unsettled(mapping, finding) for finding in findings)
    asked = questions(mapping, findings, view.options)
    shown = _page(view, len(findings))
    return [
        _answer(overview, mapping, unsettled),
        _origin(view, upload, overview),
        *(blocks.notice(note) for note in overview.notes),
        *_cautions(mapping),
        blocks.card("Your choices", *asked) if asked else None,
        _preview(overview, shown),
        _columns(view, overview, mapping, findings, shown),
        confirm_bar(view, upload, ready=not unsettled),
    ]


def create(view: View, upload: Upload, datasets: Datasets, name: str) -> Dataset:
    review = PatientImport(upload, view.workspace.datasets)
    return review.store(_edited(view, review)[0], datasets, name)


def details(view: View, dataset: Dataset) -> Component:
    rows, columns, notes = table_outline(view.workspace.datasets.folder(dataset.id) / TABLE_FILE)
    names = {role: [c.name for c in columns if c.role == role] for role in ("id", *ROLES)}
    titles = {"id": "Patient id", **ROLES}
    table = pd.DataFrame(
        {"role": titles[role], "columns": text.listed(each, most=60)}
        for role, each in names.items()
        if each
    )
    return blocks.card(
        f"What “{dataset.name}” holds",
        blocks.table(
            table, [Heading("role", "Role"), Heading("columns", "Columns")], label="Roles"
        ),
        *map(blocks.note, notes),
        reading=f"{text.plural(rows, 'patient')}, one row each.",
    )


def _edited(view: View, review: PatientImport) -> tuple[Mapping, list[Finding]]:
    overview = review.overview
    start = overview.fresh if "afresh" in view.options else overview.carried or overview.fresh
    mapping = _mapping_edits.with_roles(start, view.options)
    mapping = _mapping_edits.with_codings(mapping, review.findings(mapping), view.options)
    return mapping, review.findings(mapping)


def _answer(overview: Overview, mapping: Mapping, unsettled: int) -> Component:
    counts = Counter(reading.role for reading in mapping.columns)
    found = [
        text.plural(counts[r], ROLES[r].lower())
        for r in ("condition", "outcome", "score")
        if counts[r]
    ]
    verdict = (
        f"needs {text.plural(unsettled, 'choice')} from you" if unsettled else "is ready to import"
    )
    size = f"{text.plural(overview.rows, 'row')} and {text.plural(len(mapping.columns), 'column')}"
    holding = f", with {text.listed(found)}" if found else ""
    return blocks.answer(
        f"{overview.file} {verdict}", f"{size}{holding}. Check each column's role."
    )


def _origin(view: View, upload: Upload, overview: Overview) -> Component | None:
    if overview.carried is None or "afresh" in view.options:
        return None
    afresh = view.link(IMPORT_PATH, upload=upload.id, kind=KIND.title, afresh="yes")
    carried = f"Roles and codings are carried over from “{overview.like}”. "
    lacking = f"This file lacks {text.listed(overview.lacking)}. " if overview.lacking else ""
    return blocks.notice(
        [carried, lacking, dcc.Link("Start afresh", href=afresh)], "warning" if lacking else "good"
    )


def _cautions(mapping: Mapping) -> list[Component]:
    present = {reading.role for reading in mapping.columns}
    without = {
        "id": "With no patient id, patients are numbered by row. That serves for analysis, but "
        "not for worklists.",
        "outcome": "With no outcome, these patients can be scored by a policy, but no ranking can "
        "be fitted or checked on them.",
        "condition": "With no condition, there are no subgroups to find.",
    }
    return [
        blocks.notice(message, "warning")
        for role, message in without.items()
        if role not in present
    ]


def _page(view: View, columns: int) -> range:
    starts = {str(start): start for start in range(0, columns, _COLUMNS_A_PAGE)}
    start = starts.get(view.options.get("from", ""), 0)
    return range(start, min(start + _COLUMNS_A_PAGE, columns))


def _columns(
    view: View, overview: Overview, mapping: Mapping, findings: list[Finding], shown: range
) -> Component:
    names = dict(enumerate(overview.preview))
    id_at = next((str(at) for at, r in enumerate(mapping.columns) if r.role == "id"), "none")
    ids = {**{str(at): name for at, name in names.items()}, "none": "None: number the rows"}
    pages = {
        str(start): f"{start + 1} to {min(start + _COLUMNS_A_PAGE, len(names))}"
        for start in range(0, len(names), _COLUMNS_A_PAGE)
    }
    paging = (
        controls.choice("Columns shown", "?from", str(shown.start), pages)
        if len(pages) > 1
        else None
    )
    rows = pd.DataFrame(
        _row(view, at, names[at], mapping.columns[at], findings[at]) for at in shown
    )
    headings = {"name": "Column", "role": "Role", "kind": "Read as", "found": "What it holds"}
    table = blocks.table(rows, [Heading(*each) for each in headings.items()], label="Columns")
    guide = [html.P([html.B(f"{role}. "), meaning]) for role, meaning in _ROLE_GUIDE.items()]
    return blocks.card(
        "Columns",
        controls.controls(controls.choice("Patient id", "?id", id_at, ids), paging),
        blocks.folded("What the roles mean", *guide),
        html.Div(table, className="mapping"),
    )


def _row(view: View, at: int, name: str, reading: Reading, finding: Finding) -> dict[str, Any]:
    role: Any = html.B("Patient id")
    if reading.role != "id":
        role = controls.choice(f"Role of {name}", f"?role{at}", reading.role, ROLES)
    kind: list[Any] = []
    if reading.is_used and reading.role not in KIND_OF_ROLE:
        kind = [controls.choice(f"Read {name} as", f"?kind{at}", reading.kind, _KINDS)]
    elif reading.role != "ignore" and reading.kind != "yes_no":
        kind = ["Number" if reading.kind == "number" else "Text"]
    if reading.is_used and reading.kind == "yes_no":
        opened = view.link(IMPORT_PATH, None, **{**view.options, "open": at})
        kind.append(dcc.Link(_coding(reading, finding), href=opened, title="Change the coding"))
    found = html.Span("Needs a choice", className="needs") if finding.problem else finding.summary
    return {
        "name": html.Span([name, html.Small(reading.label)]),
        "role": role,
        "kind": html.Div(kind, className="actions"),
        "found": html.Span([found, *map(html.Small, finding.warnings)]),
    }


def _coding(reading: Reading, finding: Finding) -> str:
    if reading.coding is None:
        return "Choose the values"
    sides = {"Yes": reading.coding.yes, "No": reading.coding.no}
    seen = {
        side: [v.shown for v in finding.levels if v.spelling in words]
        for side, words in sides.items()
    }
    return (
        " · ".join(f"{side}: {text.listed(words, most=4)}" for side, words in seen.items() if words)
        or "No values"
    )


def _preview(overview: Overview, shown: range) -> Component:
    names = list(overview.preview)[shown.start : shown.stop]
    rows = pd.DataFrame({name: overview.preview[name] for name in names})
    table = blocks.table(rows, [Heading(name, name) for name in names], label="First rows")
    return blocks.card("First rows", html.Div(table, className="preview"))


KIND = UploadKind(
    title="Patient table",
    description="one file, with an id, conditions and an outcome in each patient's row.",
    order=90,
    claims=lambda files: len(files) == 1,
    render=render,
    create=create,
    dataset_kind="patients",
    details=details,
)
