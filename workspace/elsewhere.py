"""Another period or dataset to check a model on."""

from dataclasses import dataclass, replace

import pandas as pd

from impactibility.analytics.models.transfer import Transfer
from impactibility.analytics.rankings.base import Ranking
from impactibility.records.results import StudyTable
from impactibility.workspace.analysis import Analysis
from impactibility.workspace.datasets import Dataset, Datasets
from impactibility.workspace.studies import key_at, study_table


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
        other = Analysis.stored(datasets, analysis.cache, scenario)
        if dataset.kind == "records" and isinstance(analysis.table, StudyTable):
            study = analysis.table.study.changed(index_date=None, data_end=None)
            other = replace(
                other,
                load=lambda: study_table(datasets, dataset, study),
                scenario=scenario.changed(study=study.fingerprint()),
            )
        return cls(analysis, other)

    def transfer(self) -> Transfer:
        ranking, cohort = self.fitted.ranking, self.tested.cohort
        return self.tested.cached("transfer", lambda: Transfer.of(ranking, cohort), ranking)

    def mended(self) -> Ranking:
        return self.transfer().mend(self.fitted.ranking, self.tested.cohort)
