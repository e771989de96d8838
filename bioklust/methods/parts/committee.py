"""Several classes in a table: the classifiers' probabilities, stacked by their left-out error (Breiman 1996)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.methods.base import Calls
from bioklust.methods.lda import Lda
from bioklust.methods.logistic import Logistic
from bioklust.methods.lps import Lps, LpsParameters
from bioklust.methods.parts.classifier import Classifier, calls_of
from bioklust.methods.parts.stacking import stack
from bioklust.methods.parts.supervised import importance_panels
from bioklust.methods.parts.training import Training
from bioklust.methods.random_forest import RandomForest, RandomForestParameters
from bioklust.methods.sparse_logistic import SparseLogistic
from bioklust.methods.svm import Svm
from bioklust.panels import Chart, Panel


class _FoldedLps(Lps):
    """Tuned on the same folds as the other members, so that their errors can be compared."""

    def folds(self, settings: list[LpsParameters]) -> list[np.ndarray]:
        return self.training.folds


class Committee:
    def __init__(self, features: Features, labels: Labels, seed: int) -> None:
        kinds: list[Any] = [Lda, Logistic, SparseLogistic, Svm, *[_FoldedLps] * (len(labels.names) == 2)]
        forest = RandomForest(RandomForestParameters.model_validate({"trees": 100}), seed)
        self.members: list[Classifier] = [*(kind(kind.Parameters(), seed) for kind in kinds), forest]
        rows = forest.begin(features, labels)
        self.unused = len(labels.known) - len(rows)
        self._training = training = Training(features.columns(None, rows), labels.take(rows), seed)
        for member in self.members:
            member.learn(training)
        self.weights = np.full(len(self.members), 1 / len(self.members))
        if training.folds:
            left_out = np.array(
                [softmax(member.factor * np.asarray(member.left_out), axis=1) for member in self.members]
            )
            truth = np.eye(len(labels.names))[training.targets[np.concatenate(training.folds)]]
            self.weights = stack(left_out, truth, np.random.default_rng(seed))[0]

    def predict(self, features: Features) -> Calls:
        x = self._training.scale(features.columns())
        shares = [weight * member.probabilities(x) for member, weight in self._weighted()]
        return calls_of(np.sum(shares, axis=0), self._training.labels.names)

    def describe(self) -> str:
        members = ", ".join(f"{member.title.lower()} ({weight:.0%})" for member, weight in self._weighted())
        return f"Classifiers were tuned on the features, and stacked by their cross-validated error: {members}."

    def panels(self) -> list[Panel]:
        table = pd.DataFrame({"classifier": [member.name for member in self.members], "weight": self.weights.round(3)})
        help = "How much each classifier counted, by how well it recovered labels that were left out."
        own = [(member.importances()[0].importance, weight) for member, weight in self._weighted()]
        shares = pd.DataFrame({"importance": sum(weight * each / (each.max() or 1) for each, weight in own)})
        meaning = "Importance is 1 for a feature that every classifier relies on most."
        return [
            *importance_panels(self._training.names, shares, meaning),
            Panel(
                "classifier-weights",
                "search",
                "Weight of each classifier",
                help,
                table,
                Chart("bar", "classifier", "weight"),
            ),
        ]

    def _weighted(self) -> list[tuple[Classifier, float]]:
        return [(member, weight) for member, weight in zip(self.members, self.weights, strict=True) if weight]
