"""The dashboard of one result, from the top down."""

from typing import Any

from dash import Input, Output, html
from django.http import HttpRequest
from django.urls import reverse

from analyses import reruns
from analyses.bundles import load_result
from analyses.dashboard import controls, record_table
from analyses.dashboard.app import callback, in_browser
from analyses.dashboard.map_card import map_card
from analyses.dashboard.more_maps import more_maps
from analyses.dashboard.panel_cards import key_figures, panel_cards
from analyses.dashboard.record_details import details_card
from analyses.dashboard.selection_bar import label_form, selection_bar
from analyses.models import Analysis
from bioklust.report.map_view import MapView
from bioklust.result import Result

TABS = {
    "evaluation": ("Evaluation", "How far to trust the answer."),
    "groups": ("Groups", "How large, distinct and stable each group is."),
    "markers": ("Markers", "What sets each group apart. A marker is a lead to follow, not a cause."),
    "model": ("Model", "What the method fitted."),
    "search": ("Parameter search", "The settings that were tried, and how each scored."),
}
ABOUT = "about"


def result_page(request: HttpRequest, analysis: Analysis, page: dict[str, Any]) -> list[Any]:
    result = load_result(analysis)
    view = MapView.default(result, page["map"] if page.get("map") in result.maps else None)
    notices = html.Ul([html.Li(notice) for notice in result.run.notices], className="mb-0 ps-3")
    records = [
        html.H2("Records", className="visually-hidden"),
        selection_bar(request, analysis, result),
        record_table.table(result),
        # Hidden and not left out, since callbacks name its parts.
        html.Div(label_form(request, analysis, result), hidden=not reruns.may_refit(request, analysis)),
    ]
    main = [
        map_card(analysis, result, view, bool(page.get("narrow"))),
        html.Section(html.Div(records, className="card-body"), className="card"),
    ]
    side = [
        details_card(),
        more_maps(request, analysis),
        html.Div(id="about-map"),
        _section(analysis, result, "map"),
    ]
    return [
        key_figures(result.run.key_figures),
        html.Div(notices, id="notices", className="card small px-3 py-2 mb-3") if result.run.notices else None,
        html.Div(_section(analysis, result, "shortlists"), id="shortlists"),
        html.Div(
            [
                html.Div(main, className="col-12 col-lg-8"),
                html.Div(html.Div(side, className="side"), className="col-12 col-lg-4"),
            ],
            className="row g-3 mb-4",
        ),
        html.Div(id="below-map", className="mb-4"),
        *_tabs(result),
    ]


def _section(analysis: Analysis, result: Result, section: str) -> html.Div | None:
    panels = [panel for panel in result.panels if panel.section == section]
    links = [reverse("dashboard-table", args=[analysis.pk, panel.file_name]) for panel in panels]
    return panel_cards(panels, result, links, stacked=section == "map") if panels else None


def _tabs(result: Result) -> list[Any]:
    present = {panel.section for panel in result.panels}
    titles = {section: title for section, (title, _) in TABS.items() if section in present} | {ABOUT: "What was done"}
    return [
        html.H2("Evidence", className="h5"),
        controls.tabs(titles, "evidence"),
        html.Div(id="evidence", role="tabpanel", className="pt-3"),
    ]


in_browser("settle", Output("tab", "data"), Input("tabs", "id"))


@callback(Output("evidence", "children"), Input("tab", "data"), prevent_initial_call=True)
def evidence(request: HttpRequest, analysis: Analysis, section: str) -> list[Any]:
    result = load_result(analysis)
    if section in TABS:
        return [html.P(TABS[section][1], className="text-body-secondary"), _section(analysis, result, section)]
    parameters = [(html.Dt(name), html.Dd(str(value))) for name, value in result.run.parameters.items()]
    return [
        html.P(result.run.description),
        html.Dl([part for pair in parameters for part in pair], className="facts"),
        html.Ul([html.Li(citation) for citation in result.run.citations], className="small text-body-secondary ps-3"),
    ]
