"""Numba kernels and the threads that run them."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba
import numpy as np

T = TypeVar("T")

# A thread is not worth starting for less work than this, in letters or words.
_LEAST_WORK = 200_000

# Plain threads over nogil kernels, since numba's own OpenMP layer kills forked children.
kernel = numba.njit(nogil=True, cache=True, error_model="numpy")


def thread_count() -> int:
    return int(os.environ.get("BIOKLUST_THREADS", numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined, arg-type]


def over_rows(work: Callable[[int, int], T], offsets: np.ndarray) -> list[T]:
    """Call `work(first, last)` on threads, over runs of rows of equal total length. Results are in row order."""
    return list(in_batches(work, offsets, int(offsets[-1]) + 1))


def in_batches(work: Callable[[int, int], T], offsets: np.ndarray, batch: int) -> Iterator[T]:
    """As `over_rows`, with runs about `batch` long on threads, so that each result is used while others are made."""
    total = int(offsets[-1] - offsets[0])
    if (threads := min(thread_count(), total // _LEAST_WORK)) <= 1:
        yield work(0, len(offsets) - 1)
        return
    parts = threads * (total // (threads * batch) + 1)
    cuts = np.searchsorted(offsets, np.linspace(offsets[0], offsets[-1], parts + 1)[1:-1])
    bounds = np.unique([0, *cuts, len(offsets) - 1]).tolist()
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, bounds, bounds[1:])
