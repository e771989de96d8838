"""One class: rank every record by its likeness to the known positives, and cut the list."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from bioklust.features.labels import UNKNOWN, Labels
from bioklust.features.sample import Features, Sample
from bioklust.methods.base import Calls
from bioklust.methods.parts.kernels import all_kernels, labelled_rows, without_slight
from bioklust.methods.parts.naming import new_labels

# The shares of positives that may look nothing like the others, equally likely beforehand.
_STRAY_SHARES = np.array([0.01, 0.1, 0.2, 0.3])
# Kernels whose AUCs differ by less than this are as good as one another, however many positives agree.
_AUC_TIE = 0.01
# A cut through a gap twice as wide is this power of two as likely. Any power from 1 to 3 does about as well.
_GAP_POWER = 2


class PositiveRanking:
    def __init__(self, sample: Sample, labels: Labels) -> None:
        self.kernels, self._labels = all_kernels(sample), labels
        positives, is_known = labels.known, labels.codes[labelled_rows(labels)] != UNKNOWN
        self._coefficients = (is_known / len(positives))[:, None]
        likeness = np.array([kernel.apply(sample, labels, self._coefficients)[:, 0] for kernel in self.kernels], float)
        if len(positives) > 1:  # take out each positive's likeness to itself
            own = [kernel.to_labelled(sample, labels)[positives, np.flatnonzero(is_known)] for kernel in self.kernels]
            likeness[:, positives] = (likeness[:, positives] * len(positives) - own) / (len(positives) - 1)

        # The positives' mean rank is their AUC against the rest. Its standard error sets how fast weight falls off.
        ranks = pd.DataFrame(likeness.T).rank(pct=True).to_numpy()[positives].T
        aucs = ranks.mean(axis=1)
        error = ranks[aucs.argmax()].std() / np.sqrt(len(positives)) + _AUC_TIE
        self.weights = without_slight(np.exp((aucs - aucs.max()) / error))
        self._means, self._deviations = likeness.mean(axis=1), likeness.std(axis=1) + 1e-12
        scores = self._combine(likeness[self.weights > 0])
        self._find_cut(np.sort(scores[labels.codes == UNKNOWN])[::-1], scores[positives])

    def predict(self, features: Features) -> Calls:
        used = [self.kernels[place] for place in np.flatnonzero(self.weights)]
        scores = self._combine(
            np.array([kernel.apply(features, self._labels, self._coefficients)[:, 0] for kernel in used])
        )
        called = scores > self.cut
        chance = np.interp(scores, *self._chance_by_score)
        names = np.array([*new_labels(self._labels.names, 1), *self._labels.names], object)
        return Calls(names[called.astype(int)], np.where(called, chance, 1 - chance), columns={"score": scores})

    def _combine(self, likeness: np.ndarray) -> np.ndarray:
        used = self.weights > 0
        # arcsinh tames the long tail of near-copies, which would otherwise outvote every other kernel.
        return self.weights[used] @ np.arcsinh((likeness - self._means[used, None]) / self._deviations[used, None])

    def _find_cut(self, ranked: np.ndarray, positives: np.ndarray) -> None:
        """The posterior median of where the class ends in the ranked, unlabelled records.

        Known positives are a sample of the class, so if it is the top N, they fall evenly among those, but for
        strays. Beforehand, a cut is the more likely the wider the gap in scores that it falls in.
        """
        total = len(ranked)
        if total < 2:
            self.cut, self._chance_by_score = 0.0, (np.zeros(1), np.full(1, 0.5))
            return
        above, strays = np.arange(1, total), _STRAY_SHARES[:, None]
        inside = np.searchsorted(np.sort(np.searchsorted(-ranked, -positives)), above, side="right")
        outside = len(positives) - inside
        fit = inside * np.log((1 - strays) / (above + 1)) + outside * np.log(strays / (total - above))
        fit += _GAP_POWER * np.log(ranked[:-1] - ranked[1:] + 1e-9)
        posterior = np.exp(fit - logsumexp(fit))
        ends = posterior.sum(axis=0)
        place = int(np.searchsorted(np.cumsum(ends), 0.5))
        self.cut = float(ranked[place] + ranked[place + 1]) / 2

        # As many strays as lie below the cut are taken to displace members above it.
        stray = max(float((posterior * strays).sum()), 1 / (len(positives) + 2))
        above_cut = np.append(np.cumsum(ends[::-1])[::-1], 0)
        chance = above_cut * (1 - stray) + (1 - above_cut) * min(0.5, stray * (place + 1) / (total - place - 1))
        self._chance_by_score = ranked[::-1], chance[::-1]
