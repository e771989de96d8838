"""Ids made distinct over all blocks, as they would be in one dataset, from a hash of each instead of its text."""

from collections.abc import Iterable

import numpy as np

from bioklust.inputs.collect import by_position, renamed


class DistinctIds:
    def __init__(self, blocks: Iterable[tuple[int, list[str]]]) -> None:
        """From each block's first row and its ids as written."""
        self._hashes = np.concatenate([_hashes(by_position(ids, start)) for start, ids in blocks])
        self._hashes.sort()
        self._repeated = np.unique(self._hashes[1:][self._hashes[1:] == self._hashes[:-1]])
        self._copies = np.zeros(len(self._repeated), np.int32)
        self.changed = 0

    def __contains__(self, name: object) -> bool:
        return bool(_find(self._hashes, _hashes([str(name)]))[0] >= 0)

    def of_block(self, start: int, ids: list[str]) -> list[str]:
        """Blocks must come in their order."""
        names = by_position(ids, start)
        places = _find(self._repeated, _hashes(names))
        for row in np.flatnonzero(places >= 0).tolist():
            self._copies[places[row]], names[row] = renamed(names[row], int(self._copies[places[row]]), self)
        self.changed += sum(old != new for old, new in zip(ids, names, strict=True))
        return names


def _hashes(names: list[str]) -> np.ndarray:
    return np.fromiter(map(hash, names), np.int64, len(names))


def _find(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The place of each value, or -1."""
    places = ordered.searchsorted(values)
    return np.where(places < ordered.searchsorted(values, "right"), places, -1)
