"""The t-SNE descent. A sample is small enough that summing over all pairs beats a Barnes-Hut tree."""

import numba
import numpy as np
from scipy.sparse import csr_matrix

from bioklust.compiled import over_rows
from bioklust.features.graphs import nearest
from bioklust.features.points import squared_distances

# Steps, exaggeration and momentum: first groups form, then their insides settle.
_PHASES = ((250, 12.0, 0.5), (500, 1.0, 0.8))
_LEAST_SPREAD = 1e-4


def affinities(points: np.ndarray, perplexity: float) -> csr_matrix:
    """Symmetric weights on near neighbours that sum to 1."""
    count, squared = len(points), squared_distances(points, points)
    places, _ = nearest(-squared.astype(np.float32), int(3 * perplexity + 1), np.arange(count))
    distances = np.take_along_axis(squared, places, axis=1)
    distances -= distances.min(axis=1, keepdims=True)
    distances /= np.maximum(distances.mean(axis=1, keepdims=True), 1e-300)
    # Bisect each record's log precision until its weights have the perplexity asked for.
    log_precision = np.zeros((count, 1))
    for step in 16 * 0.5 ** np.arange(24):
        weights = np.exp(-distances * np.exp(log_precision))
        weights /= weights.sum(axis=1, keepdims=True)
        entropy = -(weights * np.log(weights + 1e-300)).sum(axis=1, keepdims=True)
        log_precision += np.where(entropy > np.log(perplexity), step, -step)
    starts = np.arange(count + 1) * places.shape[1]
    graph = csr_matrix((weights.ravel(), places.ravel(), starts), (count, count))
    return ((graph + graph.T) / (2 * count)).astype(np.float32)


def embed(graph: csr_matrix, start: np.ndarray) -> np.ndarray:
    """`start` has two or three axes. In 3D too the kernel is Cauchy's: a lighter tail would blur the islands."""
    count, axes = start.shape
    places = np.zeros((3, count), np.float32)
    places[:axes] = start.T
    rate, sums = max(count / 12, 8), np.zeros(count)
    pull, push = np.zeros_like(places), np.zeros_like(places)
    edges = graph.indptr, graph.indices, graph.data

    def forces(first: int, last: int) -> None:
        _forces(places, edges, first, last, pull, push, sums)

    for steps, exaggeration, momentum in _PHASES:
        move, gains = np.zeros_like(places), np.ones_like(places)
        for _ in range(steps):
            over_rows(forces, np.arange(count + 1) * count // 8)  # a pair is far less work than a letter
            gradient = exaggeration * pull - push / np.float32(sums.sum())
            gains = np.maximum(np.where(move * gradient < 0, gains + 0.2, gains * 0.8), 0.01)
            move = momentum * move - rate * gains * gradient
            places += move
            # On a well-joined graph, exaggeration shrinks the whole map until float32 sees a single point.
            places -= places.mean(axis=1, keepdims=True)
            places *= max(1, _LEAST_SPREAD / max(float(np.abs(places).max()), 1e-30))
    return places[:axes].T.astype(np.float64)


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")  # vectorised only if sums may be reordered
def _forces(
    places: np.ndarray, edges: tuple, first: int, last: int, pull: np.ndarray, push: np.ndarray, sums: np.ndarray
) -> None:
    xs, ys, zs = places[0], places[1], places[2]
    starts, ends, weights = edges
    one = np.float32(1)
    for row in range(first, last):
        x, y, z = xs[row], ys[row], zs[row]
        total = along_x = along_y = along_z = np.float32(0)
        for other in range(len(xs)):
            dx, dy, dz = x - xs[other], y - ys[other], z - zs[other]
            near = one / (one + dx * dx + dy * dy + dz * dz)
            total += near
            along_x += near * near * dx
            along_y += near * near * dy
            along_z += near * near * dz
        push[0, row], push[1, row], push[2, row], sums[row] = along_x, along_y, along_z, total - one
        along_x = along_y = along_z = np.float32(0)
        for edge in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            end = np.uint64(ends[edge])
            dx, dy, dz = x - xs[end], y - ys[end], z - zs[end]
            near = weights[edge] / (one + dx * dx + dy * dy + dz * dz)
            along_x += near * dx
            along_y += near * dy
            along_z += near * dz
        pull[0, row], pull[1, row], pull[2, row] = along_x, along_y, along_z
