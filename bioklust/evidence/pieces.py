"""Held-out sequences cut down to the size of the unlabelled ones, where those are much shorter.

A whole reference is far easier to place than a read, so an accuracy measured on whole ones would promise too much.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bioklust.features.distances import suitable_k
from bioklust.features.sample import Features, Selection
from bioklust.features.study import Study
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences
from bioklust.inputs.summary import NOTABLE_READ_SHARE, are_reads

_MOST_QUERIES = 1000


@dataclass(frozen=True)
class Queries:
    """A fair sample of the unlabelled sequences."""

    records: Sequences
    are_reads: np.ndarray

    @classmethod
    def with_reads(cls, study: Study, given: list[str]) -> "Queries | None":
        records, of_row, is_labelled = study.distinct.records, study.distinct.of_row, np.array(given, object) != ""
        labelled, rows = (of_row[side & (of_row >= 0)] for side in (is_labelled, ~is_labelled))
        if not isinstance(records, Sequences) or not len(labelled) or not len(rows):
            return None
        rows = np.sort(rows)[:: len(rows) // _MOST_QUERIES + 1]  # the order of hashes is a random one
        reads = are_reads(records.lengths[rows], records.lengths[labelled])
        return cls(records.take(rows), reads) if reads.mean() >= NOTABLE_READ_SHARE else None


class Pieces(Features):
    """Each record stands for one of the queries. If that is a read, it is cut to the stretch that is most like it.

    So amplicons are tested on their own region.
    """

    def __init__(self, wholes: Features, rows: np.ndarray, queries: Queries) -> None:
        words, reads = Words(queries.records.alphabet, suitable_k(wholes.sequences)), queries.records
        # Dealt evenly over the reads and the rest, so that a few labels too get their share of each.
        steps = ((np.arange(len(rows)) + 0.5) * len(reads) / len(rows)).astype(int)
        models = np.random.default_rng(0).permutation(np.argsort(queries.are_reads, kind="stable")[steps])
        self.is_cut, texts = queries.are_reads[models], []
        for row, model, is_cut in zip(rows, models, self.is_cut, strict=True):
            whole = wholes.sequences.record(row)
            texts.append((_stretch_like(reads.record(model), whole, words) if is_cut else whole).tobytes().decode())
        super().__init__(Sequences.of(texts, reads.alphabet), wholes.sample)
        self._rows = pd.Index(rows)
        self.origins = None if wholes.places is None else wholes.places[rows]

    def of(self, rows: np.ndarray) -> Features:
        """The pieces of these records."""
        return Selection(self, self._rows.get_indexer(rows))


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
