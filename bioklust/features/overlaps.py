"""What pairs of rows have in common: the sums from which every distance is made."""

from collections.abc import Callable
from typing import Any, Literal

import numba
import numpy as np
from numba.extending import intrinsic
from scipy.sparse import csr_matrix

from bioklust.compiled import kernel, over_rows

# The sum over columns of: both being non-zero, the smaller value, or the product.
Overlap = Literal["shared", "smaller", "product"]

# Above this share of the fixed rows, a column is quicker to treat as dense than to walk its entries.
_DENSE_SHARE = {"shared": 1 / 24, "smaller": 1 / 6, "product": 1 / 12}
_TILE = 32  # rows that stay in the cache while the fixed rows pass


class Overlaps:
    """Of any rows with a fixed set of them. k-mer columns are a few common ones and very many rare ones."""

    def __init__(self, fixed: csr_matrix, kind: Overlap) -> None:
        self._kind = kind
        holders = np.bincount(fixed.indices, minlength=fixed.shape[1])
        common = holders > _DENSE_SHARE[kind] * fixed.shape[0]
        self._width = int(common.sum())
        self._dense_place = np.where(common, np.cumsum(common) - 1, -1).astype(np.int32)
        # float32 is twice as fast, and exact for whole numbers up to 2**24.
        whole = fixed.dtype.kind == "i" and own_overlaps(fixed, kind).max() < 1 << 23
        self._dtype = np.float32 if whole else np.float64
        self._dense = self._common_columns(fixed)
        self._rare_place = np.where(~common & (holders > 0), np.cumsum(~common & (holders > 0)) - 1, -1)
        rare = fixed[:, np.flatnonzero(self._rare_place >= 0)].tocsc()
        self._rare = rare.indptr, rare.indices, rare.data.astype(np.float64)

    def of(self, rows: csr_matrix, first: int = 0) -> np.ndarray:
        """(rows, the fixed rows from `first` on)."""
        dense, fixed = self._common_columns(rows), self._dense[first:]
        sums = np.zeros((len(dense), len(fixed)))
        if self._kind == "product":
            sums += dense @ fixed.T
        paired: Callable | None = {"shared": _count_shared, "smaller": _sum_smaller}.get(self._kind)

        def add(start: int, stop: int) -> None:
            if paired:
                paired(dense[start:stop], fixed, sums[start:stop])
            entries = rows.indptr[start : stop + 1], rows.indices, rows.data
            _add_rare(entries, self._rare_place, self._rare, first, _KINDS.index(self._kind), sums[start:stop])

        over_rows(add, np.arange(len(dense) + 1) * len(fixed))
        return sums

    def _common_columns(self, rows: csr_matrix) -> np.ndarray:
        if self._kind == "shared":
            present = np.zeros((rows.shape[0], -(-self._width // 64) * 64), bool)
            _scatter(rows.indptr, rows.indices, rows.data != 0, self._dense_place, present)
            return np.packbits(present, axis=1).view(np.uint64)
        dense = np.zeros((rows.shape[0], self._width), self._dtype)
        _scatter(rows.indptr, rows.indices, rows.data, self._dense_place, dense)
        return dense


_KINDS = ("shared", "smaller", "product")


def own_overlaps(rows: csr_matrix, kind: Overlap) -> np.ndarray:
    """Of each row with itself. No zero may be stored."""
    if kind == "shared":
        return np.diff(rows.indptr).astype(np.float64)
    values = rows.data.astype(np.float64) ** (2 if kind == "product" else 1)
    return csr_matrix((values, rows.indices, rows.indptr), rows.shape).sum(axis=1).A1


@kernel
def _scatter(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, place: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            if place[columns[entry]] >= 0:
                out[row, place[columns[entry]]] = values[entry]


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


@kernel
def _add_rare(rows: tuple, place: np.ndarray, rare: tuple, first: int, kind: int, out: np.ndarray) -> None:
    starts, columns, values = rows
    rare_starts, rare_rows, rare_values = rare
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            column, value = place[columns[entry]], values[entry]
            if column < 0:
                continue
            for held in range(rare_starts[column + 1] - 1, rare_starts[column] - 1, -1):
                if rare_rows[held] < first:
                    break
                other = rare_values[held]
                out[row, rare_rows[held] - first] += (
                    1 if kind == 0 else min(value, other) if kind == 1 else value * other
                )
