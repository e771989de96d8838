"""Turning a method's own confidence into the chance of being right."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit


def fit_calibration(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Platt scaling on held-out calls: a slope and an intercept. One imagined call each way rules out certainty."""
    odds, wanted = _odds(confidence), (right * len(right) + 1) / (len(right) + 2)

    def loss(line: np.ndarray) -> float:
        fitted = line[0] * odds + line[1]
        return float(line[0] ** 2 - (wanted * log_expit(fitted) + (1 - wanted) * log_expit(-fitted)).sum())

    return minimize(loss, [0.5, 0], bounds=[(0, None), (None, None)]).x


def untested_calibration(classes: int) -> np.ndarray:
    """Where no label can be held out: chance stays chance, and certainty is worth one right call, or two in three."""
    chance, certain = _odds(np.array([1 / classes, 1]))
    slope = (logit(2 / 3) - chance) / (certain - chance)
    return np.array([slope, chance * (1 - slope)])


def calibrated(confidence: np.ndarray, line: np.ndarray) -> np.ndarray:
    return expit(line[0] * _odds(confidence) + line[1])


def _odds(confidence: np.ndarray) -> np.ndarray:
    return logit(np.clip(confidence, 1e-3, 1 - 1e-3))
