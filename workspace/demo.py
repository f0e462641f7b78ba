"""The seeded synthetic population that the dashboard opens on."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from impactibility.analytics.table import Column, PatientTable
from impactibility.workspace.datasets import DEMO, TABLE_FILE, Datasets, save_table

_CONDITIONS = {
    "CKD": (0.14, 0.9),
    "COPD": (0.18, 0.8),
    "ASTH_nogap": (0.07, 0.5),
    "DM_gap": (0.09, 0.7),
    "DM_nogap": (0.22, 0.2),
    "AF": (0.4, 0.2),
    "CAN": (0.2, 0.0),
    "AD": (0.13, 0.1),
}


def ensure_demo(datasets: Datasets) -> None:
    if not datasets.folder(DEMO).exists():
        new = datasets.creating("Demo population", kind="patients", synthetic=True, dataset_id=DEMO)
        with new as (_, folder):
            save_table(_simulate(6000), folder / TABLE_FILE)


def _simulate(size: int) -> PatientTable:
    rng = np.random.default_rng(0)
    frailty = rng.standard_normal(size)
    flags = {
        name: 0.5 * frailty + rng.normal(0, 0.87, size) > -ndtri(share)
        for name, (share, _) in _CONDITIONS.items()
    }
    prior = rng.poisson(np.exp(0.4 * frailty - 0.6))
    logit = (
        sum(flags[name] * effect for name, (_, effect) in _CONDITIONS.items()) + 0.4 * prior - 2.7
    )
    frame = pd.DataFrame(
        {
            "patient_id": [f"D{row:06}" for row in range(size)],
            **flags,
            "age": np.clip(80 + 3 * frailty + rng.normal(0, 6, size), 65, 103).astype(int),
            "prior_admissions": prior,
            "sex": pd.Categorical(rng.choice(["Female", "Male"], size)),
            "practice": pd.Categorical(rng.choice([f"Practice {n:02}" for n in range(30)], size)),
            "vendor_score": expit(logit + rng.normal(0, 0.4, size)),
            "preventable_admission": pd.array(rng.random(size) < expit(logit), dtype="boolean"),
        }
    )
    roles = {"patient_id": "id", "vendor_score": "score", "preventable_admission": "outcome"}
    roles |= dict.fromkeys(flags, "condition")
    columns = [{"name": name, "role": roles.get(name, "attribute")} for name in frame]
    return PatientTable(frame, tuple(map(Column.model_validate, columns)))
