"""The map and its controls."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
from dash import Input, Output, State, dcc, html, no_update
from django.http import HttpRequest
from django.urls import reverse
from pydantic import TypeAdapter

from analyses.bundles import load_result
from analyses.dashboard import controls
from analyses.dashboard.app import callback, in_browser
from analyses.dashboard.controls import aria
from analyses.dashboard.panel_cards import is_wide, panel_cards
from analyses.dashboard.record_details import focused_row
from analyses.dashboard.selection import Selection
from analyses.models import Analysis
from bioklust.report import columns
from bioklust.report.figures import PLOTLY_CONFIG, MapView, map_figure
from bioklust.report.map_figure import Emphasis
from bioklust.result import Result

MOST_POINTS = 10_000  # to draw at once
FORMATS = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
KEYS_BESIDE, KEY_HEIGHT = 21, 20
AXES = {"x": "Across", "y": "Up", "z": "Depth"}
BLANK = {"data": [], "layout": {"xaxis": {"visible": False}, "yaxis": {"visible": False}}}
VIEWS = TypeAdapter(MapView)
CONFIG: Any = PLOTLY_CONFIG | {
    "displayModeBar": True,
    "modeBarButtonsToRemove": ["toImage", "resetScale2d"],
    "doubleClick": "autosize",
}


def map_titles(result: Result) -> dict[str, str]:
    return {name: one.title for name, one in result.maps.items()}


def map_card(analysis: Analysis, result: Result, opening: str | None) -> html.Section:
    view = MapView.default(result, opening if opening in result.maps else None)

    def titled(names: list[str]) -> dict[str, str]:
        return {name: columns.column_title(result, name) for name in names}

    looks = [
        controls.choice("map-name", "Map", map_titles(result), view.map, controls.tick("in-3d", "3D", "3D")),
        controls.choice("colour-by", "Colour", titled(columns.colour_columns(result)), view.colour_by),
        controls.choice("shape-by", "Shape", {"": "Same as colour"} | titled(columns.shape_columns(result)), ""),
        *[
            controls.choice(f"axis-{letter}", title, {}, "", controls.tick(f"flip-{letter}", "Flip", f"Flip {title}"))
            for letter, title in AXES.items()
        ],
    ]
    graph = dcc.Graph(id="map", config=CONFIG, responsive=True, style={"height": 500}, figure=BLANK)
    description = aria(label="Map of the records. The table below lists the same records.")
    download = html.Form(
        [
            controls.hidden("view", id="view"),
            html.Span("Figure for a paper", className="small text-body-secondary"),
            *[controls.button(name.upper(), name="format", value=name) for name in FORMATS],
        ],
        action=reverse("dashboard-figure", args=[analysis.pk]),
        className="d-flex align-items-center gap-2",
    )
    footer = [html.P(id="map-note", className="small text-body-secondary mb-0 map-note"), download]
    body = [
        html.H2("Map", className="visually-hidden"),
        html.Div(looks, className="controls"),
        html.Div(graph, role="group", **description),
        html.Div(footer, className="d-flex flex-wrap justify-content-between align-items-center gap-2 mt-2"),
        dcc.Store(id="window"),
        dcc.Store(id="drawn"),
    ]
    return html.Section(html.Div(body, className="card-body"), className="card mb-3")


@callback(
    *[Output(f"axis-{letter}", "children") for letter in AXES],
    *[Output(f"axis-{letter}", "value") for letter in AXES],
    Output("in-3d", "aria-checked"),
    Output("in-3d", "hidden"),
    Output("about-map", "children"),
    Output("below-map", "children"),
    Input("map-name", "value"),
)
def open_map(request: HttpRequest, analysis: Analysis, name: str) -> list[Any]:
    result = load_result(analysis)
    MapView(name).check(result)
    chosen = result.maps[name]
    axes = controls.options({axis: chosen.axis_title(axis) for axis in range(len(chosen.axes))})
    flat = len(axes) < len(AXES)

    def cards(wide: bool) -> html.Div:
        panels = [panel for panel in chosen.panels if is_wide(panel) == wide]
        links = [reverse("dashboard-table", args=[analysis.pk, one.file_name], query={"map": name}) for one in panels]
        return panel_cards(panels, result, links, stacked=True)

    about = [html.P(chosen.help, className="small text-body-secondary"), cards(wide=False)]
    in_3d = json.dumps(MapView.default(result, name).in_3d)
    return [axes, axes, axes, "0", "1", "" if flat else "2", in_3d, flat, about, cards(wide=True)]


@callback(
    Output("drawn", "data"),
    Output("view", "value"),
    Output("map-note", "children"),
    Output("axis-z-control", "hidden"),
    Input("selection", "data"),
    Input("focus", "data"),
    Input("window", "data"),
    Input("map-name", "value"),
    Input("colour-by", "value"),
    Input("shape-by", "value"),
    Input("in-3d", "aria-checked"),
    *[Input(f"axis-{letter}", "value") for letter in AXES],
    *[Input(f"flip-{letter}", "aria-checked") for letter in AXES],
    State("page", "data"),
)
def draw(
    request: HttpRequest,
    analysis: Analysis,
    picked: dict[str, Any],
    focus: dict[str, Any] | None,
    zoom: dict[str, Any] | None,
    name: str,
    colour_by: str,
    shape_by: str,
    in_3d: str,
    *rest: Any,
) -> Any:
    result = load_result(analysis)
    axes, flips, page = rest[: 3 if in_3d == "true" else 2], rest[3:6], rest[6]
    if "" in axes:
        return no_update
    flipped = [place for place in range(len(axes)) if flips[place] == "true"]
    view = VIEWS.validate_python(
        {"map": name, "axes": axes, "flips": flipped, "colour_by": colour_by, "shape_by": shape_by}
    )
    view.check(result)
    frame = json.dumps([view.map, view.axes, view.flips])  # a zoom holds for as long as this does
    selection = Selection(**picked)
    row = focused_row(result, focus)
    emphasis = Emphasis(
        lit=None if selection.is_empty else selection.chosen(analysis),
        ringed=() if row is None else (row,),
        most_points=MOST_POINTS,
        window=tuple(zoom["window"]) if zoom and zoom["frame"] == frame else None,
    )
    figure = map_figure(result, view, emphasis).to_dict()
    figure["layout"]["meta"] |= {"frame": frame, "colours": colour_by}
    narrow = bool(page.get("narrow"))
    # On a phone a drag must scroll the page, until a tool is picked.
    figure["layout"]["dragmode"] = "turntable" if view.in_3d else False if narrow else "lasso"
    _make_room_for_legend(figure, narrow)
    note = _note(view, figure["layout"]["meta"]["thinned"], result, narrow)
    return figure, json.dumps(asdict(view)), note, not view.in_3d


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


in_browser(
    "outlines",
    Output("outlines", "data"),
    Input("map", "selectedData"),
    State("view", "value"),
    State("outlines", "data"),
    prevent_initial_call=True,
)
in_browser("clicked", Output("focus", "data"), Input("map", "clickData"), prevent_initial_call=True)
in_browser(
    "zoomed", Output("window", "data"), Input("map", "relayoutData"), State("window", "data"), prevent_initial_call=True
)
in_browser("show", Output("map", "figure"), Output("map", "style"), Input("drawn", "data"), prevent_initial_call=True)
