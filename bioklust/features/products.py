"""Centred dot products of sparse rows with a fixed set of them."""

import numpy as np
from scipy.sparse import csr_matrix

from bioklust.features.split import SplitColumns
from bioklust.features.symmetric import mirror

# Above this share of the fixed rows, a column is multiplied faster by BLAS than by walking its entries.
_DENSE_SHARE = 1 / 8
_BLOCK_CELLS = 1 << 24


class CentredProducts:
    """Dot products after subtracting the mean of the fixed rows.

    Common columns are centred before they are multiplied, or float32 would lose the difference between near-identical
    genomes.
    """

    def __init__(self, fixed: csr_matrix) -> None:
        self._split = SplitColumns(fixed, _DENSE_SHARE)
        self._dense = np.zeros((fixed.shape[0], self._split.width), np.float32)
        self._split.common(fixed, self._dense)
        self._dense_mean = self._dense.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._dense -= self._dense_mean
        products = self._dense @ self._dense.T
        self._split.add_rare(fixed, "product", products, np.arange(len(products)))
        mirror(products.T)
        self._means = products.mean(axis=1)
        self.own = centre(products, products.diagonal().copy(), self._means)

    def of(self, rows: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """The products (rows, fixed rows), and each row's product with itself."""
        products, squares = np.empty((rows.shape[0], len(self._dense)), np.float32), np.empty(rows.shape[0], np.float32)
        step = max(1, _BLOCK_CELLS // max(1, self._split.width))
        for start in range(0, len(products), step):
            block = slice(start, start + step)
            dense = np.zeros((len(products[block]), self._split.width), np.float32)
            rare_squares = self._split.common(rows, dense, start)
            dense -= self._dense_mean
            np.matmul(dense, self._dense.T, out=products[block])
            squares[block] = rare_squares + np.einsum("ij,ij->i", dense, dense)
        self._split.add_rare(rows, "product", products, np.zeros(len(products), int))
        return centre(products, squares, self._means)


def centre(products: np.ndarray, squares: np.ndarray, fixed_means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move the origin to the mean of the fixed rows, in place. `fixed_means` is each one's mean product with them."""
    row_means, grand_mean = products.mean(axis=1), fixed_means.mean()
    products -= (row_means - grand_mean)[:, None]
    products -= fixed_means
    return products, np.maximum(squares - 2 * row_means + grand_mean, 0)
