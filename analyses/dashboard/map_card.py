"""The map and its controls."""

import json
from dataclasses import asdict
from typing import Any

from dash import Input, Output, State, dcc, html, no_update
from django.http import HttpRequest
from django.urls import reverse
from pydantic import TypeAdapter

from analyses.bundles import load_result
from analyses.dashboard import controls
from analyses.dashboard.app import callback, in_browser
from analyses.dashboard.controls import aria
from analyses.dashboard.map_layout import figure_and_note, frame
from analyses.dashboard.panel_cards import is_wide, panel_cards
from analyses.dashboard.record_details import focused_row
from analyses.dashboard.selection import Selection
from analyses.models import Analysis
from bioklust.report import columns
from bioklust.report.map_figure import Emphasis
from bioklust.report.map_view import MapView
from bioklust.report.plotly_style import PLOTLY_CONFIG
from bioklust.result import Result

MOST_POINTS = 10_000  # to draw at once
FORMATS = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
AXES = {"x": "Across", "y": "Up", "z": "Depth"}
VIEWS = TypeAdapter(MapView)
CONFIG: Any = PLOTLY_CONFIG | {
    "displayModeBar": True,
    "modeBarButtonsToRemove": ["toImage", "resetScale2d"],
    "doubleClick": "autosize",
}


def map_titles(result: Result) -> dict[str, str]:
    return {name: one.title for name, one in result.maps.items()}


def map_card(analysis: Analysis, result: Result, view: MapView, narrow: bool) -> html.Section:
    """It comes with its first figure, so that the page need not ask again."""
    figure, note = figure_and_note(result, view, Emphasis(most_points=MOST_POINTS), narrow)
    axes = _axis_titles(result, view.map)
    in_3d = controls.tick("in-3d", "3D", "3D", view.in_3d, hidden=len(axes) < len(AXES))

    def titled(names: list[str]) -> dict[str, str]:
        return {name: columns.column_title(result, name) for name in names}

    looks = [
        controls.choice("map-name", "Map", map_titles(result), view.map, in_3d),
        controls.choice("colour-by", "Colour", titled(columns.colour_columns(result)), view.colour_by),
        controls.choice("shape-by", "Shape", {"": "Same as colour"} | titled(columns.shape_columns(result)), ""),
        *[
            controls.choice(
                f"axis-{letter}",
                title,
                axes,
                axis,
                controls.tick(f"flip-{letter}", "Flip", f"Flip {title}"),
                hidden=letter == "z" and not view.in_3d,
            )
            for (letter, title), axis in zip(AXES.items(), _first_axes(axes), strict=True)
        ],
    ]
    graph = dcc.Graph(
        id="map", config=CONFIG, responsive=True, style={"height": figure["layout"]["meta"]["height"]}, figure=figure
    )
    description = aria(label="Map of the records. The table below lists the same records.")
    download = html.Form(
        [
            controls.hidden("view", id="view", value=json.dumps(asdict(view))),
            html.Span("Figure for a paper", className="small text-body-secondary"),
            *[controls.button(name.upper(), name="format", value=name) for name in FORMATS],
        ],
        action=reverse("dashboard-figure", args=[analysis.pk]),
        className="d-flex align-items-center gap-2",
    )
    footer = [html.P(note, id="map-note", className="small text-body-secondary mb-0 map-note"), download]
    body = [
        html.H2("Map", className="visually-hidden"),
        html.Div(looks, className="controls"),
        html.Div(graph, role="group", **description),
        html.Div(footer, className="d-flex flex-wrap justify-content-between align-items-center gap-2 mt-2"),
        dcc.Store(id="window"),
        dcc.Store(id="drawn"),
        dcc.Store(id="settled"),
    ]
    return html.Section(html.Div(body, className="card-body"), className="card mb-3")


def _axis_titles(result: Result, name: str) -> dict[int, str]:
    return {axis: result.maps[name].axis_title(axis) for axis in range(len(result.maps[name].axes))}


def _first_axes(axes: dict[int, str]) -> list[str]:
    return [str(axis) if axis in axes else "" for axis in range(len(AXES))]


@callback(
    Output("about-map", "children"),
    Output("below-map", "children"),
    Input("map-name", "value"),
    Input("settled", "data"),
    prevent_initial_call=True,
)
def map_panels(request: HttpRequest, analysis: Analysis, name: str, settled: bool) -> tuple[list[Any], html.Div]:
    """What goes beside the map, and what is too wide and goes below it."""
    result = load_result(analysis)
    MapView(name).check(result)
    chosen = result.maps[name]

    def cards(wide: bool) -> html.Div:
        panels = [panel for panel in chosen.panels if is_wide(panel) == wide]
        links = [reverse("dashboard-table", args=[analysis.pk, one.file_name], query={"map": name}) for one in panels]
        return panel_cards(panels, result, links, stacked=True)

    return [html.P(chosen.help, className="small text-body-secondary"), cards(wide=False)], cards(wide=True)


@callback(
    *[Output(f"axis-{letter}", "children") for letter in AXES],
    *[Output(f"axis-{letter}", "value") for letter in AXES],
    Output("in-3d", "aria-checked"),
    Output("in-3d", "hidden"),
    Input("map-name", "value"),
    prevent_initial_call=True,
)
def open_map(request: HttpRequest, analysis: Analysis, name: str) -> list[Any]:
    result = load_result(analysis)
    MapView(name).check(result)
    axes, in_3d = _axis_titles(result, name), json.dumps(MapView.default(result, name).in_3d)
    menus = [controls.options(axes)] * len(AXES)
    return [*menus, *_first_axes(axes), in_3d, len(axes) < len(AXES)]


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
    prevent_initial_call=True,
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
    selection = Selection(**picked)
    row = focused_row(result, focus)
    emphasis = Emphasis(
        lit=None if selection.is_empty else selection.chosen(analysis),
        ringed=() if row is None else (row,),
        most_points=MOST_POINTS,
        window=tuple(zoom["window"]) if zoom and zoom["frame"] == frame(view) else None,
    )
    figure, note = figure_and_note(result, view, emphasis, bool(page.get("narrow")))
    return figure, json.dumps(asdict(view)), note, not view.in_3d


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
