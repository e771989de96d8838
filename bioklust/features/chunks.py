"""Records in parts that are small enough to work on at once."""

from collections.abc import Iterator

import numpy as np

from bioklust.inputs.dataset import Records, Sequences

_MOST_RECORDS = 2048
_MOST_LETTERS = 30_000_000


def in_chunks(records: Records, rows: np.ndarray) -> list[np.ndarray]:
    load = np.maximum(records.lengths[rows] / _MOST_LETTERS, 1 / _MOST_RECORDS).cumsum()
    return np.split(rows, np.flatnonzero(np.diff(load.astype(int))) + 1) if len(rows) else []


def spans(records: Sequences) -> Iterator[tuple[slice, Sequences]]:
    """All the records, chunk by chunk and without copying, and where each chunk lies."""
    for rows in in_chunks(records, np.arange(len(records))):
        yield slice(rows[0], rows[-1] + 1), records.span(rows[0], rows[-1] + 1)
