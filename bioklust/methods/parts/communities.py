"""Groups that nobody labelled: spectral clustering (Ng, Jordan and Weiss 2001) on shared long words."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from bioklust.features.graphs import cosines, normalised
from bioklust.features.points import unit_rows
from bioklust.features.sample import Features, Sample
from bioklust.features.separation import silhouettes
from bioklust.features.symmetric import leading_eigenvectors
from bioklust.features.views import View
from bioklust.methods.parts.centres import k_means, log_likeness, mean_spread

MOST_FOUND = 50
# How much wider the silhouettes of the merged clusters must be for them to replace the plain cut.
_CLEARLY_BETTER = 1.1


class Communities:
    """`held` is the cluster that each record must stay in, or UNKNOWN. With no `number`, modularity chooses it."""

    def __init__(self, sample: Sample, view: View, number: int | None, held: np.ndarray, seed: int) -> None:
        self.view, self._seed, self._held = view, seed, held
        most = 2 * number if number else min(MOST_FOUND, len(sample) // 2)
        self.distances = sample.remember(("distances", view), lambda: _distances(sample, view))
        graph = sample.remember(("graph", view), lambda: balanced_graph(self.distances))
        self._axes = sample.remember(("communities", view, most), lambda: spectral_axes(graph, most))
        self.modularities: dict[int, float] = {}
        self.number = number or self._choose_number(graph, most)
        self.clusters: np.ndarray
        self.clusters, self._memberships = self._cut(self.number)
        if number and 1 < number < len(sample) - 1:
            self._try_merging(min(2 * number, len(sample) - 1))

    def merge(self, into: np.ndarray) -> None:
        """`into` is the new cluster of each one."""
        self.number, self.clusters = int(into.max()) + 1, into[self.clusters]
        self._memberships = self._memberships @ np.eye(self.number)[into]

    def memberships(self, features: Features) -> np.ndarray:
        return features.spread(self.view, self._memberships)

    def _cut(self, number: int, starts: int = 20) -> tuple[np.ndarray, np.ndarray]:
        points = spectral_points(self._axes, number)
        centres, clusters = k_means(points, number, self._held, self._seed, starts=starts)
        return clusters, softmax(log_likeness(points, centres, mean_spread(points, centres, clusters)), axis=1)

    def _choose_number(self, graph: np.ndarray, most: int) -> int:
        best, self.modularities[1] = 1, 0.0
        for number in range(2, most + 1):
            if number > 2 * best + 6:  # well past the peak
                break
            self.modularities[number] = modularity(graph, self._cut(number, starts=4)[0])
            best = max(self.modularities, key=self.modularities.__getitem__)
        return best

    def _try_merging(self, finer: int) -> None:
        """A graph cut favours groups of like size, and would rather halve a large one than set a small one apart.

        So cut more finely and join the closest clusters again, and keep that if it is clearly better.
        """
        clusters, memberships = self._cut(finer, starts=5)
        joins = np.eye(finer, dtype=np.float32)
        totals, sizes = joins[clusters].T @ self.distances @ joins[clusters], np.bincount(clusters, minlength=finer)
        labelled = self._held.max() + 1  # clusters that hold labels come first, and never join one another
        while joins.shape[1] > self.number:
            gaps = joins.T @ totals @ joins / np.maximum(np.outer(sizes @ joins, sizes @ joins), 1)
            gaps[np.tril_indices(len(gaps))] = gaps[:labelled, :labelled] = np.inf
            kept, joined = np.unravel_index(gaps.argmin(), gaps.shape)
            joins[:, kept] += joins[:, joined]
            joins = np.delete(joins, joined, axis=1)
        merged = joins.argmax(axis=1)[clusters]
        plain_width = self._mean_width(self.clusters)
        if self._mean_width(merged) > max(plain_width, _CLEARLY_BETTER * plain_width):
            self.clusters, self._memberships = merged, memberships @ joins

    def _mean_width(self, clusters: np.ndarray) -> float:
        """The mean silhouette, with every cluster counting once whatever its size."""
        return float(pd.Series(silhouettes(1 - self.distances, clusters)).groupby(clusters).mean().mean())


def modularity(graph: np.ndarray, clusters: np.ndarray) -> float:
    """The share of the similarity that lies within clusters, less the share expected by chance (Newman 2006)."""
    members = np.eye(clusters.max() + 1, dtype=np.float32)[clusters]
    between = members.T @ graph @ members
    between /= max(between.sum(), 1e-30)
    return float(between.trace() - (between.sum(axis=0) ** 2).sum())


def balanced_graph(distances: np.ndarray) -> np.ndarray:
    """Edges join records that lie the same way from a centre in which each lineage counts about once.

    The plain mean would fall inside a dominant lineage, whose members would then seem unrelated.
    """
    if len(distances) < 2 or not distances.any():
        return np.ones_like(distances)
    # A record stands in for itself as its nearest relative does, or its private words would count as lineage.
    apart = distances.copy()
    np.fill_diagonal(apart, np.inf)
    np.fill_diagonal(apart, apart.min(axis=1))
    likeness = np.maximum(np.quantile(apart, 0.99) - apart, 1e-6)
    weights = 1 / (cosines(likeness, likeness.diagonal(), likeness.diagonal()) ** 2).sum(axis=1)
    weights /= weights.sum()
    to_centre, spread = apart @ weights, weights @ apart @ weights
    squares = distances @ weights - weights @ distances @ weights / 2
    graph = np.maximum(cosines((to_centre[:, None] + to_centre - spread - apart) / 2, squares, squares), 1e-6)
    np.fill_diagonal(graph, 0)
    return graph


def spectral_axes(graph: np.ndarray, most: int) -> np.ndarray:
    values, vectors = leading_eigenvectors(normalised(graph.copy()), most + 1)
    return vectors * np.sqrt(np.maximum(values, 1e-6))


def spectral_points(axes: np.ndarray, number: int) -> np.ndarray:
    """One axis more than there are clusters, so that a few tight outliers do not take the place of a real split."""
    return unit_rows(axes[:, : number + 1])


def _distances(sample: Sample, view: View) -> np.ndarray:
    """Squared, on a scale where their mean is about 1."""
    distances = sample.distances(view) / max(2 * float(sample.squares(view).mean()), 1e-20)
    np.fill_diagonal(distances, 0)
    return distances
