"""Records as lists of the words that they hold, in a form that depends on no other record."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bioklust.features.chunks import spans
from bioklust.features.counts import count_columns
from bioklust.features.strands import fingerprints, flip, on_other_strand, strand_anchors
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences
from bioklust.methods.parts.word_table import WordLists

USUAL_K = {"nucleotide": 8, "protein": 4}
# Possible words for each letter of a reference. With fewer, a taxon holds many words by chance.
_ROOM = 32
# Of a reference longer than this, such as a bacterial genome, a fixed part of all possible words is used.
_MOST_LETTERS = 200_000


@dataclass(frozen=True)
class Vocabulary:
    words: Words
    share: float

    @classmethod
    def suiting(cls, references: Sequences, k: int | None) -> "Vocabulary":
        alphabet, length = references.alphabet, float(np.median(references.lengths))
        roomy = math.ceil(math.log(_ROOM * length, Words(alphabet, 1).possible))
        return cls(Words(alphabet, k or max(USUAL_K[alphabet], roomy)), min(1.0, _MOST_LETTERS / length))

    def width(self) -> int:
        return count_columns(Sequences.of([], self.words.alphabet), self.words, self.share).shape[1]

    def lists(self, records: Sequences, *, compact: bool = False, repeats: bool = False) -> WordLists:
        """A reference can hold a hundred million words, so it is counted a chunk at a time and kept `compact`."""
        kind = np.uint16 if compact and self.width() <= 1 << 16 else np.uint32
        words, starts = np.empty(len(records.letters), kind), np.zeros(len(records) + 1, np.int64)
        for rows, span in spans(records):
            counts = count_columns(span, self.words, self.share)
            held, offsets = counts.indices, counts.indptr
            if repeats:
                held, offsets = np.repeat(held, counts.data), np.append(0, counts.data.cumsum())[offsets]
            starts[rows.start : rows.stop + 1] = starts[rows.start] + offsets
            words[starts[rows.start] : starts[rows.stop]] = held
        return WordLists(starts, words)


def on_own_strand(records: Sequences) -> tuple[Sequences, np.ndarray]:
    """Each record on the strand that its own letters single out, and a hash of it."""
    hashes, reverse = fingerprints(records)
    return turned(records, reverse), hashes


def turned(records: Sequences, reverse: np.ndarray) -> Sequences:
    copy = replace(records, letters=records.letters.copy())
    flip(copy, reverse)
    return copy


def on_one_strand(references: Sequences) -> Sequences:
    """References that agree with their relatives. The dataset's own strands will not do: queries had a say in them."""
    if references.alphabet != "nucleotide":
        return references
    references, _ = on_own_strand(references)
    flip(references, on_other_strand(references, strand_anchors(references)))
    return references
