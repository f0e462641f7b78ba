"""Code lists: which diagnosis and drug codes stand for a clinical idea."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import field_validator

from impactibility.analytics.values import Mask, Value
from impactibility.records.documents import Version, read_document

# ICD10 in a list stands for both variants. A code's system is never guessed from its spelling:
# E880 is a fall in ICD-9 and a metabolic disorder in ICD-10.
_BOTH_ICD10 = ("ICD10CM", "ICD10WHO")
_SYSTEM_SPELLINGS = {"ICD9": "ICD9CM", "9": "ICD9CM", "WHOICD10": "ICD10WHO"}
_SHAPES = {
    "ICD9CM": "[0-9]{3,5}|V[0-9]{2,4}|E[0-9]{3,4}",
    "ICD10CM": "[A-Z][0-9][A-Z0-9]{1,5}",
    "ICD10WHO": "[A-Z][0-9]{2,3}",
    "ATC": "[A-Z][0-9]{2}[A-Z]{0,2}[0-9]{0,2}",
}
_PATTERN = re.compile(r"!?(=?[A-Z0-9?]{1,40}|[A-Z0-9]{1,40}-[A-Z0-9]{1,40})")


class CodeList(Value):
    """`codes` holds, for each system, patterns separated by spaces.

    `I50` is every code that starts so, `=4280` that code alone, `F40-F48` a range of such
    beginnings, and `!N06AA09` takes codes out again. `?` is any one character.
    """

    label: str = ""
    source: str = ""
    codes: dict[str, str]

    @field_validator("codes")
    @classmethod
    def _tidy(cls, codes: dict[str, str]) -> dict[str, str]:
        tidy: dict[str, list[str]] = {}
        for system, text in codes.items():
            if patterns := [_pattern(word, system) for word in re.findall(r"[^\s,;]+", text)]:
                tidy.setdefault(system_name(system), []).extend(patterns)
        if not tidy:
            raise ValueError("a code list needs at least one code")
        return {system: " ".join(dict.fromkeys(patterns)) for system, patterns in tidy.items()}

    def patterns(self, system: str) -> list[str]:
        shared = self.codes.get("ICD10", "") if system in _BOTH_ICD10 else ""
        return f"{self.codes.get(system, '')} {shared}".split()

    def matches(self, system: str, codes: pd.Series) -> Mask:
        """Which of these codes, as `normalise` spells them, are in the list."""
        patterns = self.patterns(system)
        taken_out = [pattern[1:] for pattern in patterns if pattern[0] == "!"]
        included = [pattern for pattern in patterns if pattern[0] != "!"]
        return _any_match(included, codes) & ~_any_match(taken_out, codes)


class _Collection(Value):
    format: Version = 1
    lists: dict[str, CodeList]


@cache
def shipped_lists() -> Mapping[str, CodeList]:
    files = sorted((Path(__file__).parent / "codelists").glob("*.yaml"))
    collections = (read_document(file, _Collection) for file in files)
    return {name: codes for found in collections for name, codes in found.lists.items()}


def system_name(spelling: str) -> str:
    """'icd-10-cm' is ICD10CM."""
    name = re.sub(r"[^A-Z0-9]", "", unicodedata.normalize("NFKC", spelling).upper())
    return _SYSTEM_SPELLINGS.get(name, name)


def normalise(system: str, codes: pd.Series) -> pd.Series:
    """Upper case, with no dots or spaces."""
    codes = codes.astype("str")
    if system == "ICD9CM":
        # A spreadsheet turns 038.9 (sepsis) into 38.9, which must not become 389 (hearing loss).
        codes = codes.str.replace(r"^([0-9])(\.|$)", r"0\1\2", regex=True)
        codes = codes.str.replace(r"^([0-9]{2})(\.|$)", r"0\1\2", regex=True)
    plain = codes.str.upper().str.replace(r"[^A-Z0-9]", "", regex=True)
    if system == "ICD10WHO":
        # The NHS pads short codes with X and adds site and dagger marks. In ICD-10-CM they count.
        return plain.str.slice(0, 4).str.replace(r"^(...)X$", r"\1", regex=True)
    return plain


def plain_codes(vocabulary: pd.DataFrame) -> pd.Series:
    """Each row's `code`, normalised for its `system`."""
    plain = vocabulary["code"].astype("str")
    for system, rows in vocabulary.groupby("system").indices.items():
        plain.iloc[rows] = normalise(system, plain.iloc[rows]).array
    return plain


def well_formed(vocabulary: pd.DataFrame) -> pd.Series:
    """Whether each row's `code` could be of its `system`. An NDC number is no ATC code."""
    plain, fits = plain_codes(vocabulary), pd.Series(True, vocabulary.index)
    for system, shape in _SHAPES.items():
        fits &= (vocabulary["system"] != system) | plain.str.fullmatch(shape)
    return fits


def classify(vocabulary: pd.DataFrame, lists: Mapping[str, CodeList]) -> pd.DataFrame:
    """For each row's `system` and `code`, a yes/no column for each list."""
    found = np.zeros((len(vocabulary), len(lists)), dtype=bool)
    for system, rows in vocabulary.groupby("system").indices.items():
        codes = normalise(system, vocabulary["code"].iloc[rows])
        for column, listed in enumerate(lists.values()):
            found[rows, column] = listed.matches(system, codes)
    return pd.DataFrame(found, columns=list(lists), index=vocabulary.index)


def _pattern(word: str, system: str) -> str:
    pattern = word.upper().replace(".", "").rstrip("*%").replace("–", "-")
    if not _PATTERN.fullmatch(pattern):
        raise ValueError(f"'{word[:40]}' is not a code. Write codes like I50, =428.0 or F40-F48")
    first, _, last = pattern.lstrip("!").partition("-")
    if last and (len(first) != len(last) or first > last):
        raise ValueError(f"the range '{word}' needs ends of equal length, the lower first")
    padded = system_name(system) in ("ICD10", "ICD10WHO") and re.fullmatch(r"[!=]*\w{3}X", pattern)
    return pattern[:-1] if padded else pattern


def _any_match(patterns: Iterable[str], codes: pd.Series) -> Mask:
    found = np.zeros(len(codes), dtype=bool)
    beginnings = []
    for pattern in patterns:
        first, _, last = pattern.partition("-")
        if last:
            start = codes.str.slice(0, len(first))
            found |= (start.between(first, last) & (start.str.len() == len(first))).to_numpy(bool)
        else:
            beginnings.append(f"{first[1:]}$" if first[0] == "=" else first)
    if beginnings:
        found |= codes.str.match(f"(?:{'|'.join(beginnings).replace('?', '.')})").to_numpy(bool)
    return found
