"""Geometry of points given by their coordinates."""

import numpy as np


def squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.maximum(distances_less_own(points, centres) + np.einsum("ij,ij->i", points, points)[:, None], 0)


def distances_less_own(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Without each point's own square, which has no bearing on which centre is nearest."""
    distances = points @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", centres, centres)
    return distances


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.sqrt(np.einsum("ij,ij->i", points, points)), 1e-12)[:, None]
