"""How well groups are set apart."""

import numpy as np
from scipy.sparse import csr_matrix


def silhouettes(similarity: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each record's silhouette width, on the distance 1 - similarity. It is 0 for a record alone in its group."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows = np.arange(len(codes))
    if len(sizes) < 2:
        return np.zeros(len(codes))
    totals = sizes - (csr_matrix((np.ones(len(codes), np.float32), (codes, rows))) @ similarity).T
    within = (totals[rows, codes] - (1 - similarity.diagonal())) / np.maximum(sizes[codes] - 1, 1)
    totals[rows, codes] = np.inf
    between = (totals / sizes).min(axis=1)
    return np.where(sizes[codes] > 1, (between - within) / np.maximum(np.maximum(within, between), 1e-12), 0)
