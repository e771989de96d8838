"""A random forest of regression trees."""

import numpy as np
import pandas as pd

from bioklust.methods.parts.forest import CITATION, Forest, trees_field
from bioklust.methods.parts.regressor import Regressor
from bioklust.methods.parts.supervised import ColumnParameters, Model


class ForestRegressionParameters(ColumnParameters):
    trees: int = trees_field()


class ForestRegression(Regressor[ForestRegressionParameters]):
    name = "forest-regression"
    title = "Random-forest regression"
    summary = "Predicts a number as the mean of many decision trees. Follows curves and interactions unasked."
    citation = CITATION
    Parameters = ForestRegressionParameters
    most_rows = 100_000

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[ForestRegressionParameters]) -> list[Model]:
        from sklearn.ensemble import RandomForestRegressor

        shape = {"n_estimators": self.parameters.trees, "min_samples_leaf": 1 if len(x) < 1000 else 3}
        return [Forest.grow(RandomForestRegressor, x, targets, 0.75, random_state=self.seed, **shape)]

    def importances(self) -> tuple[pd.DataFrame, str]:
        return self.model.importances() if isinstance(self.model, Forest) else super().importances()
