"""A random forest of classification trees."""

import numpy as np
import pandas as pd

from bioklust.methods.parts.classifier import Classifier, ClassifierParameters
from bioklust.methods.parts.forest import CITATION, Forest, trees_field
from bioklust.methods.parts.supervised import Model


class RandomForestParameters(ClassifierParameters):
    trees: int = trees_field()


class RandomForest(Classifier[RandomForestParameters]):
    name = "random-forest"
    title = "Random forest"
    summary = "Many decision trees vote. Good where features act together, or only past a threshold."
    citation = CITATION
    Parameters = RandomForestParameters

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[RandomForestParameters]) -> list[Model]:
        from sklearn.ensemble import RandomForestClassifier

        # A fit on part of the rows serves only to calibrate, for which fewer trees do.
        trees = self.parameters.trees if len(x) == len(self.training.x) else min(self.parameters.trees, 40)
        return [Forest.grow(RandomForestClassifier, x, targets, 0.5, n_estimators=trees, random_state=self.seed)]

    def importances(self) -> tuple[pd.DataFrame, str]:
        return self.model.importances() if isinstance(self.model, Forest) else super().importances()
