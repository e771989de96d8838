"""Tells nucleotides from proteins by their letters."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from bioklust.errors import InputError
from bioklust.inputs.dataset import CONTIG_BREAK, Alphabet, Sequences
from bioklust.inputs.options import how_to_set
from bioklust.inputs.wording import counted, some

_BASES = b"ACGTU" + CONTIG_BREAK.encode()
_AMBIGUOUS_BASES = b"NRYSWKMBDHVX?*"
_AMINO_ACIDS = b"ACDEFGHIKLMNPQRSTVWY" + CONTIG_BREAK.encode()
# A third of a typical protein is letters that no nucleotide code uses (E, F, I, L, P, Q).
_PROTEIN_SHARE = 0.1
# A shorter run of A, C, G and T could well be a peptide.
_SHORTEST_SURE_NUCLEOTIDE = 20
_BLOCK_LETTERS = 200_000
_WORD = re.compile(rb"[EFJLOPQZ].{0,6}[EFJLOPQZ]")


def check_letters(records: Sequences, ids: list[str], name: str, asked: str) -> tuple[Alphabet, list[str]]:
    """The alphabet, told from the letters if `asked` is auto, and a notice of any ambiguous ones."""
    others = list(_other_letters(records, _BASES)) if asked != "protein" else []
    is_protein = asked == "protein" or (asked == "auto" and _decide(records, others, ids, name) == "protein")
    if is_protein:
        return "protein", _ambiguity_notices(_other_letters(records, _AMINO_ACIDS), ids)
    return "nucleotide", _ambiguity_notices(others, ids)


def _decide(records: Sequences, unusual: list[tuple[int, bytes]], ids: list[str], name: str) -> Alphabet:
    """Records too short or too ambiguous to tell follow the others. A mixture is refused."""
    tallies = np.zeros((len(records), 3), np.int64)
    for row, rest in unusual:
        tallies[row] = len(rest), rest.count(b"N") + rest.count(b"X"), len(rest.translate(None, _AMBIGUOUS_BASES))
    others, masked, foreign = tallies.T
    bases, telling = records.lengths - others, records.lengths - masked
    protein = foreign > _PROTEIN_SHARE * telling
    nucleotide = (telling >= _SHORTEST_SURE_NUCLEOTIDE) & (bases >= 0.9 * telling)
    if not nucleotide.any():
        return "protein" if protein.any() or bases.sum() < 0.4 * telling.sum() else "nucleotide"
    if (protein := protein & (foreign > 1)).any():
        proteins, nucleotides = ([ids[row] for row in np.flatnonzero(kind)] for kind in (protein, nucleotide))
        raise InputError(
            f"{name} mixes {counted(len(proteins), 'protein record')} ({some(proteins, 8)}) with "
            f"{counted(len(nucleotides), 'nucleotide record')} ({some(nucleotides)}). Analyse each kind separately. "
            f"If they are all one kind, set {how_to_set('alphabet', 'protein')}."
        )
    for row in np.flatnonzero(foreign > 1).tolist():
        if word := _WORD.search(text := records.record(row).tobytes()):
            raise InputError(
                f"In {name}, the nucleotide sequence of {some([ids[row]])} seems to hold words: "
                f'"{text[max(word.start() - 8, 0) : word.end() + 8].decode()}". Remove them or, if they name a '
                f"sequence, start their line with >. To skip them, set {how_to_set('alphabet', 'nucleotide')}."
            )
    return "nucleotide"


def _ambiguity_notices(unusual: Iterable[tuple[int, bytes]], ids: list[str]) -> list[str]:
    affected, total = [], 0
    letters: set[int] = set()
    for row, rest in unusual:
        affected.append(ids[row])
        total += len(rest)
        letters.update(rest.translate(None, bytes(letters)))
    if not affected:
        return []
    return [
        f"Found {counted(total, 'ambiguous letter')} ({', '.join(map(chr, sorted(letters)))}) in "
        f"{counted(len(affected), 'record')} ({some(affected, 3)}). Every k-mer that holds one is skipped."
    ]


def _other_letters(records: Sequences, plain: bytes) -> Iterator[tuple[int, bytes]]:
    """Each row that holds letters besides the plain ones, and those letters. Most rows are passed over in bulk."""
    cuts = np.flatnonzero(np.diff(records.offsets[:-1] // _BLOCK_LETTERS, prepend=-1, append=-1))
    for first, last in pairwise(cuts.tolist()):
        block = records.span(first, last)
        is_other = np.ones(len(block.letters) + 1, bool)  # one more, where empty records at the end start
        is_other[-1] = False
        for letter in plain:
            is_other[:-1] &= block.letters != letter
        for row in np.flatnonzero(np.logical_or.reduceat(is_other, block.offsets[:-1])).tolist():
            if rest := block.record(row).tobytes().translate(None, plain):
                yield first + row, rest
