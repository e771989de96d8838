"""What the two random forests share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from bioklust.methods.parts.training import most_telling

CITATION = "Breiman (2001) Random forests. Machine Learning 45:5-32."
_MOST_COLUMNS = 1000
_MOST_DRAWN = 4000  # rows for one tree
_MOST_TRIED = 60  # columns for one split


def trees_field() -> Any:
    return Field(200, ge=10, le=5000, title="Trees", description="More give steadier answers, and take longer.")


@dataclass
class Forest:
    trees: Any
    columns: np.ndarray
    width: int

    @classmethod
    def grow(cls, kind: Any, x: np.ndarray, targets: np.ndarray, power: float, **settings: Any) -> "Forest":
        """Each split tries the number of columns to this `power`."""
        columns = most_telling(x, targets, _MOST_COLUMNS)
        tried = min(_MOST_TRIED, round(len(columns) ** power))
        trees = kind(max_features=tried, max_samples=min(len(x), _MOST_DRAWN), **settings)
        return cls(trees.fit(x[:, columns], targets), columns, x.shape[1])

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The mean of the trees' values, or the log of their share of the votes, which is never quite none."""
        # Asking the trees directly spares the forest's checks, which take longer than a few rows do.
        x = np.ascontiguousarray(x[:, self.columns], np.float32)
        mean: Any = sum(tree.tree_.predict(x) for tree in self.trees.estimators_) / len(self.trees.estimators_)
        return mean[:, 0] if mean.shape[1] == 1 else np.log(mean + 0.02 / mean.shape[1])

    def importances(self) -> tuple[pd.DataFrame, str]:
        shares = np.zeros(self.width)
        shares[self.columns] = self.trees.feature_importances_
        meaning = (
            "Importance is the feature's share of what all the splits gained, which favours those with many values."
        )
        return pd.DataFrame({"importance": shares}), meaning
