"""The linear predictor score of Wright et al. (2003)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field

from bioklust.features.folds import deal, rows_to_hold_out
from bioklust.features.sample import Features
from bioklust.methods.base import Calls
from bioklust.methods.parts.classifier import Classifier, ClassifierParameters
from bioklust.methods.parts.supervised import Model
from bioklust.result import UNASSIGNED

# Past this many cells to go through, leaving out one row at a time gives way to a few folds.
_MOST_WORK = 200_000_000
_MOST_LEFT_OUT = 200


class LpsParameters(ClassifierParameters):
    top: int | None = Field(
        None,
        ge=1,
        title="Number of features",
        description="How many of the most telling features make the score. Left empty, leave-one-out picks it.",
    )
    threshold: float = Field(
        0.9,
        ge=0,
        le=1,
        title="Least probability",
        description="A record that reaches it for neither class is unassigned.",
    )


@dataclass
class Predictor:
    columns: np.ndarray
    t: np.ndarray
    means: np.ndarray  # of each class's scores
    deviations: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The log density of the score in each class. Beyond a class's mean, a score is no less that class's."""
        scores = (x[:, self.columns] @ self.t)[:, None]
        narrow = self.deviations.argmin()
        precisions = self.deviations**-2.0
        if precisions[0] != precisions[1]:  # the wider normal would win again, far out on the other's side
            turn = (self.means * precisions) @ [1, -1] / (precisions @ [1, -1])
            scores = (
                np.minimum(scores, turn) if self.means[narrow] > self.means[1 - narrow] else np.maximum(scores, turn)
            )
        return -((scores - self.means) ** 2) * precisions / 2 - np.log(self.deviations)


class Lps(Classifier[LpsParameters]):
    name = "lps"
    title = "Linear predictor score"
    summary = "Sums the features that differ most between two classes, and leaves doubtful records unassigned."
    citation = (
        "Wright et al. (2003) A gene expression-based method to diagnose clinically distinct subgroups of diffuse "
        "large B cell lymphoma. PNAS 100:9991-9996."
    )
    needs = "exactly two classes"
    Parameters = LpsParameters
    options = {"top": [10, 1, 3, 25, 50, 100, 250]}

    def folds(self, settings: list[LpsParameters]) -> list[np.ndarray]:
        x, labels = self.training.x, self.training.labels
        if len(x) > _MOST_LEFT_OUT or len(x) * x.size > _MOST_WORK:
            return self.training.folds
        return deal(rows_to_hold_out(labels, self.seed, len(x)), len(x), labels)

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[LpsParameters]) -> list[Model]:
        sizes, members = np.bincount(targets), np.eye(2, dtype=np.float32)[targets]
        means = members.T @ x / sizes[:, None]
        squares = np.einsum("ij,ij->j", x, x)
        pooled = np.maximum(squares - sizes @ means**2, 1e-4 * squares + 1e-12) / max(len(x) - 2, 1)
        t = (means[1] - means[0]) / np.sqrt(pooled * (1 / sizes).sum())
        ranked = np.argsort(-np.abs(t))

        def model(setting: LpsParameters) -> Model:
            columns = ranked[: setting.top]
            scores = x[:, columns] @ t[columns]
            centres = scores @ members / sizes
            deviations = np.sqrt((scores - centres[targets]) ** 2 @ members / np.maximum(sizes - 1, 1))
            return Predictor(columns, t[columns], centres, np.maximum(deviations, 0.02 * scores.std() + 1e-9))

        return list(map(model, settings))

    def predict(self, features: Features) -> Calls:
        calls = super().predict(features)
        calls.answer = np.where(calls.confidence >= self.parameters.threshold, calls.predicted, UNASSIGNED)
        return calls

    def importances(self) -> tuple[pd.DataFrame, str]:
        weights = np.zeros((len(self.training.names), 2))
        if isinstance(self.model, Predictor):
            weights[self.model.columns, 1] = self.model.t
        return self.weight_table(
            weights
        ), "Importance is the size of the feature's t statistic, its weight in the score."
