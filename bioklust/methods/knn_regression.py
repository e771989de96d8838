"""Nearest-neighbour regression."""

import numpy as np
from pydantic import Field

from bioklust.methods.parts.regressor import Regressor
from bioklust.methods.parts.supervised import ColumnParameters, Model


class KnnRegressionParameters(ColumnParameters):
    neighbours: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Neighbours",
        description="How many of the most alike records are averaged. Left empty, several numbers are tried.",
    )


class KnnRegression(Regressor[KnnRegressionParameters]):
    name = "knn-regression"
    title = "Nearest-neighbour regression"
    summary = "Predicts a number as the mean of the most alike records. Assumes no shape, but needs relevant features."
    citation = "Cover (1968) Estimation by the nearest neighbor rule. IEEE Transactions on Information Theory 14:50-55."
    Parameters = KnnRegressionParameters
    options = {"neighbours": [3, 1, 5, 10, 20, 50]}
    most_axes = 1200

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[KnnRegressionParameters]) -> list[Model]:
        from sklearn.neighbors import KNeighborsRegressor

        counts = [min(each.neighbours or 1, len(x)) for each in settings]
        return [KNeighborsRegressor(count, algorithm="brute").fit(x, targets).predict for count in counts]
