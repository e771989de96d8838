"""k-means on principal components."""

from typing import Literal

import numpy as np
from pydantic import Field

from bioklust.features.labels import UNKNOWN
from bioklust.features.sample import Features
from bioklust.methods.parts.centres import k_means, log_likeness, mean_spread, settle
from bioklust.methods.parts.clustering import (
    Clustering,
    ClusteringParameters,
    components_field,
    label_weight_field,
    record_weights,
)
from bioklust.methods.parts.naming import merge_smallest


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
        points = features.components(self.view, self._axes)
        self._metric = _within_class_metric(points, held)
        points = points @ self._metric
        weights = record_weights(held, self.parameters.label_weight)
        if self.parameters.start == "mean-shift" and (held == UNKNOWN).all() and len(points) > 1:
            from sklearn.cluster import MeanShift

            _, centres, modes = settle(points, MeanShift().fit(points).cluster_centers_, held, weights)
            used, modes = np.unique(modes, return_inverse=True)
            self._centres, self._cluster_of = centres[used], merge_smallest(modes, number)
        else:
            self._centres, modes = k_means(points, number, held, self.seed, weights)
            self._cluster_of = np.arange(number)
        self._spread = mean_spread(points, self._centres, modes)
        return self._cluster_of[modes]

    def log_memberships(self, features: Features) -> np.ndarray:
        logs = log_likeness(features.components(self.view, self._axes) @ self._metric, self._centres, self._spread)
        columns = [logs[:, self._cluster_of == cluster].max(axis=1, initial=-np.inf) for cluster in range(self.number)]
        return np.column_stack(columns)


def _within_class_metric(points: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Shrinks the directions in which records of one class differ (relevant component analysis, Bar-Hillel 2005)."""
    classes, axes = np.unique(held[held != UNKNOWN]), points.shape[1]
    freedom = (held != UNKNOWN).sum() - len(classes)
    if len(classes) < 2 or not freedom or not points.any():
        return np.eye(axes)
    residuals = np.concatenate([points[held == code] - points[held == code].mean(axis=0) for code in classes])
    # The spread of all records stands in for that of a class, until there are more labels than axes.
    scatter = (residuals.T @ residuals + axes * np.diag(points.var(axis=0))) / (freedom + axes)
    values, vectors = np.linalg.eigh(scatter)
    return vectors / np.sqrt(values)
