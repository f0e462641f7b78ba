"""The Cohort page's panel for the study behind a dataset of records."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, State, html
from dash.development.base_component import Component

from impactibility.analytics import disclosure
from impactibility.analytics.cohort import Selection
from impactibility.analytics.errors import InputError
from impactibility.components import blocks, controls, text
from impactibility.pages._cohort import code_lists, study_form
from impactibility.pages._cohort.editing import apply_study, current_study, text_box
from impactibility.pages._site import Site, download, go
from impactibility.records.documents import parse_document, write_document
from impactibility.records.results import StudyTable
from impactibility.records.study import DEFAULT_STUDY, Study, load_study, shipped_names
from impactibility.records.windows import DAY, Windows, in_words
from impactibility.workspace.accounts import Role
from impactibility.workspace.studies import import_report, saved_studies
from impactibility.workspace.view import View


def panel(view: View, table: StudyTable | None, *, editing: bool) -> Component | None:
    """It stays editable when the study cannot be built, so that it can be mended."""
    try:
        study = current_study(view)
    except InputError:
        return blocks.card("Study", controls.controls(_chooser(view))) if view.exact else None
    shown = table.study if table else study
    parts = [_timeline(shown, table, exact=view.exact), *(_cautions(view, table) if table else ())]
    if view.exact:
        parts += [
            blocks.folded("Edit the study", *study_form.form(shown), start_open=editing),
            code_lists.viewer(view, study),
            blocks.folded("The study as a file", *_file_editor(shown)),
        ]
    return blocks.card(
        f"Study: {study.title or study.name}",
        *parts,
        reading=study.description,
        actions=_chooser(view) if view.exact else None,
    )


def _built(view: View) -> StudyTable | None:
    try:
        table = view.analysis.table
    except InputError:
        return None
    return table if isinstance(table, StudyTable) else None


def _chooser(view: View) -> Component:
    current = view.scenario.study or DEFAULT_STUDY
    names = {name: load_study(name).title for name in shipped_names()}
    for key, study in saved_studies(view.workspace.datasets, view.dataset).items():
        dated = f"{in_words(study.index_date)}, " if study.index_date else ""
        names[key] = f"{study.title or study.name} ({dated}edit {key[-4:]})"
    names.setdefault(current, "This link's study")
    options = [{"value": key, "label": name} for key, name in names.items()]
    return controls.field("Study", dbc.Select(id="study-choice", options=options, value=current))


def _timeline(study: Study, table: StudyTable | None, *, exact: bool) -> Component | None:
    if study.index_date is None:
        return None
    windows = Windows.of(study, study.index_date)
    history = f"{in_words(windows.history_start)} to {in_words(windows.history_end - DAY)}"
    follow_up = f"{in_words(windows.start)} to {in_words(windows.outcome_end - DAY)}"
    steps = [("History", history)]
    if study.entry:
        steps.append(("Entry", f"Each patient's first discharge from {in_words(windows.start)}"))
    elif study.lag.rough_days:
        steps.append(("Lag", f"{in_words(windows.history_end)} to {in_words(windows.start - DAY)}"))
    steps.append(("Follow-up", "None: for scoring only" if study.scoring else follow_up))
    if table and (lost := _losses(table, exact=exact)):
        steps.append(("During follow-up", lost))
    return html.Dl(
        [html.Div([html.Dt(a), html.Dd(b)]) for a, b in steps], className="study-windows"
    )


def _losses(table: StudyTable, *, exact: bool) -> str:
    deaths = (each.name for each in table.study.shown_outcomes if each.death)
    columns = {"died": next(deaths, "died_in_follow_up"), "left": "left_early"}
    counts = {
        verb: table.frame[name].sum() for verb, name in columns.items() if name in table.frame
    }
    size = len(table.frame)

    def shown(count: int) -> str:
        small = not exact and disclosure.is_small([count, size - count]).any()
        return "a hidden number" if small else text.count(count)

    # With the funnel's unknown outcomes, the count of leavers would give their events away.
    said = [f"{shown(n)} {verb}" for verb, n in counts.items() if exact or verb == "died"]
    return f"{' and '.join(said).capitalize()}, of {text.plural(size, 'patient')}" if said else ""


def _cautions(view: View, table: StudyTable) -> list[Component]:
    shown = [blocks.notice(note) for note in table.notes if "no usable drug data" in note]
    windows = Windows.of(table.study, table.index_date)
    end = windows.history_end if table.study.scoring else windows.outcome_end
    report = import_report(view.workspace.datasets, view.dataset)
    if view.exact and report and (quiet := report.quiet_between(windows.history_start, end)):
        mend = "If those records are incomplete, events are missed: choose another index date."
        shown.insert(0, blocks.notice(" ".join([*quiet, mend]), "warning"))
    return shown


def _file_editor(study: Study) -> list[Any]:
    return [
        blocks.note(
            "Every setting is here. Paste a study to use it on this dataset, or download this one "
            "for 'impactibility cohort --study FILE'."
        ),
        text_box("Study file", "study-text", write_document(study), rows=16),
        html.Div(
            [
                blocks.button("Apply this text", "study-text-apply", primary=True),
                blocks.button("Download the study", "study-download", symbol="download"),
            ],
            className="actions",
        ),
    ]


def register(site: Site) -> None:
    study_form.register(site)
    code_lists.register(site)

    @site.callback(Input("study-choice", "value"), role=Role.ANALYST)
    def choose(view: View, key: str) -> None:
        if key and key != (view.scenario.study or DEFAULT_STUDY):
            key = "" if key == DEFAULT_STUDY else key
            go(view.link("/cohort", view.scenario.changed(study=key, selection=Selection())))

    @site.callback(
        Input("study-text-apply", "n_clicks"), State("study-text", "value"), role=Role.ANALYST
    )
    def apply_text(view: View, _clicks: int, written: str | None) -> None:
        apply_study(view, parse_document(written or "", Study, "The study"))

    @site.callback(Input("study-download", "n_clicks"), role=Role.ANALYST)
    def save_file(view: View, _clicks: int) -> None:
        study = table.study if (table := _built(view)) else current_study(view)
        download(f"{study.name}.yaml", write_document(study).encode())
