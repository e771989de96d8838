"""k-mer columns are a few common ones and very many rare ones, so each part gets its own kind of sum."""

from typing import Literal, get_args

import numpy as np
from scipy.sparse import csr_matrix

from bioklust.compiled import kernel, over_rows

# The sum over columns of: both being non-zero, the smaller value, or the product.
Overlap = Literal["shared", "smaller", "product"]


class SplitColumns:
    """Common columns, held by more than `share` of the fixed rows, are made dense. Rare ones are walked."""

    def __init__(self, fixed: csr_matrix, share: float) -> None:
        by_column = fixed.tocsc()
        common = np.flatnonzero(np.diff(by_column.indptr) > share * fixed.shape[0])
        self.width = len(common)
        self._place = np.full(fixed.shape[1], -1, np.int32)
        self._place[common] = np.arange(len(common))
        self._holders = by_column.indptr, by_column.indices, by_column.data

    def common(self, rows: csr_matrix, out: np.ndarray, first_row: int = 0) -> np.ndarray:
        """Fill `out`, all zeros, from `first_row` on. Returns each row's sum of squares in the other columns."""
        starts, squares = rows.indptr[first_row : first_row + len(out) + 1], np.zeros(len(out))

        def scatter(first: int, last: int) -> None:
            _scatter(starts[first:], rows.indices, rows.data, self._place, out[first:last], squares[first:last])

        over_rows(scatter, starts)
        return squares

    def add_rare(self, rows: csr_matrix, kind: Overlap, out: np.ndarray, firsts: np.ndarray) -> None:
        """Add the sums over rare columns to `out` (rows, fixed rows), for each row from its place in `firsts` on."""
        number = get_args(Overlap).index(kind)

        def add(first: int, last: int) -> None:
            entries = rows.indptr[first:], rows.indices, rows.data
            _add_rare(entries, self._place, self._holders, firsts[first:], number, out[first:last])

        over_rows(add, np.concatenate([[0], np.cumsum(np.diff(rows.indptr) * (1 - firsts / out.shape[1]))]))


@kernel
def _scatter(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, place: np.ndarray, out: np.ndarray, squares: np.ndarray
) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            column, value = place[columns[entry]], values[entry]
            if column >= 0:
                out[row, column] = value
            else:
                squares[row] += value * value


@kernel
def _add_rare(rows: tuple, place: np.ndarray, holders: tuple, firsts: np.ndarray, kind: int, out: np.ndarray) -> None:
    starts, columns, values = rows
    holder_starts, holder_rows, holder_values = holders
    for row in range(len(out)):
        sums, first = out[row], firsts[row]
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], out.dtype.type(values[entry])
            if place[column] >= 0:
                continue
            for held in range(holder_starts[column + 1] - 1, holder_starts[column] - 1, -1):
                # An unsigned index needs no check for wrapping round.
                holder, other = holder_rows[np.uint64(held)], out.dtype.type(holder_values[np.uint64(held)])
                if holder < first:
                    break
                term = value * other if kind == 2 else min(value, other) if kind == 1 else out.dtype.type(1)
                sums[np.uint64(holder)] += term
