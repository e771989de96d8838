"""The LDA map: the directions that best tell the labelled classes apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from bioklust.errors import InputError
from bioklust.features.folds import rows_to_hold_out
from bioklust.features.labels import Labels
from bioklust.features.layout import AXES, Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.features.symmetric import fixed_signs
from bioklust.ordination.base import Canvas, MapKind, MapOptions, at_least
from bioklust.panels import Map

_FOLDS = 10
_CITATION = "Fisher (1936) The use of multiple measurements in taxonomic problems. Annals of Eugenics 7:179-188."


@dataclass
class Discriminants:
    """Any point lies at `(point - centre) @ weights`."""

    centre: np.ndarray
    weights: np.ndarray

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) @ self.weights


def check(study: Study, options: MapOptions) -> None:
    if len(set(_fitted_to(study.labels, 0)[1])) < 2:
        raise InputError(
            "The LDA map needs at least two classes, each with two different labelled records. "
            "Add labels, or choose another map."
        )


def lda(canvas: Canvas) -> Map:
    study, shrinkage = canvas.study, canvas.options.lda_shrinkage
    chunks = [(rows, features.components(canvas.layout.view)) for rows, features in study.chunks()]
    rows, parts = zip(*chunks, strict=True)
    points = np.concatenate(parts)[pd.Index(np.concatenate(rows)).get_indexer(study.stand_ins)]
    labelled, classes = _fitted_to(study.labels, canvas.seed)

    whole = discriminants(points[labelled], classes, shrinkage)
    whole.weights *= fixed_signs(whole(points))
    coordinates = whole(points)
    coordinates[labelled] = _held_out(points[labelled], classes, shrinkage, whole)
    if (twins := study.labels.twins) is not None:  # a twin of a labelled record is held out with it
        fitted = pd.Index(twins[labelled]).get_indexer(pd.Index(twins))
        coordinates[fitted >= 0] = coordinates[labelled[fitted[fitted >= 0]]]

    count = min(AXES, coordinates.shape[1])
    rest = _remaining_axes(points, whole, max(0, 3 - count))
    weights = np.column_stack([whole.weights[:, :count], rest])
    coordinates = at_least(3, np.column_stack([coordinates[:, :count], (points - whole.centre) @ rest]))
    axes = [f"LD{axis + 1}" if axis < count else f"Other {axis - count + 1}" for axis in range(coordinates.shape[1])]
    help = (
        "The directions that best tell the labelled classes apart. Each labelled record is placed by a fit that did "
        "not see its label, so classes separate here only as well as new records would."
    )
    if count < 3:
        help += " Axes named Other show the largest remaining variation, whatever the class."
    return Map(LDA.name, LDA.title, coordinates, axes, help=help, rule={"centre": whole.centre, "weights": weights})


def _fitted_to(labels: Labels, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their classes, class by class. The only record of a class could not be held out, so it is not used."""
    rows = rows_to_hold_out(labels, seed, len(labels.codes))
    rows = rows[pd.Series(labels.codes[rows]).duplicated(keep=False).to_numpy()]
    return rows, np.unique(labels.codes[rows], return_inverse=True)[1]


def _class_means(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.add.reduceat(points, np.unique(classes, return_index=True)[1]) / np.bincount(classes)[:, None]


def discriminants(points: np.ndarray, classes: np.ndarray, shrinkage: float | None) -> Discriminants:
    """`classes` are in order."""
    sizes, width = np.bincount(classes), points.shape[1]
    means, centre, freedom = _class_means(points, classes), points.mean(axis=0), len(points) - len(sizes)
    residuals = points - means[classes]
    within = residuals.T @ residuals / max(freedom, 1)
    if shrinkage is None:  # as if each dimension brought one more record, of round spread
        shrinkage = width / (width + freedom)
    variances, directions = np.linalg.eigh(within)
    variances = (1 - shrinkage) * variances + shrinkage * variances.mean()
    whitening = directions / np.sqrt(np.maximum(variances, 1e-8 * points.var(axis=0).mean() + 1e-300))
    between = ((means - centre) * np.sqrt(sizes / len(points))[:, None]) @ whitening
    axes = np.linalg.svd(between, full_matrices=False)[2]
    count = min(len(sizes) - 1, width)
    return Discriminants(centre, whitening @ axes[:count].T)


def _held_out(points: np.ndarray, classes: np.ndarray, shrinkage: float | None, whole: Discriminants) -> np.ndarray:
    """With many dimensions, a fit separates even random labels. Each fold's axes are turned to match the whole's."""
    placed, target = np.empty((len(points), whole.weights.shape[1])), _class_means(whole(points), classes)
    folds = np.arange(len(points)) % _FOLDS
    for fold in range(min(_FOLDS, len(points))):
        seen = folds != fold
        part = discriminants(points[seen], classes[seen], shrinkage)
        means = _class_means(part(points[seen]), classes[seen])
        middle, target_middle = means.mean(axis=0), target.mean(axis=0)
        turn, agreement = orthogonal_procrustes(means - middle, target - target_middle)
        scale = agreement / max(((means - middle) ** 2).sum(), 1e-300)
        placed[~seen] = scale * (part(points[~seen]) - middle) @ turn + target_middle
    return placed


def _remaining_axes(points: np.ndarray, whole: Discriminants, count: int) -> np.ndarray:
    """Two classes have one discriminant. These are the principal axes of what the discriminants do not explain."""
    centred = points - points.mean(axis=0)
    unexplained = np.eye(points.shape[1]) - whole.weights @ np.linalg.lstsq(centred @ whole.weights, centred)[0]
    rest = centred @ unexplained
    count = min(count, points.shape[1] - whole.weights.shape[1])
    weights = unexplained @ np.linalg.eigh(rest.T @ rest)[1][:, ::-1][:, :count]
    weights /= np.maximum((centred @ weights).std(axis=0), 1e-30)
    return weights * fixed_signs(centred @ weights)


def place(saved: Map, study: Study, new: Features, layout: Layout) -> np.ndarray:
    return at_least(3, (new.components(layout.view) - saved.rule["centre"]) @ saved.rule["weights"])


LDA = MapKind(
    "lda",
    "LDA",
    "The directions that best tell your labelled classes apart. It needs two classes.",
    lda,
    place,
    _CITATION,
    check=check,
)
