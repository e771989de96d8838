"""The interactive map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bioklust.report.map_view import EARLIER, KNOWN, PREDICTED, Drawing, Key, MapView, Series, drawing
from bioklust.report.palette import INK, SCALE
from bioklust.report.plotly_style import AXIS, figure, plain
from bioklust.report.thinning import uncovered
from bioklust.result import Result

MOST_NAMED_POINTS = 10_000  # above this, ids in hover boxes would be most of the figure's weight
MOST_SVG_POINTS = 500  # so few are drawn sooner than WebGL can start
# In 3D Plotly draws a shape as a character. Its cross is a thin "+", and its "x" an emoji that many computers lack.
THIN_IN_3D = {"cross": "cross", "x": "square-open"}
FADED = 0.15
CAMERA = {"eye": {"x": 1.45, "y": 1.45, "z": 0.8}, "center": {"z": -0.2}}  # the axis titles stay in the frame
POINTER = {
    "ax": 0,
    "ay": -42,
    "standoff": 9,
    "arrowwidth": 1.5,
    "bgcolor": INK,
    "font": {"color": "white"},
    "borderpad": 3,
}


@dataclass(frozen=True)
class Emphasis:
    lit: np.ndarray | None = None  # for each record; the others fade
    ringed: tuple[int, ...] = ()
    most_points: int = 200_000  # beyond so many, points that others cover are left out
    window: tuple[float, float, float, float] | None = None  # left, right, bottom, top: a zoom, to draw in full


def map_figure(result: Result, view: MapView, emphasis: Emphasis | None = None) -> go.Figure:
    """A point's `customdata` is its row. `layout.meta.thinned` says whether covered points were left out."""
    emphasis = emphasis or Emphasis()
    plan = drawing(result, view)
    coordinates = view.coordinates(result)
    layers = _layers(coordinates, plan, emphasis)
    size = float(np.interp(np.log10(max(len(coordinates), 1)), [2, 4.5], [9, 4])) * (0.6 if view.in_3d else 1)
    count = sum(int(drawn.sum()) for drawn, _ in layers)
    ids = np.asarray(result.predictions["id"])
    hover_ids = ids if len(coordinates) <= MOST_NAMED_POINTS else None
    backdrop = view.backdrop(result)
    is_small = len(coordinates) + (0 if backdrop is None else len(backdrop)) <= MOST_SVG_POINTS
    kind = {"type": "scatter3d" if view.in_3d else "scatter" if is_small else "scattergl", "mode": "markers"}
    letters = "xyz"[: len(view.axes)]

    def at(rows: np.ndarray) -> dict[str, Any]:
        places = dict(zip(letters, np.ascontiguousarray(coordinates[rows].T), strict=True))
        return kind | places | {"customdata": rows.astype(np.int32), "showlegend": False}

    traces = [
        at(rows) | _points(plan, series, rows, hover_ids, size, view.in_3d) | {"opacity": opacity}
        for drawn, opacity in layers
        for series in plan.series
        if len(rows := series.rows[drawn[series.rows]])
    ]
    if backdrop is not None:
        places = dict(zip(letters, np.ascontiguousarray(backdrop.T), strict=True))
        marker = _marker(*EARLIER.style, known=False, size=0.7 * size)
        traces.insert(0, kind | places | {"marker": marker, "hoverinfo": "skip", "showlegend": False})
    if emphasis.ringed:
        ring = {"symbol": "circle-open", "size": size + (6 if view.in_3d else 12), "color": INK, "line": {"width": 2.5}}
        traces.append(at(np.array(emphasis.ringed)) | {"name": "", "marker": ring, "hoverinfo": "skip"})
    traces += [kind | dict.fromkeys(letters, (None,)) | _key(key, view.in_3d) for key in plan.keys]

    titles = [{"title": {"text": plain(title)}} for title in view.axis_titles(result)]
    axes: dict[str, Any] = {f"{letter}axis": title for letter, title in zip(letters, titles, strict=True)}
    axes["annotations"] = [
        POINTER | dict(zip(letters, coordinates[row].tolist(), strict=True)) | {"text": plain(ids[row])}
        for row in emphasis.ringed
        if np.isfinite(coordinates[row]).all()
    ]
    if view.in_3d:
        walls = {
            "gridcolor": "#DEE2E6",
            "linecolor": AXIS["linecolor"],
            "zeroline": False,
            "showspikes": False,
            "nticks": 5,
        }
        axes |= {f"{letter}axis": axes[f"{letter}axis"] | walls for letter in letters}
        axes = {"scene": axes | {"aspectmode": "cube", "camera": CAMERA}}
    meta = {"thinned": count < sum(len(series.rows) for series in plan.series)}
    legend = {"tracegroupgap": 0, "title": {"text": plain(plan.colour_title) if plan.values is None else ""}}
    # Known and predicted have a legend of their own, which a long list of groups cannot push out of sight.
    above = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False}
    return figure(traces, **axes, **_colour_bar(plan), showlegend=True, legend=legend, legend2=above, meta=meta)


