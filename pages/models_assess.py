"""Any ranking, assessed on held-out patients as CMS asks of a risk model."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import pandas as pd
from dash.development.base_component import Component

from impactibility.analytics.errors import InputError
from impactibility.analytics.models import assessment, usefulness
from impactibility.analytics.models.transfer import Calibration
from impactibility.analytics.models.trial import Predictions, Split
from impactibility.components import blocks, controls, text
from impactibility.components.blocks import Heading
from impactibility.components.models import decision_chart, with_spans
from impactibility.components.scorecard import scorecard
from impactibility.components.validation import calibration_chart
from impactibility.pages import _models, _shared
from impactibility.pages._site import Page
from impactibility.workspace.accounts import Role
from impactibility.workspace.analysis import Analysis
from impactibility.workspace.view import View

T = TypeVar("T")


def render(view: View) -> list[Any]:
    model, split = _models.chosen(view), _models.split_of(view)
    on_model = view.with_scenario(model.scenario)
    head = [_models.model_choice(view), _shared.comparator_choice(on_model)]
    choices = controls.controls(*head, *_models.split_choices(view, split))
    try:
        figures = _figures(model, split)
    except InputError as error:
        reason = blocks.answer("This model cannot be assessed", str(error))
        return [_models.tabs(view, PAGE.path), reason, choices]
    auc = figures.value["c_statistic"]
    return [
        _models.tabs(view, PAGE.path),
        _answer(model, split, figures),
        choices,
        _scorecard(model, split),
        blocks.side_by_side(
            blocks.attempt(lambda: _calibration_card(model, split), "Calibration"),
            blocks.attempt(lambda: _decision(model, split), "Decision curve"),
        ),
        blocks.attempt(lambda: _models.top_cuts_card(model, split), "At the top of the list"),
        blocks.attempt(lambda: _reclassification(view, model, split), "Reclassification"),
        _groups(view, model, split, auc),
        blocks.folded(
            "Method",
            "Every figure comes from patients that the model was not fitted on, except AIC, BIC, "
            "events per variable and collinearity, which describe the fit to the whole cohort. "
            "With 'each quarter in turn', everyone is scored by a fit to the other three quarters.",
            "Hosmer-Lemeshow rejects trivial misfit in a large sample. The second version keeps "
            "the power that the test has in 1,000 patients. Calibration is flagged when it is out "
            "beyond chance, and by over 10% in level or 0.2 in slope.",
        ),
    ]


def _figures(model: Analysis, split: Split) -> pd.DataFrame:
    def compute() -> pd.DataFrame:
        held_out = assessment.performance(_models.tested(model, split))
        both = pd.concat([held_out, assessment.parsimony(model.ranking, model.cohort)])
        return both.set_index("measure")

    return model.cached("figures", compute, model.method, split)


def _calibration(model: Analysis, split: Split) -> Calibration:
    return model.cached(
        "calibration", lambda: Calibration.of(_models.tested(model, split)), model.method, split
    )


def _answer(model: Analysis, split: Split, figures: pd.DataFrame) -> Component:
    auc = figures.loc["c_statistic"]
    if pd.isna(auc.value):
        return blocks.answer("This test sample is too small to judge the model by", auc.note)
    ranks = "ranks better than chance" if auc.low > 0.5 else "is no better than chance"
    heading = f"On held-out patients it {ranks} (AUC {text.number(auc.value)})"
    if pd.isna((level := figures.loc["observed_to_expected"]).value):
        return blocks.answer(heading, level.note)
    return blocks.answer(heading, _calibration(model, split).agreement.describe())


def _scorecard(model: Analysis, split: Split) -> Component:
    columns = _both(model, lambda each: _figures(each, split))
    return blocks.card("Scorecard", *scorecard(columns), reading=_samples(model, split))


def _samples(model: Analysis, split: Split) -> str:
    def compute() -> list[str]:
        return [
            f"{name}: {text.plural(made.cohort.size, 'patient')}, "
            f"{text.plural(made.cohort.event_count, 'event')}, AUC {_auc(made)}."
            for name, made in _models.predictions(model, split).items()
        ]

    return " ".join(model.cached("samples", compute, model.method, split))


def _auc(made: Predictions) -> str:
    comparable = 0 < made.cohort.event_count < made.cohort.size
    return text.number(made.tally.auc, 3) if comparable else "not estimable"


def _both(model: Analysis, summary: Callable[[Analysis], T]) -> dict[str, T]:
    """A summary of the model and, where it can be had, of its comparator."""
    found = {_models.name_of(model): summary(model)}
    with suppress(InputError):
        rival = _models.rival_of(model)
        found[_models.name_of(rival)] = summary(rival)
    return found


def _calibration_card(model: Analysis, split: Split) -> Component:
    return blocks.card(
        "Are the risks right? (calibration)",
        calibration_chart(_both(model, lambda each: _calibration(each, split).bands)),
        reading="Patients in tenths by predicted risk. Dots on the line are risks that came true.",
    )


def _decision(model: Analysis, split: Split) -> Component:
    def curve(each: Analysis) -> pd.DataFrame:
        made = _models.tested(each, split)
        thresholds = usefulness.thresholds_for(_models.tested(model, split))
        return usefulness.decision_curve(made.risk, made.events, thresholds)

    curves = _both(
        model,
        lambda each: model.cached(
            "decision", lambda: curve(each), each.method, model.method, split
        ),
    )
    return blocks.card(
        "Is it worth acting on? (decision curve)",
        decision_chart(curves),
        reading="Find the risk at which you would enrol a patient: the highest line there is best.",
    )


def _reclassification(view: View, model: Analysis, split: Split) -> Component:
    rival, threshold = _models.rival_of(model), _threshold(view)

    def compute() -> pd.DataFrame:
        new, old = _models.tested(model, split), _models.tested(rival, split)
        across, anywhere = (
            usefulness.reclassification(new.risk, old.risk, new.events, threshold=each)
            for each in (threshold, None)
        )
        return across.assign(free=anywhere.net, free_low=anywhere.low, free_high=anywhere.high)

    rows = model.cached("reclassified", compute, model.method, rival.method, split, threshold)
    signed = "{:+z.3f}".format
    rows = with_spans(rows, signed, span=("low", "high"), free_span=("free_low", "free_high"))
    headings = [
        Heading("patients", "Patients"),
        Heading("n", "Number", text.count),
        Heading("up", "Moved above", text.count),
        Heading("down", "Moved below", text.count),
        Heading("net", "Net share moved the right way", signed),
        Heading("span", "95% interval", str),
        Heading("free", "With no threshold", signed),
        Heading("free_span", "95% interval", str),
    ]
    total = rows.iloc[-1]
    verdict = "better" if total.low > 0 else "worse" if total.high < 0 else "about as well"
    return blocks.card(
        "Who changes sides? (net reclassification)",
        controls.controls(
            controls.number("High risk starts at", "?threshold", threshold, percent=True)
        ),
        blocks.table(rows, headings, label="Net reclassification"),
        reading=f"In place of “{_models.name_of(rival)}”, the model sorts patients around a risk "
        f"of {text.percent(threshold)} {verdict} (NRI {signed(total.net)}).",
    )


def _threshold(view: View) -> float:
    """What the link gives if that is a risk; else the cohort's event rate."""
    given = pd.to_numeric(view.options.get("threshold", ""), errors="coerce")
    return float(given) if 0 < given < 1 else float(f"{view.analysis.cohort.prevalence:.2g}")


def _groups(view: View, model: Analysis, split: Split, overall: float) -> Component | None:
    cohort = model.cohort
    names = {name: cohort.labels[name] for name in cohort.table.named("attribute", "condition")}
    wanted = (view.options.get("by"), "age", "sex", *names)
    if not (column := next((name for name in wanted if name in names), None)):
        return None
    return blocks.card(
        "Does it work for everyone?",
        controls.controls(controls.choice("Compare groups of", "?by", column, names)),
        blocks.attempt(
            lambda: _models.groups_panel(_models.groups_table(model, split, column), overall)
        ),
        reading="Within a group that the model already knows about, a lower AUC is to be expected. "
        "Predicted and observed risks should agree in every group.",
    )


PAGE = Page("/models/assess", "Assess a model", "Check", Role.ANALYST, render)
