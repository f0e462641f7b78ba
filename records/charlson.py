"""The Charlson comorbidity index, from the ICD codes of Quan et al. (2005)."""

from typing import Literal

import numpy as np
import pandas as pd

from impactibility.analytics.values import Counts

Weighting = Literal["original", "quan2011"]
# Charlson's weight of 1987, and Quan's of 2011.
WEIGHTS = {
    "myocardial_infarction": (1, 0),
    "heart_failure": (1, 2),
    "peripheral_vascular": (1, 0),
    "cerebrovascular": (1, 0),
    "dementia": (1, 2),
    "chronic_pulmonary": (1, 1),
    "rheumatic": (1, 1),
    "peptic_ulcer": (1, 0),
    "mild_liver": (1, 2),
    "diabetes_uncomplicated": (1, 0),
    "diabetes_complicated": (2, 1),
    "hemiplegia": (2, 2),
    "renal": (2, 1),
    "malignancy": (2, 2),
    "severe_liver": (3, 4),
    "metastatic_tumour": (6, 6),
    "aids_hiv": (6, 4),
}
