"""Numba kernels and the threads that run them."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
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
    parts = min(thread_count(), int(offsets[-1] - offsets[0]) // _LEAST_WORK)
    if parts <= 1:
        return [work(0, len(offsets) - 1)]
    cuts = np.searchsorted(offsets, np.linspace(offsets[0], offsets[-1], parts + 1)[1:-1])
    with ThreadPoolExecutor(parts) as pool:
        return list(pool.map(lambda run: work(*run), pairwise([0, *cuts.tolist(), len(offsets) - 1])))
