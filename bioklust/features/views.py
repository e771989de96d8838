"""Views: the ways of looking at records. No one k suits all data, so methods choose among several."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bioklust.features.words import Words
from bioklust.inputs.dataset import Measurements, Records

Weighting = Literal["root", "frequency", "tfidf"]


@dataclass(frozen=True)
class Block:
    """Columns of k-mer counts that are weighted together or, with no words, the features of a table."""

    words: tuple[Words, ...]
    weighting: Weighting = "root"

    @property
    def title(self) -> str:
        if not self.words:
            return "the features"
        first, last = self.words[0], self.words[-1]
        return first.title if first == last else f"{first.k}- to {last.title}"


@dataclass(frozen=True)
class View:
    """Blocks side by side. With several, each holds the share of the variance that its weight gives it."""

    blocks: tuple[Block, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, *blocks: Block) -> "View":
        return cls(blocks, (1 / len(blocks),) * len(blocks))

    @classmethod
    def blend(cls, views: list["View"], weights: np.ndarray) -> "View":
        shares: dict[Block, float] = {}
        for view, weight in zip(views, weights / weights.sum(), strict=True):
            for block, share in zip(view.blocks, view.weights, strict=True):
                shares[block] = shares.get(block, 0.0) + float(weight) * share
        kept = {block: share for block, share in shares.items() if share > 0}
        return cls(tuple(kept), tuple(kept.values()))

    @property
    def title(self) -> str:
        return " + ".join(block.title for block in self.blocks)


TABLE_VIEW = View.of(Block(()))


def k_range_view(records: Records, k_min: int, k_max: int, weighting: Weighting) -> View:
    if isinstance(records, Measurements):
        return TABLE_VIEW
    words = [Words(records.alphabet, k) for k in range(k_min, k_max + 1)]
    if weighting == "root":
        return View.of(*(Block((each,)) for each in words))
    return View.of(Block(tuple(words), weighting))


def composition_blocks(records: Records) -> list[Block]:
    """Short words, which every record holds: they show base, codon and amino-acid usage, and motifs."""
    if isinstance(records, Measurements):
        return []
    alphabet = records.alphabet
    if alphabet == "protein":
        return [Block((Words(alphabet, k),)) for k in (1, 2)]
    plain = [Words(alphabet, k) for k in (2, 3, 4, 6)]
    neutral = [Words(alphabet, 4, True), Words(alphabet, 6, True), Words(alphabet, 8, True, skipped=(2, 5))]
    return [Block((words,)) for words in plain + neutral]


def homology_blocks(records: Records) -> list[Block]:
    """Words too long to share by chance: they show common descent. Longer records need longer words."""
    if isinstance(records, Measurements):
        return list(TABLE_VIEW.blocks)
    alphabet, length = records.alphabet, max(1.0, float(np.median(records.lengths)))
    if alphabet == "protein":
        extra = max(0, math.ceil(math.log(length, 20)) - 3)
        words = [Words(alphabet, k + extra) for k in (3, 4)] + [
            Words(alphabet, k + extra, reduced=True) for k in (4, 6)
        ]
    else:
        extra = max(0, math.ceil(math.log(length, 4)) - 8)
        span = 11 + 3 * math.ceil(extra / 2)
        # Skipping every third base ignores the codon position that changes fastest.
        spaced = Words(alphabet, span, True, skipped=tuple(range(2, span, 3)))
        words = [Words(alphabet, 8 + extra, True), Words(alphabet, 11 + extra, True), spaced]
    return [Block((each,)) for each in words]


def general_view(records: Records) -> View:
    """For the map of a method that has no view of its own."""
    return View.of(homology_blocks(records)[0])
