"""k-means in which known labels hold their records in place (Basu, Banerjee and Mooney 2002)."""

import numpy as np

from bioklust.features.labels import UNKNOWN
from bioklust.features.points import distances_less_own, squared_distances

_MOST_STEPS = 100


def starting_centres(points: np.ndarray, number: int, held: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A cluster that holds labelled records starts at their mean, and the others by greedy k-means++."""
    centres, started = np.zeros((number, points.shape[1])), np.isin(np.arange(number), held)
    for cluster in np.flatnonzero(started):
        centres[cluster] = points[held == cluster].mean(axis=0)
    if not started.any():
        centres[0], started[0] = points[rng.integers(len(points))], True
    distances = squared_distances(points, centres[started]).min(axis=1)
    for cluster in np.flatnonzero(~started):
        chances = (distances + 1e-300) * (held == UNKNOWN) + 1e-305
        tries = rng.choice(len(points), 2 + int(np.log(number)), p=chances / chances.sum())
        after = np.minimum(distances[:, None], squared_distances(points, points[tries]))
        best = after.sum(axis=0).argmin()
        centres[cluster], distances = points[tries[best]], after[:, best]
    return centres


def settle(
    points: np.ndarray, centres: np.ndarray, held: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Lloyd's steps until no record moves: the weighted spread, the centres and each record's cluster."""
    centres, clusters, weighted = centres.copy(), np.full(len(points), -1), np.ascontiguousarray(points.T * weights)
    for _ in range(_MOST_STEPS):
        before, clusters = (
            clusters,
            np.where(held == UNKNOWN, distances_less_own(points, centres).argmin(axis=1), held),
        )
        if np.array_equal(before, clusters):
            break
        totals = np.bincount(clusters, weights, len(centres))
        sums = np.column_stack([np.bincount(clusters, axis, len(centres)) for axis in weighted])
        centres[totals > 0] = sums[totals > 0] / totals[totals > 0, None]
    return float(weights @ ((points - centres[clusters]) ** 2).sum(axis=1)), centres, clusters


def k_means(
    points: np.ndarray, number: int, held: np.ndarray, seed: int, weights: np.ndarray | None = None, starts: int = 10
) -> tuple[np.ndarray, np.ndarray]:
    """The centres and clusters of the best of several starts. `held` is the cluster that a record must stay in."""
    rng, weights = np.random.default_rng(seed), np.ones(len(points)) if weights is None else weights
    if (labelled := np.isin(np.arange(number), held)).any():  # labels leave less to chance, or nothing
        starts = min(starts, 2 * int((~labelled).sum()) or 1)
    runs = [settle(points, starting_centres(points, number, held, rng), held, weights) for _ in range(starts)]
    return min(runs, key=lambda run: run[0])[1:]


def log_likeness(points: np.ndarray, centres: np.ndarray, spread: float) -> np.ndarray:
    """Log density, up to a constant, under round clusters whose members lie `spread` (squared) from their centre."""
    return -squared_distances(points, centres) / max(spread, 1e-9 * float(centres.var()), 1e-300)


def mean_spread(points: np.ndarray, centres: np.ndarray, clusters: np.ndarray) -> float:
    return float(((points - centres[clusters]) ** 2).sum(axis=1).mean())
