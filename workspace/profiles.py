"""What a patient's card and an exported list say about them, in plain words."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from impactibility.analytics.table import PatientTable
from impactibility.records.headers import name_key

SEPARATOR = "; "
MOST_DETAILS = 30
_GAPS_IN_WORDS = "medication_gaps"
_NAME_PARTS = ("(patient|member|full)?name", "(first|given|fore)name", "(last|family|sur)name")


def profiles(table: PatientTable, rows: np.ndarray) -> pd.DataFrame:
    """`name, conditions, gaps, details` for these row numbers. `details` is a JSON object."""
    frame = table.frame.take(rows).reset_index(drop=True)
    conditions = table.named("condition")
    gaps = [name for name in conditions if name.lower().endswith("_gap")]
    names = _name_columns(table)
    shown = table.named("detail") + table.named("attribute", "score")
    details = [name for name in shown if name not in (*names, _GAPS_IN_WORDS)]
    return pd.DataFrame(
        {
            "name": _full_name(frame[names]),
            "conditions": _held(frame, conditions, table.labels),
            "gaps": _gaps(frame, gaps, table.labels),
            "details": _as_json(frame[details[:MOST_DETAILS]], table.labels),
        }
    )


def _name_columns(table: PatientTable) -> list[str]:
    """A column with the whole name, else those with its parts."""
    whole, first, last = (
        [name for name in table.named("detail", "attribute") if re.fullmatch(part, name_key(name))]
        for part in _NAME_PARTS
    )
    return whole[:1] or first[:1] + last[:1]


def _full_name(parts: pd.DataFrame) -> pd.Series:
    name = pd.Series("", index=parts.index, dtype="str")
    for column in parts:
        name += " " + parts[column].astype("str").fillna("")
    return name.str.strip()


def _gaps(frame: pd.DataFrame, columns: Sequence[str], labels: dict[str, str]) -> pd.Series:
    """A cohort built from records also says what kind of gap each is."""
    if _GAPS_IN_WORDS in frame:
        return frame[_GAPS_IN_WORDS].astype("str").fillna("").replace("None", "")
    return _held(frame, columns, labels)


def _held(frame: pd.DataFrame, columns: Sequence[str], labels: dict[str, str]) -> pd.Series:
    patients, held = np.nonzero(frame[list(columns)].to_numpy(bool))
    names = pa.array([labels[name] for name in columns], pa.string()).take(held)
    ends = np.searchsorted(patients, np.arange(len(frame) + 1))
    return pc.binary_join(pa.LargeListArray.from_arrays(ends, names), SEPARATOR).to_pandas()


def _as_json(details: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    if details.empty:
        return ["{}"] * len(details)
    dates = details.select_dtypes("datetime")
    details = details.assign(**{name: dates[name].dt.strftime("%Y-%m-%d") for name in dates})
    titles = pd.Index([labels[name] for name in details])
    details.columns = titles.where(~titles.duplicated(keep=False), details.columns)
    return details.to_json(orient="records", lines=True).splitlines()
