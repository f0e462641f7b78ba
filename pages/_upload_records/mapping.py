"""Mapping a file of records to the plain layout by hand."""

from collections.abc import Sequence
from typing import Any

import dash_bootstrap_components as dbc
import pandas as pd
from dash import ALL, Input, State, ctx, html
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.analytics.names import plain_name
from impactibility.components import blocks, controls
from impactibility.components.blocks import Heading
from impactibility.pages._cohort.editing import text_box
from impactibility.pages._importing import IMPORT_PATH, upload_of
from impactibility.pages._site import Site, download, go, redraw, tell
from impactibility.records.documents import parse_document, write_document
from impactibility.records.extracts import editing
from impactibility.records.extracts.formats import RecordFormat
from impactibility.records.extracts.recognition import SourceFile, recognise
from impactibility.records.layout import DIAGNOSIS_SYSTEMS, REQUIRED, SETTINGS, TABLE_WORDS, TABLES
from impactibility.workspace.accounts import Role
from impactibility.workspace.record_import import Mappings
from impactibility.workspace.uploads import Upload
from impactibility.workspace.view import View

_CONSTANTS = {
    "system": (*DIAGNOSIS_SYSTEMS, "ATC", "BNF", "NDC"),
    "setting": SETTINGS,
    "position": ("1",),
}
_LABELS = {
    "position": "Position (1 is principal)",
    "known_from": "First known on",
    "rub": "ACG resource utilisation band",
    "acg_probability": "ACG probability of admission",
}


def source_files(view: View, upload: Upload) -> list[SourceFile]:
    return recognise(upload.folder, Mappings(view.workspace).all()) if upload.files else []


def editor(view: View, files: Sequence[SourceFile]) -> Component | None:
    if not files:
        return None
    file, table = _chosen(view, files)
    names = {str(place): each.name for place, each in enumerate(files)}
    own = _own_mapping(view, file)
    actions = [
        blocks.button("Save mapping", "mapping-save", primary=True),
        blocks.button("Download it", "mapping-download", symbol="download") if own else None,
        blocks.button("Forget it", "mapping-forget") if own else None,
    ]
    folded = blocks.folded(
        "Map a file's columns",
        controls.controls(
            controls.choice("File", "?file", str(files.index(file)), names),
            controls.choice(
                "Rows to take from it",
                "?table",
                table,
                {name: TABLE_WORDS.get(name, name).capitalize() for name in TABLES},
            ),
        ),
        _fields(file, table),
        blocks.note(
            "A translation reads like '1=Male, 2=Female' or '2*=yes, *=no', where * is any text. "
            "A file may give several kinds of row: save each in turn. The mapping is kept, and "
            "fits any later file with the same columns."
        ),
        html.Div(actions, className="actions"),
        blocks.folded(
            "The mapping as a file",
            text_box(
                "Mapping file",
                "mapping-text",
                write_document(file.mappings[0]) if file.mappings else "",
                rows=14,
            ),
            html.Div(blocks.button("Save this text", "mapping-text-save")),
        ),
        start_open=not file.mappings or bool({"file", "table"} & view.options.keys()),
    )
    return blocks.card(None, folded)


def _chosen(view: View, files: Sequence[SourceFile]) -> tuple[SourceFile, str]:
    by_place = {str(place): file for place, file in enumerate(files)}
    waiting = next((file for file in files if not file.mappings), files[0])
    file = by_place.get(view.options.get("file", ""), waiting)
    table = view.options.get("table", "")
    return file, table if table in TABLES else next(iter(file.tables), "people")


def _own_mapping(view: View, file: SourceFile) -> RecordFormat | None:
    return next((each for each in Mappings(view.workspace).all() if each in file.mappings), None)


def _fields(file: SourceFile, table: str) -> Component:
    columns = {f"{editing.COLUMN}{name}": name for name in file.table.columns}
    rows = []
    for field, (choice, translation) in editing.current_choices(file, table).items():
        label = _LABELS.get(field) or plain_name(field)
        options = {editing.NONE: "Not in this file"}
        options |= {editing.KEEP: "As the mapping file has it"} if choice == editing.KEEP else {}
        options |= {f"{editing.CONSTANT}{v}": f"Always {v}" for v in _CONSTANTS.get(field, ())}
        listed = [{"value": value, "label": name} for value, name in (options | columns).items()]
        select = dbc.Select(id={"mapping-column": field}, options=listed, value=choice, size="sm")
        words = dbc.Input(id={"mapping-values": field}, value=translation, size="sm")
        needed = " (needed)" if field in REQUIRED[table] else ""
        rows.append(
            (
                label + needed,
                _named(f"Column for {label}", select),
                _named(f"Translation for {label}", words),
            )
        )
    headings = [Heading(name, name) for name in ("Field", "Column", "Translation")]
    frame = pd.DataFrame(
        {h.name: _cells(cells) for h, cells in zip(headings, zip(*rows, strict=True), strict=True)}
    )
    return blocks.table(frame, headings, label="Columns")


def _cells(cells: Sequence[Any]) -> pd.Series:
    """A component has a length, so pandas would otherwise unpack it."""
    return pd.Series(dict(enumerate(cells)), dtype=object)


def _named(name: str, control: Component) -> Component:
    return html.Label([html.Span(name, className="visually-hidden"), control], className="w-100")


def register(site: Site) -> None:
    def declare(*dependencies: Any) -> Any:
        return site.callback(*dependencies, role=Role.ANALYST, signed_in=True)

    def chosen(view: View) -> tuple[list[SourceFile], SourceFile, str]:
        files = source_files(view, upload_of(view))
        return files, *_chosen(view, files)

    def keep(view: View, file: SourceFile, mapping: RecordFormat) -> None:
        if not any(mapping.fits(name, file.table.columns) for name in file.name.split("/")[-2:]):
            raise InputError(f"That mapping does not fit '{file.name}'. Check its column names.")
        if earlier := _own_mapping(view, file):
            Mappings(view.workspace).forget(earlier)
        Mappings(view.workspace).save(mapping)
        tell(f"The mapping of {file.name} is saved.")
        options = {k: v for k, v in view.options.items() if k not in ("file", "table")}
        redraw() if options == view.options else go(view.link(IMPORT_PATH, **options))

    @declare(
        Input("mapping-save", "n_clicks"),
        State({"mapping-column": ALL}, "value"),
        State({"mapping-values": ALL}, "value"),
    )
    def save(view: View, _clicks: int, picked: list[str], translations: list[str]) -> None:
        files, file, table = chosen(view)
        fields = [box["id"]["mapping-column"] for box in ctx.states_list[0]]
        given = zip(fields, picked, translations, strict=True)
        choices = {field: (choice or editing.NONE, words or "") for field, choice, words in given}
        keep(view, file, editing.with_choices(file, table, choices, files))

    @declare(Input("mapping-text-save", "n_clicks"), State("mapping-text", "value"))
    def save_text(view: View, _clicks: int, written: str | None) -> None:
        keep(view, chosen(view)[1], parse_document(written or "", RecordFormat, "The mapping"))

    @declare(Input("mapping-download", "n_clicks"))
    def save_file(view: View, _clicks: int) -> None:
        if mapping := _own_mapping(view, chosen(view)[1]):
            download("mapping.yaml", write_document(mapping).encode())

    @declare(Input("mapping-forget", "n_clicks"))
    def forget(view: View, _clicks: int) -> None:
        if mapping := _own_mapping(view, chosen(view)[1]):
            Mappings(view.workspace).forget(mapping)
        redraw()
