"""Asking for another map of a finished analysis, and showing it when its job ends."""

from typing import Any

from dash import Input, Output, State, dcc, html, no_update
from django.http import HttpRequest
from django.urls import reverse

from analyses import access
from analyses.bundles import load_result
from analyses.dashboard import controls
from analyses.dashboard.app import callback
from analyses.dashboard.controls import aria
from analyses.dashboard.map_card import map_titles
from analyses.models import Analysis, Job
from bioklust.ordination import MAPS


def more_maps(request: HttpRequest, analysis: Analysis) -> html.Div:
    jobs = _last_jobs(analysis)
    awaited = [name for name, job in jobs.items() if job.is_active]
    return html.Div(
        [
            html.Div(_offer(request, analysis, jobs), id="more-maps", **aria(live="polite")),
            dcc.Store(id="awaited-maps", data=awaited),
            dcc.Interval(id="map-timer", interval=1000, disabled=not awaited),
        ]
    )


def _last_jobs(analysis: Analysis) -> dict[str, Job]:
    return {job.arguments["name"]: job for job in analysis.jobs.filter(kind=Job.Kind.MAP)}


def _offer(request: HttpRequest, analysis: Analysis, jobs: dict[str, Job]) -> list[Any]:
    missing = [kind for kind in MAPS.values() if kind.name not in load_result(analysis).maps]
    if analysis.applies:
        return []
    lines: list[Any] = []
    buttons = []
    for kind in missing:
        job = jobs.get(kind.name)
        if job and job.is_active:
            lines.append(html.P(f"Making the {kind.title} map. It will open here.", className="small mb-2"))
            continue
        if job and job.state == Job.State.FAILED:
            lines.append(html.P(f"No {kind.title} map: {job.message}", className="small text-danger-emphasis mb-2"))
        buttons.append(controls.button(kind.title, name="map", value=kind.name, title=kind.summary))
    if access.owns(request, analysis) and buttons:
        row = [html.Span("Add a map", className="small text-body-secondary"), *buttons]
        action = reverse("dashboard-add-map", args=[analysis.pk])
        lines.append(
            controls.post_form(request, action, row, className="d-flex flex-wrap align-items-center gap-2 mb-3")
        )
    return lines


@callback(
    Output("more-maps", "children"),
    Output("awaited-maps", "data"),
    Output("map-timer", "disabled"),
    Output("map-name", "children"),
    Output("map-name", "value"),
    Input("map-timer", "n_intervals"),
    State("awaited-maps", "data"),
    prevent_initial_call=True,
)
def watch_maps(request: HttpRequest, analysis: Analysis, ticks: int, awaited: list[str]) -> Any:
    jobs = _last_jobs(analysis)
    active = [name for name, job in jobs.items() if job.is_active]
    if active == awaited:
        return no_update
    analysis.refresh_from_db()  # its bundle may have been replaced since it was read
    titles = map_titles(load_result(analysis))
    made = next((name for name in awaited if name in titles), no_update)
    return _offer(request, analysis, jobs), active, not active, controls.options(titles), made