def _layers(coordinates: np.ndarray, plan: Drawing, emphasis: Emphasis) -> list[tuple[np.ndarray, float]]:
    """Back to front: which records to draw, and how opaque."""
    everything = np.ones(len(coordinates), bool)
    parts = [(everything, 1.0)] if emphasis.lit is None else [(~emphasis.lit, FADED), (emphasis.lit, 1.0)]
    layers = []
    for among, opacity in parts:
        drawn = uncovered(coordinates, plan.series, among, emphasis.most_points)
        if emphasis.window:
            left, right, bottom, top = emphasis.window
            x, y = coordinates.T[:2]
            in_sight = among & (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
            drawn |= uncovered(coordinates, plan.series, in_sight, emphasis.most_points)
        layers.append((drawn, opacity))
    return layers


def _marker(colour: str | None, shape: str, known: bool, size: float, in_3d: bool = False) -> dict[str, Any]:
    shape = THIN_IN_3D.get(shape, shape) if in_3d else shape
    line = {"color": INK, "width": max(size / 6, 0.8) if known else 0}
    return {"color": colour, "symbol": shape, "size": size * (1.35 if known else 1), "line": line}


def _points(
    plan: Drawing, series: Series, rows: np.ndarray, ids: np.ndarray | None, size: float, in_3d: bool
) -> dict[str, Any]:
    marker = _marker(series.colour, series.shape, series.known, size, in_3d)
    is_thin = in_3d and series.shape in THIN_IN_3D
    marker["opacity"] = 1 if series.known or is_thin else 0.75
    colour: dict[str, Any] = {"color": series.colour}
    value = plain(series.name).replace("\n", " ")
    if series.colour is None and plan.values is not None:
        colour = {"color": plan.values[rows].astype(np.float32), "coloraxis": "coloraxis"}
        value = "%{marker.color:.4~g}"
    marker |= colour
    if is_thin and not series.known:
        marker["line"] = colour | {"width": 2}
    hover = f"{plain(plan.colour_title)}: {value}{'<br>Known label' if series.known else ''}<extra></extra>"
    trace = {
        "name": plain(series.name),
        "legendgroup": series.name,
        "showlegend": False,
        "marker": marker,
        "customdata": rows.astype(np.int32),
        "hovertemplate": hover,
    }
    if ids is not None:
        trace |= {"text": [plain(name) for name in ids[rows]], "hovertemplate": "<b>%{text}</b><br>" + hover}
    return trace


def _key(key: Key, in_3d: bool) -> dict[str, Any]:
    """A trace with no points, which only makes a line of the legend."""
    trace = {"name": plain(key.text), "marker": _marker(*key.style, key.known, 9, in_3d), "hoverinfo": "skip"}
    if key in (KNOWN, PREDICTED, EARLIER):
        return trace | {"legend": "legend2"}
    if key.name is None:
        return trace | {"legendgroup": f"\n{key.heading}", "legendgrouptitle": {"text": plain(key.heading)}}
    return trace | {"legendgroup": key.name}


def _colour_bar(plan: Drawing) -> dict[str, Any]:
    if plan.values is None or not np.isfinite(plan.values).any():
        return {}
    finite = plan.values[np.isfinite(plan.values)]
    title = {"text": plain(plan.colour_title), "side": "right"}
    bar = {"title": title, "thickness": 14, "len": 0.55, "y": 0, "yanchor": "bottom", "outlinewidth": 0}
    limits = {"cmin": float(finite.min()), "cmax": float(finite.max())}
    return {"coloraxis": {"colorscale": SCALE.capitalize(), "colorbar": bar, **limits}}
