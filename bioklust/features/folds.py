"""Dealing labelled records into folds."""

import numpy as np
import pandas as pd

from bioklust.features.labels import Labels


def rows_to_hold_out(labels: Labels, seed: int, most: int) -> np.ndarray:
    """Up to `most` labelled records, one of each set of twins, in an order that spreads the classes over folds.

    The only label of a class is never held out, nor is one that has only its twins for company.
    """
    rows = labels.known
    twins = rows if labels.twins is None else labels.twins[rows]
    codes, classes = labels.codes[rows], max(1, len(labels.names))
    counts = np.bincount(pd.unique(twins * classes + codes) % classes, minlength=classes)
    if (counts > 1).sum() < min(2, classes):
        return rows[:0]
    free = ~np.isin(twins, twins[counts[codes] == 1]) & ~pd.Series(twins).duplicated().to_numpy()
    rows = np.random.default_rng(seed).permutation(rows[free])[:most]
    return rows[np.argsort(labels.codes[rows], kind="stable")]


def deal(rows: np.ndarray, count: int, labels: Labels) -> list[np.ndarray]:
    """Each of `rows` takes its labelled twins into its fold."""
    folds = [np.sort(rows[fold::count]) for fold in range(min(count, len(rows)))]
    if labels.twins is None:
        return folds
    known = labels.known
    return [known[np.isin(labels.twins[known], labels.twins[fold])] for fold in folds]
