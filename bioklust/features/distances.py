"""Distances between records, by their k-mer counts or by the columns of a table."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_matrix

from bioklust.errors import ParameterError
from bioklust.features.counts import count_columns, count_exactly
from bioklust.features.overlaps import Overlap, Overlaps, own_overlaps
from bioklust.features.scaling import Filler, Scaler
from bioklust.features.words import LETTERS, Words
from bioklust.inputs.dataset import Measurements, Records, Sequences
from bioklust.inputs.wording import some

DistanceName = Literal["jaccard", "bray-curtis", "cosine", "euclidean"]

# Past this many counts, distances are estimated from a fixed random part of the words.
MOST_COUNTS = 100_000_000
_SKETCH_WORDS = 40_000  # of a record then, so few that two seldom share a column
_BLOCK_CELLS = 1 << 18


@dataclass(frozen=True)
class Distance:
    title: str
    overlap: Overlap
    # From the overlap of two rows, and that of each with itself.
    formula: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _unshared(shared: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Two empty rows are the same."""
    return (whole - shared) / np.maximum(whole, 1e-300)


def _cosine(product: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """An empty row has no direction, so it is unlike any row but another empty one."""
    return (one + other > 0) - product / np.maximum(np.sqrt(one) * np.sqrt(other), 1e-300)


DISTANCES = {
    "jaccard": Distance("Jaccard", "shared", lambda both, one, other: _unshared(both, one + other - both)),
    "bray-curtis": Distance("Bray-Curtis", "smaller", lambda both, one, other: _unshared(2 * both, one + other)),
    "cosine": Distance("Cosine", "product", _cosine),
    "euclidean": Distance("Euclidean", "product", lambda both, one, other: np.sqrt(np.abs(one + other - 2 * both))),
}


@dataclass(frozen=True)
class Measure:
    """A distance, and what it is taken over."""

    name: str
    k: int = 0  # for sequences
    scaled: bool = False  # for a table

    @classmethod
    def suited(cls, records: Records, name: str | None, k: int | None) -> "Measure":
        """A named distance is of the values as given, unless it is Euclidean and a scaling was named too."""
        if isinstance(records, Sequences):
            return cls(name or "jaccard", Words(records.alphabet, k or suitable_k(records)).k)
        if name:
            return cls(name, scaled=name == "euclidean" and not records.is_default)
        abundances = records.is_default and records.scaling in ("root", "log")
        return cls("bray-curtis") if abundances else cls("euclidean", scaled=True)

    @property
    def title(self) -> str:
        over = f"{self.k}-mers" if self.k else "the scaled features" if self.scaled else "the features as given"
        return f"{DISTANCES[self.name].title} distances of {over}"

    def check(self, records: Records) -> None:
        if isinstance(records, Sequences) or DISTANCES[self.name].overlap == "product":
            return
        if names := [records.names[place] for place in np.flatnonzero((records.values < 0).any(axis=0))]:
            raise ParameterError(
                f"{DISTANCES[self.name].title} distance needs amounts of zero or more, but there are negative values "
                f"in {some(names)}. Choose the euclidean or cosine distance."
            )


def suitable_k(records: Sequences) -> int:
    """The shortest words of which a long record holds at most a twentieth, so that few are shared by chance."""
    length = max(1.0, float(np.quantile(records.lengths, 0.9)))
    return math.ceil(math.log(20 * length, len(LETTERS[records.alphabet])))


class _KmerCounts:
    """Counts in the columns of a fixed set of sequences. Words that none of those has come after them."""

    def __init__(self, fixed: Sequences, k: int) -> None:
        self._words = Words(fixed.alphabet, k)
        sizes = np.minimum(fixed.lengths, min(self._words.possible, 1 << 40))
        self.share = 1.0
        if sizes.sum() > MOST_COUNTS:
            self.share = min(MOST_COUNTS / sizes.sum(), _SKETCH_WORDS / sizes.mean())
            self.fixed = self.of(fixed)
        else:
            self.fixed, self._vocabulary = count_exactly(fixed, self._words)

    def of(self, records: Sequences) -> csr_matrix:
        if self.share < 1:
            return count_columns(records, self._words, self.share)
        counts, found = count_exactly(records, self._words)
        unseen = ~np.isin(found, self._vocabulary, assume_unique=True)
        width = len(self._vocabulary)
        columns = np.where(unseen, width + np.cumsum(unseen) - 1, np.searchsorted(self._vocabulary, found))
        return csr_matrix((counts.data, columns[counts.indices], counts.indptr), (len(records), width + unseen.sum()))


class _TableValues:
    """A table's values as they were given, with gaps filled, or as its scaling makes them."""

    share = 1.0

    def __init__(self, fixed: Measurements, measure: Measure) -> None:
        self._measure = measure
        self._prepare = Scaler(fixed) if measure.scaled else Filler(fixed, "none")
        # About the mean, a large offset cannot swamp the differences. Only Euclidean distance allows that.
        self._origin = self._prepare(fixed).mean(axis=0, dtype=float) if measure.name == "euclidean" else 0.0
        self.fixed = self.of(fixed)

    def of(self, records: Measurements) -> csr_matrix:
        self._measure.check(records)
        return csr_matrix(self._prepare(records).astype(np.float64) - self._origin)


class Distances:
    """From any records to a fixed set of them."""

    def __init__(self, fixed: Records, measure: Measure) -> None:
        self._distance = DISTANCES[measure.name]
        self._columns: Any = (
            _KmerCounts(fixed, measure.k) if isinstance(fixed, Sequences) else _TableValues(fixed, measure)
        )
        self.share = self._columns.share
        self._overlaps = Overlaps(self._columns.fixed, self._distance.overlap)
        self._own = own_overlaps(self._columns.fixed, self._distance.overlap)

    def matrix(self) -> np.ndarray:
        """Among the fixed records, as float32: exactly symmetric, with zeros on the diagonal."""
        rows = self._columns.fixed
        matrix = np.empty((rows.shape[0],) * 2, np.float32)
        for block in self._blocks(len(matrix)):
            upper = self._between(rows[block], self._own[block], block.start).astype(np.float32)
            corner = np.triu(upper[:, : len(upper)], 1)
            upper[:, : len(upper)] = corner + corner.T
            matrix[block, block.start :], matrix[block.start :, block] = upper, upper.T
        return matrix

    def to(self, records: Records) -> np.ndarray:
        """(records, fixed records)."""
        rows = self._columns.of(records)
        own, known = own_overlaps(rows, self._distance.overlap), rows[:, : self._columns.fixed.shape[1]]
        parts = [self._between(known[block], own[block], 0).astype(np.float32) for block in self._blocks(len(own))]
        return np.concatenate(parts)

    def _blocks(self, count: int) -> Iterator[slice]:
        step = max(128, _BLOCK_CELLS // len(self._own))
        return (slice(start, start + step) for start in range(0, count, step))

    def _between(self, rows: csr_matrix, own: np.ndarray, first: int) -> np.ndarray:
        sums = self._overlaps.of(rows, first), own[:, None], self._own[first:]
        if self.share < 1:
            sums = tuple(each / self.share for each in sums)  # type: ignore[assignment]
        return np.maximum(self._distance.formula(*sums), 0)
