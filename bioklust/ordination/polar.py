"""Polar ordination: each axis runs between two records, its poles."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bioklust.features.points import unit_rows
from bioklust.ordination.base import Canvas, MapKind, at_least
from bioklust.ordination.distance_panels import distance_panels
from bioklust.ordination.landmarks import Landmarks, check_distances, place_by_distances
from bioklust.panels import Map, Panel

AXES = 3
ALL_PAIRS = 150  # records; with more, only long pairs are tried
_MOST_PAIRED = 500
_LONG_PAIRS = 1000
_MOST_RANKED = 2000
_CITATION = (
    "Bray and Curtis (1957) An ordination of the upland forest communities of southern Wisconsin. "
    "Ecological Monographs 27:325-349."
)


@dataclass(frozen=True)
class Axis:
    start: int
    end: int
    length: float
    correlation: float  # Spearman's, without its sign: the largest with an earlier axis


def polar(canvas: Canvas) -> Map:
    landmarks = Landmarks.chosen(canvas.study, canvas.options)
    matrix = landmarks.matrix()
    axes = choose_axes(matrix, landmarks.copies)
    # (D² + d1² - d2²) / 2D, as weights on squared distances and an offset.
    weights, offset = np.zeros((len(matrix), len(axes))), np.array([axis.length / 2 for axis in axes])
    for place, axis in enumerate(axes):
        weights[[axis.start, axis.end], place] = 0.5 / axis.length, -0.5 / axis.length
    poles = np.flatnonzero(weights.any(axis=1))
    projected = [matrix[:, poles].astype(np.float64) ** 2 @ weights[poles], landmarks.project_rest(weights)]
    names = [f"Polar {place + 1}" for place in range(AXES)]
    help = (
        f"By the {landmarks.title}. The first axis runs between the two most distant records, and each later one "
        "between a distant pair that shows something else. One odd record can decide an axis."
    )
    if not landmarks.are_all:
        help += f" The poles were chosen among {len(matrix):,} records."
    panels = [_axis_table(canvas, axes, names), *distance_panels(POLAR.name, canvas, landmarks, matrix)]
    rule = landmarks.rule() | {"weights": weights, "offset": offset}
    coordinates = at_least(AXES, np.concatenate(projected) + offset)
    return Map(POLAR.name, POLAR.title, coordinates, names, help=help, panels=panels, rule=rule)


def choose_axes(matrix: np.ndarray, copies: np.ndarray) -> list[Axis]:
    """After the first, each is the pair with the highest ratio of its largest coordinate to its correlation."""
    start, end = divmod(int(matrix.argmax()), len(matrix))
    if not matrix[start, end]:
        return []
    axes = [Axis(start, end, float(matrix[start, end]), np.nan)]
    # A correlation counts every copy of a record.
    rows = np.repeat(np.arange(len(matrix)), copies)
    rows = rows[:: -(-len(rows) // _MOST_RANKED)]
    while len(axes) < AXES:
        earlier = np.array([(axis.start, axis.end) for axis in axes])
        pairs = _candidates(matrix, earlier)
        coordinates, lengths = _along(matrix, pairs, rows), matrix[pairs[:, 0], pairs[:, 1]]
        correlations = np.abs(_unit_ranks(coordinates) @ _unit_ranks(_along(matrix, earlier, rows)).T).max(axis=1)
        if not (fresh := correlations < 1 - 1e-9).any():
            break
        # A pair has no order, so it runs whichever way gives it the larger coordinate.
        forwards, backwards = coordinates.max(axis=1), lengths - coordinates.min(axis=1)
        best = int((fresh * np.maximum(forwards, backwards) / np.maximum(correlations, 1e-12)).argmax())
        start, end = pairs[best, :: -1 if backwards[best] > forwards[best] * (1 + 1e-6) else 1]
        axes.append(Axis(start, end, float(lengths[best]), correlations[best]))
    return axes


def _along(matrix: np.ndarray, pairs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(pairs, rows): coordinates on the axis between each pair."""
    lengths = matrix[pairs[:, :1], pairs[:, 1:]].astype(np.float64)
    from_start, from_end = (matrix[np.ix_(pole, rows)].astype(np.float64) ** 2 for pole in pairs.T)
    return (lengths**2 + from_start - from_end) / (2 * lengths)


def _candidates(matrix: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """All pairs or, among many records, those of a random few that lie farthest apart across the earlier axes."""
    rows = np.arange(min(len(matrix), _MOST_PAIRED))
    pairs = np.column_stack(np.triu_indices(len(rows), 1))
    pairs = pairs[matrix[pairs[:, 0], pairs[:, 1]] > 0]
    if len(matrix) <= ALL_PAIRS:
        return pairs
    placed = _along(matrix, earlier, rows)
    shown = ((placed[:, pairs[:, 0]] - placed[:, pairs[:, 1]]) ** 2).sum(axis=0)
    across = matrix[pairs[:, 0], pairs[:, 1]].astype(np.float64) ** 2 - 2 * shown
    return pairs[np.argsort(-across, kind="stable")[:_LONG_PAIRS]]


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    """Rows whose dot products are Spearman correlations."""
    return unit_rows(pd.DataFrame(values).rank(axis=1).to_numpy() - (values.shape[1] + 1) / 2)


def _axis_table(canvas: Canvas, axes: list[Axis], names: list[str]) -> Panel:
    table = pd.DataFrame(
        {
            "axis": names[: len(axes)],
            "from": canvas.ids(np.array([axis.start for axis in axes], int)),
            "to": canvas.ids(np.array([axis.end for axis in axes], int)),
            "distance": [axis.length for axis in axes],
            "correlation": [axis.correlation for axis in axes],
        }
    )
    help = "The records at the ends of each axis. The lower its rank correlation with earlier axes, the more it adds."
    return Panel("polar-axes", "map", "Polar axes", help, table.round(4))


POLAR = MapKind(
    "polar",
    "Polar ordination",
    "Lays records out between pairs of very different ones, so that each axis has two named ends.",
    polar,
    place_by_distances,
    _CITATION,
    check=check_distances,
)
