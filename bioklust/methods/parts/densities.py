"""A Gaussian kernel density for each class, and how usual any point is under each."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from bioklust.features.points import squared_distances

# Bandwidths to try, as the kernel's variance over the class's mean squared distance on an axis.
_BANDWIDTHS = np.geomspace(0.01, 1, 7)
_MOST_CROSS_VALIDATED = 300
_IMAGINED = 3


@dataclass
class Density:
    references: np.ndarray
    bandwidth: float  # the kernel's standard deviation
    own: np.ndarray  # each reference's remoteness from the others; none if it has no others

    @classmethod
    def fit(cls, references: np.ndarray, same: float) -> "Density":
        """Points within the squared distance `same` are one point, and are left out together."""
        squared = squared_distances(references, references)
        squared[squared <= same] = np.inf
        np.fill_diagonal(squared, np.inf)
        if not len(squared := squared[np.isfinite(squared).any(axis=1)]):
            return cls(references[:1], np.sqrt(same), np.zeros(0))
        axes, tried = references.shape[1], squared[:_MOST_CROSS_VALIDATED]
        variances = _BANDWIDTHS * tried[np.isfinite(tried)].mean() / axes
        losses = [_soft_least(tried, each).mean() / each + axes * np.log(each) for each in variances]
        variance = variances[np.argmin(losses)]
        return cls(references, np.sqrt(variance), _soft_least(squared, variance))

    def remoteness(self, points: np.ndarray) -> np.ndarray:
        """How far the log density falls short of a kernel's peak, as a squared distance, which classes can share."""
        return _soft_least(squared_distances(points, self.references), self.bandwidth**2)


class Fits:
    """Turns remoteness into a normal CDF value, by the mean and deviation of each class's own references.

    Plain, the normal is fitted to remoteness itself, which is the log density but for its scale. Guarded, it is fitted
    to the root, which is less skewed, and since a few references say little about their class's spread, some more are
    imagined that are like those of the other classes.
    """

    def __init__(self, densities: list[Density], *, guarded: bool) -> None:
        self._power = 0.5 if guarded else 1
        own = [density.own**self._power for density in densities]
        freedom = np.array([max(0, len(values) - 1) for values in own])
        if not freedom.any():  # only a fold can be so short of labels: nothing is then told from the classes
            self._means, self._deviations = np.zeros(len(own)), np.full(len(own), 1e30)
            return
        means = np.array([values.mean() if len(values) else 0 for values in own])
        # The squared coefficient of variation, which classes of different sizes can share.
        variation = np.array([values.var(ddof=1) / values.mean() ** 2 if len(values) else 0 for values in own])
        usual, pooled = np.median(means[freedom > 0]), np.average(variation, weights=freedom)
        imagined = np.where(freedom > 0, _IMAGINED * guarded, 1)
        self._means = (freedom * means + imagined * usual) / (freedom + imagined)
        variation = (freedom * variation + imagined * pooled) / (freedom + imagined)
        if guarded:
            # Distances within a round Gaussian class vary so much. Smoothing hides most of it, but a class is allowed
            # a quarter, unless it is already wider than most, and more when there is little to pool.
            gaussian = 0.5 / densities[0].references.shape[1]
            least = gaussian * (0.25 * np.minimum(usual / self._means, 1) ** 2 + _IMAGINED / freedom.sum())
            variation = np.maximum(variation, least) * (1 + 1 / (freedom + 1))
        self._deviations = self._means * np.sqrt(np.maximum(variation, 1e-12))

    def logs(self, remoteness: np.ndarray) -> np.ndarray:
        """(points, classes)."""
        return log_ndtr((self._means - remoteness**self._power) / self._deviations)


def _soft_least(squared: np.ndarray, variance: float) -> np.ndarray:
    """-2 variance × the log of the mean kernel, over each row's finite distances."""
    least = squared.min(axis=1)
    kernels = np.exp(np.maximum((least[:, None] - squared) / (2 * variance), -700))
    return least - 2 * variance * np.log(kernels.sum(axis=1) / np.isfinite(squared).sum(axis=1))
