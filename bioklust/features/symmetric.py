"""Linear algebra on symmetric matrices."""

from contextlib import suppress

import numpy as np
from scipy.linalg import blas, eigh, lapack
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from bioklust.compiled import kernel

# Iterating is the quicker when the matrix has this many rows, and this many for each eigenvector wanted.
_LEAST_TO_ITERATE = 1000
_ROWS_PER_VECTOR = 15
_MOST_RESTARTS = 30  # after so many, the direct way would have been quicker
_TILE = 64


@kernel
def mirror(matrix: np.ndarray) -> None:
    """Copy the lower triangle over the upper, in tiles that fit the processor's cache."""
    for top in range(0, len(matrix), _TILE):
        for left in range(top, len(matrix), _TILE):
            for row in range(top, min(top + _TILE, len(matrix))):
                for column in range(max(left, row + 1), min(left + _TILE, len(matrix))):
                    matrix[row, column] = matrix[column, row]


def inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a positive definite matrix, which is overwritten, in half the time of a general inverse."""
    factorise, invert = lapack.get_lapack_funcs(("potrf", "potri"), (matrix,))
    factor, failed = factorise(matrix.T, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    whole = invert(factor, overwrite_c=True)[0].T
    mirror(whole)
    return whole


def leading_eigenvectors(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, largest first, and their vectors with signs fixed."""
    values, vectors = (each[..., ::-1].astype(np.float64) for each in _largest_last(matrix, count))
    return values, vectors * fixed_signs(vectors)


def fixed_signs(coordinates: np.ndarray) -> np.ndarray:
    """An axis has no direction of its own. With these signs, its farthest record is on the positive side."""
    farthest = coordinates[np.abs(coordinates).argmax(axis=0), np.arange(coordinates.shape[1])]
    return np.where(farthest < 0, -1.0, 1.0)


def _largest_last(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    size = len(matrix)
    if size >= max(_LEAST_TO_ITERATE, _ROWS_PER_VECTOR * count):
        with suppress(ArpackError):
            return iterated(matrix, count, np.abs(matrix.diagonal()).sum() / 100, maxiter=_MOST_RESTARTS)
    return eigh(matrix, subset_by_index=[max(0, size - count), size - 1], check_finite=False, driver="evx")


def iterated(
    matrix: np.ndarray, count: int, shift: float, sign: int = 1, tol: float = 1e-6, maxiter: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of `sign` times the matrix, largest last, and their vectors, by Lanczos's method.

    The shift makes ARPACK's tolerance, which is relative to each eigenvalue, reachable for those near 0.
    """
    multiply = blas.get_blas_funcs("symv", (matrix,))
    shifted = LinearOperator(matrix.shape, lambda x: multiply(sign, matrix.T, x) + shift * x, dtype=np.float64)
    values, vectors = eigsh(shifted, count, which="LA", ncv=2 * count + 20, tol=tol, maxiter=maxiter, rng=0)
    return values - shift, vectors
