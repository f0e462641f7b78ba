"""Which subgroups get the places."""

from dataclasses import astuple
from operator import add

import numpy as np
import pandas as pd

from impactibility.analytics import disclosure
from impactibility.analytics.bands import Band
from impactibility.analytics.errors import NotEstimable
from impactibility.components import findings, text
from impactibility.reports.content import (
    COUNT,
    Bars,
    Section,
    Table,
    brief,
)
from impactibility.reports.story import topics
from impactibility.reports.story.wording import outcome, require_approved
from impactibility.workspace.analysis import Analysis

_MOST_PAIRS = 6


def places(analysis: Analysis, *, approved: bool) -> Section:
    require_approved(approved or analysis.fills_in_order)
    bands = _bands(analysis)
    if len(bands) < 2:
        raise NotEstimable(f"The subgroups are too small to tell apart. {disclosure.EXPLANATION}")
    filled = analysis.filled(bands, analysis.places)[0]
    rows = _places_table(analysis, bands, filled)
    # The last band is everyone else, who would dwarf the subgroups.
    shown = (rows if filled[-1] else rows[:-1]).dropna()
    if analysis.fills_in_order:
        # Those that get places, and the next in line.
        shown = shown.head(np.count_nonzero(filled) + 1)
    else:
        shown = shown.sort_values("Given a place", ascending=False, kind="stable")
    shown = shown.head(_MOST_PAIRS)
    if not shown["Given a place"].any():
        raise NotEstimable(f"No subgroup has enough places to show. {disclosure.EXPLANATION}")
    pairs = shown.drop(columns="Events").assign(Subgroup=[_short(bands[n]) for n in shown.index])
    if others := analysis.places - shown["Given a place"].sum():
        rest = analysis.cohort.size - shown.Patients.sum()
        pairs.loc[len(rows)] = ["All other patients", rest, others]
    most = rows["Given a place"].idxmax()
    taken = "All" if filled[most] == analysis.places else f"{text.count(filled[most])} of the"
    return Section(
        topics.PLACES,
        f"{taken} {text.count(analysis.places)} places go to “{_short(bands[most])}”",
        Bars("Places", "Patients and places in each subgroup", pairs, COUNT, ["quiet", "main"]),
        points=_how_places_go(analysis, bands, filled),
        footnote="A patient counts in their first subgroup only. Small subgroups are merged, so "
        f"that no count from 1 to {disclosure.LARGEST_HIDDEN} can be worked out.",
        notes=[
            "This is the caseload that the team should plan for.",
            *(
                f"{bands[row].name}: {findings.band_status(bands[row], filled[row])}."
                for row in shown.index
            ),
        ],
        details=[
            Table(
                "Places in full",
                f"Patients, events ({outcome(analysis)}) and places in each subgroup",
                rows,
                dict.fromkeys(rows.columns[1:], COUNT),
            )
        ],
    )


def _bands(analysis: Analysis) -> list[Band]:
    """A subgroup that gets only the last few places joins the one before it."""
    bands = list(analysis.bands(exact=False))
    few = disclosure.is_small(analysis.filled(bands, analysis.places)[0])
    if analysis.fills_in_order and (last := int(few.argmax())):
        joined = map(add, astuple(bands[last - 1]), astuple(bands[last]))
        bands[last - 1 : last + 1] = [Band(*joined)]
    return bands


def _short(band: Band) -> str:
    if len(band.names) == 1 or len(band.name) <= 70:
        return brief(band.name, 90)
    return f"{brief(band.names[0], 78)} (merged with {len(band.names) - 1} more)"


def _places_table(analysis: Analysis, bands: list[Band], filled: np.ndarray) -> pd.DataFrame:
    rows = pd.DataFrame(
        [(band.name, band.patients, band.events) for band in bands],
        columns=["Subgroup", "Patients", "Events"],
    ).assign(**{"Given a place": filled})
    if analysis.fills_in_order:
        # These follow from the number of places alone, and say nothing of any patient.
        return rows
    return disclosure.protect(rows, [filled, rows.Patients - filled], ["Given a place"])


def _how_places_go(analysis: Analysis, bands: list[Band], filled: np.ndarray) -> list[str]:
    scenario, labels = analysis.scenario, analysis.cohort.labels
    points = ["Places go to the highest individual scores, whatever the subgroup."]
    if by := scenario.allocation.by:
        name = brief(labels.get(by, by), 40)
        points = [f"Places are shared out by “{name}”, then go to each group's highest risks."]
    if analysis.fills_in_order:
        score = scenario.tie_break.score
        settled = f"by “{brief(labels.get(score, score), 40)}”" if score else "by lottery"
        points = [
            f"Places go to one subgroup after another. {findings.captured(bands, list(filled))}.",
            *(
                f"They run out in “{_short(band)}”: {findings.band_status(band, fit)}. "
                f"Ties are settled {settled}."
                for band, fit in zip(bands, filled, strict=True)
                if 0 < fit < band.patients
            ),
        ]
    return [*points, "A clinician should review each patient before a place is offered."]
