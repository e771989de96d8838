"""Linear discriminant analysis with shrinkage.

scikit-learn's finds no direction at all where a feature is constant within classes, as a fixed allele is.
"""

import numpy as np
from pydantic import Field
from scipy.linalg import cho_factor, cho_solve

from bioklust.methods.parts.classifier import Classifier, ClassifierParameters
from bioklust.methods.parts.supervised import Linear, Model
from bioklust.methods.parts.training import total_variance


class LdaParameters(ClassifierParameters):
    shrinkage: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Shrinkage",
        description="0 trusts how the features vary together within classes, and 1 ignores it. Left empty, several "
        "values are tried.",
    )


class Lda(Classifier[LdaParameters]):
    name = "lda"
    title = "Linear discriminant analysis"
    summary = "Finds the directions that best separate the classes. Quick, and good with few labels."
    citation = (
        "Friedman (1989) Regularized discriminant analysis. Journal of the American Statistical Association 84:165-175."
    )
    Parameters = LdaParameters
    options = {"shrinkage": [0.5, 0.9, 0.1, 0.001]}
    most_axes = 1200
    most_rows = 100_000

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[LdaParameters]) -> list[Model]:
        sizes = np.bincount(targets)
        means = np.array([x[targets == code].mean(axis=0, dtype=float) for code in range(len(sizes))])
        residuals = x - means[targets]
        within = residuals.T @ residuals / len(x)
        round_ = np.eye(len(within)) * max(within.trace(), 1e-3 * total_variance(x)) / len(within)

        def model(setting: LdaParameters) -> Model:
            share = max(setting.shrinkage or 0, 1e-9)
            weights = cho_solve(cho_factor((1 - share) * within + share * round_), means.T)
            return Linear(weights, np.log(sizes) - (means.T * weights).sum(axis=0) / 2)

        return list(map(model, settings))
