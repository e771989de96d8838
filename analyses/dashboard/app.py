"""The Dash app, and the one way to give it a server callback, which checks access first."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from dash import ClientsideFunction, Input, Output, State, dcc, html
from dash_ag_grid import AgGrid
from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django_plotly_dash import DjangoDash
from pydantic import ValidationError

from analyses.access import finished_analysis
from bioklust.errors import BioKlustError


class ReusedDash(DjangoDash):
    """DjangoDash builds a Dash app for each request, and each one adds to a list in Dash that never shrinks."""

    _kept = threading.local()  # an app holds state while it is embedded in a page

    def as_dash_instance(self, cache_id: str | None = None) -> Any:
        if not hasattr(self._kept, "dash"):
            self._kept.dash = super().as_dash_instance()
        return self._kept.dash


app = ReusedDash("dashboard", serve_locally=True, suppress_callback_exceptions=True)
# The layout is public, so it holds nothing of an analysis. The page names one, and callbacks fill in the rest.
app.layout = html.Div(
    [
        dcc.Store(id="page"),
        html.Div(
            [
                html.P("Loading the map…", className="text-body-secondary py-5", role="status"),
                # The first table and plot are slow to start, so the browser makes them while it waits.
                html.Div([AgGrid(columnDefs=[{"field": "0"}], rowData=[{"0": 0}]), dcc.Graph()], hidden=True),
            ],
            id="content",
        ),
    ]
)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """For values that the page fills in by itself, so that a user has nothing to correct."""
    try:
        yield
    except (ValidationError, BioKlustError) as error:
        raise BadRequest(str(error)) from error


def callback(*dependencies: Input | Output | State, **options: bool) -> Callable[[Callable[..., Any]], Any]:
    """Register `function(request, analysis, *values)`. Callbacks are exempt from CSRF checks, so it must only read."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        def checked(*values: Any, request: HttpRequest) -> Any:
            *values_asked_for, page = values
            analysis = finished_analysis(request, (page or {}).get("analysis"))
            with refusing_bad_input():
                return function(request, analysis, *values_asked_for)

        app.callback(*dependencies, State("page", "data"), **options)(checked)
        return function

    return register


def in_browser(function: str, *dependencies: Input | Output | State, **options: bool) -> None:
    """Register a function of static/dashboard/dashboard.js."""
    app.clientside_callback(ClientsideFunction("dashboard", function), *dependencies, **options)


in_browser("page", Output("page", "data"), Input("content", "id"))
