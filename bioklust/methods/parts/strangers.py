"""Records unlike every labelled one, of which held-out labels say nothing."""

import numpy as np

from bioklust.features.labels import Labels
from bioklust.features.sample import Features, Sample
from bioklust.features.views import general_view

# A record like the labelled ones lies further out than the loneliest of n of them once in n + 1, and seldom by this.
_MARGIN = 1.25


class Strangers:
    def __init__(self, sample: Sample, labels: Labels) -> None:
        self._view, self._known = general_view(sample.records), labels.known
        distances = self._distances(sample)[self._known]
        np.fill_diagonal(distances, np.inf)
        has_classmate = labels.counts[labels.codes[self._known]] > 1
        self._reach = _MARGIN * distances.min(axis=1)[has_classmate].max() if has_classmate.any() else np.inf

    def among(self, features: Features) -> np.ndarray:
        return self._distances(features).min(axis=1) > self._reach

    def _distances(self, features: Features) -> np.ndarray:
        products, squares = features.products(self._view)
        return squares[:, None] + features.sample.squares(self._view)[self._known] - 2 * products[:, self._known]
