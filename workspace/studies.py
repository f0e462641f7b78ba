"""The patient table that a dataset gives."""

from impactibility.analytics.table import PatientTable
from impactibility.workspace.datasets import TABLE_FILE, Dataset, Datasets, load_table


def patient_table(datasets: Datasets, dataset: Dataset, study: str) -> PatientTable:
    """`study` identifies one unchanging definition; empty is the dataset's default."""
    return load_table(datasets.folder(dataset.id) / TABLE_FILE)
