"""The naive Bayes model: how likely each word is in each taxon.

With pseudocount s, P(w | taxon) = (m + s P(w)) / (M + s). Its log has three parts: log(s P(w)), the same for all taxa;
-log(M + s), the same for all words; and the gain log(1 + m / (s P(w))), which is 0 wherever the taxon lacks the word.
Only gains are stored, so the table grows with the reference and not with taxa times possible words. They are whole
numbers, so that a sum does not depend on its order and a tie is exact.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix

from bioklust.compiled import kernel

UNIT = 2048  # steps to one natural logarithm; a gain stays under 32, so it fits 16 bits
MOST_WORDS = 30_000  # of one read, so that a sum of gains fits 32 bits
# A word in at least this share of the taxa is added faster as a whole row than entry by entry.
_DENSE_SHARE = 1 / 16


class WordLists(NamedTuple):
    """The distinct words of record i, in the order met, are `words[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    words: np.ndarray


class Table(NamedTuple):
    starts: np.ndarray  # of each word's entries
    taxa: np.ndarray  # of each entry
    gains: np.ndarray  # of each entry
    dense_row: np.ndarray  # of each word, or -1 for a rare one
    dense: np.ndarray  # (common words, taxa) gains
    floors: np.ndarray  # of each word: log(s P(w))
    penalties: np.ndarray  # of each taxon: log(M + s)


class Tally:
    """How many references of each taxon hold each word."""

    def __init__(self, references: WordLists, rows: np.ndarray, taxa: np.ndarray, width: int) -> None:
        """`taxa` numbers the taxon of each of the `rows`, with none left out."""
        self.sizes = np.bincount(taxa)
        room = np.minimum(np.bincount(taxa, np.diff(references.starts)[rows]), width).sum()
        ends = np.cumsum(self.sizes)
        *by_taxon, holders = _count(references, rows[np.argsort(taxa, kind="stable")], ends, width, int(room))
        self._by_taxon = tuple(by_taxon)
        self.counts: csc_matrix = csr_matrix(self._by_taxon, shape=(len(ends), width)).tocsc()
        self.priors = (holders + 0.5) / (len(rows) + 1)

    def table(self, pseudocount: float) -> Table:
        starts, taxa = self.counts.indptr.astype(np.int64), self.counts.indices.astype(np.int32, copy=False)
        common = np.diff(starts) >= _DENSE_SHARE * len(self.sizes)
        dense_row = np.where(common, np.cumsum(common) - 1, -1).astype(np.int32)
        gains, dense = np.empty(len(taxa), np.uint16), np.zeros((common.sum(), len(self.sizes)), np.uint16)
        floors, penalties = _in_units(pseudocount * self.priors), _in_units(self.sizes + pseudocount)
        table = Table(starts, taxa, gains, dense_row, dense, floors, penalties)
        _fill(table, self.counts.data, pseudocount * self.priors)
        return table

    def recovered(self, pseudocount: float, references: WordLists, taxa: np.ndarray) -> np.ndarray:
        """Whether each of some references, or pieces of them, goes to its own taxon once it has left its counts."""
        weights, fewer = pseudocount * self.priors, _in_units(self.sizes - 1 + pseudocount)
        return _recovered(self.table(pseudocount), self._by_taxon, weights, fewer, references, taxa)


def _in_units(values: np.ndarray) -> np.ndarray:
    return UNIT * np.log(values)


@kernel
def _count(references: WordLists, rows: np.ndarray, ends: np.ndarray, width: int, room: int) -> tuple:
    counts, words = np.empty(room + 1, np.int32), np.empty(room + 1, np.int32)
    starts, tally, holders = np.zeros(len(ends) + 1, np.int64), np.zeros(width, np.int32), np.zeros(width, np.int32)
    end = 0
    for taxon in range(len(ends)):
        for row in rows[ends[taxon - 1] if taxon else 0 : ends[taxon]]:
            for word in references.words[references.starts[row] : references.starts[row + 1]]:
                words[np.uint64(end)] = word
                end += tally[word] == 0
                tally[word] += 1
        for place in range(starts[taxon], end):
            word = words[place]
            counts[place] = tally[word]
            holders[word] += tally[word]
            tally[word] = 0
        starts[taxon + 1] = end
    return counts[:end], words[:end], starts, holders


@kernel
def _gain(count: int, weight: float) -> int:
    return int(UNIT * np.log(1 + count / weight) + 0.5)


@kernel
def _fill(table: Table, counts: np.ndarray, weights: np.ndarray) -> None:
    starts, taxa, gains, dense_row, dense, _, _ = table
    # Most counts are small, so each word needs only a few logarithms.
    known, known_for = np.zeros(64, np.uint16), np.full(64, -1)
    for word in range(len(weights)):
        for entry in range(starts[word], starts[word + 1]):
            count = counts[entry]
            if count >= len(known):
                gains[entry] = _gain(count, weights[word])
                continue
            if known_for[count] != word:
                known[count], known_for[count] = _gain(count, weights[word]), word
            gains[entry] = known[count]
        if dense_row[word] >= 0:
            for entry in range(starts[word], starts[word + 1]):
                dense[dense_row[word], taxa[entry]] = gains[entry]


@kernel
def words_of(lists: WordLists, row: int) -> np.ndarray:
    """A record's words; of a very long one, evenly spaced ones."""
    words = lists.words[lists.starts[row] : lists.starts[row + 1]]
    return np.ascontiguousarray(words[:: len(words) // MOST_WORDS + 1])


@kernel
def floor_of(table: Table, words: np.ndarray) -> float:
    floors, total = table.floors, 0.0
    for word in words:
        total += floors[word]
    return total


@kernel
def add_rows(matrix: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
    """Four at a time, so that they are fetched from memory together."""
    whole = len(rows) - len(rows) % 4
    for first in range(0, whole, 4):
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        for column in range(len(sums)):
            sums[column] += matrix[a, column] + matrix[b, column] + matrix[c, column] + matrix[d, column]
    for row in rows[whole:]:
        for column in range(len(sums)):
            sums[column] += matrix[row, column]


@kernel
def scores_of(table: Table, words: np.ndarray) -> np.ndarray:
    """The log likelihood of the words in each taxon, less their `floor_of`."""
    starts, taxa, gains, dense_row, dense, _, penalties = table
    sums, rows, found = np.zeros(len(penalties), np.int32), np.empty(len(words), np.uint32), 0
    for word in words:
        if dense_row[word] >= 0:
            rows[found] = dense_row[word]
            found += 1
        else:
            for entry in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                sums[np.uint64(taxa[entry])] += gains[entry]
    add_rows(dense, rows[:found], sums)
    scores = np.empty(len(sums), np.int64)
    for taxon in range(len(sums)):
        scores[taxon] = sums[taxon] - int(len(words) * penalties[taxon])
    return scores


@kernel
def gains_of(table: Table, words: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(words, chosen taxa)"""
    starts, taxa, gains, dense_row, dense, _, penalties = table
    # The entries of other taxa all land in one spare cell at the end of the row, which the next row overwrites.
    width = len(chosen)
    cells, places = np.zeros(len(words) * width + 1, np.uint16), np.full(len(penalties), width, np.uint32)
    for place in range(width):
        places[chosen[place]] = place
    for number, word in enumerate(words):
        row, first = dense_row[word], np.uint64(number * width)
        if row >= 0:
            for place in range(width):
                cells[first + np.uint64(place)] = dense[row, np.uint64(chosen[place])]
        else:
            cells[first] = 0
            for entry in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                cells[first + places[np.uint64(taxa[entry])]] = gains[entry]
    return cells[:-1].reshape(len(words), width)


@kernel
def log_probabilities(table: Table, words: np.ndarray, taxon: int) -> np.ndarray:
    """log P(w | taxon) of each word."""
    starts, taxa, gains, dense_row, dense, floors, penalties = table
    logs = np.empty(len(words))
    for place, word in enumerate(words):
        if dense_row[word] >= 0:
            gain = int(dense[dense_row[word], taxon])
        else:
            gain = 0
            for entry in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                gain += gains[entry] * (taxa[entry] == taxon)
        logs[place] = (floors[word] + gain - penalties[taxon]) / UNIT
    return logs


@kernel
def _recovered(
    table: Table, by_taxon: tuple, weights: np.ndarray, fewer: np.ndarray, references: WordLists, own: np.ndarray
) -> np.ndarray:
    counts, held, starts = by_taxon
    recovered, count_of = np.zeros(len(own), np.bool_), np.zeros(len(weights), np.int32)
    for row, taxon in enumerate(own):
        words = words_of(references, row)
        for entry in range(starts[taxon], starts[taxon + 1]):
            count_of[held[entry]] = counts[entry]
        scores = scores_of(table, words)
        score = -int(len(words) * fewer[taxon])
        for word in words:
            score += _gain(int(count_of[word]) - 1, weights[word])
        scores[taxon] = score - 1
        recovered[row] = scores.max() < score
    return recovered
