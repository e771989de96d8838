"""Records as a method sees them: by their likeness to a bounded sample.

Everything that costs more than linear time is done within the sample, which is the whole of a small dataset. Other
records, new ones included, are compared with the sample a chunk at a time.
"""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bioklust.features.graphs import NEIGHBOURS, closeness, cosines, likeness, nearest
from bioklust.features.kmer_columns import USUAL_K, KmerColumns
from bioklust.features.products import CentredProducts, centre
from bioklust.features.scaling import Scaler, TableProducts
from bioklust.features.symmetric import leading_eigenvectors
from bioklust.features.views import TABLE_VIEW, Block, View
from bioklust.features.weighting import Weigher
from bioklust.inputs.dataset import Measurements, Records, Sequences

T = TypeVar("T")
Products = tuple[np.ndarray, np.ndarray]

# Principal axes are found this many at a time, so that smaller requests share one decomposition.
COMPONENTS = 50
_MOST_KEPT_CELLS = 50_000_000


class Features:
    def __init__(self, records: Records, sample: "Sample", places: np.ndarray | None = None) -> None:
        self.records = records
        self.sample = sample
        self.places = places  # each record's row in the sample, if these are members of it
        self.origins = places  # the same, or the row that it was cut from: never its neighbour
        self._remembered: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.records)

    @property
    def sequences(self) -> Sequences:
        """The records, for code that tables never reach."""
        assert isinstance(self.records, Sequences)
        return self.records

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """Work that does not depend on any label is done once, for all candidates and folds."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return self._remembered[key]

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.records.take(rows), self.sample, None if self.places is None else self.places[rows])

    def products(self, view: View) -> Products:
        """Centred dot products with the sample's records, and of each record with itself."""
        if len(view.blocks) == 1:
            return self._block_products(view.blocks[0])
        products, squares = np.zeros((len(self), len(self.sample)), np.float32), np.zeros(len(self), np.float32)
        for block, weight in zip(view.blocks, view.weights, strict=True):
            variance = self.sample._block_products(block)[1].mean()
            if variance > 1e-12:
                block_products, block_squares = self._block_products(block)
                products += np.float32(weight / variance) * block_products
                squares += np.float32(weight / variance) * block_squares
        return products, squares

    def similarity(self, view: View) -> np.ndarray:
        """(records, sample): the cosine about the sample's centre, so 1 is identical and about 0 unrelated.

        The rows of a table may lie in so few dimensions that direction says little, so there it falls with distance.
        """
        if view == TABLE_VIEW:
            return likeness(*self.products(view), self.sample.squares(view), self.sample.usual_distance)
        return cosines(*self.products(view), self.sample.squares(view))

    def distances(self, view: View) -> np.ndarray:
        """(records, sample), squared."""
        products, squares = self.products(view)
        return np.maximum(squares[:, None] + self.sample.squares(view) - 2 * products, 0)

    def columns(self, k: int | None = None, rows: np.ndarray | None = None) -> Measurements:
        """These records, or some, as named columns: a table's own, not yet scaled or filled, or else k-mers."""
        if isinstance(records := self.records, Measurements):
            return records if rows is None else records.take(rows)
        k, sample = k or USUAL_K[records.alphabet], self.sample
        counter = sample.remember(("counter", k), lambda: KmerColumns(sample.sequences, k, sample.reverse))
        if rows is not None and len(self) * len(counter.names) > _MOST_KEPT_CELLS:
            return counter(records.take(rows))
        table = self.remember(("columns", k), lambda: counter(records))
        return table if rows is None else table.take(rows)

    def scaled(self) -> tuple[np.ndarray, list[str]]:
        """A table's rows as the maps see them, filled, scaled and centred by the sample, and the columns' names."""
        scaler = self.sample._learned(TABLE_VIEW.blocks[0])[0]
        return scaler(self.records), scaler.names

    def components(self, view: View, count: int = COMPONENTS) -> np.ndarray:
        """Scores on the sample's principal axes. There may be fewer than asked for."""
        variances, vectors = self.sample.principal_axes(view, count)
        if self.places is not None:
            return vectors[self.places] * np.sqrt(variances)
        return (self.products(view)[0] @ (vectors / np.sqrt(variances)).astype(np.float32)).astype(np.float64)

    def nearest(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Each record's most alike others in the sample, and their similarities."""
        return self.remember(("nearest", view), lambda: nearest(self.similarity(view), NEIGHBOURS, self.origins))

    def spread(self, view: View, values: np.ndarray) -> np.ndarray:
        """Carry values (sample, columns) to these records: their own, or else the mean of their neighbours'."""
        if self.places is not None:
            return values[self.places]
        places, similarities = self.nearest(view)
        # Steep, or the one close member of a rare class would be outvoted by far ones of a common class.
        weights = closeness(similarities, steepness=40)
        weights /= weights.sum(axis=1, keepdims=True)
        return sum(weight[:, None] * values[place] for weight, place in zip(weights.T, places.T, strict=True))  # type: ignore[return-value]

    def _block_products(self, block: Block) -> Products:
        if self.places is not None:
            products, squares = self.sample._block_products(block)
            return products[self.places], squares[self.places]
        weigher, multiplier = self.sample._learned(block)
        return self.remember(block, lambda: multiplier.of(weigher(self.records)))


class Selection(Features):
    """Some of a few records outside the sample, which are compared with it once for all their selections."""

    def __init__(self, whole: Features, rows: np.ndarray) -> None:
        super().__init__(whole.records.take(rows), whole.sample)
        self.origins = None if whole.origins is None else whole.origins[rows]
        self._whole, self._rows = whole, rows

    def _block_products(self, block: Block) -> Products:
        products, squares = self._whole._block_products(block)
        return products[self._rows], squares[self._rows]


class Sample(Features):
    is_part = False

    def __init__(self, records: Records, copies: np.ndarray, *, reverse: bool = False) -> None:
        super().__init__(records, self, np.arange(len(records)))
        self.copies = copies  # how often each record is in the input
        self.reverse = reverse  # whether most records arrived on the other strand, on which k-mers are then spelled

    def part(self, rows: np.ndarray) -> "Sample":
        """A sample of some of these records, to refit a method on. Nothing is counted again."""
        return _Part(self, rows)

    def squares(self, view: View) -> np.ndarray:
        return self.remember(("squares", view), lambda: self.products(view)[1])

    @cached_property
    def usual_distance(self) -> float:
        """The median squared distance between rows of a table that differ."""
        products, squares = (each[:500] for each in self.products(TABLE_VIEW))
        distances = squares[:, None] + squares - 2 * products[:, :500]
        apart = distances[distances > 1e-5 * (squares[:, None] + squares)]
        return float(np.median(apart)) if len(apart) else 1.0

    def principal_axes(self, view: View, count: int = COMPONENTS) -> tuple[np.ndarray, np.ndarray]:
        """Sums of squares along the leading axes, and the unit vectors of the sample's scores on them."""
        found = max(count, COMPONENTS)
        variances, vectors = self.remember(
            ("axes", view, found), lambda: leading_eigenvectors(self.products(view)[0], found)
        )
        real = min(count, int((variances > max(1e-5 * variances[0], 1e-14)).sum()))
        if not real:  # no variation at all: one axis, with every record at its origin
            return np.ones(1), np.zeros((len(self), 1))
        return variances[:real], vectors[:, :real]

    def _block_products(self, block: Block) -> Products:
        return self._learned(block)[1].own

    def _learned(self, block: Block) -> tuple[Any, CentredProducts | TableProducts]:
        def learn() -> tuple[Any, CentredProducts | TableProducts]:
            if isinstance(self.records, Measurements):
                return (scaler := Scaler(self.records)), TableProducts(scaler)
            weigher = Weigher(block, self.records)
            return weigher, CentredProducts(weigher(self.records))

        return self.remember(block, learn)


class _Part(Sample):
    is_part = True

    def __init__(self, whole: Sample, rows: np.ndarray) -> None:
        super().__init__(whole.records.take(rows), whole.copies[rows], reverse=whole.reverse)
        self._whole, self._rows = whole, rows

    def _block_products(self, block: Block) -> Products:
        def recentre() -> Products:
            products, squares = self._whole._block_products(block)
            products = products[np.ix_(self._rows, self._rows)]
            return centre(products, squares[self._rows], products.mean(axis=1))

        return self.remember(block, recentre)
