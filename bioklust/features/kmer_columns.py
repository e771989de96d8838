"""Sequences as a table with a named column for each k-mer, for the methods that work on columns."""

import numpy as np

from bioklust.features.chunks import spans
from bioklust.features.counts import count_exactly
from bioklust.features.words import Words
from bioklust.inputs.dataset import Measurements, Sequences

USUAL_K = {"nucleotide": 6, "protein": 3}
MOST_COLUMNS = 8000
_MOST_SURVEYED = 20_000_000  # letters


class KmerColumns:
    """Square roots of counts, with each record scaled to unit length.

    Of too many k-mers, those are kept that come closest to being in half of the sample's records. No label has a say.
    """

    def __init__(self, sample: Sequences, k: int, reverse: bool) -> None:
        self._words = Words(sample.alphabet, k)
        surveyed = sample.span(0, int(np.searchsorted(sample.offsets, _MOST_SURVEYED)))
        counts, vocabulary = count_exactly(surveyed, self._words)
        shares = np.bincount(counts.indices, minlength=len(vocabulary)) / counts.shape[0]
        self._vocabulary = vocabulary[np.sort(np.argsort(np.abs(shares - 0.51), kind="stable")[:MOST_COLUMNS])]
        if self._words.possible <= MOST_COLUMNS and sample.alphabet == "nucleotide":
            self._vocabulary = np.arange(self._words.possible)
        self.names = self._words.spell(self._vocabulary, reverse)

    def __call__(self, records: Sequences) -> Measurements:
        values = np.zeros((len(records), len(self.names)), np.float32)
        for rows, span in spans(records):
            counts, vocabulary = count_exactly(span, self._words)
            _, ours, theirs = np.intersect1d(self._vocabulary, vocabulary, assume_unique=True, return_indices=True)
            totals = np.asarray(counts.sum(axis=1), np.float32).ravel()
            kept = counts[:, theirs].tocoo()
            values[rows][kept.row, ours[kept.col]] = np.sqrt(kept.data.astype(np.float32) / totals[kept.row])
        return Measurements(values, self.names, [[]] * len(self.names), "none")
