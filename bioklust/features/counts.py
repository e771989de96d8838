"""Counting k-mers into sparse matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, vstack

from bioklust.compiled import in_batches, kernel, over_rows
from bioklust.features.words import NO_LETTER, Words
from bioklust.inputs.dataset import Sequences

# Words of up to this many bits are their own column. Longer ones are hashed to one, where two rarely meet.
COLUMN_BITS = 22
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_SAMPLE_RANGE = 1 << 20
# Room is set aside for every word, kept or not, so this many letters at most are sampled at once.
_MOST_ROOM = 50_000_000
_BATCH = 500_000  # letters, whose counts stay in the processor's cache until they are copied to their place


@kernel
def _pack_words(letters: np.ndarray, packing: tuple, out: np.ndarray) -> int:
    """Write one record's words to `out`, in order, and return how many there are."""
    codes, k, bits, neutral, mask = packing
    word = reverse = found = 0
    awaited = k - 1  # letters, before the first word
    for place in range(len(letters)):
        code = codes[letters[place]]
        word = (word << bits) | code
        if neutral:
            reverse = (reverse >> 2) | ((3 - (code & 3)) << 2 * (k - 1))
        if code == NO_LETTER:
            awaited = k - 1
        elif awaited:
            awaited -= 1
        else:
            out[np.uint64(found)] = min(word & mask, reverse & mask) if neutral else word & mask
            found += 1
    return found


@kernel
def _hash_words(words: np.ndarray, kept: int) -> int:
    """Replace words by columns, keeping only those whose hash falls in the sample. Returns how many remain."""
    found = 0
    for word in words:
        mixed = np.uint64(word) * _SCRAMBLE
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _SCRAMBLE
        words[found] = mixed >> np.uint64(64 - COLUMN_BITS)
        found += np.int64(mixed >> np.uint64(20)) & (_SAMPLE_RANGE - 1) < kept  # type: ignore[assignment]
    return found


@kernel
def _count(
    letters: np.ndarray,
    offsets: np.ndarray,
    packing: tuple,
    kept: int,
    tally: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
) -> int:
    words = np.empty(np.diff(offsets).max() if len(sizes) else 0, np.int64)
    end = 0
    for row in range(len(sizes)):
        found = _pack_words(letters[offsets[row] : offsets[row + 1]], packing, words)
        if kept:
            found = _hash_words(words[:found], kept)
        start = end
        if 2 * len(tally) <= 3 * found:  # with about as many words as columns, reading every column is quicker
            for word in words[:found]:
                tally[np.uint64(word)] += 1
            for place, count in enumerate(tally):
                columns[np.uint64(end)], counts[np.uint64(end)] = place, count
                end += count != 0
            tally[:] = 0
            sizes[row] = end - start
            continue
        for word in words[:found]:
            column = np.uint64(word)
            # Writing always and advancing only on a new word avoids a branch that cannot be predicted.
            columns[np.uint64(end)] = column
            end += tally[column] == 0
            tally[column] += 1
        for place in range(start, end):
            column = np.uint64(columns[np.uint64(place)])
            counts[np.uint64(place)] = tally[column]
            tally[column] = 0
        sizes[row] = end - start
    return end


def _packing(words: Words) -> tuple[np.ndarray, int, int, bool, int]:
    """What a word is, in the form that kernels take."""
    return words.letter_codes(), words.k, words.bits, words.neutral, words.mask


def count_columns(sequences: Sequences, words: Words, share: float = 1.0) -> csr_matrix:
    """Counts in columns that are the same for any sequences, so that two calls can be compared.

    A `share` below 1 keeps that part of all possible words, always the same part (as FracMinHash does).
    """
    if share < 1 and len(sequences) > 1 and len(sequences.letters) > _MOST_ROOM:
        middle = len(sequences) // 2
        halves = sequences.span(0, middle), sequences.span(middle, len(sequences))
        return vstack([count_columns(half, words, share) for half in halves], format="csr")
    hashed = words.bits * words.k > COLUMN_BITS or share < 1
    width = 1 << (COLUMN_BITS if hashed else words.bits * words.k)
    kept = max(1, int(share * _SAMPLE_RANGE)) if hashed else 0
    sizes = np.zeros(len(sequences), np.int64)
    room, packing = np.minimum(sequences.lengths, width), _packing(words)

    def space(first: int, last: int) -> list[np.ndarray]:
        """For columns and counts. Pages that stay untouched cost no memory."""
        return [np.empty(room[first:last].sum() + 1, np.int32) for _ in range(2)]

    def count(first: int, last: int) -> list[np.ndarray]:
        words, times = space(first, last) if first else (columns, counts)
        offsets, tally = sequences.offsets[first : last + 1], np.zeros(width, np.int32)
        size = _count(sequences.letters, offsets, packing, kept, tally, words, times, sizes[first:last])
        return [words[:size], times[:size]]

    (columns, counts), end = space(0, len(sequences)), 0
    for found in in_batches(count, sequences.offsets, max(_BATCH, width)):
        start, end = end, end + len(found[0])
        columns[start:end], counts[start:end] = found
    row_starts = np.concatenate([[0], np.cumsum(sizes)])
    return csr_matrix((counts[:end], columns[:end], row_starts), shape=(len(sequences), width))


def count_exactly(sequences: Sequences, words: Words) -> tuple[csr_matrix, np.ndarray]:
    """Counts with a column for each word that occurs, and those words, packed, in alphabetical order."""
    if words.bits * words.k <= COLUMN_BITS:
        counts = count_columns(sequences, words)

        def over_columns(work: Callable[[np.ndarray, Any], Any], argument: Any) -> list[Any]:
            starts = counts.indptr
            return over_rows(lambda first, last: work(counts.indices[starts[first] : starts[last]], argument), starts)

        vocabulary = np.flatnonzero(np.any(over_columns(_occurring, counts.shape[1]), axis=0))
        if len(vocabulary) == counts.shape[1]:
            return counts, vocabulary
        renumbered = np.zeros(counts.shape[1], np.int32)
        renumbered[vocabulary] = np.arange(len(vocabulary))
        over_columns(_renumber, renumbered)
        parts = counts.data, counts.indices, counts.indptr
        return csr_matrix(parts, shape=(len(sequences), len(vocabulary))), vocabulary

    packed, row_starts, packing = np.empty(len(sequences.letters), np.int64), [0], _packing(words)
    for row in range(len(sequences)):
        row_starts.append(row_starts[-1] + _pack_words(sequences.record(row), packing, packed[row_starts[-1] :]))
    vocabulary, columns = np.unique(packed[: row_starts[-1]], return_inverse=True)
    counts = csr_matrix((np.ones(len(columns), np.int32), columns, row_starts), shape=(len(sequences), len(vocabulary)))
    counts.sum_duplicates()
    return counts, vocabulary


@kernel
def _occurring(columns: np.ndarray, width: int) -> np.ndarray:
    occurs = np.zeros(width, np.bool_)
    unseen = width
    for column in columns:
        if not occurs[column]:
            occurs[column] = True
            unseen -= 1
            if not unseen:
                break
    return occurs


@kernel
def _renumber(columns: np.ndarray, numbers: np.ndarray) -> None:
    """In place, since fresh memory of this size costs more than the counting."""
    for place, column in enumerate(columns):
        columns[place] = numbers[np.uint64(column)]
