"""Tells nucleotides from proteins by their letters."""

import re
import string

import numpy as np

from bioklust.compiled import kernel, over_rows
from bioklust.errors import InputError
from bioklust.inputs.dataset import CONTIG_BREAK, Alphabet, Sequences
from bioklust.inputs.options import how_to_set
from bioklust.inputs.wording import counted, some

_LETTERS = (string.ascii_uppercase + "*?" + CONTIG_BREAK).encode()
_COLUMNS = np.array([_LETTERS.index(byte if byte in _LETTERS else b"?") for byte in range(256)], np.uint8)
_BASES = b"ACGTU" + CONTIG_BREAK.encode()
_AMBIGUOUS_BASES = b"NRYSWKMBDHVX?*"
_PLAIN = {"nucleotide": _BASES, "protein": b"ACDEFGHIKLMNPQRSTVWY" + CONTIG_BREAK.encode()}
# A third of a typical protein is letters that no nucleotide code uses (E, F, I, L, P, Q).
_PROTEIN_SHARE = 0.1
# A shorter run of A, C, G and T could well be a peptide.
_SHORTEST_SURE_NUCLEOTIDE = 20
_STRETCH = 256  # letters that are passed over at once, if all are usual
_WORD = re.compile(rb"[EFJLOPQZ].{0,6}[EFJLOPQZ]")


def check_letters(records: Sequences, ids: list[str], name: str, asked: str) -> tuple[Alphabet, list[str]]:
    """The alphabet, told from the letters if `asked` is auto, and a notice of any ambiguous ones."""
    tally = _Tally(records)
    is_protein = asked == "protein" or (asked == "auto" and _decide(records, tally, ids, name) == "protein")
    alphabet: Alphabet = "protein" if is_protein else "nucleotide"
    return alphabet, _ambiguity_notices(tally, _PLAIN[alphabet], ids)


def plain_lengths(records: Sequences) -> np.ndarray:
    """How many of each record's letters are not ambiguous."""
    return records.lengths - _Tally(records).besides(_PLAIN[records.alphabet])


def _decide(records: Sequences, tally: "_Tally", ids: list[str], name: str) -> Alphabet:
    """Records too short or too ambiguous to tell follow the others. A mixture is refused."""
    others, foreign = tally.besides(_BASES), tally.besides(_BASES + _AMBIGUOUS_BASES)
    masked = others - tally.besides(_BASES + b"NX")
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


def _ambiguity_notices(tally: "_Tally", plain: bytes, ids: list[str]) -> list[str]:
    others = tally.besides(plain)
    if not (affected := [ids[row] for row in np.flatnonzero(others).tolist()]):
        return []
    letters = sorted({_LETTERS[place] for place in np.flatnonzero(tally.counts.any(axis=0))} - set(plain))
    return [
        f"Found {counted(int(others.sum()), 'ambiguous letter')} ({', '.join(map(chr, letters))}) in "
        f"{counted(len(affected), 'record')} ({some(affected, 3)}). Every k-mer that holds one is skipped."
    ]


class _Tally:
    """How often each letter occurs, in the rows that hold more than A, C, G and T. Those four are undercounted."""

    def __init__(self, records: Sequences) -> None:
        def count(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
            rows, counts = _count_unusual(records.letters, records.offsets[first : last + 1], _COLUMNS)
            return first + rows, counts

        self._size = len(records)
        self._rows, self.counts = map(np.concatenate, zip(*over_rows(count, records.offsets), strict=True))

    def besides(self, plain: bytes) -> np.ndarray:
        """For every record, how many of its letters are none of these."""
        totals = np.zeros(self._size, np.int64)
        totals[self._rows] = self.counts @ np.array([letter not in plain for letter in _LETTERS], np.int32)
        return totals


@kernel
def _count_unusual(letters: np.ndarray, offsets: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, counts = np.empty(len(offsets), np.int64), np.empty((len(offsets), len(_LETTERS)), np.int32)
    found = 0
    for row in range(len(offsets) - 1):
        counts[found], is_unusual = 0, False
        for start in range(offsets[row], offsets[row + 1], _STRETCH):
            stretch = letters[start : min(start + _STRETCH, offsets[row + 1])]
            if not _all_usual(stretch):
                is_unusual = True
                for letter in stretch:
                    counts[found, columns[letter]] += 1
        rows[found] = row
        found += is_unusual
    return rows[:found], counts[:found]


@kernel
def _all_usual(letters: np.ndarray) -> bool:
    """With no early exit and no table, this is compiled to take many letters at a time."""
    usual = True
    for place in range(len(letters)):
        letter = letters[place]
        usual &= (letter == ord("A")) | (letter == ord("C")) | (letter == ord("G")) | (letter == ord("T"))
    return usual
