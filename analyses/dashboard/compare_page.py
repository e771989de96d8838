"""Analyses of one dataset side by side. Two get a full comparison; more get their shared curves drawn together."""

from typing import Any

from dash import Input, Output, State, dcc, html, no_update
from django.http import HttpRequest
from django.urls import reverse

from analyses.access import visible_analysis
from analyses.bundles import load_result
from analyses.dashboard.app import callback
from analyses.dashboard.controls import aria
from analyses.dashboard.panel_cards import key_figures, panel_cards
from analyses.files import Lost
from analyses.models import Analysis, Job
from bioklust.compare import compare, overlays
from bioklust.errors import InputError
from bioklust.report.columns import has_numeric_labels
from bioklust.result import KeyFigure, Result


def compare_url(analysis: Analysis, others: list[Analysis]) -> str:
    return reverse("dashboard-compare", args=[analysis.pk], query={"with": [other.pk for other in others]})


def compare_page() -> list[Any]:
    return [html.Div(id="comparison"), dcc.Store(id="compared"), dcc.Interval(id="compare-timer", interval=1500)]


@callback(
    Output("comparison", "children"),
    Output("compared", "data"),
    Output("compare-timer", "disabled"),
    Input("compare-timer", "n_intervals"),
    State("compared", "data"),
    State("page", "data"),
)
def comparison(
    request: HttpRequest, analysis: Analysis, ticks: int, shown: list[str] | None, page: dict[str, Any]
) -> Any:
    analyses = [analysis, *[visible_analysis(request, pk) for pk in page.get("others", "").split()]]
    states = [f"{one.state} {one.is_done}" for one in analyses]
    if states == shown:
        return no_update
    names = {one: f"{number}. {one.method_title}" for number, one in enumerate(analyses, 1)}
    results, reasons = {analysis: load_result(analysis)}, {}
    for one in analyses[1:]:
        try:
            results[one] = load_result(one)
        except Lost as error:
            reasons[one] = str(error)
        except InputError:  # it has no result yet
            reasons[one] = f"{Job.State(one.state).label}. {one.job.message}"
    parts: list[Any] = [_summary(names, results, reasons)]
    if any(result.run.streamed for result in results.values()):
        parts.append(html.P("Agreement and changes are counted in the sample of reads on the map, not in all of them."))
    if len(analyses) == len(results) == 2:
        parts += _pair(*analyses)
    if curves := overlays({names[one]: result for one, result in results.items()}):
        parts += [html.H2("Curves", className="h5"), panel_cards(curves, None, [""] * len(curves))]
    return parts, states, not any(one.job.is_active for one in analyses)


def _summary(names: dict[Analysis, str], results: dict[Analysis, Result], reasons: dict[Analysis, str]) -> html.Div:
    first = next(iter(names))
    figures = {one: {figure.title: figure for figure in result.run.key_figures} for one, result in results.items()}
    titles = list(dict.fromkeys(title for values in figures.values() for title in values))
    rows = []
    for one, name in names.items():
        heading = [
            html.A(name, href=one.get_absolute_url()),
            html.Div(one.name, className="small fw-normal text-body-secondary"),
        ]
        if one in results:
            cells = [_figure_cell(figures[one].get(title)) for title in titles]
            cells.append(html.Td(f"{sum(results[one].run.timings.values()):.1f} s", className="text-nowrap"))
            cells.append(html.Td("–" if one == first else _agreement(first, one)))
        else:
            cells = [html.Td(reasons[one], colSpan=len(titles) + 2)]
        rows.append(html.Tr([html.Th(heading, scope="row"), *cells]))
    likeness = "Correlation" if has_numeric_labels(results[first]) else "Agreement"
    head = html.Tr([html.Th(title, scope="col") for title in ["Analysis", *titles, "Time", f"{likeness} with 1"]])
    caution = "The best of many scores is partly luck: prefer a method only if its lead is larger than the intervals."
    table = html.Table(
        [html.Caption(caution, className="small"), html.Thead(head), html.Tbody(rows)], className="table"
    )
    return html.Div(
        table,
        id="side-by-side",
        className="table-responsive mb-3",
        tabIndex=0,
        role="region",
        **aria(label="Analyses side by side"),
    )


def _figure_cell(figure: KeyFigure | None) -> html.Td:
    return html.Td([figure.value, html.Div(figure.help, className="small text-body-secondary")] if figure else "–")


def _agreement(first: Analysis, second: Analysis) -> Any:
    result = load_result(first)
    try:
        agreement = compare(result, load_result(second)).agreement
    except InputError:
        return "–"
    return html.A(format(agreement, ".3f" if has_numeric_labels(result) else ".1%"), href=compare_url(first, [second]))


def _pair(first: Analysis, second: Analysis) -> list[Any]:
    try:
        found = compare(load_result(first), load_result(second))
    except InputError as error:
        return [html.P(str(error), className="alert alert-warning")]
    links = [
        reverse("dashboard-table", args=[first.pk, panel.file_name], query={"with": second.pk})
        for panel in found.panels
    ]
    return [
        html.H2(found.headline, className="h5 mb-3"),
        key_figures(found.key_figures),
        panel_cards(found.panels, None, links),
    ]
