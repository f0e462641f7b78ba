"""The Capacity page at every position of its slider, so that dragging it needs no request."""

from dataclasses import dataclass
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import html
from dash.development.base_component import Component

from impactibility.analytics import disclosure
from impactibility.analytics.bands import Band
from impactibility.analytics.capacity import expected
from impactibility.components import findings, text
from impactibility.workspace.analysis import Analysis

_STEPS = 200
# Rounding to this hides every count that the small-count rule covers.
_ROUGHLY = 25


@dataclass(frozen=True)
class Frame:
    """`texts` fill the elements whose `data-live` names them; `filled` is each band's share."""

    places: int
    texts: dict[str, str]
    filled: list[float]


def frames(analysis: Analysis, bands: list[Band], *, exact: bool) -> list[Frame]:
    """Round numbers of places, each subgroup's end, and the scenario's own number."""
    ready = analysis.cached(
        "frames",
        lambda: _frames(analysis, bands, _stops(analysis, bands), exact=exact),
        *(*analysis.order_key, exact),
    )
    own = _frames(analysis, bands, np.array([analysis.places]), exact=exact)
    return sorted({frame.places: frame for frame in ready + own}.values(), key=lambda f: f.places)


def live(frame: Frame, name: str) -> Component:
    return html.Span(frame.texts[name], **{"data-live": name})


def slider(every: list[Frame], position: int) -> Component:
    """`assets/capacity.js` shows the frame at its position."""
    box = dbc.Input(
        id="capacity-slider", type="range", min=0, max=len(every) - 1, step=1, value=position
    )
    return html.Label([html.Span("Drag to set the places", className="visually-hidden"), box])


def packed(every: list[Frame], position: int) -> dict[str, Any]:
    """Each distinct text is sent once."""
    strings: dict[str, int] = {}
    texts = [[strings.setdefault(each, len(strings)) for each in f.texts.values()] for f in every]
    return {
        "position": position,
        "places": [frame.places for frame in every],
        "filled": [frame.filled for frame in every],
        "names": list(every[0].texts),
        "strings": list(strings),
        "texts": texts,
    }


def _stops(analysis: Analysis, bands: list[Band]) -> np.ndarray:
    size = analysis.cohort.size
    round_numbers = np.outer(10 ** np.arange(9), [1, 2, 5]).ravel()
    step = round_numbers[np.searchsorted(round_numbers, size / _STEPS)]
    ends = np.cumsum([band.patients for band in bands if analysis.fills_in_order], dtype=int)
    small = round_numbers[(round_numbers >= 50) & (round_numbers < step)]
    return np.unique([*range(0, size, step), *small, *ends, size])


def _frames(
    analysis: Analysis, bands: list[Band], stops: np.ndarray, *, exact: bool
) -> list[Frame]:
    size, events = analysis.cohort.size, analysis.cohort.event_count
    rows = expected(stops, analysis.held_out, patients=size, events=events).to_dict("records")
    steps = analysis.observed_steps(exact=exact)
    counted = np.isin(stops, steps.enrolled)
    filled = analysis.filled(bands, stops).tolist() if bands else [[]] * len(stops)
    # Places that skip between subgroups count patients, where places in order follow from sizes.
    rough = not (exact or analysis.fills_in_order)
    made = []
    for row, reached, is_counted, fits in zip(
        rows, steps.reached(stops), counted, filled, strict=True
    ):
        if rough:
            fits = [_roughly(fit, band) for band, fit in zip(bands, fits, strict=True)]
        texts = {
            "places_box": str(row["places"]),
            "share_box": f"{100 * row['places'] / size:.3g}",
            "reach_box": f"{round(100 * row['sensitivity'], 1):g}",
            "headline": findings.headline(row, analysis.outcome_name),
            "observed": f"{'' if is_counted else 'about '}{text.count(reached)}",
            "observed_share": text.percent(reached / events),
            "captured": "Places are rounded" if rough else findings.captured(bands, fits),
        }
        for measure in findings.MEASURES:
            texts[measure], texts[f"{measure}_interval"] = findings.with_interval(row, measure)
        for index, (band, fit) in enumerate(zip(bands, fits, strict=True)):
            texts[f"band_{index}"] = (_rough_status if rough else findings.band_status)(band, fit)
        shares = [round(fit / band.patients, 3) for band, fit in zip(bands, fits, strict=True)]
        made.append(Frame(row["places"], texts, shares))
    return made


def _roughly(fit: int, band: Band) -> int:
    """Watching the figure change gives the true one, so it changes far from none and from all."""
    if band.patients < _ROUGHLY:
        return 0
    return band.patients if band.patients - fit < _ROUGHLY / 2 else round(fit / _ROUGHLY) * _ROUGHLY


def _rough_status(band: Band, fit: int) -> str:
    if band.patients < _ROUGHLY:
        return disclosure.HIDDEN
    return f"{f'About {fit:,}' if fit else 'Few or none'} of {band.patients:,}"
