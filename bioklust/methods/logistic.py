"""Multinomial logistic regression with a ridge penalty."""

import numpy as np
from pydantic import Field

from bioklust.methods.parts.classifier import Classifier, ClassifierParameters
from bioklust.methods.parts.supervised import Linear, Model
from bioklust.methods.parts.training import total_variance


class LogisticParameters(ClassifierParameters):
    penalty: float | None = Field(
        None,
        ge=1e-9,
        title="Penalty",
        description="Higher keeps the weights smaller. Left empty, several values are tried.",
    )


class Logistic(Classifier[LogisticParameters]):
    name = "logistic"
    title = "Logistic regression"
    summary = "Weighs all features to give each class a probability. Good where many features each say a little."
    citation = (
        "le Cessie and van Houwelingen (1992) Ridge estimators in logistic regression. Applied Statistics 41:191-201."
    )
    Parameters = LogisticParameters
    options = {"penalty": [0.05, 1.0, 0.002]}
    most_axes = 1200

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[LogisticParameters]) -> list[Model]:
        from sklearn.linear_model import LogisticRegression

        def model(setting: LogisticParameters) -> Model:
            assert setting.penalty
            fitted = LogisticRegression(C=1 / (setting.penalty * total_variance(x))).fit(x, targets)
            weights, intercept = fitted.coef_.T, fitted.intercept_
            # Of two classes, only the second has weights.
            return (
                Linear(weights, intercept)
                if len(intercept) > 1
                else Linear(weights * [-0.5, 0.5], intercept * [-0.5, 0.5])
            )

        return list(map(model, settings))
