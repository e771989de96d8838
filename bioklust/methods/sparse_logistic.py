"""Multinomial logistic regression with a lasso penalty.

It is fitted by accelerated proximal gradient (Beck and Teboulle 2009): scikit-learn's only solver for this goes row
by row, and is far too slow to tune inside every fold.
"""

import numpy as np
from pydantic import Field

from bioklust.methods.parts.classifier import Classifier, ClassifierParameters
from bioklust.methods.parts.supervised import Linear, Model
from bioklust.methods.parts.training import most_telling

_MOST_COLUMNS = 500
_MOST_STEPS = 200
_TOLERANCE = 0.02  # of the gradient, as a share of the penalty


class SparseLogisticParameters(ClassifierParameters):
    penalty: float | None = Field(
        None,
        gt=0,
        le=1,
        title="Penalty",
        description="Higher keeps fewer features; 1 keeps none. Left empty, several values are tried.",
    )


class SparseLogistic(Classifier[SparseLogisticParameters]):
    name = "sparse-logistic"
    title = "Sparse logistic regression"
    summary = "Picks a few features and ignores the rest. Good for finding a small signature among thousands."
    citation = "Krishnapuram et al. (2005) Sparse multinomial logistic regression. IEEE TPAMI 27:957-968."
    Parameters = SparseLogisticParameters
    options = {"penalty": [0.4, 0.15, 0.04, 0.008]}
    most_rows = 5000

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[SparseLogisticParameters]) -> list[Model]:
        columns = most_telling(x, targets, _MOST_COLUMNS)
        means = x[:, columns].mean(axis=0)
        design = np.vstack([(x[:, columns] - means).T, np.ones(len(x), np.float32)])
        truth = np.eye(targets.max() + 1, dtype=np.float32)[:, targets]
        weights = np.zeros((len(truth), len(design)), np.float32)
        weights[:, -1] = np.log(truth.mean(axis=1))
        emptying = float(np.abs(truth @ design[:-1].T).max()) / len(x)  # the least penalty that keeps no feature
        step, models = 2 * len(x) / _largest_square(design), list[Model]()
        for setting in settings:  # each starts where the one before ended
            weights = _descend(weights, design, truth, (setting.penalty or 1) * emptying, step)
            whole = np.zeros((x.shape[1], len(truth)), np.float32)
            whole[columns] = weights[:, :-1].T
            models.append(Linear(whole, weights[:, -1] - weights[:, :-1] @ means))
        return models


def _largest_square(design: np.ndarray) -> float:
    """A little over the largest squared singular value, by power iteration."""
    vector = np.random.default_rng(0).standard_normal(len(design), np.float32)
    for _ in range(15):
        vector = design @ (vector / np.linalg.norm(vector) @ design)
    return 1.1 * float(np.linalg.norm(vector))


def _descend(weights: np.ndarray, design: np.ndarray, truth: np.ndarray, penalty: float, step: float) -> np.ndarray:
    """`weights` are (classes, columns), and the last column, which has no penalty, is the intercept."""
    cut = np.full(len(design), step * penalty, np.float32)
    cut[-1], ahead = 0, weights
    for done in range(_MOST_STEPS):
        scores = ahead @ design
        shares = np.exp(np.maximum(scores - scores.max(axis=0), -30))
        moved = ahead - step / design.shape[1] * ((shares / shares.sum(axis=0) - truth) @ design.T)
        before, weights = weights, moved - np.minimum(np.maximum(moved, -cut), cut)
        if np.abs(weights - ahead).max() <= _TOLERANCE * step * penalty:
            break
        ahead = weights + done / (done + 3) * (weights - before)
    return weights
