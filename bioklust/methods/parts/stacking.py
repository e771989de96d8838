"""Several classes: kernel ridge on each kernel, stacked by leave-one-out error (Breiman 1996)."""

import numpy as np
import pandas as pd
from scipy.linalg import solve
from scipy.optimize import minimize_scalar, nnls
from scipy.special import log_softmax, softmax

from bioklust.features.labels import UNKNOWN, Labels
from bioklust.features.sample import Features, Sample
from bioklust.features.study import LEAST_UNLABELLED
from bioklust.features.symmetric import inverse
from bioklust.methods.base import Calls
from bioklust.methods.parts.kernels import Kernel, all_kernels, labelled_rows, without_slight

_PENALTY = 0.05
_RESAMPLES = 30
# The pull towards equal weights, worth about this many labels: a few cannot tell good kernels from lucky ones.
_PRIOR_LABELS = 10
# Answers are the same if at most this share of calls changes, and probabilities move by this much on average.
_MOST_CHANGED = 0.001
_MOST_SHIFT = 0.005


class StackedRidge:
    def __init__(self, sample: Sample, labels: Labels, seed: int) -> None:
        self.kernels, self._labels = all_kernels(sample), labels
        codes = labels.codes[labels.known]
        truth = np.eye(len(labels.names), dtype=np.float32)[codes]
        self._shares = truth.mean(axis=0)
        fits = [_ridge(kernel, sample, labels) for kernel in self.kernels]
        self._coefficients = [coefficients for coefficients, _ in fits]

        # The only label of a class cannot be recovered without itself, so it says nothing about a kernel.
        telling = labels.counts[codes] > 1
        if len(set(codes[telling])) < 2:
            self._scales = np.ones(len(fits))
            self.weights = self._scales / len(fits)
            self._sharpness = sharpness(truth, codes)
            return
        shares_without = (truth.sum(axis=0) - truth[telling]) / (len(truth) - 1)
        left_out = np.array([scores[telling] - shares_without for _, scores in fits])
        wanted = truth[telling] - self._shares
        # Long words rank well but score timidly, since few are shared: judge each kernel at its best scale.
        agreement, size = np.einsum("vic,ic->v", left_out, wanted), np.einsum("vic,vic->v", left_out, left_out)
        self._scales = np.clip(agreement / np.maximum(size, 1e-12), 0.1, 10)
        left_out *= self._scales[:, None, None].astype(np.float32)
        self.weights, scores = stack(left_out, wanted, np.random.default_rng(seed))
        self._sharpness = sharpness(scores + self._shares, codes[telling])
        if (labels.codes == UNKNOWN).sum() >= LEAST_UNLABELLED:
            self.weights = self._on_fewest_views(sample, left_out)

    def predict(self, features: Features) -> Calls:
        probabilities = self._probabilities(self._scores(features), self.weights)
        names = np.array(self._labels.names, object)
        return Calls(names[probabilities.argmax(axis=1)], probabilities.max(axis=1), probabilities)

    def _scores(self, features: Features) -> dict[int, np.ndarray]:
        """By the place of each kernel that has weight: (records, classes), about the classes' shares."""
        scores = {}
        for place in np.flatnonzero(self.weights).tolist():
            coefficients = self._coefficients[place]
            own = self.kernels[place].apply(features, self._labels, coefficients) + coefficients.sum(axis=0)
            scores[place] = self._scales[place] * (own - self._shares)
        return scores

    def _probabilities(self, scores: dict[int, np.ndarray], weights: np.ndarray) -> np.ndarray:
        blend = sum(weights[place] * own for place, own in scores.items())
        return softmax(self._sharpness * (self._shares.astype(np.float64) + blend), axis=1)

    def _on_fewest_views(self, sample: Sample, left_out: np.ndarray) -> np.ndarray:
        """Every further record is compared in each view, so keep only the heaviest that give the same answers."""
        unlabelled = self._labels.codes == UNKNOWN
        scores = {place: np.vstack([own[unlabelled], left_out[place]]) for place, own in self._scores(sample).items()}
        whole = self._probabilities(scores, self.weights)
        views = pd.factorize(pd.Series([kernel.view for kernel in self.kernels]))[0]
        heaviest = np.argsort(-np.bincount(views, self.weights), kind="stable")
        for count in range(1, len(heaviest)):
            weights = np.where(np.isin(views, heaviest[:count]), self.weights, 0)
            fewer = self._probabilities(scores, weights := weights / weights.sum())
            changed = (fewer.argmax(axis=1) != whole.argmax(axis=1)).mean()
            if changed <= _MOST_CHANGED and np.abs(fewer - whole).max(axis=1).mean() <= _MOST_SHIFT:
                return weights
        return self.weights


def _ridge(kernel: Kernel, sample: Sample, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients of each labelled row (0 if held out), and each known row's scores when it is left out."""
    rows = labelled_rows(labels)

    def invert() -> np.ndarray:
        # Adding 1 to the kernel gives the model an intercept.
        likeness = kernel.to_labelled(sample, labels)[rows].astype(np.float64) + 1 + _PENALTY * np.eye(len(rows))
        return inverse(likeness).astype(np.float32)

    whole = sample.remember(("ridge", kernel, rows.tobytes()), invert)
    known = labels.codes[rows] != UNKNOWN
    truth = (labels.codes[rows, None] == np.arange(len(labels.names))).astype(np.float32)
    coefficients, diagonal = whole @ truth, whole.diagonal().copy()
    if not known.all():
        # The inverse without the held-out rows follows from the whole one, far faster than inverting again.
        across = whole[~known]
        through = solve(across[:, ~known], across, check_finite=False)
        coefficients -= through.T @ coefficients[~known]
        coefficients[~known] = 0
        diagonal -= np.einsum("ij,ij->j", across, through)
    return coefficients, truth[known] - coefficients[known] / diagonal[known, None]


def stack(left_out: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Weights averaged over resamples of the labels, and each row's scores under weights chosen without it."""
    errors = (left_out - wanted).transpose(1, 0, 2)
    overlaps = (errors @ errors.transpose(0, 2, 1)).astype(np.float64)
    rows, kernels = overlaps.shape[:2]
    draws = rng.multinomial(rows, np.full(rows, 1 / rows), _RESAMPLES)
    weights = np.empty((_RESAMPLES, kernels))
    for resample, overlap in enumerate(np.tensordot(draws, overlaps, 1)):
        overlap = overlap / max(overlap.diagonal().min(), 1e-4 * overlap.diagonal().max(), 1e-12)
        root = np.linalg.cholesky(overlap + _PRIOR_LABELS / rows * np.eye(kernels))
        # Non-negative least squares, rescaled to sum to 1, gives the mixture with the least squared error.
        weights[resample] = nnls(root.T, np.linalg.solve(root, np.ones(kernels)))[0]
    weights /= weights.sum(axis=1, keepdims=True)
    absent = (draws == 0) + 1e-9
    return without_slight(weights.mean(axis=0)), np.einsum(
        "iv,vic->ic", (absent / absent.sum(axis=0)).T @ weights, left_out
    )


def sharpness(scores: np.ndarray, codes: np.ndarray) -> float:
    """The factor that makes scores into calibrated probabilities.

    As in Platt scaling the truth is softened by one imagined error, so a few labels never give certainty.
    """
    doubt = 1 / (len(codes) + 2)
    truth = np.full(scores.shape, doubt / (scores.shape[1] - 1))
    truth[np.arange(len(codes)), codes] = 1 - doubt
    best = minimize_scalar(lambda factor: -(truth * log_softmax(factor * scores, axis=1)).sum(), bounds=(0.01, 50))
    return float(best.x)
