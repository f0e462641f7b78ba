"""The ways in which files say yes and no."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from impactibility.analytics.errors import InputError
from impactibility.analytics.values import Value
from impactibility.records.cells.words import Distinct, shortened

# Answers that are neither yes nor no, in a column that otherwise holds only those.
UNKNOWN_WORDS = ("u", "unk", "unknown", "not known", "not recorded", "missing", "don't know")


class Coding(Value):
    """Which values mean yes, no and unknown, each as `spelling` gives it."""

    yes: tuple[str, ...]
    no: tuple[str, ...]
    unknown: tuple[str, ...] = UNKNOWN_WORDS

    @model_validator(mode="after")
    def _no_value_means_both(self) -> Self:
        if set(self.yes) & set(self.no):
            raise ValueError("a value cannot mean both yes and no")
        return self

    def covers(self, levels: set[str]) -> bool:
        return levels <= {*self.yes, *self.no, *self.unknown}


ZERO_ONE = Coding(yes=("1",), no=("0",))
# The convention of CMS and of most surveys. Some files mean the reverse, so it is always noted.
ONE_TWO = Coding(yes=("1",), no=("2",))
# ACG condition markers: not present; by diagnosis, by drug, by both, by treatment.
ACG = Coding(yes=("icd", "rx", "bth", "trt"), no=("np",))
WORDS = Coding(
    yes=("1", "y", "yes", "t", "true", "si", "sì", "sí", "vero", "ja", "wahr", "oui", "vrai"),
    no=("0", "n", "no", "f", "false", "falso", "nein", "nee", "falsch", "non", "faux"),
)
STANDARD_CODINGS = (ZERO_ONE, ONE_TWO, WORDS, ACG)


def spelling(words: pd.Series) -> pd.Series:
    """One spelling for 'Yes' and 'YES', and one for 1, 1.0 and 1,00."""
    return words.str.lower().str.replace(r"^(-?[0-9]+)[.,]0+(e\+?0+)?$", r"\1", regex=True)


def levels(values: pd.Series) -> set[str]:
    if values.dtype.kind in "iu" and not values.hasnans and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low <= 1:
            return {str(low), str(high)}
    return set(spelling(Distinct.of(values.drop_duplicates()).words).dropna())


def propose_coding(values: pd.Series) -> Coding | None:
    """The standard coding that explains every value, if there is one."""
    if values.dtype.kind == "b":
        return WORDS
    if len(levels(values.iloc[:200])) > 20:
        return None
    found = levels(values)
    if found <= set(UNKNOWN_WORDS):
        return None
    return next((coding for coding in STANDARD_CODINGS if coding.covers(found)), None)


def yes_no(values: pd.Series, coding: Coding | None = None, *, strict: bool = True) -> pd.Series:
    """Nullable `boolean`: a missing or unknown value is neither yes nor no."""
    coding = coding or propose_coding(values) or WORDS
    if values.dtype.kind == "b" and coding in STANDARD_CODINGS:
        return values.astype("boolean")
    if (
        values.dtype.kind in "iu"
        and coding in (ZERO_ONE, ONE_TWO)
        and coding.covers(levels(values))
    ):
        return (values == 1).astype("boolean")
    found = Distinct.of(values)
    words = spelling(found.words)
    yes, no = words.isin(coding.yes).to_numpy(), words.isin(coding.no).to_numpy()
    if strict:
        found.refuse(~(yes | no | words.isin(coding.unknown).to_numpy()), "yes or no")
    # The last place is for the code -1, a missing value.
    meaning = np.append(yes + 2 * ~(yes | no), 2).astype(np.int8)[found.codes]
    answers = pd.arrays.BooleanArray(meaning == 1, meaning == 2)
    return pd.Series(answers, index=values.index, name=values.name)


def coding_for(values: pd.Series, yes: tuple[str, ...]) -> Coding:
    """The coding in which these values mean yes, and the column's other values no."""
    found, chosen = levels(values), tuple(spelling(pd.Series(yes, dtype="str").str.strip()))
    for given, word in zip(yes, chosen, strict=True):
        if word not in found:
            raise InputError(
                f"Column '{values.name}' never has the value '{given}'. It has {listed(found)}."
            )
    return Coding(yes=chosen, no=tuple(sorted(found - {*chosen, *UNKNOWN_WORDS})))


def listed(words: set[str]) -> str:
    shown = ", ".join(f"'{shortened(word)}'" for word in sorted(words)[:8]) or "no values"
    return shown + (f" and {len(words) - 8:,} more" if len(words) > 8 else "")
