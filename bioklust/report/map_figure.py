"""The interactive map."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from bioklust.report.map_view import Drawing, Key, MapView, Series, drawing
from bioklust.report.palette import INK, SCALE
from bioklust.report.plotly_style import AXIS, figure, plain
from bioklust.result import Result

MOST_NAMED_POINTS = 10_000  # above this, ids in hover boxes would be most of the figure's weight


def map_figure(result: Result, view: MapView, drawn: np.ndarray | None = None) -> go.Figure:
    """The map of every record, or of those where `drawn` is true. A point's `customdata` is its row."""
    plan = drawing(result, view)
    coordinates = view.coordinates(result)
    count = len(coordinates) if drawn is None else int(drawn.sum())
    size = float(np.interp(np.log10(max(count, 1)), [2, 4.5], [9, 3.5])) * (0.6 if view.in_3d else 1)
    ids = np.asarray(result.predictions["id"]) if count <= MOST_NAMED_POINTS else None
    kind = {"type": "scatter3d" if view.in_3d else "scattergl", "mode": "markers"}
    letters = "xyz"[: len(view.axes)]

    traces = []
    for series in plan.series:
        rows = series.rows if drawn is None else series.rows[drawn[series.rows]]
        if len(rows):
            places = dict(zip(letters, np.ascontiguousarray(coordinates[rows].T), strict=True))
            traces.append(kind | places | _points(plan, series, rows, ids, size, view.in_3d))
    traces += [kind | dict.fromkeys(letters, (None,)) | _key(key) for key in plan.keys]

    titles = [{"title": {"text": plain(title)}} for title in view.axis_titles(result)]
    axes: dict[str, Any] = {f"{letter}axis": title for letter, title in zip(letters, titles, strict=True)}
    if view.in_3d:
        walls = {"gridcolor": "#DEE2E6", "linecolor": AXIS["linecolor"], "zeroline": False, "showspikes": False}
        axes = {"scene": {name: axis | walls for name, axis in axes.items()} | {"aspectmode": "cube"}}
    return figure(traces, **axes, **_colour_bar(plan), showlegend=True, legend={"tracegroupgap": 0})


def _marker(colour: str | None, shape: str, known: bool, size: float) -> dict[str, Any]:
    line = {"color": INK, "width": 1.5 if known else 0}
    return {"color": colour, "symbol": shape, "size": size * (1.35 if known else 1), "line": line}


def _points(
    plan: Drawing, series: Series, rows: np.ndarray, ids: np.ndarray | None, size: float, in_3d: bool
) -> dict[str, Any]:
    # Plotly's 3D "x" is about twice the size of its other shapes.
    marker = _marker(series.colour, series.shape, series.known, size / 2 if in_3d and series.shape == "x" else size)
    marker["opacity"] = 1 if series.known else 0.75
    value = plain(series.name).replace("\n", " ")
    if series.colour is None and plan.values is not None:
        marker |= {"color": plan.values[rows].astype(np.float32), "coloraxis": "coloraxis"}
        value = "%{marker.color:.4~g}"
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


def _key(key: Key) -> dict[str, Any]:
    """A trace with no points, which only makes a line of the legend."""
    trace = {"name": plain(key.text), "marker": _marker(*key.style, key.known, 9), "hoverinfo": "skip"}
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
