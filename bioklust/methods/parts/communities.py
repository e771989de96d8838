"""Groups that nobody labelled: spectral clustering (Ng, Jordan and Weiss 2001) on shared long words."""

import numpy as np
from scipy.special import softmax

from bioklust.features.graphs import leading_eigenvectors, normalised
from bioklust.features.labels import UNKNOWN
from bioklust.features.sample import Features, Sample
from bioklust.features.views import View, homology_blocks
from bioklust.methods.parts.centres import k_means, log_likeness, mean_spread, unit_rows

MOST_FOUND = 50
_SHUFFLES = 5
_CHANCE_MARGIN = 1.3


class Communities:
    """`held` is the cluster that each record must stay in, or UNKNOWN. With no `number`, modularity chooses it."""

    def __init__(self, sample: Sample, number: int | None, held: np.ndarray, seed: int) -> None:
        self.view, self._seed = View.of(*homology_blocks(sample.records)), seed
        similarity = sample.similarity(self.view)
        graph, most = _graph(similarity), number or min(MOST_FOUND, len(sample) // 2)
        axes = sample.remember(("communities", most), lambda: _axes(graph, most))
        self.modularities: dict[int, float] = {}
        if number is None:
            number = self._choose_number(graph, axes, most)
        self.number = number
        self._settle(axes, held)

    def is_chance(self, sample: Sample) -> bool:
        """Whether clusters as good are found when the same similarities are dealt to the pairs at random."""
        if self.number == 1:
            return True
        graph = _graph(sample.similarity(self.view))
        rng, upper = np.random.default_rng(self._seed), np.triu(np.ones(graph.shape, bool), 1)
        free, by_chance = np.full(len(graph), UNKNOWN), []
        # Chance varies less the more pairs there are.
        for _ in range(_SHUFFLES if len(graph) < 500 else 1):
            shuffled = np.zeros_like(graph)
            shuffled[upper] = rng.permutation(graph[upper])
            shuffled += shuffled.T
            clusters = k_means(_points(_axes(shuffled, self.number), self.number), self.number, free, self._seed)[1]
            by_chance.append(modularity(shuffled, clusters))
        return modularity(graph, self.clusters) < _CHANCE_MARGIN * max(by_chance)

    def merge_all(self) -> None:
        self.number, self.clusters = 1, np.zeros_like(self.clusters)
        self._memberships = np.ones((len(self.clusters), 1))

    def memberships(self, features: Features) -> np.ndarray:
        return features.spread(self.view, self._memberships)

    def _settle(self, axes: np.ndarray, held: np.ndarray) -> None:
        points = _points(axes, self.number)
        centres, self.clusters = k_means(points, self.number, held, self._seed, starts=20)
        self._memberships = softmax(log_likeness(points, centres, mean_spread(points, centres, self.clusters)), axis=1)

    def _choose_number(self, graph: np.ndarray, axes: np.ndarray, most: int) -> int:
        best, free = 1, np.full(len(graph), UNKNOWN)
        self.modularities[1] = 0.0
        for number in range(2, most + 1):
            if number > 2 * best + 6:  # well past the peak
                break
            clusters = k_means(_points(axes, number), number, free, self._seed, starts=4)[1]
            self.modularities[number] = modularity(graph, clusters)
            best = max(self.modularities, key=self.modularities.__getitem__)
        return best


def modularity(graph: np.ndarray, clusters: np.ndarray) -> float:
    """The share of the similarity that lies within clusters, less the share expected by chance (Newman 2006)."""
    members = np.eye(clusters.max() + 1, dtype=np.float32)[clusters]
    between = members.T @ graph @ members
    between /= max(between.sum(), 1e-30)
    return float(between.trace() - (between.sum(axis=0) ** 2).sum())


def _graph(similarity: np.ndarray) -> np.ndarray:
    """Edges join records that are more alike than average. The floor keeps a loner from having none."""
    graph = np.maximum(similarity, 1e-6)
    np.fill_diagonal(graph, 0)
    return graph


def _axes(graph: np.ndarray, most: int) -> np.ndarray:
    values, vectors = leading_eigenvectors(normalised(graph), most + 1)
    return vectors * np.sqrt(np.maximum(values, 1e-6))


def _points(axes: np.ndarray, number: int) -> np.ndarray:
    """One axis more than there are clusters, so that a few tight outliers do not take the place of a real split."""
    return unit_rows(axes[:, : number + 1])
