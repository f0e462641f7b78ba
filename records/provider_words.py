"""The words that files use for a clinician's licence, and for the adult and youth scales."""

import pandas as pd

from impactibility.records.cells.words import Distinct

# Tried in order, so that a psychiatric nurse practitioner is not taken for a psychiatrist.
_LICENCES = {
    "Nurse practitioner": r".*\bnurse.*|(pmh|f|a|ar|cr|c)?np( bc)?|aprn|apn|cns",
    "Psychiatrist": r".*psychiatrist.*|psychiatry|physician|md|do",
    "Psychologist": r".*psychologist.*|psychology|phd|psyd|edd|lp",
    "Master's level": r".*(master|social work|counsel|therapist).*|l?[cim]{1,2}sw|l?mft|lpcc?|"
    r"lcpc|lmhc|ma|ms|msc",
}
_SCALES = {"adult": "adults?|a", "youth": r"youth|y|child.*|adolescent|young.*"}


def licences(values: pd.Series) -> pd.Series:
    return _named(values, _LICENCES)


def scales(values: pd.Series) -> pd.Series:
    return _named(values, _SCALES)


def _named(values: pd.Series, patterns: dict[str, str]) -> pd.Series:
    found = Distinct.of(values)
    words = found.words.str.lower().str.replace(".", "").str.replace(r"[\W_]+", " ", regex=True)
    tests = [(words.str.fullmatch(pattern), name) for name, pattern in patterns.items()]
    names = pd.Series(index=words.index, dtype="str").case_when(tests)
    found.refuse(names.isna().to_numpy(), f"one of: {', '.join(patterns).lower()}")
    return found.spread(pd.Categorical(names, categories=list(patterns)))
