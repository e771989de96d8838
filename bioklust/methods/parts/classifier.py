"""A classifier: scores for each class, made into probabilities that held-out rows bear out."""

from typing import ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import log_softmax, softmax

from bioklust.features.sample import Features
from bioklust.inputs.summary import Preview
from bioklust.methods.base import Calls, Needs
from bioklust.methods.parts.stacking import sharpness
from bioklust.methods.parts.supervised import ColumnParameters, Linear, Model, Supervised
from bioklust.methods.parts.training import Training

MOST_CLASSES = 100


class ClassifierParameters(ColumnParameters):
    calibrate: bool = Field(
        True,
        title="Calibrate the probabilities",
        description="Soften or sharpen them by how often calls were right on rows left out of the fit.",
    )


C = TypeVar("C", bound=ClassifierParameters)


class Classifier(Supervised[C]):
    """`train` is given the classes as 0, 1, 2..., each with at least one row, and its models score each of them."""

    needs: ClassVar[Needs] = "two classes"
    order = 20

    @classmethod
    def refusal(cls, summary: Preview) -> str | None:
        if summary.has_quantities:
            return f"{cls.title} tells classes apart, but the labels are measured values. Use a regression, or auto."
        if len(summary.classes) > MOST_CLASSES:
            return f"{cls.title} takes up to {MOST_CLASSES} classes, and there are {len(summary.classes):,}. Use auto."
        return super().refusal(summary)

    def folds(self, settings: list[C]) -> list[np.ndarray]:
        return self.training.folds

    def models(self, x: np.ndarray, targets: np.ndarray, settings: list[C]) -> list[Model]:
        present, codes = np.unique(targets, return_inverse=True)
        models: list[Model] = [Linear(np.zeros((x.shape[1], len(present))), np.log(np.bincount(codes)))] * len(settings)
        if len(present) > 1 and np.ptp(x, axis=0).any():
            models = self.train(x, codes, settings)
        classes = len(self.training.labels.names)
        return models if len(present) == classes else [_with_absent(model, present, classes) for model in models]

    def loss(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        logs = log_softmax(_factor(outputs, targets) * outputs, axis=1)
        return float(-np.maximum(logs[np.arange(len(targets)), targets], -np.log(len(targets) * 10)).mean())

    def learn(self, training: Training) -> None:
        super().learn(training)
        self.factor = 1.0
        if self.left_out is not None and self.parameters.calibrate:
            self.factor = _factor(self.left_out, training.targets[np.concatenate(self.folds([]))])
        elif self.parameters.calibrate:  # with nothing to check them by, the scores are not trusted far
            self.factor = 1 / max(1.0, 2 * _spread(self.outputs(training.x)))

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        return softmax(self.factor * self.outputs(x).astype(float), axis=1)

    def predict(self, features: Features) -> Calls:
        return calls_of(self.probabilities(self.scaled(features)), self.training.labels.names)

    def weight_table(self, weights: np.ndarray) -> pd.DataFrame:
        favoured = np.array(self.training.labels.names, object)[weights.argmax(axis=1)]
        return pd.DataFrame({"importance": np.ptp(weights, axis=1), "more of it favours": favoured})


def calls_of(probabilities: np.ndarray, names: tuple[str, ...]) -> Calls:
    columns = {f"probability_{name}": column for name, column in zip(names, probabilities.T, strict=True)}
    predicted = np.array(names, object)[probabilities.argmax(axis=1)]
    return Calls(predicted, probabilities.max(axis=1), probabilities, columns=columns)


def _spread(scores: np.ndarray) -> float:
    return float(np.median(np.ptp(scores, axis=1))) / 2 or 1.0


def _factor(scores: np.ndarray, codes: np.ndarray) -> float:
    spread = _spread(scores)
    return sharpness(scores / spread, codes) / spread


def _with_absent(model: Model, present: np.ndarray, classes: int) -> Model:
    """A class with no row in the fit scores below all others."""

    def scores(x: np.ndarray) -> np.ndarray:
        own = model(x)
        whole = np.repeat(own.min(axis=1, keepdims=True) - 1, classes, axis=1)
        whole[:, present] = own
        return whole

    return scores
