"""Principal component analysis."""

import numpy as np
import pandas as pd

from bioklust.features.layout import AXES, Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.ordination.base import MapKind, MapOptions, at_least
from bioklust.panels import Chart, Map, Panel


def pca(study: Study, layout: Layout, options: MapOptions, seed: int) -> Map:
    coordinates = at_least(3, layout.scores)
    total = float(study.sample.squares(layout.view).sum())
    explained = np.minimum((coordinates[study.sample_rows] ** 2).sum(axis=0) / max(total, 1e-30), 1)[:AXES]
    axes = [f"PC{axis + 1}" for axis in range(coordinates.shape[1])]
    scree = Panel(
        "pca-scree",
        "map",
        "Variation on each axis",
        "If the first bars are short, the plot shows only a small part of how the records differ.",
        pd.DataFrame({"axis": axes, "share explained": explained.round(4)}),
        Chart("bar", "axis", "share explained"),
        show_table=False,
    )
    help = "The directions in which the records differ most. Points that lie close may still differ on other axes."
    return Map(PCA.name, PCA.title, coordinates, axes, explained.tolist(), help, panels=[scree])


def place(saved: Map, study: Study, new: Features, layout: Layout) -> np.ndarray:
    return at_least(3, layout.scores)


PCA = MapKind("pca", "PCA", "The main directions of variation. Quick, and distances keep their meaning.", pca, place)
