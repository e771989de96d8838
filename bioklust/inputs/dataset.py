"""What every reader produces and the pipeline consumes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

Alphabet = Literal["nucleotide", "protein"]

# Joins the contigs of one sample. It is in no alphabet, so no k-mer spans it.
CONTIG_BREAK = "|"


@dataclass(frozen=True)
class Sequences:
    """Records end to end in one array: record i is `letters[offsets[i]:offsets[i + 1]]`."""

    letters: np.ndarray  # uint8: upper-case ASCII with no gaps; U and ambiguous letters stay as they came
    offsets: np.ndarray  # int64, one more than there are records
    alphabet: Alphabet

    @classmethod
    def of(cls, texts: Iterable[str], alphabet: Alphabet) -> "Sequences":
        """From text that is already upper-case and free of gaps."""
        texts = list(texts)
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        return cls(np.frombuffer("".join(texts).encode("ascii"), np.uint8), offsets, alphabet)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def record(self, row: int) -> np.ndarray:
        return self.letters[self.offsets[row] : self.offsets[row + 1]]

    def text(self, row: int) -> str:
        return self.record(row).tobytes().decode("ascii")

    def span(self, first: int, last: int) -> "Sequences":
        """Consecutive records, which share this one's memory."""
        offsets = self.offsets[first : last + 1]
        return Sequences(self.letters[offsets[0] : offsets[-1]], offsets - offsets[0], self.alphabet)

    def take(self, rows: np.ndarray) -> "Sequences":
        letters = np.concatenate([self.letters[:0], *map(self.record, rows)])
        return Sequences(letters, np.concatenate([[0], np.cumsum(self.lengths[rows])]).astype(np.int64), self.alphabet)


@dataclass(frozen=True)
class Source:
    """One file that went into a dataset."""

    name: str
    sha256: str
    records: int
    role: Literal["records", "labels"] = "records"


@dataclass
class Dataset:
    """Records in input order, none dropped. Ids are distinct, and an unknown label is the empty string."""

    ids: list[str]
    descriptions: list[str]
    records: Sequences
    labels: list[str]
    metadata: pd.DataFrame  # a row per record, text cells, perhaps no columns
    sources: list[Source] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    matching: str = ""  # how labels were matched to records, in words

    def __len__(self) -> int:
        return len(self.ids)
