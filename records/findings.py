"""What reading a column in a given way would give, for the user to check before importing."""

import numpy as np
import pandas as pd

from impactibility.analytics.errors import InputError
from impactibility.analytics.values import Value
from impactibility.records import damage, repeats, roles
from impactibility.records.cells.codings import spelling
from impactibility.records.cells.words import Distinct, shortened
from impactibility.records.importing import patient_ids
from impactibility.records.mapping import Mapping, Reading
from impactibility.records.ordering import in_id_order
from impactibility.records.questions import Question, question_for
from impactibility.records.raw import RawTable

MOST_LEVELS = 40


class Level(Value):
    spelling: str
    shown: str
    rows: int


class Finding(Value):
    """`problem` stops the import; `warnings` do not. `levels` are listed only where they are few.

    `doubt` is what the column's own values leave open, even if its reading has since settled it.
    """

    summary: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()
    doubt: Question | None = None
    levels: tuple[Level, ...] = ()
    empty: int = 0
    conflicting: bool = False


def examine(raw: RawTable, reading: Reading) -> Finding:
    finding = Finding()
    try:
        if reading.role == "id":
            return _of_ids(raw, reading)
        if reading.role == "ignore":
            return finding
        written = raw.column(reading.name)
        finding = _levels(written) if reading.kind == "yes_no" else finding
        doubt = question_for(raw, reading.changed(day_first=None, decimal=None))
        finding = finding.changed(doubt=doubt)
        values = reading.read(written)
        return finding.changed(summary=_summary(values), warnings=tuple(damage.of(reading, values)))
    except InputError as error:
        return finding.changed(problem=str(error))


def _levels(written: pd.Series) -> Finding:
    found = Distinct.of(written)
    if len(found.words) > 3 * MOST_LEVELS:
        return Finding()
    counts = [np.count_nonzero(found.codes == code) for code in found.words.index]
    words = pd.DataFrame({"shown": found.words, "rows": counts}).dropna()
    merged = words.groupby(words["shown"].map(spelling)).agg({"shown": "first", "rows": "sum"})
    levels = [
        Level(spelling=word, shown=shortened(shown), rows=rows)
        for word, shown, rows in merged.itertuples()
    ]
    empty = len(written) - sum(level.rows for level in levels)
    return Finding(levels=tuple(levels) if len(levels) <= MOST_LEVELS else (), empty=empty)


def _summary(values: pd.Series) -> str:
    known = int(values.count())
    missing = f"; {len(values) - known:,}\u00a0missing" if known < len(values) else ""
    if not known:
        return "No values"
    if pd.api.types.is_bool_dtype(values):
        return f"{values.sum():,} yes ({values.mean():.1%}){missing}"
    if values.dtype.kind == "M":
        return f"{values.min():%d %b %Y} to {values.max():%d %b %Y}{missing}"
    if values.dtype.kind in "iuf":
        return f"{_figure(values.min())} to {_figure(values.max())}{missing}"
    if isinstance(values.dtype, pd.CategoricalDtype):
        names = values.cat.categories
        shown = ", ".join(map(shortened, names[:3])) + ("…" if len(names) > 3 else "")
        return f"{len(names):,} {'category' if len(names) == 1 else 'categories'}: {shown}{missing}"
    return f"Text{missing}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _of_ids(raw: RawTable, reading: Reading) -> Finding:
    ids = patient_ids(raw, Mapping(columns=(reading,)))
    warnings = tuple(damage.of_ids(ids))
    order, repeated = in_id_order(ids)
    summary = f"{len(order) - repeated.sum():,} patients"
    summary += f"; {repeated.sum():,} further rows" if repeated.any() else ""
    summary += f"; {raw.rows - len(order):,} rows with no id" if len(order) < raw.rows else ""
    finding = Finding(summary=summary, warnings=warnings)
    try:
        columns = (values for name, values in raw.columns.items() if not roles.is_row_number(name))
        repeats.refuse_conflicts(ids, columns, order, repeated)
    except repeats.RepeatedIds:
        return finding.changed(conflicting=True)
    return finding
