"""An extract: a dataset read as a policy needs it, with no outcomes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path

import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.analytics.places import Status
from impactibility.analytics.table import PatientTable
from impactibility.records import patient_history
from impactibility.records.bars import barred_by, barring_columns
from impactibility.records.extracts.opening import stored_report
from impactibility.records.study import Study
from impactibility.workspace.datasets import Dataset, Datasets
from impactibility.workspace.policies import Policy
from impactibility.workspace.studies import patient_table, records_folder, study_table

MOST_ADMISSIONS = 20


@dataclass(frozen=True, eq=False)
class Extract:
    """Records also give who has `died`, and patients' `admissions` as JSON by id."""

    dataset: Dataset
    table: PatientTable
    index_date: date | None = None
    died: frozenset[str] = frozenset()
    admissions: Callable[[pd.Series], Mapping[str, str]] = field(default=lambda ids: {})
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.dataset.name + (f" at {self.index_date}" if self.index_date else "")

    @property
    def why_absent(self) -> str:
        if self.index_date:
            return "No longer meets the study's criteria, or has left the records"
        return "Not in the latest extract"

    @property
    def where_bars_come_from(self) -> str:
        sources = [f"the column '{name}'" for name in barring_columns(self.table)]
        sources += ["the records' dates of death"] if self.index_date else []
        if sources:
            return f"Deaths and opt-outs come from {', '.join(sources)} and the team's own records."
        return (
            "This extract does not say who has died or opted out. Add a column such as "
            "'date_of_death' or 'opted_out', so that they are never offered a place."
        )

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.table.frame[self.table.id])

    @cached_property
    def barred(self) -> dict[str, Status]:
        return barred_by(self.table) | dict.fromkeys(self.died, Status.DIED)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same patients and values, whatever the file's name or order."""
        frame = self.table.frame.sort_index(axis="columns")
        rows = pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy()
        about = [*frame, self.index_date, *sorted(self.died)]
        return sha256(rows.tobytes() + repr(about).encode()).hexdigest()


def open_extract(
    datasets: Datasets, dataset: Dataset, policy: Policy, index_date: date | None = None
) -> Extract:
    """Records go through the policy's own study, by default as late as they allow."""
    if dataset.kind == "patients":
        return Extract(dataset, patient_table(datasets, dataset, ""))
    if dataset.kind != "records" or policy.study is None:
        raise InputError(
            f"'{dataset.name}' is not a patient table, which is what this policy needs as its "
            "extract."
        )
    study = policy.study.changed(index_date=index_date, data_end=None, scoring=True)
    table, folder = (
        study_table(datasets, dataset, study),
        records_folder(datasets.folder(dataset.id)),
    )
    report = stored_report(folder)
    return Extract(
        dataset,
        table,
        table.index_date,
        # A death after the index date counts too: the offer would be made today.
        frozenset(patient_history.deaths(folder).index),
        partial(_admissions, folder, table.study),
        report.quiet_months + report.quiet_practices if report else (),
    )


def _admissions(folder: Path, study: Study, ids: pd.Series) -> dict[str, str]:
    stays = patient_history.admissions(folder, study, ids.tolist())
    stays = stays.groupby("patient_id").head(MOST_ADMISSIONS)
    days = (
        pd.to_datetime(stays[name]).dt.strftime("%Y-%m-%d") for name in ("admitted", "discharged")
    )
    flags = (stays[name].fillna(False).astype(bool) for name in ("preventable", "emergency"))
    names, codes = (
        stays[name].astype("str").fillna("") for name in ("diagnosis_name", "diagnosis")
    )
    diagnoses = (names + " (" + codes + ")").where(names != "", codes)
    columns = [*(day.fillna("") for day in days), diagnoses, *flags]
    listed: dict[str, list] = {patient: [] for patient in ids.tolist()}
    for patient, *stay in zip(
        *(each.tolist() for each in (stays.patient_id, *columns)), strict=True
    ):
        listed[patient].append(stay)
    return {patient: json.dumps(theirs) for patient, theirs in listed.items()}
