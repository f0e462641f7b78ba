"""One set of colours for pages, charts and decks. `assets/theme.css` has the same ones."""

from impactibility.analytics.clauses import Subgroup
from impactibility.analytics.cohort import Cohort
from impactibility.workspace.analysis import Analysis

ACCENT = "#0b6b7a"
ACCENT_PALE = "#d5e9ec"
CONTRAST = "#b4530a"
PAIR = (ACCENT, CONTRAST)
INK = "#1c2b33"
MUTED = "#56666f"
FAINT = "#9aa8af"
RULE = "#e2e8eb"
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif"

# Paul Tol's muted and vibrant schemes, which stay distinct with colour-blindness.
PALETTE = (
    *("#332288", "#44aa99", "#cc6677", "#117733", "#ee7733", "#0077bb"),
    *("#882255", "#999933", "#aa4499", "#33bbee", "#cc3311", "#ddcc77"),
)


def subgroup_colour(subgroup: Subgroup, cohort: Cohort) -> str:
    """Set by the subgroup's columns and not by its rank, so it is the same everywhere."""
    columns = list(cohort.labels)
    place = sum(columns.index(cohort.table.find(clause.column)) for clause in subgroup.clauses)
    return PALETTE[place % len(PALETTE)]


def position_colour(analysis: Analysis, position: int) -> str:
    """For a position in `analysis.subgroup_list`, the last being those in no subgroup."""
    subgroups = analysis.subgroup_list.subgroups
    if position == len(subgroups):
        return FAINT
    return subgroup_colour(subgroups[position], analysis.cohort)


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
