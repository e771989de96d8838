"""From records to the weighted columns of a block."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, hstack

from bioklust.compiled import kernel
from bioklust.features.counts import COLUMN_BITS, count_columns
from bioklust.features.views import Block
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences

# Past this many non-zero counts, long records are compared on a fixed random part of their words.
MOST_COUNTS = 16_000_000


def word_share(records: Sequences, words: Words) -> float:
    """The part of all possible words that can be counted in these records."""
    return min(1.0, MOST_COUNTS / max(1, np.minimum(records.lengths, min(words.possible, 1 << 40)).sum()))


def spellable(records: Sequences, words: Words) -> Words:
    """The nearest kind of plain word that is counted in full, and has a column to itself."""
    plain = Words(words.alphabet, words.k - len(words.skipped), words.neutral)
    while plain.k * plain.bits > COLUMN_BITS or word_share(records, plain) < 1:
        plain = replace(plain, k=plain.k - 1)
    return plain


class Weigher:
    """Learns a block's weights from the sample, and gives any records the same columns."""

    def __init__(self, block: Block, sample: Sequences) -> None:
        self._block = block
        self._shares = {words: word_share(sample, words) for words in block.words}
        if block.weighting == "tfidf":
            counts = self._counts(sample)
            holders = np.bincount(counts.indices, minlength=counts.shape[1])
            self._idf = (np.log((1 + len(sample)) / (1 + holders)) + 1).astype(np.float32)

    def __call__(self, records: Sequences) -> csr_matrix:
        columns = self._counts(records)
        values = columns.data.astype(np.float32)
        if self._block.weighting == "frequency":
            values /= np.repeat(records.lengths.astype(np.float32), np.diff(columns.indptr))
        else:
            values = values * self._idf[columns.indices] if self._block.weighting == "tfidf" else np.sqrt(values)
            _to_unit_length(values, columns.indptr)
        columns.data = values
        return columns

    def _counts(self, records: Sequences) -> csr_matrix:
        parts = [count_columns(records, words, share) for words, share in self._shares.items()]
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")


@kernel
def _to_unit_length(values: np.ndarray, starts: np.ndarray) -> None:
    for row in range(len(starts) - 1):
        entries = values[starts[row] : starts[row + 1]]
        square = 0.0
        for value in entries:
            square += value * value
        entries *= np.float32(1 / np.sqrt(square))
