"""Putting nucleotide records on one strand, whichever they arrived on."""

import hashlib

import numpy as np

from bioklust.compiled import kernel
from bioklust.features.chunks import spans
from bioklust.features.counts import count_columns
from bioklust.features.points import unit_rows
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences

_COMPLEMENT = bytes.maketrans(b"ACGTURYKMBVDH", b"TGCAAYRMKVBHD")
_U_TO_T = bytes.maketrans(b"U", b"T")
# 6-mers tell the strands of homologues apart at 70% identity, and still carry base composition for unrelated records.
_WORDS = Words("nucleotide", 6)
_ANCHORS = 400


def reverse_complement(letters: bytes) -> bytes:
    return letters.translate(_COMPLEMENT)[::-1]


def reversed_words(k: int) -> np.ndarray:
    """The reverse complement of each packed nucleotide word."""
    words = np.arange(4**k)
    return sum((3 - (words >> 2 * place & 3)) << 2 * (k - 1 - place) for place in range(k))  # type: ignore[return-value]


def fingerprints(sequences: Sequences) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each record that ignores strand and T/U, and whether it was taken from the reverse strand."""
    digests, reverse = [], np.zeros(len(sequences), bool)
    for row in range(len(sequences)):
        letters = sequences.record(row).tobytes()
        if sequences.alphabet == "nucleotide":
            letters, other = letters.translate(_U_TO_T), reverse_complement(letters)
            reverse[row] = other < letters
            letters = min(letters, other)
        digests.append(hashlib.sha256(letters).digest()[:8])
    return np.frombuffer(b"".join(digests), "<u8"), reverse


def flip(sequences: Sequences, flipped: np.ndarray) -> None:
    """Reverse-complement some records, in place."""
    for row in np.flatnonzero(flipped).tolist():
        record = sequences.record(row)
        record[:] = np.frombuffer(reverse_complement(record.tobytes()), np.uint8)


def strand_anchors(sequences: Sequences) -> np.ndarray:
    """The strand profiles of the first few hundred records, each turned to agree with its relatives.

    Relatives are joined first and the joined sets then pool their evidence, so a family is never split over two
    strands, even when its composition says nothing about which is which.
    """
    profiles = _profiles(sequences.span(0, _ANCHORS))
    signs, family = np.ones(len(profiles), np.float32), np.arange(len(profiles))
    agreement = (profiles @ profiles.T).astype(np.float64)
    sizes = np.diag(agreement).copy()
    strength = np.abs(agreement) / np.sqrt(np.outer(sizes, sizes) + 1e-12)
    np.fill_diagonal(strength, 0)
    for _ in range(len(profiles) - 1):
        kept, joined = sorted(divmod(int(strength.argmax()), len(strength)))
        if kept == joined:
            break
        sign = np.sign(agreement[kept, joined])
        signs[family == joined] *= sign
        family[family == joined] = kept
        agreement[kept] += sign * agreement[joined]
        agreement[:, kept] += sign * agreement[:, joined]
        agreement[joined] = agreement[:, joined] = strength[joined] = strength[:, joined] = 0
        sizes[kept] = agreement[kept, kept]
        strength[kept] = strength[:, kept] = np.abs(agreement[kept]) / np.sqrt(sizes[kept] * sizes + 1e-12)
        strength[kept, kept] = 0
    return profiles * signs[:, None]


def on_other_strand(sequences: Sequences, anchors: np.ndarray) -> np.ndarray:
    """Whether each record runs against the anchors, of which the most alike count the most."""
    votes = np.zeros(len(sequences))
    for rows, span in spans(sequences):
        agreement = _profiles(span) @ anchors.T
        votes[rows] = (agreement * agreement * agreement).sum(axis=1)
    return votes < 0


def _profiles(sequences: Sequences) -> np.ndarray:
    """How much more often each word occurs than its reverse complement: the sign flips with the strand."""
    words, partners = np.arange(4**_WORDS.k), reversed_words(_WORDS.k)
    firsts, pairs = np.unique(np.minimum(words, partners), return_inverse=True)
    counts, profiles = count_columns(sequences, _WORDS), np.zeros((len(sequences), len(firsts)), np.float32)
    _add_roots(counts.indptr, counts.indices, counts.data, pairs, np.sign(partners - words, dtype=np.float32), profiles)
    return unit_rows(profiles)


@kernel
def _add_roots(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, pairs: np.ndarray, sides: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            out[row, pairs[words[entry]]] += sides[words[entry]] * np.sqrt(np.float32(counts[entry]))
