"""Charts of how well rankings discriminate, and how well they are calibrated."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.heldout import HeldOut
from impactibility.analytics.values import Floats
from impactibility.components import charts, theme


def roc_chart(curves: Mapping[str, tuple[Floats, Floats]]) -> Component:
    traces = [
        charts.line(*curve, name, colour)
        for (name, curve), colour in zip(curves.items(), theme.PAIR, strict=False)
    ]
    return charts.graph(
        [_diagonal(1), *traces],
        description="ROC curves on the validation sample.",
        x=charts.axis("Event-free patients enrolled (1 − specificity)", percent=True, range=[0, 1]),
        y=charts.axis("Events reached (sensitivity)", percent=True, range=[0, 1.01]),
        annotations=[
            *charts.key(curves),
            charts.label(0.62, 0.56, "Chance", theme.MUTED, xanchor="left"),
        ],
    )


def calibration_chart(bands: Mapping[str, pd.DataFrame]) -> Component:
    """Each table is a `calibration_table`."""
    traces = [
        charts.dots(rows.predicted, rows.observed, colour, y_range=(rows.low, rows.high))
        | {"name": charts.plain(charts.shorten(name))}
        for (name, rows), colour in zip(bands.items(), theme.PAIR, strict=False)
    ]
    top = 1.05 * max(
        rows[["predicted", "high"]].to_numpy().max(initial=0.01) for rows in bands.values()
    )
    return charts.graph(
        [_diagonal(top), *traces],
        description="Observed against predicted risk, with 95% intervals.",
        x=charts.axis("Predicted risk", percent=True, range=[0, top]),
        y=charts.axis("Observed risk", percent=True, range=[0, top]),
        showlegend=True,
    )


def splits_chart(rankings: Mapping[str, HeldOut]) -> Component:
    traces = []
    for row, (held_out, colour) in enumerate(zip(rankings.values(), theme.PAIR, strict=False)):
        scatter = row + np.random.default_rng(0).uniform(-0.25, 0.25, len(held_out.aucs))
        marker = {"color": theme.translucent(colour, 0.45), "size": 7}
        traces.append({**charts.dots(held_out.aucs, scatter, hoverinfo="x"), "marker": marker})
    return charts.graph(
        traces,
        description="The AUC in each split.",
        x=charts.axis("AUC on the held-out quarter", hoverformat=".3f"),
        y=charts.categories(rankings),
        height=110 + 60 * len(rankings),
        shapes=[charts.rule(x=0.5)],
        annotations=[charts.label(0.5, 1, " Chance", theme.MUTED, yref="paper", xanchor="left")],
    )


def _diagonal(top: float) -> charts.Spec:
    return charts.line(
        [0, top], [0, top], "", theme.FAINT, dash="dash", hoverinfo="skip", showlegend=False
    )
