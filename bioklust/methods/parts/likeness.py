"""Whether a read is like its best taxon at all.

Resampling only asks which taxon fits best, and some taxon always does. So the read's words are set against those of a
decoy: a random walk along the read, which keeps its letters and pairs of letters but none of its longer words.
"""

import numpy as np

from bioklust.compiled import kernel
from bioklust.inputs.dataset import Sequences
from bioklust.methods.parts.bootstrap import below, next_random
from bioklust.methods.parts.word_lists import Vocabulary
from bioklust.methods.parts.word_table import Table, WordLists, log_probabilities, words_of

# A short decoy settles most reads. No more words than the long one has count as evidence, or a whole genome would
# pass on its codon usage alone.
_DECOY_WORDS = (100, 2000)


def resembling(
    table: Table, vocabulary: Vocabulary, reads: Sequences, taxa: np.ndarray, seeds: np.ndarray, least: float
) -> np.ndarray:
    """Whether each read, on the reference's strand, fits its taxon better than a decoy by `least` standard errors."""
    alike = np.zeros(len(reads), bool)
    for size in _DECOY_WORDS:
        rows = np.flatnonzero(~alike)
        doubted = reads.take(rows) if alike.any() else reads
        length = int(size / vocabulary.share) + vocabulary.words.k
        letters = _walks(doubted.letters, doubted.offsets, vocabulary.words.letter_codes(), seeds[rows], length)
        decoys = Sequences(letters, length * np.arange(len(rows) + 1), reads.alphabet)
        lists = vocabulary.lists(doubted), vocabulary.lists(decoys)
        alike[rows] = _z_scores(table, *lists, taxa[rows], size, vocabulary.words.k) >= least
    return alike


@kernel
def _walks(letters: np.ndarray, offsets: np.ndarray, codes: np.ndarray, seeds: np.ndarray, length: int) -> np.ndarray:
    """Each next letter is the one that follows a random place where the last letter stands."""
    walks = np.empty(len(seeds) * length, np.uint8)
    for row, state in enumerate(seeds):
        read = letters[offsets[row] : offsets[row + 1]]
        followers, ends = np.empty(len(read), np.uint8), np.zeros(257, np.int64)
        for letter in read:
            ends[codes[letter] + 1] += 1
        starts = ends.cumsum()
        ends, last = starts.copy(), read[-1]
        for letter in read:
            followers[ends[codes[last]]] = letter
            ends[codes[last]] += 1
            last = letter
        for place in range(row * length, (row + 1) * length):
            state, bits = next_random(state)
            first = starts[codes[last]]
            last = walks[place] = followers[first + np.int64(below(bits, ends[codes[last]] - first))]
    return walks


@kernel
def _z_scores(table: Table, reads: WordLists, decoys: WordLists, taxa: np.ndarray, most: int, k: int) -> np.ndarray:
    """Two-sample z of the words' log probabilities, with the variance of both samples as one.

    The taxon was picked for matching the read, and one stretch of about 2k letters can match by luck. So the read's k
    likeliest words are left out.
    """
    scores = np.zeros(len(taxa))
    for row, taxon in enumerate(taxa):
        words = words_of(reads, row)
        own = log_probabilities(table, np.ascontiguousarray(words[:: len(words) // (2 * most) + 1]), taxon)
        for _ in range(min(k, len(own) // 2)):
            own[own.argmax()] = own[-1]
            own = own[:-1]
        chance = log_probabilities(table, words_of(decoys, row), taxon)
        if len(own) and len(chance):
            variance = np.concatenate((own, chance)).var() * (1 / min(len(own), most) + 1 / len(chance))
            scores[row] = (own.mean() - chance.mean()) / np.sqrt(variance + 1e-9)
    return scores
