"""Groups that nobody labelled, in a table: Gaussian clouds, joined again where no gap divides them.

The rows of a table often lie in few dimensions, where groups differ in place and not in direction from the centre.
"""

import warnings
from typing import Any

import numpy as np

from bioklust.features.sample import Features, Sample
from bioklust.features.views import TABLE_VIEW

_MOST_CLOUDS = 30
_FEW_COLUMNS = 10
_MOST_AXES = 20
# How many standard deviations must lie between two clouds. The halves of a bell lie 2.7 apart, and those of an even
# spread 3.5, to which picking the best direction in a small sample adds a little.
_GAP = 3.5
_WIDE_GAP = 5.5  # enough by itself, even if the rows are too few to show a trough
_PATIENCE = 3


class Clouds:
    view = TABLE_VIEW

    def __init__(self, sample: Sample, number: int | None, seed: int) -> None:
        self._count, self._seed = _real_axes(sample, number or 0), seed
        self._unit = float(np.sqrt(sample.components(self.view, self._count).var(axis=0).mean())) or 1.0
        points = self._points(sample)
        if len(points) == 1:
            points = np.repeat(points, 2, axis=0)  # the fewest that a mixture is fitted to
        self._mixture = self._best(points, number) if number else self._search(points)
        clouds = self._mixture.predict(points)
        joined = _joined(points, clouds, self._mixture.n_components)
        self.is_chance = number != 1 and not joined.any()
        self._into = np.arange(number) if number else joined
        self.number, self.clusters = int(self._into.max()) + 1, self._into[clouds]

    def memberships(self, features: Features) -> np.ndarray:
        return self._mixture.predict_proba(self._points(features)) @ np.eye(self.number)[self._into]

    def describe(self) -> str:
        return (
            f"A Gaussian mixture on {self._count} principal components of the features gave {self.number} groups. "
            "Unless their number was given, it was chosen by BIC, and clouds with no gap between them were joined."
        )

    def _points(self, features: Features) -> np.ndarray:
        return features.components(self.view, self._count) / self._unit

    def _search(self, points: np.ndarray) -> Any:
        best = self._best(points, 1)
        for number in range(2, min(_MOST_CLOUDS, len(points) // 3) + 1):
            if number > 1.3 * best.n_components + _PATIENCE:
                break
            best = min(best, self._best(points, number), key=lambda mixture: mixture.bic(points))
        return best

    def _best(self, points: np.ndarray, number: int) -> Any:
        from sklearn.mixture import GaussianMixture

        shapes = ["tied", "spherical", *["full"] * (len(points) > 5 * number * points.shape[1])]
        settings = {
            "reg_covar": 0.003,
            "n_init": 3 if len(points) < 1000 else 2,
            "max_iter": 40,
            "random_state": self._seed,
        }
        with warnings.catch_warnings(action="ignore"):  # of steps run out, or of fewer different rows than clouds
            fits = [GaussianMixture(number, covariance_type=shape, **settings).fit(points) for shape in shapes]
        return min(fits, key=lambda mixture: mixture.bic(points))


def _real_axes(sample: Sample, groups: int) -> int:
    """In a wide table, those that hold more variation than noise would put on any (Marchenko and Pastur 1967)."""
    rows, columns = len(sample), int(sample.records.lengths[0])
    variances = sample.principal_axes(TABLE_VIEW, _MOST_AXES)[0]
    noise = sample.squares(TABLE_VIEW).sum() * (rows**-0.5 + columns**-0.5) ** 2
    count = len(variances) if columns <= _FEW_COLUMNS else int((variances > noise).sum())
    return min(len(variances), max(min(count, rows // 8), min(groups - 1, 5), 1))


def _joined(points: np.ndarray, clouds: np.ndarray, number: int) -> np.ndarray:
    """The group of each cloud. Chains of clouds with no gap between them are one, however they bend."""
    from scipy.sparse.csgraph import connected_components

    members = [points[clouds == cloud] for cloud in range(number)]
    gaps = np.full((number, number), np.inf)
    for first, second in zip(*np.triu_indices(number, 1), strict=True):
        gaps[first, second] = gaps[second, first] = _gap(members[first], members[second])
    linked = gaps < _GAP
    for cloud in np.flatnonzero([len(each) < 3 for each in members]):  # stray rows are no group
        linked[cloud, gaps[cloud].argmin()] = True
    return connected_components(linked, directed=False)[1]


def _gap(first: np.ndarray, second: np.ndarray) -> float:
    """Along the direction that best separates them, in the mean of their standard deviations, less what chance adds."""
    if not len(first) or not len(second):
        return np.inf
    step, axes = first.mean(axis=0) - second.mean(axis=0), first.shape[1]
    residuals = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)])
    direction = np.linalg.solve(residuals.T @ residuals / len(residuals) + 0.003 * np.eye(axes), step)
    spread = ((first @ direction).std() + (second @ direction).std()) / 2
    gap = float(step @ direction / max(spread, 1e-9) / (1 + 2 * (axes + 1) / len(residuals)))
    return gap if gap > _WIDE_GAP or _thins_out(first @ direction, second @ direction) else min(gap, _GAP - 0.01)


def _thins_out(high: np.ndarray, low: np.ndarray) -> bool:
    """Whether clearly fewer rows lie between two clouds than at either's middle, unlike in a flat or skewed spread."""
    both, reach = np.concatenate([high, low]), (high.mean() - low.mean()) / 6
    between = np.average([high.mean(), low.mean()], weights=[low.std() + 1e-9, high.std() + 1e-9])
    at_high, at_low, trough = ((np.abs(both - place) < reach).sum() for place in (high.mean(), low.mean(), between))
    peak = min(at_high, at_low)
    return bool(peak - trough > 2 * np.sqrt(peak + trough))  # two standard errors
