"""Centred dot products of sparse rows with a fixed set of them."""

import numpy as np
from scipy.sparse import csr_matrix

from bioklust.compiled import kernel, over_rows

# Above this share of the fixed rows, a column is multiplied faster by BLAS than by walking its entries.
_DENSE_SHARE = 1 / 8
_BLOCK_CELLS = 1 << 24


@kernel
def _split(rows: tuple, first: int, last: int, dense_place: np.ndarray, rare: tuple, outputs: tuple) -> None:
    """Add each row's common columns to `dense`, and the products and squares of its rare ones to the others."""
    starts, columns, values = rows
    rare_starts, rare_rows, rare_values = rare
    dense, products, squares = outputs
    for row in range(first, last):
        row_products = products[row]
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            if dense_place[column] >= 0:
                dense[row, dense_place[column]] += value
                continue
            squares[row] += value * value
            for other in range(np.uint64(rare_starts[column]), np.uint64(rare_starts[column + 1])):
                row_products[np.uint64(rare_rows[other])] += value * rare_values[other]


class CentredProducts:
    """Dot products after subtracting the mean of the fixed rows.

    k-mer columns are a few common ones and very many rare ones, so each part gets its own kind of product. The common
    ones are centred before they are multiplied, or float32 would lose the difference between near-identical genomes.
    """

    def __init__(self, fixed: csr_matrix) -> None:
        by_column = fixed.tocsc()
        common = np.flatnonzero(np.diff(by_column.indptr) > _DENSE_SHARE * fixed.shape[0])
        self._dense = by_column[:, common].toarray()
        self._dense_mean = self._dense.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._dense -= self._dense_mean
        self._dense_place = np.full(fixed.shape[1], -1, np.int32)
        self._dense_place[common] = np.arange(len(common))
        self._rare = by_column.indptr, by_column.indices, by_column.data
        products, squares = self._uncentred(fixed)
        self._means = products.mean(axis=1)
        self.own = centre(products, squares, self._means)

    def of(self, rows: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """The products (rows, fixed rows), and each row's product with itself."""
        return centre(*self._uncentred(rows), self._means)

    def _uncentred(self, rows: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        products, squares = np.zeros((rows.shape[0], len(self._dense)), np.float32), np.zeros(rows.shape[0])
        step = max(1, _BLOCK_CELLS // max(1, self._dense.shape[1]))
        for start in range(0, len(products), step):
            self._fill(rows, start, products[start : start + step], squares[start : start + step])
        return products, squares.astype(np.float32)

    def _fill(self, rows: csr_matrix, start: int, products: np.ndarray, squares: np.ndarray) -> None:
        dense = np.tile(-self._dense_mean, (len(products), 1))
        block = rows.indptr[start : start + len(products) + 1], rows.indices, rows.data
        outputs = dense, products, squares
        over_rows(lambda first, last: _split(block, first, last, self._dense_place, self._rare, outputs), block[0])
        products += dense @ self._dense.T
        squares += np.einsum("ij,ij->i", dense, dense)


def centre(products: np.ndarray, squares: np.ndarray, fixed_means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move the origin to the mean of the fixed rows, in place. `fixed_means` is each one's mean product with them."""
    row_means, grand_mean = products.mean(axis=1), fixed_means.mean()
    products -= (row_means - grand_mean)[:, None]
    products -= fixed_means
    return products, np.maximum(squares - 2 * row_means + grand_mean, 0)
