"""The table of records. The browser holds a few pages of it; searching and sorting happen here."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from dash import Input, Output, State, dcc, html, no_update
from django.http import HttpRequest

from analyses.bundles import load_result
from analyses.dashboard import grid
from analyses.dashboard.app import callback, in_browser
from analyses.dashboard.record_details import focused_row
from analyses.dashboard.selection import NUMBER_TESTS, TEXT_TESTS, Selection, column_at, distinct_cells
from analyses.models import Analysis
from bioklust.report.columns import column_title, numbers, record_table
from bioklust.result import Result

PAGE_ROWS = 100
LEADING = ["id", "label", "confidence", "rank", "score", "given_label", "predicted_label"]


def search_box() -> html.Div:
    box = dcc.Input(id="search", type="search", value="", placeholder="Search ids, groups, metadata", debounce=0.25)
    return html.Div(
        [html.Label("Search records", htmlFor="search", className="visually-hidden"), box], className="search"
    )


def table(result: Result) -> html.Div:
    records = record_table(result)
    names = sorted(records, key=lambda name: LEADING.index(name) if name in LEADING else len(LEADING))
    columns = [_column(result, records, name) for name in names if not grid.is_blank(records[name])]
    options = {
        "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
        "selectionColumnDef": {"width": 40, "headerName": "Tick", "headerClass": "tick-heading"},
        "cacheBlockSize": PAGE_ROWS,
        "maxBlocksInCache": 20,
        # dash-ag-grid keeps one request at a time, and would hand a second one the first's rows.
        "maxConcurrentDatasourceRequests": 1,
        "suppressMultiSort": True,
        "context": {"row": None},
    }
    height = {"height": 58 + grid.ROW_HEIGHT * min(len(records), 10)}
    rows = grid.grid(
        columns,
        options,
        id="records",
        rowModelType="infinite",
        getRowId="'' + params.data.row",
        style=height,
        rowClassRules={"in-details": "params.data && params.data.row === params.context.row"},
    )
    # The last two hold nothing: django-plotly-dash wants an output for every callback.
    stores: dict[str, Any] = {
        "outlines": [],
        "selection": Selection().model_dump(),
        "place": None,
        "relisted": None,
        "row-shown": None,
    }
    return html.Div([rows, *[dcc.Store(id=name, data=data) for name, data in stores.items()]])


def _column(result: Result, records: pd.DataFrame, name: str) -> dict[str, Any]:
    numeric = numbers(result, name) is not None
    definition = grid.column(records.columns.get_loc(name), column_title(result, name), records[name], numeric)
    tests = [*NUMBER_TESTS] if numeric else [*TEXT_TESTS]
    definition["minWidth"] += 22
    definition["filter"] = "agNumberColumnFilter" if numeric else "agTextColumnFilter"
    definition["filterParams"] = {"filterOptions": tests, "maxNumConditions": 1, "buttons": ["reset"]}
    return grid.opens_record(definition) if name == "id" else definition


@lru_cache(16)
def _sorted_rows(analysis: Analysis, place: int, descending: bool) -> np.ndarray:
    """Ties keep their input order, and empty cells come last either way."""
    result = load_result(analysis)
    column = column_at(record_table(result), place)
    keys = numbers(result, str(column.name))
    if keys is None:
        codes, cells = distinct_cells(column)
        order = cells.to_numpy(np.dtypes.StringDType())
        # Cluster 10 comes after cluster 9.
        order = order[order != ""].astype(float) if _all_digits(order) else order[order != ""]
        ranks = np.full(len(cells), np.nan)
        ranks[cells != ""] = np.unique(order, return_inverse=True)[1]
        keys = ranks[codes]
    return np.argsort(-keys if descending else keys, kind="stable")


def _all_digits(cells: np.ndarray) -> bool:
    return bool((np.strings.isdecimal(cells) | (cells == "")).all())


def listed_rows(analysis: Analysis, selection: Selection, sorting: list[dict[str, str]]) -> np.ndarray:
    listed = selection.listed(analysis)
    if not sorting:
        return np.flatnonzero(listed)
    rows = _sorted_rows(analysis, int(sorting[0]["colId"]), sorting[0]["sort"] == "desc")
    return rows[listed[rows]]


@callback(
    Output("records", "getRowsResponse"),
    Input("records", "getRowsRequest"),
    State("selection", "data"),
    prevent_initial_call=True,
)
def page_of_rows(request: HttpRequest, analysis: Analysis, asked: dict[str, Any], selection: dict[str, Any]) -> Any:
    # The grid asks for rows before it announces a new filter, so its request is the one to believe.
    filters = [{"column": place, **test} for place, test in (asked.get("filterModel") or {}).items()]
    rows = listed_rows(analysis, Selection.model_validate(selection | {"filters": filters}), asked.get("sortModel", []))
    page = rows[asked["startRow"] :][:PAGE_ROWS]
    return {"rowData": grid.row_data(record_table(load_result(analysis)), page), "rowCount": len(rows)}


@callback(
    Output("place", "data"),
    Input("focus", "data"),
    State("selection", "data"),
    State("records", "getRowsRequest"),
    prevent_initial_call=True,
)
def place_in_table(
    request: HttpRequest, analysis: Analysis, focus: dict[str, Any], selection: dict[str, Any], asked: Any
) -> Any:
    row = focused_row(load_result(analysis), focus)
    if row is None:
        return no_update
    places = np.flatnonzero(listed_rows(analysis, Selection(**selection), (asked or {}).get("sortModel", [])) == row)
    return {"row": row, "index": int(places[0]) if len(places) else None}


in_browser(
    "selection",
    Output("selection", "data"),
    Input("outlines", "data"),
    Input("search", "value"),
    Input("records", "filterModel"),
    Input("records", "selectedRows"),
    State("selection", "data"),
    prevent_initial_call=True,
)
in_browser("relist", Output("relisted", "data"), Input("selection", "data"), prevent_initial_call=True)
in_browser("showRow", Output("row-shown", "data"), Input("place", "data"), prevent_initial_call=True)
