"""report.html: the dashboard's figures in one file that needs no network."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args

import jinja2
import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from bioklust.panels import Panel, Section
from bioklust.report.map_figure import Emphasis, map_figure
from bioklust.report.map_view import MapView
from bioklust.report.panel_figure import panel_figure
from bioklust.report.plotly_style import PLOTLY_CONFIG
from bioklust.result import Result

# These bound the file's size and keep it printable. The bundle's tables and static map are whole.
MOST_POINTS = 20_000
MOST_ROWS = 50
MOST_PREDICTIONS = 500
MOST_COLUMNS = 12
MOST_CHARACTERS = 300
MOST_SIDE_KEYS = 9
MOST_HEIGHT = 1_100  # pixels, as is the width: what fits a printed page
WIDTH = 800

SECTION_TITLES = {"search": "Parameter search"}


@dataclass(frozen=True)
class Excerpt:
    """The start of a table, as text."""

    names: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    note: str  # what was left out, if anything


@dataclass(frozen=True)
class Plot:
    json: str
    height: int  # pixels


@dataclass(frozen=True)
class Block:
    title: str
    help: str
    plot: Plot | None
    table: Excerpt | None


def report_html(result: Result, command: str, caveat: str) -> str:
    """`command` repeats the run, and `caveat` says what it needs."""
    sections: dict[str, list[Block]] = {section: [] for section in get_args(Section)}
    sections["map"] += [_map_block(result, name) for name in dict.fromkeys([result.run.map, *result.maps])]
    for panel in result_panels(result):
        sections[panel.section].append(_panel_block(panel, result))
    return _template().render(
        run=result.run,
        sections={SECTION_TITLES.get(name, name.capitalize()): blocks for name, blocks in sections.items() if blocks},
        predictions=_excerpt(result.predictions, MOST_PREDICTIONS, "predictions.csv"),
        command=command,
        caveat=caveat,
        config=PLOTLY_CONFIG,
        plotly=get_plotlyjs(),
    )


def result_panels(result: Result) -> list[Panel]:
    return [*result.panels, *(panel for ordination in result.maps.values() for panel in ordination.panels)]


@cache
def _template() -> jinja2.Template:
    source = Path(__file__).with_name("report.html.jinja").read_text("utf-8")
    return jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)


def _map_block(result: Result, name: str) -> Block:
    ordination = result.maps[name]
    figure = map_figure(result, MapView.default(result, name), Emphasis(most_points=MOST_POINTS))
    note = " Points that others cover are left out; the legend counts them all." * figure.layout.meta["thinned"]
    return Block(ordination.title, ordination.help + note, _plot(figure, 500), None)


def _panel_block(panel: Panel, result: Result) -> Block:
    if panel.download:
        return Block(panel.title, f"{panel.help} It is tables/{panel.download} in the bundle.", None, None)
    plot = _plot(panel_figure(panel, result), 350) if panel.chart else None
    table = _excerpt(panel.table, MOST_ROWS, f"tables/{panel.name}.csv") if panel.show_table else None
    return Block(panel.title, panel.help, plot, table)


def _plot(figure: Figure, least_height: int) -> Plot:
    """With room for its whole legend and all its rows, because paper cannot scroll."""
    parts = figure.to_dict()
    layout = parts["layout"]
    height = max(least_height, 180 + 18 * len(layout.get("yaxis", {}).get("categoryarray", ())))
    keys = [trace.get("name", "") for trace in parts["data"] if trace.get("showlegend", True)]
    if len(keys) > MOST_SIDE_KEYS:
        across = max(1, WIDTH // (50 + 8 * max(map(len, keys))))
        height += 20 * math.ceil(len(keys) / across) + 20
        below = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "maxheight": 1}
        layout["legend"] = below | {"traceorder": "normal"}
        for trace in parts["data"]:
            trace.pop("legendgrouptitle", None)  # they would all come first, away from their keys
    # No text may end the script that holds this. Plotly's own escaping is lost once django-plotly-dash is imported.
    return Plot(to_json_plotly(parts).replace("<", r"\u003c"), min(height, MOST_HEIGHT))


def _excerpt(table: pd.DataFrame, most_rows: int, file: str) -> Excerpt:
    table = table.loc[:, table.ne("").any()]
    shown = table.iloc[:most_rows, :MOST_COLUMNS]
    cuts = [
        f"the first {kept:,} of {total:,} {things}"
        for kept, total, things in zip(shown.shape, table.shape, ["rows", "columns"], strict=True)
        if kept < total
    ]
    return Excerpt(
        [_cell(name) for name in shown],
        [dtype.kind in "iuf" for dtype in shown.dtypes],
        list(zip(*(_cells(column) for _, column in shown.items()), strict=True)),
        f"These are {' and '.join(cuts)}. The bundle's {file} has them all." if cuts else "",
    )


def _cells(column: pd.Series) -> list[str]:
    """Numbers in a column share their decimals, so that they line up."""
    decimals = 3
    if column.dtype.kind == "f":
        sizes = column[np.isfinite(column)].abs()
        decimals = 0 if (sizes % 1 == 0).all() else 1 if sizes.min() >= 10 else 3
    return [_cell(value, decimals) for value in column]


def _cell(value: Any, decimals: int = 3) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:.1e}" if 0 < abs(float(value)) < 0.001 else f"{value:.{decimals}f}"
    text = str(value)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
