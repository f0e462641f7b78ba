"""Reviewing questionnaires, visits and eligibility before they are imported."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.analytics.providers.instruments import INSTRUMENTS
from impactibility.components import blocks, controls, text
from impactibility.components.blocks import Heading
from impactibility.pages._importing import UploadKind, confirm_bar
from impactibility.pages._providers.frame import EFFECTIVENESS
from impactibility.records.files import open_table
from impactibility.records.provider_files import Kind, matched, recognise
from impactibility.workspace import provider_data
from impactibility.workspace.datasets import Dataset, Datasets
from impactibility.workspace.uploads import Upload
from impactibility.workspace.view import View

_ORDERS = {
    None: "As the dates show",
    "day": "Day first (31/12/2024)",
    "month": "Month first (12/31/2024)",
}


def _kind(path: Path) -> Kind | None:
    try:
        return recognise(open_table(path).columns)
    except InputError:
        return None


def claims(files: Sequence[Path]) -> bool:
    """Routine records can hold a file that looks like one of these, among many that do not."""
    kinds = list(map(_kind, files))
    return bool({"questionnaires", "visits"} & set(kinds)) and 2 * kinds.count(None) <= len(kinds)


def render(view: View, upload: Upload) -> list[Any]:
    kinds = {path: _kind(path) for path in upload.files}
    found = set(kinds.values())
    views = ["effectiveness"] * ("questionnaires" in found) + ["efficiency"] * ("visits" in found)
    faults = []
    if None in found:
        faults.append("Upload the files again, without those that are not recognised.")
    if "visits" in found and "eligibility" not in found:
        faults.append("Visits need eligibility (patient_id, start, end). Upload them together.")
    return [
        blocks.answer(f"These files compare providers on {text.listed(views)}"),
        *(blocks.notice(fault, "warning") for fault in faults),
        blocks.card(
            "How they are read",
            _files(kinds),
            _choices(view, "questionnaires" in found),
            reading="Other columns are kept as possible case mix, except names and other details.",
        ),
        confirm_bar(view, upload, ready=not faults),
    ]


def _files(kinds: dict[Path, Kind | None]) -> Component:
    def columns(path: Path, kind: Kind) -> str:
        pairs = matched(open_table(path).columns, kind).items()
        return ", ".join(name if name == given else f"{given} as {name}" for name, given in pairs)

    rows = [
        (path.name, (kind or "not recognised").capitalize(), columns(path, kind) if kind else "")
        for path, kind in list(kinds.items())[:40]
    ]
    titles = ["File", "Holds", "Columns understood"]
    headings = [Heading(title, title) for title in titles]
    return blocks.table(pd.DataFrame(rows, columns=titles), headings, label="Files")


def _choices(view: View, has_scores: bool) -> Component:
    titles = {None: "Choose later"} | {key: each.title for key, each in INSTRUMENTS.items()}
    scores = controls.choice("Questionnaire", "?instrument", view.options.get("instrument"), titles)
    order = controls.choice("Order of dates", "?first", view.options.get("first"), _ORDERS)
    return controls.controls(scores if has_scores else None, order)


def create(view: View, upload: Upload, datasets: Datasets, name: str) -> Dataset:
    return provider_data.add_provider_files(
        datasets,
        name,
        upload.files,
        day_first={"day": True, "month": False}.get(view.options.get("first", "")),
        instrument=INSTRUMENTS.get(view.options.get("instrument", "")),
    )


def details(view: View, dataset: Dataset) -> Component | None:
    workspace = view.workspace
    notes = provider_data.ProviderData(workspace.datasets, workspace.cache, dataset).about.notes
    return blocks.card(f"Notes on {dataset.name}", *map(blocks.note, notes)) if notes else None


KIND = UploadKind(
    title="Provider data",
    description="Questionnaire scores, or visits with eligibility, to compare clinicians.",
    order=10,
    claims=claims,
    render=render,
    create=create,
    dataset_kind=provider_data.KIND,
    home=EFFECTIVENESS,
    details=details,
)
