"""Tables on the page. Columns go by their place, since AG Grid reads dots in a name as a path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from dash_ag_grid import AgGrid

ROW_HEIGHT = 32


def grid(columns: list[dict[str, Any]], options: dict[str, Any], **properties: Any) -> AgGrid:
    shared = {
        "rowHeight": ROW_HEIGHT,
        "headerHeight": 38,
        "animateRows": False,
        "enableCellTextSelection": True,
        "ensureDomOrder": True,
        "suppressContentVisibilityAuto": True,  # or a table that is out of sight prints blank
        "suppressMovableColumns": True,
        "tooltipShowMode": "whenTruncated",
        "tooltipShowDelay": 400,
        # Tab leaves the table and the arrow keys move within it, or there would be no getting past its rows.
        "tabToNextCell": {"function": "false"},
        "tabToNextHeader": {"function": "false"},
    }
    return AgGrid(columnDefs=columns, dashGridOptions=shared | options, className="dashboard-grid", **properties)


def column(place: int, title: str, cells: pd.Series, numeric: bool) -> dict[str, Any]:
    longest = 7 if numeric else max((len(str(cell)) for cell in cells.iloc[:200]), default=0)
    width = int(np.clip(max(8.4 * longest + 26, 7.4 * len(title) + 34), 80, 260))
    definition = {
        "field": str(place),
        "headerName": title,
        "headerTooltip": title,
        "minWidth": width,
        "flex": max(width, min(8 * longest, 700)),
    }
    definition["cellDataType"] = False
    if cells.dtype.kind == "f" and (cells.iloc[:200] % 1).any():
        definition["valueFormatter"] = {"function": "shortNumber(params.value)"}
    return definition | ({"type": "rightAligned"} if numeric else {"tooltipField": str(place)})


def is_blank(cells: pd.Series) -> bool:
    return bool(cells.isna().all() if pd.api.types.is_numeric_dtype(cells) else (np.asarray(cells) == "").all())


def opens_record(definition: dict[str, Any]) -> dict[str, Any]:
    """Mark the column of ids: a click on one, or Enter, shows that record."""
    return definition | {"cellClass": "record-link"}


def row_data(table: pd.DataFrame, rows: Sequence[int] | np.ndarray) -> list[dict[str, Any]]:
    page = table.iloc[rows].astype(object)
    fields = [str(place) for place in range(table.shape[1])]
    cells = page.where(page.notna(), None).to_numpy().tolist()
    return [
        {"row": int(row), **dict(zip(fields, values, strict=True))} for row, values in zip(rows, cells, strict=True)
    ]
