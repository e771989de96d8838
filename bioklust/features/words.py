"""Kinds of k-mer, and how one is packed into an integer."""

from dataclasses import dataclass

import numpy as np

from bioklust.errors import ParameterError
from bioklust.inputs.dataset import Alphabet
from bioklust.limits import limits

LETTERS = {"nucleotide": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}
# Amino acids that replace one another in remote homologues (Murphy, Wallqvist and Levy 2000).
SIMILAR_RESIDUES = ("A", "C", "DENQ", "FWY", "G", "H", "ILMV", "KR", "P", "ST")
NO_LETTER = 255


@dataclass(frozen=True)
class Words:
    """The overlapping windows of `k` letters. A window with an ambiguous letter is no word."""

    alphabet: Alphabet
    k: int
    neutral: bool = False  # a nucleotide word and its reverse complement count as one
    skipped: tuple[int, ...] = ()  # places in the window where any letter matches
    reduced: bool = False  # similar amino acids count as one

    def __post_init__(self) -> None:
        most = getattr(limits(), f"max_k_{self.alphabet}")
        most = min(most, 62 // self.bits)
        if not 1 <= self.k <= most:
            raise ParameterError(f"k must be from 1 to {most} for {self.alphabet} sequences, not {self.k}.")
        if self.neutral and self.alphabet != "nucleotide":
            raise ParameterError("Proteins have no reverse strand, so canonical k-mers do not apply to them.")

    @property
    def classes(self) -> tuple[str, ...]:
        return SIMILAR_RESIDUES if self.reduced else tuple(LETTERS[self.alphabet])

    @property
    def bits(self) -> int:
        return (len(self.classes) - 1).bit_length()

    @property
    def possible(self) -> int:
        return len(self.classes) ** (self.k - len(self.skipped))

    @property
    def mask(self) -> int:
        letter = (1 << self.bits) - 1
        return sum(letter << self.bits * (self.k - 1 - place) for place in range(self.k) if place not in self.skipped)

    @property
    def title(self) -> str:
        kinds = {"strand-neutral ": self.neutral, "spaced ": self.skipped, "reduced-alphabet ": self.reduced}
        return "".join(kind for kind, applies in kinds.items() if applies) + f"{self.k - len(self.skipped)}-mers"

    def letter_codes(self) -> np.ndarray:
        """The code of each byte."""
        codes = np.full(256, NO_LETTER, np.uint8)
        for code, letters in enumerate(self.classes):
            codes[list(letters.encode())] = code
        if self.alphabet == "nucleotide":
            codes[ord("U")] = codes[ord("T")]
        return codes

    def spell(self, codes: np.ndarray, other_strand: bool = False) -> list[str]:
        """The text of packed words that have no skipped place."""
        step = -1 if other_strand and not self.neutral else 1  # ACGT backwards is its complement
        shifts = self.bits * np.arange(self.k - 1, -1, -1)[::step]
        letters = np.frombuffer("".join(group[0] for group in self.classes[::step]).encode(), np.uint8)
        spelled = letters[(codes.astype(np.int64)[:, None] >> shifts) & ((1 << self.bits) - 1)]
        return spelled.view(f"S{self.k}").ravel().astype(str).tolist()
