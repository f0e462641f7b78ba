"""How one column of a cohort becomes numbers, the same way for any later patients."""

import numpy as np
import pandas as pd

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.errors import InputError
from impactibility.analytics.names import mid_sentence
from impactibility.analytics.values import Floats, Mask, Value

RAREST_LEVEL = 11
MOST_LEVELS = 50


class Term(Value):
    """One column of the design matrix.

    With `level`, whether the patient is in that category; with `unknown`, whether their value is
    missing or in none of the predictor's levels; otherwise the number itself, to a `power`.
    """

    level: str | None = None
    unknown: bool = False
    power: float = 1


class Predictor(Value):
    """A number or yes/no, with `typical` standing in where it is missing, or a category, whose
    `levels` begin with the reference. Numbers above `cap` count as `cap`."""

    column: str
    terms: tuple[Term, ...] = (Term(),)
    typical: float = 0
    levels: tuple[str, ...] = ()
    cap: float | None = None

    @classmethod
    def learn(cls, cohort: Cohort, column: str) -> "Predictor":
        values = cohort.column(column)
        if values.dtype.kind == "O":
            levels = _common_levels(values)
            terms = [Term(level=level) for level in levels[1:]]
            unknown = bool(levels and (_level_numbers(values, levels) < 0).any())
            learnt = cls(column=column, terms=tuple(terms), levels=levels)
        else:
            numbers = _numbers(values)
            known = np.isfinite(numbers)
            unknown = not known.all()
            mean = float((numbers[known] if unknown else numbers).mean()) if known.any() else 0.0
            learnt = cls(column=column, typical=round(mean) if values.dtype.kind == "b" else mean)
        return learnt.changed(terms=(*learnt.terms, Term(unknown=True))) if unknown else learnt

    def values(self, cohort: Cohort) -> list[np.ndarray]:
        """An array for each term."""
        known, unknown = self._read(cohort)
        return [
            unknown
            if term.unknown
            else known == self.levels.index(term.level)
            if term.level is not None
            else known
            if term.power == 1
            else np.maximum(known, 0) ** term.power
            for term in self.terms
        ]

    def typical_values(self) -> Floats:
        """Each term for a patient with the typical value, or in the reference category."""
        return np.array(
            [0 if t.unknown or t.level is not None else self.typical**t.power for t in self.terms]
        )

    def guessed(self, cohort: Cohort) -> Mask:
        """Patients whose value is missing or new, where the fit met no such patient."""
        unknown = self._read(cohort)[1]
        return np.zeros_like(unknown) if self._expects_unknown else unknown

    def describe(self, term: Term, label: str) -> str:
        if term.unknown:
            return f"{label}: {'other or missing' if self.levels else 'missing'}"
        if term.level is not None:
            return f"{label}: {term.level} (against {self.levels[0]})"
        return label + {1: "", 2: ", squared", 0.5: ", square root"}[term.power]

    def phrases(self, cohort: Cohort, rows: np.ndarray) -> np.ndarray:
        """What these patients' values are, in words."""
        label = cohort.labels[cohort.table.find(self.column)]
        codes, found = pd.factorize(cohort.column(self.column).take(rows))
        said = [_phrase(label, value) for value in found]
        return np.array([*said, f"{label} not recorded"], dtype=object)[codes]

    @property
    def _expects_unknown(self) -> bool:
        return any(term.unknown for term in self.terms)

    def _read(self, cohort: Cohort) -> tuple[np.ndarray, Mask]:
        values = cohort.column(self.column)
        known, unknown = self._convert(values)
        if unknown.all() and len(values) and not self._expects_unknown:
            self._require_some(cohort)
        return known, unknown

    def _convert(self, values: pd.Series) -> tuple[np.ndarray, Mask]:
        if self.levels:
            numbers = _level_numbers(values, self.levels)
            return numbers, numbers < 0
        if values.dtype.kind == "O" and values.notna().any():
            raise InputError(
                f"The model needs numbers or yes/no in column '{self.column}', but it holds text."
            )
        numbers = _numbers(values)
        unknown = ~np.isfinite(numbers)
        if unknown.any():
            numbers = np.where(unknown, self.typical, numbers)
        return numbers if self.cap is None else np.minimum(numbers, self.cap), unknown

    def _require_some(self, cohort: Cohort) -> None:
        if self._convert(cohort.table.frame[cohort.table.find(self.column)])[1].all():
            wanted = f"any of {', '.join(self.levels[:5])}" if self.levels else "a value"
            raise InputError(
                f"The model needs column '{self.column}', but no patient has {wanted} there. "
                "Supply it, or fit the model without it."
            )


def _numbers(values: pd.Series) -> np.ndarray:
    """Dates count in years. Plain yes/no and whole numbers are not copied."""
    if values.dtype.kind == "M":
        values = (values - pd.Timestamp(0, tz=values.dt.tz)) / pd.Timedelta(days=365.25)
    if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
        return values.to_numpy() if values.dtype.kind == "b" else values.to_numpy(float)
    return values.astype("Float64").to_numpy(float, na_value=np.nan)


def _common_levels(values: pd.Series) -> tuple[str, ...]:
    counts = values.value_counts()
    common = sorted((-n, str(level)) for level, n in counts[counts >= RAREST_LEVEL].items())
    return tuple(level for _, level in common[:MOST_LEVELS])


def _level_numbers(values: pd.Series, levels: tuple[str, ...]) -> np.ndarray:
    """Each value's place in `levels`, or -1. Another file may spell it in another case."""
    place = {level.casefold(): n for n, level in reversed(list(enumerate(levels)))}
    place |= {level: n for n, level in enumerate(levels)}
    codes, found = pd.factorize(values)
    names = (f"{value:.15g}" if isinstance(value, float) else str(value) for value in found)
    return np.array([*(place.get(n, place.get(n.casefold(), -1)) for n in names), -1])[codes]


def _phrase(label: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return label if value else f"Not: {mid_sentence(label)}"
    if isinstance(value, pd.Timestamp):
        return f"{label} {value:%Y-%m-%d}"
    return f"{label}: {round(value, 2):,.10g}" if isinstance(value, float) else f"{label}: {value}"
