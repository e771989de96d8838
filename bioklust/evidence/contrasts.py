"""Each group against all other records."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

MARKERS_PER_GROUP = 8
_MOST_GROUPS = 50


def contrasts(
    groups: np.ndarray, sums: Callable[[np.ndarray], np.ndarray], noise: np.ndarray | float
) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """For each of the largest groups: its name, Cohen's d of each column, and the means inside and outside it.

    `sums` adds up some rows: their values, their squares, then anything else to be averaged. A variance under `noise`
    is rounding error.
    """
    sizes = pd.Series(groups).value_counts().sort_index().nlargest(_MOST_GROUPS)
    if len(sizes) < 2:
        return
    totals = sums(np.arange(len(groups)))
    for name, size in sizes[sizes > 1].items():
        own = sums(np.flatnonzero(groups == name))
        inside, outside = own / size, (totals - own) / (len(groups) - size)
        variance = np.maximum(inside[1] - inside[0] ** 2 + outside[1] - outside[0] ** 2, 0) / 2
        step = inside[0] - outside[0]
        # The floor keeps what is in all of one group and none of the rest from having an infinite effect.
        yield str(name), step / np.sqrt(variance + (step / 10) ** 2 + noise), inside, outside
