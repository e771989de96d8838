"""Principal component analysis."""

import numpy as np

from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.ordination.base import Canvas, MapKind, at_least
from bioklust.ordination.loadings import loadings_panel
from bioklust.ordination.scaling import classical_scaling
from bioklust.ordination.scree import scree_panel
from bioklust.panels import Map


def pca(canvas: Canvas) -> Map:
    sample, view, rows = canvas.study.sample, canvas.layout.view, canvas.study.sample_rows
    help = "The directions in which the records differ most. Points that lie close may still differ on other axes."
    if len(rows) == len(canvas.study.distinct) and sample.copies.max() > 1:
        # The sample's own axes count a record once, but a PCA of the input counts every copy.
        scaling = classical_scaling(sample.products(view)[0].astype(np.float32), sample.copies)
        coordinates, explained, weights = scaling.coordinates, scaling.explained, scaling.weights
        rule = {"weights": weights, "offset": scaling.offset}
    else:
        coordinates, rule = canvas.layout.scores, {}
        variances = np.maximum((coordinates[rows] ** 2).sum(axis=0), 1e-300)
        explained = np.minimum(variances / max(float(sample.squares(view).sum()), 1e-30), 1)
        weights = coordinates[rows] / variances
    if len(rows) < len(canvas.study.distinct):
        help += f" The axes are those of a sample of {len(rows):,} records."
    coordinates, explained = at_least(3, coordinates), at_least(3, explained[None])[0]
    axes = [f"PC{axis + 1}" for axis in range(coordinates.shape[1])]
    panels = [scree_panel(PCA.name, axes, explained), loadings_panel(sample, view, weights, axes)]
    return Map(PCA.name, PCA.title, coordinates, axes, explained.tolist(), help, panels=panels, rule=rule)


def place(saved: Map, study: Study, new: Features, layout: Layout) -> np.ndarray:
    if not saved.rule:
        return at_least(3, layout.scores)
    return at_least(3, new.products(layout.view)[0] @ saved.rule["weights"] + saved.rule["offset"])


PCA = MapKind("pca", "PCA", "The main directions of variation. Quick, and distances keep their meaning.", pca, place)
