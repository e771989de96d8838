"""Held-out sequences cut down to the size of the unlabelled ones, where those are much shorter.

A whole reference is far easier to place than a read, so an accuracy measured on whole ones would promise too much.
"""

import numpy as np
import pandas as pd

from bioklust.features.distances import suitable_k
from bioklust.features.labels import UNKNOWN
from bioklust.features.sample import Features, Selection
from bioklust.features.study import Study
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences
from bioklust.inputs.summary import are_much_shorter

_MOST_READS = 1000


class Pieces(Features):
    """Of each record, the stretch that is most like one of the reads: amplicons are tested on their own region."""

    def __init__(self, wholes: Features, rows: np.ndarray, reads: Sequences) -> None:
        words = Words(reads.alphabet, suitable_k(wholes.sequences))
        cut = [_stretch_like(reads.record(row % len(reads)), wholes.sequences.record(row), words) for row in rows]
        super().__init__(Sequences.of([piece.tobytes().decode() for piece in cut], reads.alphabet), wholes.sample)
        self._rows = pd.Index(rows)
        self.origins = None if wholes.places is None else wholes.places[rows]

    def of(self, rows: np.ndarray) -> Features:
        """The pieces of these records."""
        return Selection(self, self._rows.get_indexer(rows))


def reads_among(study: Study) -> Sequences | None:
    """Some of the unlabelled sequences, if they are much shorter than the labelled ones."""
    records, unlabelled = study.distinct.records, study.labels.codes == UNKNOWN
    if not isinstance(records, Sequences) or not are_much_shorter(records.lengths, unlabelled):
        return None
    return records.take(np.flatnonzero(unlabelled)[:_MOST_READS])  # the order of hashes is a random one


def _stretch_like(read: np.ndarray, record: np.ndarray, words: Words) -> np.ndarray:
    if len(record) <= max(len(read), words.k):
        return record
    codes, places = words.letter_codes().astype(np.int64), 1 << words.bits * np.arange(words.k)
    own, wanted = (np.convolve(codes[letters], places)[: len(letters)] for letters in (record, read))
    shared = np.concatenate([[0], np.isin(own, wanted).cumsum()])
    within = shared[len(read) :] - shared[: -len(read)]
    best = np.flatnonzero(within == within.max())
    start = best[len(best) // 2]
    return record[start : start + len(read)]
