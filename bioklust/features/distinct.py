"""The distinct, usable records of a dataset, on one strand and in an order that their content decides.

Every later stage works on these. So the order, strand and repeats of the input cannot change a result, and a
sequence can never be evaluated against a copy of itself. Where identical records are separate observations, as the
rows of a table are, each is kept and marked as the others' twin.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bioklust.compiled import kernel
from bioklust.features.strands import fingerprints, flip, on_other_strand, strand_anchors
from bioklust.features.words import NO_LETTER, Words
from bioklust.inputs.dataset import Measurements, Records, Sequences


@dataclass
class Distinct:
    records: Records
    of_row: np.ndarray  # each input row's place in `records`, or -1 if it is unusable
    first_row: np.ndarray  # each record's first input row
    anchors: np.ndarray | None = None  # what new nucleotide records are oriented against
    reverse: bool = False  # whether most records arrived on the other strand
    turned: int = 0  # how many input rows ran against the majority
    arrived_reversed: np.ndarray | None = None  # whether each input row is the other strand of its record
    twins: np.ndarray | None = None  # if identical records were kept apart: a number that they share

    def __len__(self) -> int:
        return len(self.records)

    def by_row(self, values: np.ndarray, missing: object) -> np.ndarray:
        """Values for the distinct records, repeated for the input rows."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), missing, values.dtype)])[self.of_row]

    def with_every_row(self, given: list[str]) -> "Distinct":
        """With a record for each usable input row, still in an order that content decides."""
        rows = np.flatnonzero(self.of_row >= 0)
        if len(rows) == len(self):
            return self
        rows = rows[np.argsort(pd.factorize(np.array(given, object)[rows], sort=True)[0], kind="stable")]
        twins = self.of_row[rows]
        turn = pd.Series(twins).groupby(twins).cumcount().to_numpy()
        rows = rows[np.argsort(pd.util.hash_array(twins + (turn << 32) + 1))]
        of_row = np.full(len(self.of_row), -1)
        of_row[rows] = np.arange(len(rows))
        twins = self.of_row[rows]
        return replace(self, records=self.records.take(twins), of_row=of_row, first_row=rows, twins=twins)


def distinct_records(sequences: Records, shortest: int, anchors: np.ndarray | None = None) -> Distinct:
    """A sequence is usable if it has `shortest` unambiguous letters in a row, and a row if it has any value."""
    if isinstance(sequences, Measurements):
        return _without_copies(sequences, np.flatnonzero(~np.isnan(sequences.values).all(axis=1)), sequences.hashes())
    codes = Words(sequences.alphabet, shortest).letter_codes()
    usable = np.flatnonzero(_holds_word(sequences.letters, sequences.offsets, codes, shortest))
    hashes, flipped = fingerprints(sequences)
    distinct = _without_copies(sequences, usable, hashes)
    if sequences.alphabet == "nucleotide" and len(distinct):
        assert isinstance(distinct.records, Sequences)
        flip(distinct.records, flipped[distinct.first_row])
        distinct.anchors = strand_anchors(distinct.records) if anchors is None else anchors
        against = on_other_strand(distinct.records, distinct.anchors)
        flip(distinct.records, against)
        distinct.arrived_reversed = (flipped ^ distinct.by_row(against, False)) & (distinct.of_row >= 0)
        turned = int(distinct.arrived_reversed.sum())
        distinct.reverse = 2 * turned > len(usable)
        distinct.turned = min(turned, len(usable) - turned)
    return distinct


def hashes_of(records: Records) -> np.ndarray:
    """Equal for identical records, on either strand."""
    return records.hashes() if isinstance(records, Measurements) else fingerprints(records)[0]


def _without_copies(records: Records, usable: np.ndarray, hashes: np.ndarray) -> Distinct:
    _, first, places = np.unique(hashes[usable], return_index=True, return_inverse=True)
    of_row = np.full(len(records), -1)
    of_row[usable] = places
    return Distinct(records.take(usable[first]), of_row, usable[first])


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
