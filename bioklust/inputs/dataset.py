"""What every reader produces and the pipeline consumes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

Alphabet = Literal["nucleotide", "protein"]
Kind = Literal["sequences", "table"]
Role = Literal["id", "label", "feature", "metadata"]
Scaling = Literal["standard", "none", "root", "log", "clr"]

# Joins the contigs of one sample. It is in no alphabet, so no k-mer spans it.
CONTIG_BREAK = "|"


@dataclass(frozen=True)
class Sequences:
    """Records end to end in one array: record i is `letters[offsets[i]:offsets[i + 1]]`."""

    kind: ClassVar[Kind] = "sequences"
    noun: ClassVar[str] = "sequence"

    letters: np.ndarray  # uint8: upper-case ASCII with no gaps; U and ambiguous letters stay as they came
    offsets: np.ndarray  # int64, one more than there are records
    alphabet: Alphabet

    @classmethod
    def of(cls, texts: Iterable[str], alphabet: Alphabet) -> "Sequences":
        """From text that is already upper-case and free of gaps."""
        texts = list(texts)
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        letters = np.empty(offsets[-1], np.uint8)
        for first in range(0, len(texts), 64):  # one join of them all would need the memory twice over
            part = np.frombuffer("".join(texts[first : first + 64]).encode("ascii"), np.uint8)
            letters[offsets[first] : offsets[first] + len(part)] = part
        return cls(letters, offsets, alphabet)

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
class Measurements:
    """The features of a table, a record in each row."""

    kind: ClassVar[Kind] = "table"
    noun: ClassVar[str] = "sample"

    values: np.ndarray  # (records, columns), NaN where missing; a column of text holds places in its `levels`
    names: list[str]
    levels: list[list[str]]  # for each column its distinct texts, or none if it holds numbers
    scaling: Scaling = "standard"
    is_default: bool = True  # whether the scaling was chosen from the data, and not by the user

    def __len__(self) -> int:
        return len(self.values)

    @property
    def lengths(self) -> np.ndarray:
        return np.full(len(self), len(self.names))

    def take(self, rows: np.ndarray) -> "Measurements":
        return replace(self, values=self.values[rows])

    def only(self, columns: list[int]) -> "Measurements":
        names, levels = [self.names[place] for place in columns], [self.levels[place] for place in columns]
        return replace(self, values=self.values[:, columns], names=names, levels=levels)

    def hashes(self) -> np.ndarray:
        """The same for rows with the same values."""
        hashes = np.zeros(len(self), np.uint64)
        for column in self.values.T:
            hashes = pd.util.hash_array(hashes + pd.util.hash_array(column + 0.0) + np.uint64(1))  # -0.0 becomes 0.0
        return hashes


Records = Sequences | Measurements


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
    records: Records
    labels: list[str]
    metadata: pd.DataFrame  # a row per record, text cells, perhaps no columns
    sources: list[Source] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    matching: str = ""  # how labels were matched to records, in words
    roles: dict[str, Role] = field(default_factory=dict)  # of a table's columns, in their order
    label_column: str = ""  # of a table: the one that holds the labels, or bears the name of those in a label file

    def __len__(self) -> int:
        return len(self.ids)
