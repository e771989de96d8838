"""The tree that the labels form. Flat labels are a tree of one rank."""

import re
from functools import lru_cache

import numpy as np

from bioklust.inputs.lineages import RANK_NAMES, cut, ranks_of
from bioklust.result import UNASSIGNED

_RANK_LETTER = re.compile(r"([a-z])(?:__|:)")


class Taxonomy:
    def __init__(self, labels: tuple[str, ...]) -> None:
        lineages = [ranks_of(label) for label in labels]
        self.depths = np.array([len(ranks) for ranks in lineages])
        # A taxon is known by its whole lineage, so two empty ranks, or two namesakes, under different parents differ.
        numbers: dict[tuple[str, ...], int] = {}
        self.nodes = np.full((len(labels), self.depths.max()), -1, np.int32)
        self._spelled = np.full((len(labels), self.depths.max() + 1), UNASSIGNED, object)
        spellings: dict[tuple[str, ...], str] = {}
        for code, (label, ranks) in enumerate(zip(labels, lineages, strict=True)):
            for depth in range(1, len(ranks) + 1):
                self.nodes[code, depth - 1] = numbers.setdefault(ranks[:depth], len(numbers))
                if any(ranks[:depth]) and depth < len(ranks):
                    self._spelled[code, depth] = spellings.setdefault(ranks[:depth], cut(label, depth))
            self._spelled[code, len(ranks)] = label
        self.ranks = _rank_names(lineages, self.nodes.shape[1])

    @property
    def is_flat(self) -> bool:
        return len(self.ranks) == 1

    @property
    def columns(self) -> list[str]:
        """The columns of the predictions that hold the confidence at each rank."""
        return ["confidence"] if self.is_flat else [f"confidence_{rank.replace(' ', '_')}" for rank in self.ranks]

    def spell(self, codes: np.ndarray, depths: np.ndarray) -> np.ndarray:
        """Labels cut back to so many ranks."""
        return self._spelled[codes, depths]


taxonomy_of = lru_cache(maxsize=1)(Taxonomy)  # every fold has the same labels


def _rank_names(lineages: list[tuple[str, ...]], depth: int) -> list[str]:
    """From prefixes such as g__, if every rank has its own. Without them a place says nothing: SILVA's vary."""
    names = []
    for place in range(depth):
        matches = [_RANK_LETTER.match(ranks[place]) for ranks in lineages if len(ranks) > place and ranks[place]]
        letters = {match[1] for match in matches if match}
        name = RANK_NAMES.get(letters.pop()) if len(letters) == 1 else None
        names.append(name if name and name not in names else f"rank {place + 1}")
    return names
