"""A Gaussian mixture on principal components, fitted by EM with labelled records held in their class."""

from typing import Literal

import numpy as np
from pydantic import Field

from bioklust.features.labels import UNKNOWN
from bioklust.features.sample import Features
from bioklust.methods.parts.centres import k_means
from bioklust.methods.parts.clustering import (
    Clustering,
    ClusteringParameters,
    components_field,
    label_weight_field,
    record_weights,
)

Covariance = Literal["full", "tied", "diag", "spherical"]
_MOST_STEPS = 100
_TOLERANCE = 1e-3  # in mean log likelihood, for each axis


class GmmParameters(ClusteringParameters):
    components: int | None = components_field()
    label_weight: float | None = label_weight_field()
    covariance: Covariance | None = Field(
        None,
        title="Shape of the groups",
        description="tied: all share one shape. full: each has its own. diag: each is stretched only along the axes. "
        "spherical: each is round. Left empty, they are tried on the labels.",
    )


class Gmm(Clustering[GmmParameters]):
    name = "gmm"
    title = "Gaussian mixture"
    summary = "Models each group as a cloud with its own shape. Good for stretched groups, or groups of unequal size."
    order = 2
    Parameters = GmmParameters
    options = {"components": [10, 30], "covariance": ["tied", "full", "diag", "spherical"], "label_weight": [0.5]}

    def cluster(self, features: Features, number: int, held: np.ndarray) -> np.ndarray:
        points = features.components(self.view, self.parameters.components or 0)
        weights, labelled = record_weights(held, self.parameters.label_weight), held != UNKNOWN
        if labelled.any() and number == len(self._classes) > 1:
            shares = (held[:, None] == np.arange(number)).astype(float)
        else:
            shares = np.eye(number)[k_means(points, number, held, self.seed, weights)[1]]
        before = -np.inf
        for _ in range(_MOST_STEPS):
            self._mixture = Mixture(points, shares * weights[:, None], self.parameters.covariance or "tied")
            logs = self._mixture.log_densities(points)
            logs[labelled] = np.where(held[labelled, None] == np.arange(number), logs[labelled], -np.inf)
            peaks = logs.max(axis=1, keepdims=True)
            shares = np.exp(np.maximum(logs - peaks, -50))
            totals = shares.sum(axis=1, keepdims=True)
            shares /= totals
            likelihood = np.average((peaks + np.log(totals))[:, 0], weights=weights)
            if abs(likelihood - before) < _TOLERANCE * points.shape[1]:
                break
            before = likelihood
        return shares.argmax(axis=1)

    def log_memberships(self, features: Features) -> np.ndarray:
        return self._mixture.log_densities(features.components(self.view, self.parameters.components or 0))


class Mixture:
    """The M step: Gaussians fitted to points, given each point's weight in each (points, clusters)."""

    def __init__(self, points: np.ndarray, shares: np.ndarray, covariance: Covariance, prior: float = 1.0) -> None:
        sizes, axes = shares.sum(axis=0) + 1e-10, points.shape[1]
        self.weights, self.means = sizes / sizes.sum(), shares.T @ points / sizes[:, None]
        # `prior` imagined records of round spread keep a small cluster from collapsing to a point.
        overall = np.full(axes, points.var(axis=0).mean() + 1e-30)
        if covariance == "tied":
            scatter = (points.T * shares.sum(axis=1)) @ points - (self.means.T * sizes) @ self.means
            self.covariances = ((scatter + prior * np.diag(overall)) / (sizes.sum() + prior))[None]
        elif covariance == "full":
            scatters = [_scatter(points, share, mean) for share, mean in zip(shares.T, self.means, strict=True)]
            self.covariances = (np.array(scatters) + prior * np.diag(overall)) / (sizes + prior)[:, None, None]
        else:
            scatter = shares.T @ points**2 - sizes[:, None] * self.means**2
            variances = (scatter + prior * overall) / (sizes + prior)[:, None]
            if covariance == "spherical":
                variances = variances.mean(axis=1, keepdims=True)
            self.covariances = variances[:, :, None] * np.eye(axes)
        self._diagonal = covariance in ("diag", "spherical")

    def log_densities(self, points: np.ndarray) -> np.ndarray:
        """(points, clusters): the log of weight times density, less a constant."""
        precisions = np.linalg.inv(self.covariances)
        pulls = (precisions @ self.means[:, :, None])[:, :, 0]
        if self._diagonal:
            squares = points**2 @ precisions.diagonal(axis1=1, axis2=2).T
        else:
            squares = np.column_stack([np.einsum("ij,ij->i", points @ precision, points) for precision in precisions])
        constants = (
            np.log(self.weights) - (np.linalg.slogdet(self.covariances)[1] + (pulls * self.means).sum(axis=1)) / 2
        )
        return points @ pulls.T - squares / 2 + constants


def _scatter(points: np.ndarray, shares: np.ndarray, mean: np.ndarray) -> np.ndarray:
    members = shares > 1e-12
    residuals = points[members] - mean
    return (residuals.T * shares[members]) @ residuals
