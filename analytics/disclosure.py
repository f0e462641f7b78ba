"""The small-count rule (CMS): no count from 1 to 10 is shown, nor figures that would give one."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from impactibility.analytics.tally import Tally
from impactibility.analytics.values import Mask

LARGEST_HIDDEN = 10
HIDDEN = "hidden"
EXPLANATION = (
    f"Counts from 1 to {LARGEST_HIDDEN} are hidden, with any figure they could be worked out from."
)


def is_small(counts: ArrayLike) -> Mask:
    values = np.asarray(counts, dtype=float)
    return (values > 0) & (values <= LARGEST_HIDDEN)


def any_small(counts: ArrayLike) -> Mask:
    """For each patient group, whether any of its counts (one array for each kind) is small."""
    return np.asarray(is_small(counts).any(axis=0))


def two_by_two(n: ArrayLike, hits: ArrayLike, *, patients: int, events: int) -> list[np.ndarray]:
    """The four counts that a group's size and events give away, once the cohort's are known."""
    inside = np.asarray(hits), np.subtract(n, hits)
    return [*inside, events - inside[0], patients - events - inside[1]]


def protect(
    table: pd.DataFrame,
    counts: Sequence[ArrayLike],
    columns: Sequence[str],
    *,
    total_known: bool = True,
) -> pd.DataFrame:
    """Blank `columns` (to NaN) in each row where any of `counts` is small.

    Pass every count that a row gives away, such as its events and its patients without one.
    Where rows add up to a known total, more are blanked until subtraction gives nothing small.
    """
    cells = np.array(counts, dtype=float)
    hidden = any_small(cells)
    if total_known and hidden.any():
        sizes = cells.sum(axis=0)
        for row in np.argsort(sizes, kind="stable"):
            if hidden.sum() > 1 and not is_small(cells[:, hidden].sum(axis=1)).any():
                break
            hidden[row] |= sizes[row] > 0
    return blank(table, hidden, columns)


def blank(table: pd.DataFrame, rows: Mask, columns: Sequence[str]) -> pd.DataFrame:
    return table.assign(**{name: table[name].mask(rows) for name in columns})


def safe_steps(
    steps: Sequence[ArrayLike], *, telling: Callable[[slice], bool] = lambda _run: False
) -> Mask:
    """After which steps a running total may be shown, so that no two differ by a small count.

    The last always may. `telling` says whether a run of steps would give away some other count if
    the totals on both sides of it were shown.
    """
    totals = np.cumsum(np.array(steps, dtype=float), axis=1).T.tolist()
    shown = np.zeros(len(totals), dtype=bool)

    def safe(after: int, end: int) -> bool:
        before = totals[after] if after >= 0 else [0.0] * len(steps)
        small = (0 < b - a <= LARGEST_HIDDEN for a, b in zip(before, totals[end], strict=True))
        return not any(small) and not telling(slice(after + 1, end + 1))

    previous, last = -1, len(totals) - 1
    for end in range(last):
        if safe(previous, end) and safe(end, last):
            shown[end], previous = True, end
    shown[last:] = True
    return shown


def protect_tally(tally: Tally) -> Tally:
    """Merge neighbouring groups, so that comparing cut-offs reveals no small count."""
    # An individual score has a group for each patient; a thousand bands lose nothing visible.
    ends = np.unique(np.linspace(0, len(tally.patients), 1001).round().astype(int))
    patients, events = np.diff(tally.enrolled[ends]), np.diff(tally.captured[ends])
    ends = ends[np.concatenate([[True], safe_steps([events, patients - events])])]
    return Tally(
        np.diff(tally.enrolled[ends]).astype(int), np.diff(tally.captured[ends]).astype(int)
    )
