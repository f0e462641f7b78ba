"""Gradient-boosted trees: the challenger that shows what a regression leaves on the table."""

from typing import ClassVar

import numpy as np

from impactibility.analytics.cohort import Cohort
from impactibility.analytics.models.base import RiskModel, require_enough
from impactibility.analytics.models.design import encode
from impactibility.analytics.models.trees import Tree, answers, from_nodes
from impactibility.analytics.progress import announce
from impactibility.analytics.rankings.base import Method
from impactibility.analytics.values import Floats


class BoostedModel(RiskModel):
    kind: str = "boosted"
    baseline: float
    trees: tuple[Tree, ...]

    def logits(self, cohort: Cohort) -> Floats:
        leaves = [tree.values[0] + tree.steps().sum(axis=0) for tree in self.trees]
        logits = np.full(cohort.size, self.baseline)
        for rows, number, byte in answers(self.trees, list(self.design.columns(cohort))):
            logits[rows] += leaves[number].take(byte)
        return logits

    def contributions(self, cohort: Cohort) -> Floats:
        """Each split on a patient's path is credited to the predictor that it asks about."""
        steps, owners = [tree.steps() for tree in self.trees], self.design.owners
        added = np.zeros((len(self.design.predictors), cohort.size))
        for rows, number, byte in answers(self.trees, list(self.design.columns(cohort))):
            index = byte.astype(np.intp)
            for split, step in zip(self.trees[number].splits, steps[number], strict=True):
                added[owners[split.term], rows] += step.take(index)
        return added


class Boosted(Method):
    kind: str = "boosted"
    title: ClassVar[str] = "Gradient boosting"

    def fit(self, cohort: Cohort) -> BoostedModel:
        announce("Growing boosted trees", seconds=1 + cohort.size * len(cohort.predictors) * 3e-7)
        from sklearn.ensemble import HistGradientBoostingClassifier
        from threadpoolctl import threadpool_limits

        design, matrix = encode(cohort)
        require_enough(cohort, design)
        booster = HistGradientBoostingClassifier(**settings(cohort))
        # Its threads wait on each other at every split, for very long when a core is busy.
        with threadpool_limits(1, user_api="openmp"):
            booster.fit(matrix, cohort.events)
        # scikit-learn has no public view of these trees; a test holds us to its predictions.
        trees = tuple(from_nodes(tree.nodes) for (tree,) in booster._predictors)
        return BoostedModel(
            design=design, baseline=booster._baseline_prediction.item(), trees=trees
        )

    def rounds(self, patients: int) -> int:
        return int(np.clip(20_000 // patients, 1, 5))


def settings(cohort: Cohort) -> dict[str, float]:
    """Fewer and smaller trees where there are few events to learn from."""
    events = min(cohort.event_count, cohort.size - cohort.event_count)
    return {
        "max_iter": int(np.clip(events**0.5 * 1.5, 30, 150)),
        "max_leaf_nodes": 4 if events < 2000 else 6 if events < 10_000 else 8,
        "learning_rate": 0.1,
        "min_samples_leaf": int(np.clip(cohort.size // 20, 5, 50)),
        "l2_regularization": 10,
        "max_features": 0.5,
        "early_stopping": False,
        "random_state": 0,
    }
