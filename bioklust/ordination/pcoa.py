"""Principal coordinate analysis."""

import numpy as np

from bioklust.ordination.base import Canvas, MapKind, at_least
from bioklust.ordination.distance_panels import distance_panels
from bioklust.ordination.landmarks import Landmarks, check_distances, place_by_distances
from bioklust.ordination.scaling import Scaling, classical_scaling
from bioklust.ordination.scree import scree_panel
from bioklust.panels import Map

_CITATION = (
    "Gower (1966) Some distance properties of latent root and vector methods used in multivariate analysis. "
    "Biometrika 53:325-338."
)


def pcoa(canvas: Canvas) -> Map:
    landmarks = Landmarks.chosen(canvas.study, canvas.options)
    matrix = landmarks.matrix()
    panels = distance_panels(PCOA.name, canvas, landmarks, matrix)
    unit = float(matrix.max()) or 1.0  # so that squares of any table's values fit in single precision
    matrix /= unit
    matrix *= matrix
    matrix *= -0.5
    scaling = classical_scaling(matrix, landmarks.copies).times(unit)
    weights = -scaling.weights / 2
    coordinates = at_least(3, np.concatenate([scaling.coordinates, landmarks.project_rest(weights) + scaling.offset]))
    axes = [f"PCo{axis + 1}" for axis in range(coordinates.shape[1])]
    explained = at_least(3, scaling.explained[None])[0]
    help = f"The closest flat picture of the {landmarks.title}.{_distortion(scaling)}"
    if not landmarks.are_all:
        help += (
            f" It was fitted to {len(matrix):,} landmarks; the other records are placed by their distances to those."
        )
    scree = scree_panel(PCOA.name, axes, explained)
    scree.table["eigenvalue"] = at_least(3, scaling.variances[None])[0]
    rule = landmarks.rule() | {"weights": weights, "offset": scaling.offset}
    return Map(PCOA.name, PCOA.title, coordinates, axes, explained.tolist(), help, panels=[scree, *panels], rule=rule)


def _distortion(scaling: Scaling) -> str:
    if not scaling.most_negative:
        return ""
    size = -scaling.most_negative
    sound = int((scaling.variances > size).sum())
    text = f" The most negative eigenvalue is {-size:.3g}, or {size / scaling.variances[0]:.1%} of the first in size"
    if sound < len(scaling.variances):
        return (
            f"{text}. It measures how far the distances are from flat, and outweighs the axes from PCo{sound + 1} on."
        )
    return f"{text}, which is smaller than any axis here."


PCOA = MapKind(
    "pcoa",
    "PCoA",
    "Keeps a distance of your choice, such as Jaccard, as well as a flat picture can. With a heat map.",
    pcoa,
    place_by_distances,
    _CITATION,
    check=check_distances,
)
