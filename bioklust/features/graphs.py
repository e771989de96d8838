"""Neighbours, and what is built on them."""

import numpy as np

from bioklust.compiled import kernel
from bioklust.features.products import centre
from bioklust.features.symmetric import inverse

# The scale at which Zelnik-Manor and Perona (2004) measure a neighbourhood.
NEIGHBOURS = 7
# The chance that a walk over the neighbour graph takes another step.
_PERSISTENCE = 0.99


@kernel
def _largest(values: np.ndarray, own: np.ndarray, places: np.ndarray, best: np.ndarray) -> None:
    last = places.shape[1] - 1
    for row in range(len(values)):
        floor = -np.inf
        for column, value in enumerate(values[row]):
            if value > floor and column != own[row]:
                place = last
                while place > 0 and best[row, place - 1] < value:
                    best[row, place], places[row, place] = best[row, place - 1], places[row, place - 1]
                    place -= 1
                best[row, place], places[row, place] = value, column
                floor = best[row, last]


def nearest(similarity: np.ndarray, count: int, own: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's most similar columns, best first, and their similarities. `own` is a column to skip in each row."""
    count = min(count, similarity.shape[1] - (own is not None))
    places, best = np.zeros((len(similarity), count), np.int64), np.full((len(similarity), count), -np.inf, np.float32)
    if count:
        _largest(np.ascontiguousarray(similarity), np.full(len(similarity), -1) if own is None else own, places, best)
    return places, best


def closeness(similarities: np.ndarray, steepness: float = 2) -> np.ndarray:
    """Weights for each row's neighbours that fall with distance, on the scale of that row's own neighbourhood."""
    distances = np.maximum(1 - similarities, 1e-6)
    return np.exp(-steepness * distances * distances.shape[1] / distances.sum(axis=1, keepdims=True))


def neighbour_graph(similarity: np.ndarray, count: int = NEIGHBOURS) -> np.ndarray:
    places, best = nearest(similarity, count, np.arange(len(similarity)))
    graph, rows, halves = np.zeros_like(similarity), np.arange(len(similarity))[:, None], closeness(best) / 2
    graph[rows, places] = halves
    graph[places, rows] += halves
    return graph


def normalised(graph: np.ndarray) -> np.ndarray:
    """Each edge over the geometric mean of the degrees at its ends, in place."""
    scale = 1 / np.sqrt(np.maximum(graph.sum(axis=1), 1e-12))
    graph *= scale[:, None]
    graph *= scale
    return graph


def diffusion(similarity: np.ndarray) -> np.ndarray:
    """Similarity along chains of neighbours (Zhou et al. 2004): this is how unlabelled records carry a label on."""
    laplacian = normalised(neighbour_graph(similarity))
    laplacian *= -_PERSISTENCE
    np.fill_diagonal(laplacian, 1)
    reach = inverse(laplacian)
    reach, squares = centre(reach, reach.diagonal().copy(), reach.mean(axis=1))
    return cosines(reach, squares, squares)


def cosines(products: np.ndarray, row_squares: np.ndarray, column_squares: np.ndarray) -> np.ndarray:
    # A record at the very centre has no direction, only rounding error: it is like nothing.
    least = max(1e-6 * float(column_squares.mean()), 1e-20)
    similarity = products * (1 / np.sqrt(np.maximum(row_squares, least)))[:, None]
    similarity *= 1 / np.sqrt(np.maximum(column_squares, least))
    return similarity


def likeness(products: np.ndarray, row_squares: np.ndarray, column_squares: np.ndarray, usual: float) -> np.ndarray:
    """A Gaussian of the distance, shifted to be 1 for identical records and 0 at the `usual` squared distance."""
    similarity = products * np.float32(2 / usual)
    similarity -= (row_squares / np.float32(usual))[:, None]
    similarity -= column_squares / np.float32(usual)
    np.exp(np.clip(similarity, -50, 0, out=similarity), out=similarity)
    similarity -= np.float32(1 / np.e)
    similarity *= np.float32(1 / (1 - 1 / np.e))
    return similarity
