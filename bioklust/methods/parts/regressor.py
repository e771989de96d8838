"""A regression: a number for each record."""

import numpy as np

from bioklust.features.sample import Features
from bioklust.methods.base import Calls
from bioklust.methods.parts.supervised import Linear, Model, S, Supervised


class Regressor(Supervised[S]):
    needs = "numbers"
    order = 30
    refits = 0

    def models(self, x: np.ndarray, targets: np.ndarray, settings: list[S]) -> list[Model]:
        if not np.ptp(targets) or not np.ptp(x, axis=0).any():
            return [Linear(np.zeros(x.shape[1]), targets.mean())] * len(settings)
        return self.train(x, targets, settings)

    def loss(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        return float(np.sqrt(np.mean((outputs - targets) ** 2)))

    def predict(self, features: Features) -> Calls:
        return calls_of(self.outputs(self.scaled(features)))


def calls_of(values: np.ndarray) -> Calls:
    """A label is text, also where it is a number. A number is not right or wrong, so it has no confidence."""
    return Calls(np.array([f"{value:.8g}" for value in values.tolist()], object), np.full(len(values), np.nan))
