"""Every kind of map."""

from dataclasses import replace

import numpy as np

from bioklust.features.study import Study
from bioklust.ordination.base import Canvas, MapKind, MapOptions
from bioklust.ordination.lda import LDA
from bioklust.ordination.pca import PCA
from bioklust.ordination.pcoa import PCOA
from bioklust.ordination.polar import POLAR
from bioklust.ordination.tsne import TSNE_2D, TSNE_3D
from bioklust.panels import Map

__all__ = ["MAPS", "PCA", "Canvas", "MapKind", "MapOptions", "draw", "maps_wanted"]

MAPS = {kind.name: kind for kind in (PCA, TSNE_2D, TSNE_3D, PCOA, POLAR, LDA)}


def maps_wanted(kind: MapKind, study: Study, options: MapOptions) -> list[MapKind]:
    """PCA, the map asked for, and PCoA if distances are asked for and that map has none. Refuses the impossible."""
    distances = (options.distance or options.distance_k or options.distance_matrix) and kind is not POLAR
    kinds = list(dict.fromkeys([PCA, kind, PCOA if distances else PCA]))
    for each in kinds:
        if each.check:
            each.check(study, options)
    return kinds


def draw(kind: MapKind, canvas: Canvas, *, in_3d: bool = False) -> Map:
    """The map of every input row."""
    if kind.check:
        kind.check(canvas.study, canvas.options)
    drawn = kind.make(canvas)
    coordinates = canvas.study.distinct.by_row(drawn.coordinates, np.nan)
    return replace(drawn, coordinates=coordinates, opens_in_3d=drawn.opens_in_3d or in_3d)
