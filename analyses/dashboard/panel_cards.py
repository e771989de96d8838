"""Panels on the page, whichever stage they came from."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
from dash import dcc, html

from analyses.dashboard import grid
from analyses.dashboard.controls import aria
from bioklust.panels import Panel
from bioklust.report.panel_figure import panel_figure
from bioklust.report.plotly_style import PLOTLY_CONFIG
from bioklust.result import KeyFigure, Result

MOST_ROWS = 2_000
MOST_WRAPPED_ROWS = 200
ROWS_IN_SIGHT = 10
# Beyond so many columns or categories, a panel needs the page's whole width.
WIDE_TABLE, WIDE_CHART = 5, 16


def panel_cards(panels: list[Panel], result: Result | None, links: list[str], *, stacked: bool = False) -> html.Div:
    """`links` download each table. With a result, groups take its colours and ids open its records."""
    cards = [
        html.Div(
            _card(panel, result, link),
            className="col-12" if stacked or is_wide(panel) else "col-12 col-lg-6 flex-grow-1",
        )
        for panel, link in zip(panels, links, strict=True)
    ]
    return html.Div(cards, className="row g-3 panels")


def _categories(panel: Panel) -> int:
    return len(panel.table) if panel.chart and panel.chart.kind in ("heatmap", "bar") else 0


def is_wide(panel: Panel) -> bool:
    return (_lists_rows(panel) and panel.table.shape[1] > WIDE_TABLE) or _categories(panel) > WIDE_CHART


def _lists_rows(panel: Panel) -> bool:
    return not panel.download and (panel.show_table or not panel.chart)


def _card(panel: Panel, result: Result | None, link: str) -> html.Section:
    heading: list[Any] = [html.H3(panel.title, className="h6 mb-0")]
    parts: list[Any] = [html.P(panel.help, className="small text-body-secondary mt-1 mb-2")]
    if panel.table.empty:
        parts.append(html.P("None.", className="mb-0"))
    elif panel.download:
        parts.append(html.A(f"Download {panel.download}", href=link, className="btn btn-sm btn-outline-secondary"))
    else:
        if link:
            heading.append(html.A("CSV", href=link, className="small", **aria(label=f"{panel.title} as CSV")))
        if panel.chart:
            parts.append(_graph(panel, panel_figure(panel, result)))
        if _lists_rows(panel):
            parts += _table(panel.table, linked=result is not None)
    body = html.Div(
        [html.Div(heading, className="d-flex justify-content-between gap-2"), *parts], className="card-body"
    )
    return html.Section(body, className="card h-100", id=f"panel-{panel.name}")


def _graph(panel: Panel, figure: go.Figure) -> Any:
    kind, crowded = panel.chart and panel.chart.kind, _categories(panel) > WIDE_CHART
    style = {"height": 700 if kind == "sunburst" or (kind == "heatmap" and crowded) else 340}
    if panel.chart and panel.chart.diagonal:
        style["maxWidth"] = 720  # stretched further, its two like axes would not look alike
    graph = dcc.Graph(figure=figure, config=PLOTLY_CONFIG, responsive=True, style=style)
    if not crowded and len(figure.data) <= WIDE_CHART:
        return graph
    return html.Div(graph, className="scrolls-across", tabIndex=0, role="group", **aria(label=panel.title))


def _table(table: pd.DataFrame, linked: bool) -> list[Any]:
    columns = []
    for place, (name, cells) in enumerate(table.items()):
        if grid.is_blank(cells):
            continue
        numeric = cells.dtype.kind in "iuf"
        title = str(name).replace("_", " ")
        column = grid.column(place, title[:1].upper() + title[1:] if title[:2].islower() else title, cells, numeric)
        if not numeric and len(table) <= MOST_WRAPPED_ROWS and cells.astype(str).str.len().max() > 30:
            column |= {"wrapText": True, "autoHeight": True}
        columns.append(grid.opens_record(column) if linked and name == "id" else column)
    rows = grid.row_data(table, range(min(len(table), MOST_ROWS)))
    if len(table) <= ROWS_IN_SIGHT:
        return [grid.grid(columns, {"domLayout": "autoHeight"}, rowData=rows, style={"height": None})]
    count = f"{len(table):,} rows." + f" The first {MOST_ROWS:,} are here; the CSV has all." * (len(table) > MOST_ROWS)
    return [
        grid.grid(columns, {}, rowData=rows, style={"height": 56 + ROWS_IN_SIGHT * grid.ROW_HEIGHT}),
        html.P(count, className="small text-body-secondary mt-1 mb-0"),
    ]


def key_figures(figures: list[KeyFigure]) -> html.Div:
    tiles = [
        html.Div(
            [
                html.Div(figure.title, className="small"),
                html.Div(figure.value, className="fs-5 fw-semibold"),
                html.Div(figure.help, className="small text-body-secondary"),
            ],
            className="card px-3 py-2",
        )
        for figure in figures
    ]
    return html.Div(tiles, className="key-figures mb-3")
