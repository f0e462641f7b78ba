"""From a file's rows to one row for each patient, in order of id."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from impactibility.analytics.errors import InputError
from impactibility.analytics.values import Counts, Mask
from impactibility.records.cells.words import shortened
from impactibility.records.mapping import Keep

# Above this, DuckDB's parallel radix sort repays its start-up.
_ROWS_FOR_DUCKDB = 200_000


class RepeatedIds(InputError):
    """Some patients have rows that disagree, so the user has to say which row stands."""


def in_id_order(ids: pd.Series, within: pd.Series | None = None) -> Counts:
    """The rows that have an id, by id, then by `within` (missing first), then as in the file."""
    if within is None and not ids.hasnans and np.all(ids.array[1:] >= ids.array[:-1]):
        return np.arange(len(ids))
    keys = pd.DataFrame({"id": ids, "place": 0 if within is None else within})
    if len(ids) < _ROWS_FOR_DUCKDB:
        ordered = keys.dropna(subset="id").sort_values(["id", "place"], na_position="first")
        return ordered.index.to_numpy()
    import duckdb

    rows = pa.table({"id": ids, "place": keys["place"], "position": np.arange(len(ids))})
    with duckdb.connect(config={"temp_directory": ""}) as database:
        # Its progress bar goes to stdout, where a command prints its result.
        database.execute("SET enable_progress_bar = false")
        known = database.from_arrow(rows).filter("id IS NOT NULL")
        ordered = known.order("id, place NULLS FIRST, position").select("position")
        return ordered.fetchnumpy()["position"]


def repeats_previous(ordered_ids: pd.Series) -> Mask:
    """For ids in order: whether each is the same as the one before."""
    same = ordered_ids.array[1:] == ordered_ids.array[:-1]
    return np.concatenate([[False], np.asarray(same, dtype=bool)])[: len(ordered_ids)]


def standing(repeated: Mask, keep: Keep | None) -> Mask:
    """Among rows in order of id, the one that stands for each patient."""
    return ~np.append(repeated[1:], False) if keep == "last" else ~repeated


def refuse_conflicts(
    ids: pd.Series, columns: Iterable[pd.Series], order: Counts, repeated: Mask
) -> None:
    if not repeated.any():
        return
    later = order[repeated]
    earlier = order[np.flatnonzero(repeated) - 1]
    for values in columns:
        one, other = (values.take(rows).reset_index(drop=True) for rows in (earlier, later))
        same = (one == other).fillna(False) | (one.isna() & other.isna())
        if not same.all():
            at = int(np.argmin(same.to_numpy(bool)))
            raise RepeatedIds(
                f"{ids.take(later).nunique():,} of the ids in '{ids.name}' are repeated, and the "
                f"duplicate rows conflict: '{shortened(ids.iloc[later[at]])}' has a different "
                f"'{values.name}' in data rows {earlier[at] + 1:,} and {later[at] + 1:,}. Leave "
                "one row for each patient, or say whether to keep the first or the last (--keep)."
            )
