"""The labelled rows of one fit, ready to learn from. Nothing in here has seen any other row's label."""

from functools import cached_property

import numpy as np

from bioklust.features.folds import deal, rows_to_hold_out
from bioklust.features.labels import Labels
from bioklust.features.scaling import Scaler
from bioklust.inputs.dataset import Measurements

# Up to this many columns, a model is fitted on them directly. With more it is quicker on their principal axes.
FEW_COLUMNS = 200
_MOST_EXACT_AXES = 1200
_APPROXIMATE_AXES = 300
_MOST_TESTED = 2000


class Training:
    """`x` is filled, centred and scaled to a mean variance of 1, so that penalties mean the same for any table."""

    def __init__(self, table: Measurements, labels: Labels, seed: int) -> None:
        self.labels, self.seed = labels, seed
        self.targets = labels.codes if labels.values is None else labels.values
        self._scaler = Scaler(table)
        self.names, self.x = self._scaler.names, self._scaler.own
        self._unit = np.float32(np.sqrt(np.einsum("ij,ij->i", self.x, self.x).mean() / self.x.shape[1]) or 1)
        self.x /= self._unit

    def scale(self, table: Measurements) -> np.ndarray:
        return self._scaler(table) / self._unit

    @cached_property
    def folds(self) -> list[np.ndarray]:
        """For tuning. The more rows there are, the fewer folds it takes to tell settings apart."""
        rows = rows_to_hold_out(self.labels, self.seed, len(self.x))
        if len(rows) > 1500:
            return deal(rows, max(4, len(rows) // _MOST_TESTED), self.labels)[:1]
        return deal(rows, 5 if len(rows) < 100 else 3, self.labels) if len(rows) > 2 else []

    @cached_property
    def axes(self) -> np.ndarray | None:
        """(columns, axes): the principal axes of a wide table. Unless it is long too, they lose nothing."""
        x, (rows, columns) = self.x, self.x.shape
        if columns <= FEW_COLUMNS or not x.any():
            return None
        if min(rows, columns) > _MOST_EXACT_AXES:
            from sklearn.utils.extmath import randomized_svd

            return randomized_svd(x, _APPROXIMATE_AXES, n_iter=2, random_state=self.seed)[2].T
        values, vectors = np.linalg.eigh(x @ x.T if rows < columns else x.T @ x)
        real = np.flatnonzero(values > 1e-6 * values[-1])[::-1]
        return x.T @ (vectors[:, real] / np.sqrt(values[real])) if rows < columns else vectors[:, real]


def most_telling(x: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
    """The columns that share the most variance with the classes (whole numbers) or the response, in their order."""
    if x.shape[1] <= count:
        return np.arange(x.shape[1])
    wanted = targets[:, None] == np.unique(targets) if targets.dtype.kind == "i" else targets[:, None] - targets.mean()
    wanted = (wanted / np.sqrt((wanted**2).sum(axis=0) + 1e-300)).astype(np.float32)
    centred = x - x.mean(axis=0)
    shares = ((wanted.T @ centred) ** 2).sum(axis=0) / (np.einsum("ij,ij->j", centred, centred) + 1e-12)
    return np.sort(np.argsort(-shares, kind="stable")[:count])


def total_variance(x: np.ndarray) -> float:
    return float(x.var(axis=0).sum()) or 1.0
