"""A support vector machine."""

from typing import Literal

import numpy as np
from pydantic import Field

from bioklust.methods.parts.classifier import Classifier, ClassifierParameters
from bioklust.methods.parts.supervised import Model
from bioklust.methods.parts.training import total_variance

_ROWS_AT_ONCE = 1000


class SvmParameters(ClassifierParameters):
    kernel: Literal["linear", "radial"] | None = Field(
        None,
        title="Boundary",
        description="linear: flat boundaries between classes. radial: curved ones. Left empty, both are tried.",
    )
    cost: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title="Cost",
        description="Higher follows the labelled records more closely. Left empty, several values are tried.",
    )


class Svm(Classifier[SvmParameters]):
    name = "svm"
    title = "Support vector machine"
    summary = "Draws the widest boundary between the classes, flat or curved. Good with many features."
    citation = "Cortes and Vapnik (1995) Support-vector networks. Machine Learning 20:273-297."
    Parameters = SvmParameters
    options = {"kernel": ["linear", "radial"], "cost": [20.0, 1.5]}
    most_rows = 3000
    most_axes = 1200

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[SvmParameters]) -> list[Model]:
        from sklearn.metrics.pairwise import euclidean_distances
        from sklearn.svm import SVC

        variance = total_variance(x)

        def likeness(rows: np.ndarray, kernel: str | None) -> np.ndarray:
            if kernel == "linear":
                return rows @ x.T / variance
            return np.exp(np.maximum(euclidean_distances(rows, x, squared=True) / -variance, -50))

        own = {kernel: likeness(x, kernel).astype(float) for kernel in {setting.kernel for setting in settings}}

        def model(setting: SvmParameters) -> Model:
            machine = SVC(C=setting.cost, kernel="precomputed", decision_function_shape="ovo", max_iter=200_000)
            machine.fit(own[setting.kernel], targets)

            def scores(rows: np.ndarray) -> np.ndarray:
                parts = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
                margins = (machine.decision_function(likeness(part, setting.kernel)) for part in parts)
                return np.concatenate([_worst_margins(each, targets.max() + 1) for each in margins])

            return scores

        return list(map(model, settings))


def _worst_margins(margins: np.ndarray, classes: int) -> np.ndarray:
    """Each class's score is its margin against its closest rival. There is a machine for each pair of classes."""
    margins = -margins[:, None] if classes == 2 else margins  # scikit-learn turns the sign for two
    first, second = np.triu_indices(classes, 1)
    return np.column_stack(
        [np.hstack([margins[:, first == code], -margins[:, second == code]]).min(axis=1) for code in range(classes)]
    )
