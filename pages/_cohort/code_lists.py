"""Viewing and replacing a study's code lists, and adding conditions and outcomes from new ones."""

import re
from base64 import b64decode
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.components import blocks, controls
from impactibility.pages._cohort.editing import apply_study, current_study, text_box
from impactibility.pages._site import Site
from impactibility.records import code_files
from impactibility.records.codes import CodeList, shipped_lists
from impactibility.records.documents import validated
from impactibility.records.layout import DIAGNOSIS_SYSTEMS
from impactibility.records.study import Study
from impactibility.workspace.accounts import Role
from impactibility.workspace.view import View

_NEW = "new"
_MOST_BYTES = 5_000_000
_USES = {
    "principal": "An outcome: an admission with this principal diagnosis",
    "codes": "An outcome: an admission with this in any position",
    "condition": "A condition",
    "criterion": "A condition that every patient must have",
}


def viewer(view: View, study: Study) -> Component:
    lists = study.lists
    names = {name: lists[name].label or name for name in study.lists_used}
    names = dict(sorted(names.items(), key=lambda item: item[1])) | {_NEW: "A new list…"}
    chosen = view.options.get("codes", "")
    chosen = chosen if chosen in names else next(iter(names))
    codes = None if chosen == _NEW else lists[chosen]
    actions = [
        blocks.button("Use these codes", "codes-apply", primary=True),
        blocks.button("Restore the shipped list", "codes-restore")
        if chosen in study.code_lists and chosen in shipped_lists()
        else None,
        # The label names the file input, which Dash leaves without a name.
        html.Label(
            dcc.Upload(
                html.Span("Fill from a file", className="btn btn-outline-primary"),
                id="codes-file",
                disable_click=True,
            )
        ),
    ]
    return blocks.folded(
        "Code lists",
        controls.controls(controls.choice("Code list", "?codes", chosen, names), *_naming(codes)),
        dcc.Store(id="codes-name", data=chosen),
        text_box("Codes", "codes-text", code_files.as_text(codes) if codes else "", rows=8),
        blocks.note(f"Source: {codes.source}.") if codes and codes.source else None,
        blocks.note(
            "Start each system on a new line, like 'ICD10: I50 I11.0'. The systems are ICD9CM, "
            "ICD10CM, ICD10WHO, ICD10 (both) and ATC. I50 is every code that starts so, =428.0 "
            "that code alone, F40-F48 a range, and !N06AA09 takes a code out. A file needs the "
            "columns 'system' and 'code'. No clinician has reviewed the shipped lists."
        ),
        html.Div(actions, className="actions"),
        start_open="codes" in view.options,
    )


def _naming(codes: CodeList | None) -> list[Component]:
    """Always drawn, since the callback reads them, but seen only for a new list."""
    uses = [{"value": use, "label": words} for use, words in _USES.items()]
    fields = [
        controls.field("Name", dbc.Input(id="codes-label", value="", maxlength=60)),
        controls.field("Use it as", dbc.Select(id="codes-use", options=uses, value="principal")),
    ]
    return [html.Div(field, hidden=codes is not None) for field in fields]


def with_new_list(study: Study, label: str, use: str, written: str) -> tuple[Study, str]:
    name = "_".join(re.findall("[a-z0-9]+", label.lower()))
    if not name[:1].isalpha() or use not in _USES:
        raise InputError("Give the new list a name that starts with a letter from A to Z.")
    key, codes = f"own_{name}", code_files.from_text(written, label)
    settings: dict[str, Any] = dict(study) | {"code_lists": study.code_lists | {key: codes}}
    item = {"name": name, "label": label}
    if use in ("principal", "codes"):
        settings["outcomes"] = [*study.outcomes, item | {use: key, "day_case": False}]
    else:
        diagnosed = any(codes.patterns(system) for system in DIAGNOSIS_SYSTEMS)
        evidence = {"diagnoses": key} if diagnosed else {}
        evidence |= {"drugs": key} if codes.codes.keys() - {*DIAGNOSIS_SYSTEMS, "ICD10"} else {}
        settings["conditions"] = [
            *study.conditions,
            item | evidence | {"hidden": use == "criterion"},
        ]
        settings["criteria"] = [*study.criteria, *([{"column": name}] * (use == "criterion"))]
    return validated(settings, Study, "The study"), key


def register(site: Site) -> None:
    @site.callback(
        Input("codes-apply", "n_clicks"),
        State("codes-name", "data"),
        *(State(f"codes-{part}", "value") for part in ("text", "label", "use")),
        role=Role.ANALYST,
    )
    def replace(view: View, _clicks: int, name: str, written: str, label: str, use: str) -> None:
        study = current_study(view)
        if name in study.lists_used:
            codes = code_files.from_text(written or "", study.lists[name].label)
            study = study.changed(code_lists=study.code_lists | {name: codes})
        else:
            study, name = with_new_list(study, (label or "").strip(), use, written or "")
        apply_study(view, study, codes=name)

    @site.callback(
        Input("codes-restore", "n_clicks"), State("codes-name", "data"), role=Role.ANALYST
    )
    def restore(view: View, _clicks: int, name: str) -> None:
        study = current_study(view)
        kept = {key: codes for key, codes in study.code_lists.items() if key != name}
        apply_study(view, study.changed(code_lists=kept), codes=name)

    @site.callback(
        Output("codes-text", "value"),
        Input("codes-file", "contents"),
        State("codes-file", "filename"),
        role=Role.ANALYST,
        signed_in=True,
    )
    def fill(_view: View, contents: str | None, filename: str) -> Any:
        if not contents:
            return no_update
        if len(contents) > _MOST_BYTES * 4 / 3:
            raise InputError(f"A code list's file may hold {_MOST_BYTES // 10**6} MB at most.")
        with TemporaryDirectory() as folder:
            file = Path(folder, "codes" + re.sub(r"[^.\w]", "", Path(filename).suffix)[:10])
            file.write_bytes(b64decode(contents.partition(",")[2]))
            return code_files.from_table(file)
