"""Which points of a crowded map are worth drawing."""

import numpy as np

from bioklust.report.map_view import Series

FINEST_GRID = 256  # cells along an axis: about a marker's width on screen


def uncovered(coordinates: np.ndarray, series: list[Series], among: np.ndarray, most: int) -> np.ndarray:
    """Of the records where `among` is true, about `most` at most: one for each series in each cell of a grid.

    Unlike a random sample, this keeps every outlier and every small group.
    """
    parts = [one.rows[among[one.rows]] for one in series]
    rows = np.concatenate([np.empty(0, int), *parts])
    if len(rows) > most:
        kinds = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        cells = np.array([_cells(axis[rows]) for axis in coordinates.T])
        grid = FINEST_GRID
        while len(rows) > most and grid > 1:
            keys = np.ravel_multi_index((kinds, *cells * grid // FINEST_GRID), (len(parts), *[grid] * len(cells)))
            first = np.unique(keys, return_index=True)[1]
            rows, kinds, cells = rows[first], kinds[first], cells[:, first]
            grid = grid * 3 // 4
    kept = np.zeros(len(coordinates), bool)
    kept[rows] = True
    return kept


def _cells(values: np.ndarray) -> np.ndarray:
    return ((values - values.min()) / (np.ptp(values) or 1) * (FINEST_GRID - 1)).astype(np.int64)
