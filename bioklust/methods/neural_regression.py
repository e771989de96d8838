"""Regression by a neural network with one hidden layer."""

import numpy as np
from pydantic import Field

from bioklust.methods.parts.regressor import Regressor
from bioklust.methods.parts.supervised import ColumnParameters, Model
from bioklust.methods.parts.training import FEW_COLUMNS, total_variance


class NeuralRegressionParameters(ColumnParameters):
    units: int = Field(32, ge=1, le=500, title="Hidden units", description="More can follow more intricate shapes.")
    penalty: float | None = Field(
        None, ge=0, title="Penalty", description="Higher gives a smoother fit. Left empty, several values are tried."
    )


class NeuralRegression(Regressor[NeuralRegressionParameters]):
    name = "neural-regression"
    title = "Neural-network regression"
    summary = "Predicts a number by a small neural network. Follows smooth curves, and does best with many records."
    citation = (
        "Rumelhart, Hinton and Williams (1986) Learning representations by back-propagating errors. Nature 323:533-536."
    )
    Parameters = NeuralRegressionParameters
    options = {"penalty": [1.0, 0.1, 5.0]}
    most_rows = 10_000
    most_axes = FEW_COLUMNS

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[NeuralRegressionParameters]) -> list[Model]:
        from sklearn.neural_network import MLPRegressor

        mean, deviation, size = targets.mean(), targets.std(), np.float32(np.sqrt(total_variance(x)) / 2)

        def model(setting: NeuralRegressionParameters) -> Model:
            network = MLPRegressor(
                hidden_layer_sizes=(setting.units,),
                alpha=setting.penalty,
                solver="lbfgs",
                max_iter=150,
                random_state=self.seed,
            )
            network.fit(x / size, ((targets - mean) / deviation).astype(x.dtype))
            return lambda rows: network.predict(rows / size).astype(float) * deviation + mean

        return list(map(model, settings))
