"""Whether clusters are more than chance would give."""

import numpy as np

from bioklust.features.labels import UNKNOWN
from bioklust.methods.parts.centres import k_means
from bioklust.methods.parts.communities import balanced_graph, spectral_axes, spectral_points

# The share of what chance leaves unexplained that clusters must explain. Parallel mutations on a simulated star tree
# reach about 0.1, and taxa or gene families 0.5 and more.
_LEAST_GAIN = 0.2
# Two clusters this much further from each other than their own members are need no test.
_PLAINLY_APART = 1.25


def is_chance(distances: np.ndarray, clusters: np.ndarray, seed: int) -> bool:
    """Without structure, records are unrelated or all stem from one ancestor: a distance is then the sum of two
    records' own branch lengths, plus noise. Real clusters explain more of what is left than clusters found after
    dealing that noise to the pairs at random.
    """
    number, size = len(set(clusters)), len(clusters)
    if number < 2 or size < 4:
        return number < 2
    residuals = _less_branch_lengths(distances)
    rng, upper, by_chance = np.random.default_rng(seed), np.triu(np.ones((size, size), bool), 1), []
    for _ in range(9 if size < 300 else 1):  # chance varies less the more pairs there are
        noise = np.zeros_like(distances)
        noise[upper] = rng.permutation(residuals[upper])
        shuffled = np.maximum(distances - residuals + noise + noise.T, 0)
        points = spectral_points(spectral_axes(balanced_graph(shuffled), number), number)
        found = k_means(points, number, np.full(size, UNKNOWN), seed, starts=3)[1]
        by_chance.append(_explained(_less_branch_lengths(shuffled), found))
    return _explained(residuals, clusters) - max(by_chance) <= _LEAST_GAIN * (1 - max(by_chance))


def without_chance_splits(distances: np.ndarray, clusters: np.ndarray, number: int, seed: int) -> np.ndarray:
    """A new cluster for each of `number`, in which those that only noise divides are joined again."""
    into = np.arange(number)
    while into.max() > 0:
        members = np.eye(into.max() + 1, dtype=np.float32)[into[clusters]]
        means = _block_means(distances, members)[0]
        ratios = 2 * means / np.maximum(means.diagonal()[:, None] + means.diagonal(), 1e-12)
        np.fill_diagonal(ratios, np.inf)
        kept, joined = np.unravel_index(ratios.argmin(), ratios.shape)
        rows = np.flatnonzero(members[:, kept] + members[:, joined])
        sides = members[rows, joined].astype(int)
        if ratios.min() > _PLAINLY_APART or not is_chance(distances[np.ix_(rows, rows)], sides, seed):
            break
        into = np.unique(np.where(into == joined, kept, into), return_inverse=True)[1]
    return into


def _less_branch_lengths(distances: np.ndarray) -> np.ndarray:
    """The residuals of the least-squares star tree."""
    size, totals = len(distances), distances.sum(axis=1)
    branches = (totals - totals.sum() / (2 * size - 2)) / (size - 2)
    residuals = distances - branches[:, None] - branches
    np.fill_diagonal(residuals, 0)
    return residuals


def _explained(residuals: np.ndarray, clusters: np.ndarray) -> float:
    """The share of the residuals' variance that lies between pairs of clusters."""
    means, pairs = _block_means(residuals, np.eye(clusters.max() + 1, dtype=np.float32)[clusters])
    return float((means**2 * pairs).sum() / max((residuals**2).sum(), 1e-12))


def _block_means(values: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each two clusters, the mean over pairs of different records, and the number of such pairs."""
    sizes = members.sum(axis=0)
    pairs = np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
    return members.T @ values @ members / pairs, pairs
