"""The distinct, usable records of a dataset, on one strand and in an order that their content decides.

Every later stage works on these. So the order, strand and repeats of the input cannot change a result, and a
sequence can never be evaluated against a copy of itself.
"""

from dataclasses import dataclass

import numpy as np

from bioklust.features.compiled import kernel
from bioklust.features.strands import fingerprints, flip, on_other_strand, strand_anchors
from bioklust.features.words import NO_LETTER, Words
from bioklust.inputs.dataset import Sequences


@dataclass
class Distinct:
    records: Sequences
    of_row: np.ndarray  # each input row's place in `records`, or -1 if it is unusable
    first_row: np.ndarray  # each record's first input row
    anchors: np.ndarray | None = None  # what new nucleotide records are oriented against
    reverse: bool = False  # whether most records arrived on the other strand
    turned: int = 0  # how many input rows ran against the majority

    def __len__(self) -> int:
        return len(self.records)

    def by_row(self, values: np.ndarray, missing: object) -> np.ndarray:
        """Values for the distinct records, repeated for the input rows."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), missing, values.dtype)])[self.of_row]


def distinct_records(sequences: Sequences, shortest: int, anchors: np.ndarray | None = None) -> Distinct:
    """A record is usable if it has `shortest` unambiguous letters in a row."""
    codes = Words(sequences.alphabet, shortest).letter_codes()
    usable = np.flatnonzero(_holds_word(sequences.letters, sequences.offsets, codes, shortest))
    hashes, flipped = fingerprints(sequences)
    _, first, places = np.unique(hashes[usable], return_index=True, return_inverse=True)
    of_row = np.full(len(sequences), -1)
    of_row[usable] = places
    distinct = Distinct(sequences.take(usable[first]), of_row, usable[first])
    if sequences.alphabet == "nucleotide" and len(distinct):
        flip(distinct.records, flipped[distinct.first_row])
        distinct.anchors = strand_anchors(distinct.records) if anchors is None else anchors
        against = on_other_strand(distinct.records, distinct.anchors)
        flip(distinct.records, against)
        turned = int((flipped[usable] ^ against[places]).sum())
        distinct.reverse = 2 * turned > len(usable)
        distinct.turned = min(turned, len(usable) - turned)
    return distinct


@kernel
def _holds_word(letters: np.ndarray, offsets: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    holds = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(holds)):
        run = 0
        for letter in letters[offsets[row] : offsets[row + 1]]:
            run = 0 if codes[letter] == NO_LETTER else run + 1
            if run == k:
                holds[row] = True
                break
    return holds
