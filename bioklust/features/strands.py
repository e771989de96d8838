"""Putting nucleotide records on one strand, whichever they arrived on."""

import hashlib

import numpy as np

from bioklust.features.counts import count_columns
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences

_COMPLEMENT = bytes.maketrans(b"ACGTURYKMBVDH", b"TGCAAYRMKVBHD")
_U_TO_T = bytes.maketrans(b"U", b"T")
# 6-mers tell the strands of homologues apart at 70% identity, and still carry base composition for unrelated records.
_WORDS = Words("nucleotide", 6)
_ANCHORS = 400
_BLOCK = 4096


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
    for _ in range(len(profiles) - 1):
        strength = np.abs(agreement) / np.sqrt(np.outer(sizes, sizes) + 1e-12)
        np.fill_diagonal(strength, 0)
        kept, joined = sorted(np.unravel_index(strength.argmax(), strength.shape))
        if kept == joined:
            break
        sign = np.sign(agreement[kept, joined])
        signs[family == joined] *= sign
        family[family == joined] = kept
        agreement[kept] += sign * agreement[joined]
        agreement[:, kept] += sign * agreement[:, joined]
        agreement[joined] = agreement[:, joined] = 0
        sizes[kept] = agreement[kept, kept]
    return profiles * signs[:, None]


def on_other_strand(sequences: Sequences, anchors: np.ndarray) -> np.ndarray:
    """Whether each record runs against the anchors, of which the most alike count the most."""
    votes = np.zeros(len(sequences))
    for start in range(0, len(sequences), _BLOCK):
        agreement = _profiles(sequences.span(start, start + _BLOCK)) @ anchors.T
        votes[start : start + _BLOCK] = (agreement * agreement * agreement).sum(axis=1)
    return votes < 0


def _profiles(sequences: Sequences) -> np.ndarray:
    """How much more often each word occurs than its reverse complement: the sign flips with the strand."""
    partner = reversed_words(_WORDS.k)
    first = np.flatnonzero(np.arange(len(partner)) < partner)
    counts = count_columns(sequences, _WORDS)
    counts.data = np.sqrt(counts.data, dtype=np.float32)
    roots = counts.toarray()
    profiles = roots.take(first, axis=1) - roots.take(partner[first], axis=1)
    return profiles / np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-12)
