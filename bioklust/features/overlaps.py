"""What pairs of rows have in common: the sums from which every distance is made."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from scipy.sparse import csr_matrix

from bioklust.compiled import kernel, over_rows
from bioklust.features.split import Overlap, SplitColumns

# Above this share of the fixed rows, a column is quicker to treat as dense than to walk its entries.
_DENSE_SHARE = {"shared": 1 / 24, "smaller": 1 / 6, "product": 1 / 12}
_TILE = 32  # rows that stay in the cache while the fixed rows pass


class Overlaps:
    """Of any rows with a fixed set of them."""

    def __init__(self, fixed: csr_matrix, kind: Overlap) -> None:
        self._kind, self._split = kind, SplitColumns(fixed, _DENSE_SHARE[kind])
        # float32 is twice as fast, and exact for whole numbers up to 2**24.
        whole = fixed.dtype.kind == "i" and own_overlaps(fixed, kind).max() < 1 << 23
        self._dtype = np.float32 if whole else np.float64
        self._dense = self._common_columns(fixed)

    def of(self, rows: csr_matrix, first: int = 0) -> np.ndarray:
        """(rows, the fixed rows from `first` on)."""
        dense, fixed = self._common_columns(rows), self._dense[first:]
        whole = np.zeros((len(dense), len(self._dense)))
        sums = whole[:, first:]
        if self._kind == "product":
            sums += dense @ fixed.T
        else:
            paired = _count_shared if self._kind == "shared" else _sum_smaller
            over_rows(
                lambda start, stop: paired(dense[start:stop], fixed, sums[start:stop]),
                np.arange(len(dense) + 1) * len(fixed),
            )
        self._split.add_rare(rows, self._kind, whole, np.full(len(dense), first))
        return sums

    def _common_columns(self, rows: csr_matrix) -> np.ndarray:
        as_bits, width = self._kind == "shared", self._split.width
        dense = np.zeros((rows.shape[0], -(-width // 64) * 64 if as_bits else width), bool if as_bits else self._dtype)
        self._split.common(rows, dense)
        return np.packbits(dense, axis=1).view(np.uint64) if as_bits else dense


def own_overlaps(rows: csr_matrix, kind: Overlap) -> np.ndarray:
    """Of each row with itself. No zero may be stored."""
    if kind == "shared":
        return np.diff(rows.indptr).astype(np.float64)
    values = rows.data.astype(np.float64) ** (2 if kind == "product" else 1)
    return csr_matrix((values, rows.indices, rows.indptr), rows.shape).sum(axis=1).A1


@intrinsic
def _bits_set(typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _count_shared(rows: np.ndarray, fixed: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, len(rows), _TILE):
        for other in range(len(fixed)):
            for row in range(start, min(start + _TILE, len(rows))):
                total = 0
                for column in range(rows.shape[1]):
                    total += _bits_set(rows[row, column] & fixed[other, column])  # type: ignore[call-arg]
                out[row, other] = total


@numba.njit(nogil=True, cache=True, fastmath=True)  # a sum is vectorised only if it may be reordered
def _sum_smaller(rows: np.ndarray, fixed: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, len(rows), _TILE):
        for other in range(len(fixed)):
            for row in range(start, min(start + _TILE, len(rows))):
                total = rows.dtype.type(0)
                for column in range(rows.shape[1]):
                    total += min(rows[row, column], fixed[other, column])
                out[row, other] = total
