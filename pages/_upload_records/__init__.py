"""Reviewing a folder or zip of routine records before it is imported."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.components import blocks, controls, text
from impactibility.components.blocks import Heading
from impactibility.pages._importing import UploadKind, confirm_bar
from impactibility.pages._site import Site
from impactibility.pages._upload_records import mapping, quality
from impactibility.records.documents import validated
from impactibility.records.extracts.formats import ImportOptions
from impactibility.records.extracts.recognition import SourceFile, is_table, lone_table, matched
from impactibility.records.files import open_table
from impactibility.records.layout import TABLE_WORDS
from impactibility.workspace.datasets import Dataset, Datasets
from impactibility.workspace.record_import import Mappings, add_records
from impactibility.workspace.uploads import Upload
from impactibility.workspace.view import View

_MOST_LISTED = 40
_NO_PEOPLE = (
    "No file lists people yet. Below, choose the file with patient ids and dates of birth, and "
    "take People from it. If one file already has each patient's conditions and outcome, upload "
    "that file alone."
)
_ORDERS = {"": "As the dates show", "yes": "Day first (31/12)", "no": "Month first (12/31)"}
_SYSTEMS = {
    "": "As the files say",
    "ICD10WHO": "ICD-10 (WHO, as in the NHS)",
    "ICD10CM": "ICD-10-CM (United States)",
    "ICD9CM": "ICD-9-CM",
}


def claims(files: Sequence[Path]) -> bool:
    """Several tables, or one that holds both people and their diagnoses, as HES does."""
    if (table := lone_table(files)) is None:
        return any(map(is_table, files))
    try:
        return {"people", "diagnoses"} <= {*matched("", open_table(table), ()).tables}
    except InputError:
        return False


def render(view: View, upload: Upload) -> list[Any]:
    files = mapping.source_files(view, upload)
    has_people = any("people" in file.tables for file in files)
    warnings = [] if has_people else [_NO_PEOPLE]
    unknown = [file.name for file in files if not file.mappings]
    if 0 < len(unknown) < len(files):
        warnings.append(
            f"Left out unless mapped below, as no mapping fits: {text.listed(unknown)}."
        )
    return [
        _answer(files),
        *(blocks.notice(warning, "warning") for warning in warnings),
        blocks.side_by_side(_files(files), _questions(view, files), wide_first=True),
        mapping.editor(view, files),
        confirm_bar(view, upload, ready=has_people),
    ]


def _answer(files: Sequence[SourceFile]) -> Component:
    known = [file for file in files if file.mappings]
    titles = list(dict.fromkeys(each.title for file in known for each in file.mappings))
    if not known:
        return blocks.answer(
            "These files need mapping", "Say what each holds. That is saved for next time."
        )
    share = f"{len(known)} of {text.plural(len(files), 'file')}"
    return blocks.answer(
        f"{share} recognised: {text.listed(titles, most=3)}",
        "Every row is checked on import, and a quality report follows.",
    )


def _files(files: Sequence[SourceFile]) -> Component:
    rows = pd.DataFrame(
        [(f.name, f.title or "Not recognised", _gives(f)) for f in files[:_MOST_LISTED]],
        columns=["name", "mapping", "tables"],
    )
    headings = [Heading("name", "File"), Heading("mapping", "Mapping"), Heading("tables", "Gives")]
    more = len(files) - _MOST_LISTED
    return blocks.card(
        "Files",
        blocks.table(rows, headings, label="Files"),
        blocks.note(f"And {text.count(more)} more.") if more > 0 else None,
    )


def _gives(file: SourceFile) -> str:
    return ", ".join(TABLE_WORDS.get(table, table) for table in file.tables)


def _questions(view: View, files: Sequence[SourceFile]) -> Component:
    given = view.options
    undated = any(feed.is_undated(file.table.columns) for file in files for feed in file.feeds)
    return blocks.card(
        "What the files may not say",
        controls.controls(
            controls.choice("Order of dates", "?day_first", given.get("day_first", ""), _ORDERS),
            controls.choice(
                "Diagnosis codes", "?diagnosis_system", given.get("diagnosis_system", ""), _SYSTEMS
            ),
            controls.words(
                "Last day that the ACG export describes",
                "?markers_date",
                given.get("markers_date", ""),
                hint="Like 2024-12-31. It is then used only for later index dates.",
            )
            if undated
            else None,
        ),
        reading="Nothing is guessed. If the import needs an answer, it stops and asks.",
    )


def create(view: View, upload: Upload, datasets: Datasets, name: str) -> Dataset:
    asked = ("day_first", "diagnosis_system", "markers_date")
    answers: dict[str, Any] = {key: view.options[key] for key in asked if view.options.get(key)}
    answers["mappings"] = Mappings(view.workspace).all()
    return add_records(
        datasets, name, upload.folder, validated(answers, ImportOptions, "The import")
    )


def register(site: Site) -> None:
    mapping.register(site)
    quality.register(site)


KIND = UploadKind(
    title="Routine records",
    description="A folder or zip of people, admissions, diagnoses and more, such as HES, OMOP or "
    "DE-SynPUF.",
    order=20,
    claims=claims,
    offered=lambda files: any(map(is_table, files)),
    render=render,
    create=create,
    dataset_kind="records",
    home="/cohort",
    details=quality.report,
)
