"""Spectral clustering, with labels as must-link and cannot-link edges (after Kamvar, Klein and Manning 2003)."""

from typing import Literal

import numpy as np
from pydantic import Field

from bioklust.features.graphs import neighbour_graph, normalised
from bioklust.features.labels import UNKNOWN
from bioklust.features.points import unit_rows
from bioklust.features.sample import COMPONENTS, Features, Sample
from bioklust.features.symmetric import leading_eigenvectors
from bioklust.methods.parts.centres import k_means, log_likeness, mean_spread
from bioklust.methods.parts.clustering import Clustering, ClusteringParameters, label_weight_field

_MOST_STEPS = 50
_NEIGHBOURS = 15
_FAINT_SHARE = 0.1


class SpectralParameters(ClusteringParameters):
    gamma: float | None = Field(
        None,
        gt=0,
        title="Gamma",
        description="How fast affinity falls with distance: exp(-gamma × distance²). Left empty, each record is "
        "joined to its nearest neighbours instead.",
    )
    assign_labels: Literal["kmeans", "discretize"] | None = Field(
        None,
        title="Assignment",
        description="How groups are read from the graph's eigenvectors. discretize depends less on a random start. "
        "Left empty, both are tried on the labels.",
    )
    label_weight: float | None = label_weight_field()


class Spectral(Clustering[SpectralParameters]):
    name = "spectral"
    title = "spectral clustering"
    summary = "Cuts a network of similar records where it is weakest. Good for chains and groups of any shape."
    order = 3
    extends_by_neighbours = True
    Parameters = SpectralParameters
    options = {"assign_labels": ["kmeans", "discretize"], "label_weight": [0.5, 0.9]}

    def cluster(self, features: Features, number: int, held: np.ndarray) -> np.ndarray:
        sample, count = features.sample, max(COMPONENTS, 2 * number)
        key = "spectrum", self.view, self.parameters.gamma, count
        values, vectors, degrees = sample.remember(key, lambda: self._spectrum(sample, count))
        points = _steered(values, vectors, degrees, held, self.parameters.label_weight or 0)[:, :number]
        if self.parameters.assign_labels == "discretize":
            points = unit_rows(points)
            centres, clusters = _discretize(points, held, self.seed)
        else:
            centres, clusters = k_means(points, number, held, self.seed)
        self._logs = log_likeness(points, centres, mean_spread(points, centres, clusters))
        return clusters

    def log_memberships(self, features: Features) -> np.ndarray:
        return features.spread(self.view, self._logs)

    def _spectrum(self, sample: Sample, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self.parameters.gamma:
            # A small gamma leaves every affinity close to 1, where float32 cannot tell them apart.
            affinity = np.exp(-self.parameters.gamma * sample.distances(self.view).astype(np.float64))
        else:
            similarity = sample.similarity(self.view)
            # Faint edges between all alike records say which of the graph's separate parts belong together.
            alike = np.maximum(similarity, 0)
            affinity = neighbour_graph(similarity, _NEIGHBOURS)
            affinity += _FAINT_SHARE * affinity.sum() / max(alike.sum(), 1e-12) * alike
        np.fill_diagonal(affinity, 0)
        affinity += 1e-12
        degrees = affinity.sum(axis=1)
        return *leading_eigenvectors(normalised(affinity), count), degrees


def _steered(
    values: np.ndarray, vectors: np.ndarray, degrees: np.ndarray, held: np.ndarray, weight: float
) -> np.ndarray:
    """Coordinates that are smooth over the graph and alike within each labelled class, smoothest first.

    The edges that labels add are solved for among the graph's own leading eigenvectors, so no new decomposition of
    the graph is needed when the labels change.
    """
    points = vectors / np.sqrt(degrees / degrees.mean())[:, None]
    classes, labelled = np.unique(held[held != UNKNOWN]), held != UNKNOWN
    if not len(classes):
        return points
    means = np.array([points[held == code].mean(axis=0) for code in classes])
    residuals = points[labelled] - means[np.searchsorted(classes, held[labelled])]
    between = (means.T * np.bincount(held[labelled])[classes]) @ means
    within = residuals.T @ residuals
    roughness = np.diag(1 / np.clip(values, 1e-6, 1) - 1 + 1e-3) * labelled.mean() * (1 / weight - 1)
    root = np.linalg.cholesky(np.linalg.inv(between + within + roughness))
    # Directions that the labels say nothing about follow, in the graph's own order.
    smooth = np.diag(1e-3 * np.maximum(values, 0)) * labelled.mean()
    directions = np.linalg.eigh(root.T @ (between + smooth) @ root)[1]
    return points @ (root @ directions)[:, ::-1]


def _discretize(points: np.ndarray, held: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rotation that brings unit rows closest to the axes (Yu and Shi 2003), as centres, and each row's axis."""
    number = points.shape[1]
    clusters = k_means(points, number, held, seed, starts=1)[1]
    for _ in range(_MOST_STEPS):
        left, _, right = np.linalg.svd(np.eye(number)[clusters].T @ points)
        centres = left @ right
        before, clusters = clusters, np.where(held == UNKNOWN, (points @ centres.T).argmax(axis=1), held)
        if np.array_equal(before, clusters):
            break
    return centres, clusters
