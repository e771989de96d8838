"""t-SNE of the sample, with other records placed among their neighbours."""

from functools import partial

import numpy as np

from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.ordination.base import Canvas, MapKind, at_least
from bioklust.ordination.embedding import affinities, embed
from bioklust.panels import Map

_CITATION = "van der Maaten and Hinton (2008) Visualizing data using t-SNE. JMLR 9:2579-2605."
_PLACED_BY = 3


def tsne(name: str, axes: int, canvas: Canvas) -> Map:
    study, layout = canvas.study, canvas.layout
    points = at_least(axes, study.sample.components(layout.view))
    placed = points[:, :axes] / max(points[:, 0].std(), 1e-30)
    if len(points) > 3 and points.any():  # three records or fewer already lie flat
        perplexity = min(canvas.options.perplexity, max(1, (len(points) - 1) / 3))
        placed = embed(affinities(points / points[:, 0].std(), perplexity), placed * 1e-4)
    help = "Neighbours stay close, but the sizes of groups and the gaps between them mean little."
    coordinates = placed
    if len(study.distinct) > len(points):
        help += f" It was fitted to {len(points):,} records; the others lie among their nearest neighbours."
        coordinates = among_neighbours(placed, layout)
        coordinates[study.sample_rows] = placed
    titles = [f"t-SNE {axis + 1}" for axis in range(axes)]
    return Map(name, _KINDS[name].title, coordinates, titles, help=help, opens_in_3d=axes == 3)


def among_neighbours(placed: np.ndarray, layout: Layout) -> np.ndarray:
    """Between the two of its nearest few that lie together: a plain mean could fall in the gap between islands."""
    neighbours = placed[layout.neighbours[:, :_PLACED_BY]]
    middle = np.median(neighbours, axis=1)
    closest = np.linalg.norm(neighbours - middle[:, None], axis=2).argsort(axis=1)[:, :2]
    return np.take_along_axis(neighbours, closest[:, :, None], axis=1).mean(axis=1)


def place(saved: Map, study: Study, new: Features, layout: Layout) -> np.ndarray:
    return among_neighbours(saved.coordinates[study.distinct.first_row[study.sample_rows]], layout)


def _kind(name: str, axes: int, title: str, summary: str) -> MapKind:
    notice = f"{title} has no rule for new records, so each is drawn among its nearest neighbours, however distant."
    return MapKind(name, title, summary, partial(tsne, name, axes), place, _CITATION, notice)


TSNE_2D = _kind("tsne", 2, "t-SNE", "Pulls close relatives into islands. Good with many groups.")
TSNE_3D = _kind("tsne-3d", 3, "t-SNE in 3D", "t-SNE with a third axis, to turn and explore.")
_KINDS = {kind.name: kind for kind in (TSNE_2D, TSNE_3D)}
