"""k-means on principal components."""

from typing import Literal

import numpy as np
from pydantic import Field

from bioklust.features.labels import UNKNOWN
from bioklust.features.sample import COMPONENTS, Features
from bioklust.methods.parts.centres import k_means, log_likeness, mean_spread, settle
from bioklust.methods.parts.clustering import (
    Clustering,
    ClusteringParameters,
    components_field,
    label_weight_field,
    record_weights,
)
from bioklust.methods.parts.naming import merge_smallest

_MOST_COPIES = 10  # mean shift takes time as the square of the number of points


class KMeansParameters(ClusteringParameters):
    components: int | None = components_field()
    label_weight: float | None = label_weight_field()
    start: Literal["spread", "mean-shift"] = Field(
        "spread",
        title="Starting points",
        description="spread: the best of ten well-spread starts. mean-shift: the densest spots, of which the "
        "smallest share the last group. With labels, each class starts at its own mean instead.",
    )


class KMeans(Clustering[KMeansParameters]):
    name = "kmeans"
    title = "k-means"
    summary = "Groups records around centres. Quick, and good for round groups of similar size."
    order = 1
    Parameters = KMeansParameters
    options = {"components": [10, 30], "label_weight": [0.5, 0.95]}

    def cluster(self, features: Features, number: int, held: np.ndarray) -> np.ndarray:
        self._axes = self.parameters.components or 0
        if self.parameters.start == "mean-shift" and (held == UNKNOWN).all() and len(held) > 1:
            points, modes = self._from_dense_spots(features, held)
            self._cluster_of = merge_smallest(modes, number)
        else:
            points = features.components(self.view, self._axes)
            self._metric = _within_class_metric(points, held)
            points, weights = points @ self._metric, record_weights(held, self.parameters.label_weight)
            self._centres, modes = k_means(points, number, held, self.seed, weights)
            self._cluster_of = np.arange(number)
        self._spread = mean_spread(points, self._centres, modes)
        return self._cluster_of[modes]

    def log_memberships(self, features: Features) -> np.ndarray:
        logs = log_likeness(features.components(self.view, self._axes) @ self._metric, self._centres, self._spread)
        columns = [logs[:, self._cluster_of == cluster].max(axis=1, initial=-np.inf) for cluster in range(self.number)]
        return np.column_stack(columns)

    def _from_dense_spots(self, features: Features, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The paper's start. A sequence that was found often makes its spot denser, so here its copies count."""
        from sklearn.cluster import MeanShift

        copies = np.minimum(features.sample.copies, _MOST_COPIES)
        kept, self._axes = self._axes, max(self._axes, COMPONENTS)
        points = features.components(self.view, self._axes)
        repeated = np.repeat(points, copies, axis=0)
        self._metric = np.linalg.svd(repeated - repeated.mean(axis=0), full_matrices=False)[2][:kept].T
        points = points @ self._metric
        _, centres, modes = settle(points, MeanShift().fit(repeated @ self._metric).cluster_centers_, held, copies)
        used, modes = np.unique(modes, return_inverse=True)
        self._centres = centres[used]
        return points, modes


def _within_class_metric(points: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Shrinks the directions in which records of one class differ (relevant component analysis, Bar-Hillel 2005)."""
    classes, axes = np.unique(held[held != UNKNOWN]), points.shape[1]
    freedom = (held != UNKNOWN).sum() - len(classes)
    if len(classes) < 2 or not freedom or not points.any():
        return np.eye(axes)
    residuals = np.concatenate([points[held == code] - points[held == code].mean(axis=0) for code in classes])
    # One imagined record of round spread keeps a few labels from stretching the axes that they happen to agree on.
    scatter = (residuals.T @ residuals + points.var(axis=0).mean() * np.eye(axes)) / (freedom + 1)
    values, vectors = np.linalg.eigh(scatter)
    return vectors / np.sqrt(values)
