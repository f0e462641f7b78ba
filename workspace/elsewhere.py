"""Another period or dataset to check or use a model on."""

from dataclasses import dataclass

import pandas as pd

from impactibility.analytics.enrolment import queue
from impactibility.analytics.models.pyramid import Pyramid
from impactibility.analytics.models.transfer import Transfer
from impactibility.analytics.rankings.base import Ranking
from impactibility.records.results import StudyTable
from impactibility.records.study import Study
from impactibility.records.variables import Span
from impactibility.workspace.analysis import Analysis
from impactibility.workspace.cache import Cache
from impactibility.workspace.datasets import Dataset, Datasets
from impactibility.workspace.scenario import Scenario
from impactibility.workspace.studies import key_at, study_of, study_table


@dataclass(frozen=True)
class Elsewhere:
    """The ranking of `fitted`, used on the cohort of `tested`."""

    fitted: Analysis
    tested: Analysis

    @classmethod
    def a_year_apart(cls, analysis: Analysis, datasets: Datasets, *, later: bool) -> "Elsewhere":
        """Always forwards in time: from this cohort to the next year's, or from last year's."""
        assert isinstance(analysis.table, StudyTable)
        day = pd.Timestamp(analysis.table.index_date) + pd.DateOffset(years=1 if later else -1)
        scenario = analysis.scenario.changed(study=key_at(analysis.scenario.study, day.date()))
        other = Analysis.stored(datasets, analysis.cache, scenario)
        return cls(analysis, other) if later else cls(other, analysis)

    @classmethod
    def on_dataset(cls, analysis: Analysis, datasets: Datasets, dataset: Dataset) -> "Elsewhere":
        """The same criteria and outcome, and for records the same study at their latest date."""
        selection = analysis.scenario.selection.changed(
            outcome=analysis.cohort.outcome, conditions=(), predictors=()
        )
        scenario = analysis.scenario.changed(dataset=dataset.id, study="", selection=selection)
        if dataset.kind == "records" and isinstance(analysis.table, StudyTable):
            study = analysis.table.study.changed(index_date=None, data_end=None)
            return cls(analysis, _on_study(datasets, analysis.cache, scenario, study))
        return cls(analysis, Analysis.stored(datasets, analysis.cache, scenario))

    @classmethod
    def latest(cls, analysis: Analysis, datasets: Datasets) -> "Elsewhere":
        """The study's patients as the records end, whose outcomes are still to come."""
        study = study_of(datasets, analysis.dataset, analysis.scenario.study)
        # A lag stands for the time that records take to arrive, and these have arrived.
        study = study.changed(index_date=None, scoring=True, lag=Span())
        selection = analysis.scenario.selection.changed(outcome=None, predictors=())
        scenario = analysis.scenario.changed(selection=selection)
        return cls(analysis, _on_study(datasets, analysis.cache, scenario, study))

    def transfer(self) -> Transfer:
        ranking, cohort = self.fitted.ranking, self.tested.cohort
        return self.tested.cached("transfer", lambda: Transfer.of(ranking, cohort), ranking)

    def pyramid(self) -> Pyramid:
        ranking, cohort, ties = (
            self.fitted.ranking,
            self.tested.cohort,
            self.fitted.scenario.tie_break,
        )
        return self.tested.held(
            "pyramid", lambda: Pyramid.of(cohort, queue(cohort, ranking, ties)), ranking, ties
        )

    def mended(self) -> Ranking:
        return self.transfer().mend(self.fitted.ranking, self.tested.cohort)


def _on_study(datasets: Datasets, cache: Cache, scenario: Scenario, study: Study) -> Analysis:
    """The study is not saved, so its fingerprint stands for it in the cache."""
    dataset, keyed = datasets.get(scenario.dataset), scenario.changed(study=study.fingerprint())
    return Analysis(cache, dataset, lambda: study_table(datasets, dataset, study), keyed)
