"""Naming clusters: the two algorithms of Ozminkowski et al. (arXiv:2209.11730)."""

import re
from collections.abc import Sequence
from itertools import count, islice

import numpy as np

from bioklust.features.labels import Labels


def new_labels(given: Sequence[str], number: int) -> list[str]:
    """The next integers, or new-1, new-2 beside text labels."""
    if all(re.fullmatch(r"-?[0-9]{1,18}", label) for label in given):
        first = max([-1, *map(int, given)]) + 1
        return [str(first + step) for step in range(number)]
    taken = {label.casefold() for label in given}
    return list(islice((name for step in count(1) if (name := f"new-{step}") not in taken), number))


def largest_first(sizes: np.ndarray) -> np.ndarray:
    return np.argsort(-sizes, kind="stable")


def merge_smallest(modes: np.ndarray, clusters: int) -> np.ndarray:
    """Algorithm 1: the cluster of each mode, when all but the largest `clusters - 1` share the last."""
    return np.minimum(np.argsort(largest_first(np.bincount(modes))), clusters - 1)


def name_clusters(clusters: np.ndarray, number: int, labels: Labels) -> np.ndarray:
    """Algorithm 2: from the commonest label down, each takes the free cluster that holds most of its members."""
    names = np.full(number, "", object)
    for code in largest_first(labels.counts):
        members = np.bincount(clusters[labels.codes == code], minlength=number)
        free = np.flatnonzero(names == "")
        if len(free):
            names[free[members[free].argmax()]] = labels.names[code]
    left_over = [cluster for cluster in largest_first(np.bincount(clusters, minlength=number)) if not names[cluster]]
    names[left_over] = new_labels(labels.names, len(left_over))
    return names
