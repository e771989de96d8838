"""Fitting the map's figure to the dashboard, on a wide screen or a phone."""

import json
from typing import Any

import numpy as np

from bioklust.report.map_figure import Emphasis, map_figure
from bioklust.report.map_view import MapView
from bioklust.result import Result

KEYS_BESIDE, KEY_HEIGHT = 21, 20


def frame(view: MapView) -> str:
    """A zoom holds for as long as this does."""
    return json.dumps([view.map, view.axes, view.flips])


def figure_and_note(result: Result, view: MapView, emphasis: Emphasis, narrow: bool) -> tuple[dict[str, Any], str]:
    """The map as the dashboard shows it, and the note below it."""
    figure = map_figure(result, view, emphasis).to_dict()
    figure["layout"]["meta"] |= {"frame": frame(view), "colours": view.colour_by}
    # On a phone a drag must scroll the page, until a tool is picked.
    figure["layout"]["dragmode"] = "turntable" if view.in_3d else False if narrow else "lasso"
    _make_room_for_legend(figure, narrow)
    return figure, _note(view, figure["layout"]["meta"]["thinned"], result, narrow)


def _make_room_for_legend(figure: dict[str, Any], narrow: bool) -> None:
    """A legend that would not fit beside the map goes in columns below it."""
    layout = figure["layout"]
    keys = sum("customdata" not in trace and "legend" not in trace for trace in figure["data"])
    layout["meta"]["height"] = 420 if narrow else 500
    if narrow:
        layout["margin"] = {"t": 60}  # the tools need a line of their own
    if keys and (narrow or keys > KEYS_BESIDE):
        room = 40 + KEY_HEIGHT * min(-(-keys // (1 if narrow else 3)), 14)
        layout["meta"]["height"] += room
        layout["legend"] |= {"orientation": "h", "traceorder": "normal", "maxheight": room, "font": {"size": 12}}
        layout["legend"] |= {"y": 0, "yref": "container", "yanchor": "bottom", "x": 0, "xref": "container"}
        layout["legend"]["title"]["side"] = "top"


def _note(view: MapView, thinned: bool, result: Result, narrow: bool) -> str:
    lasso = "Pick the lasso, then drag to select." if narrow else "Drag to select; hold Shift to add."
    notes = ["Drag to turn. Selecting works in 2D." if view.in_3d else lasso]
    if thinned:
        notes.append(
            "Points under others are not drawn" + ("." if view.in_3d else " until you zoom, but are selected.")
        )
    if unplaced := int((~np.isfinite(view.coordinates(result))).any(axis=1).sum()):
        notes.append(f"Records with no place on this map: {unplaced:,}.")
    return " ".join(notes)
