"""The map as a figure for a paper, in Matplotlib, which needs no browser to draw."""

import re
import threading
import warnings
from collections.abc import Iterable
from io import BytesIO
from itertools import groupby
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from bioklust.report.map_view import EARLIER, Drawing, Key, MapView, drawing
from bioklust.report.palette import INK, SCALE, SHAPES
from bioklust.result import Result

# How each is saved, without the metadata that would make two runs differ.
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 2}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
DPI = 300
MOST_VECTOR_POINTS = 5_000  # above this the points are one image, and only text and axes are vectors
LEGEND_ROWS = 25
STYLE: Any = {
    "font.size": 8,
    "axes.labelsize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "text.parse_math": False,  # a label may hold $
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "bioklust",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
# Matplotlib's settings are global, and a web server draws in threads.
_drawing_lock = threading.Lock()


def static_map(result: Result, view: MapView, format: str) -> bytes:
    """The map as "png", "svg" or "pdf"."""
    return static_maps(result, view, [format])[format]


def static_maps(result: Result, view: MapView, formats: Iterable[str] = FORMATS) -> dict[str, bytes]:
    files = {}
    with _drawing_lock, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = _figure(result, view)
        bounds = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(0.08)
        for name in formats:
            file = BytesIO()
            figure.savefig(file, format=name, dpi=DPI, bbox_inches=bounds, **FORMATS[name])
            files[name] = file.getvalue()
    return files


def _figure(result: Result, view: MapView) -> Figure:
    plan = drawing(result, view)
    figure = Figure(figsize=(4.4, 3.9), dpi=DPI)
    depth: Any = {"projection": "3d", "computed_zorder": False} if view.in_3d else {}
    axes = figure.add_axes((0, 0, 1, 1), **depth)
    for letter, title in zip("xyz", view.axis_titles(result), strict=False):
        axis = getattr(axes, f"{letter}axis")
        axis.set_label_text(_printable(title))
        axis.set_major_locator(MaxNLocator(5 if view.in_3d else 7, steps=[1, 2, 5, 10]))

    scale = _colour_scale(plan)
    if (backdrop := view.backdrop(result)) is not None:
        axes.plot(*backdrop.T, ".", color=EARLIER.style.colour, markersize=4, zorder=0)
    _draw_points(axes, plan, view.coordinates(result), scale)
    left = 1.14 if view.in_3d else 1.03
    if scale:
        bar = figure.colorbar(scale, cax=figure.add_axes((left + 0.02, 0, 0.03, 0.45)))
        bar.set_label(_printable(plan.colour_title))
    if plan.keys:
        _draw_legend(figure, plan.keys, left)
    return figure


def _colour_scale(plan: Drawing) -> ScalarMappable | None:
    if plan.values is None or not (finite := plan.values[np.isfinite(plan.values)]).size:
        return None
    return ScalarMappable(Normalize(finite.min(), finite.max()), SCALE)


def _draw_points(axes: Any, plan: Drawing, coordinates: np.ndarray, scale: ScalarMappable | None) -> None:
    size = float(np.interp(np.log10(max(len(coordinates), 1)), [2, 4.5], [4.5, 1.6]))
    for series in plan.series:
        by_value = scale and plan.values is not None and scale.to_rgba(plan.values[series.rows])
        axes.scatter(
            *coordinates[series.rows].T,
            c=series.colour or by_value,
            marker=SHAPES[series.shape],
            s=(_marker_size(series.shape, size) * (1.3 if series.known else 1)) ** 2,
            alpha=1 if series.known else 0.75,
            edgecolors=INK,
            linewidths=size / 6 if series.known else 0,
            rasterized=len(coordinates) > MOST_VECTOR_POINTS,
            **({"depthshade": False} if coordinates.shape[1] == 3 else {}),
        )


def _marker_size(shape: str, size: float) -> float:
    """So that every shape has about the area of the circle."""
    return size * {"diamond": 0.85, "square": 0.88, "cross": 1.2, "x": 1.2}.get(shape, 1)


def _draw_legend(figure: Figure, keys: list[Key], left: float) -> None:
    blank = Line2D([], [], linestyle="none")
    lines: list[tuple[Line2D, str]] = []
    for heading, members in groupby(keys, lambda key: key.heading):
        lines += [(blank, "")] * bool(lines) + [(blank, heading)]
        lines += [(_key_marker(key), key.text) for key in members]
    legend = figure.legend(
        [marker for marker, _ in lines],
        [_printable(text) for _, text in lines],
        loc="upper left",
        bbox_to_anchor=(left, 1),
        ncols=-(-len(lines) // LEGEND_ROWS),
        fontsize=8 if len(lines) <= LEGEND_ROWS else 7,
        frameon=False,
        borderaxespad=0,
        handlelength=1,
        handletextpad=0.5,
        columnspacing=1,
    )
    for (marker, _), text in zip(lines, legend.get_texts(), strict=True):
        if marker is blank:
            text.set_fontweight("bold")


def _key_marker(key: Key) -> Line2D:
    return Line2D(
        [],
        [],
        linestyle="none",
        marker=SHAPES[key.style.shape],
        markersize=_marker_size(key.style.shape, 6 if key.known else 5),
        markerfacecolor=key.style.colour,
        markeredgecolor=INK,
        markeredgewidth=0.75 if key.known else 0,
    )


def _printable(text: str) -> str:
    """A control character would make the SVG invalid."""
    return re.sub(r"[\x00-\x1f]", " ", text)
