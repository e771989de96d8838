"""report.html: the dashboard's figures in one file that needs no network."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args

import jinja2
import numpy as np
import pandas as pd
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from bioklust.panels import Panel, Section
from bioklust.report.figures import PLOTLY_CONFIG, MapView, map_figure, panel_figure
from bioklust.report.map_figure import Emphasis
from bioklust.result import Result

# These bound the file's size and keep it printable. The bundle's tables and static map are whole.
MOST_POINTS = 20_000
MOST_ROWS = 50
MOST_PREDICTIONS = 500
MOST_COLUMNS = 12
MOST_CHARACTERS = 300

SECTION_TITLES = {"search": "Parameter search"}


@dataclass(frozen=True)
class Excerpt:
    """The start of a table, as text."""

    names: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    note: str  # what was left out, if anything


@dataclass(frozen=True)
class Block:
    title: str
    help: str
    figure: str | None  # as JSON
    table: Excerpt | None


def report_html(result: Result, command: str, caveat: str) -> str:
    """`command` repeats the run, and `caveat` says what it needs."""
    sections: dict[str, list[Block]] = {section: [] for section in get_args(Section)}
    sections["map"] += [_map_block(result, name) for name in dict.fromkeys([result.run.map, *result.maps])]
    for panel in result_panels(result):
        sections[panel.section].append(_panel_block(panel, result))
    predictions = result.predictions.loc[:, result.predictions.ne("").any()]
    return _template().render(
        run=result.run,
        sections={SECTION_TITLES.get(name, name.capitalize()): blocks for name, blocks in sections.items() if blocks},
        predictions=_excerpt(predictions, MOST_PREDICTIONS, "predictions.csv"),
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
    return Block(ordination.title, ordination.help + note, to_json_plotly(figure), None)


def _panel_block(panel: Panel, result: Result) -> Block:
    figure = to_json_plotly(panel_figure(panel, result)) if panel.chart else None
    table = _excerpt(panel.table, MOST_ROWS, f"tables/{panel.name}.csv") if panel.show_table else None
    return Block(panel.title, panel.help, figure, table)


def _excerpt(table: pd.DataFrame, most_rows: int, file: str) -> Excerpt:
    shown = table.iloc[:most_rows, :MOST_COLUMNS]
    cuts = [
        f"the first {kept:,} of {total:,} {things}"
        for kept, total, things in zip(shown.shape, table.shape, ["rows", "columns"], strict=True)
        if kept < total
    ]
    return Excerpt(
        [_cell(name) for name in shown],
        [dtype.kind in "iuf" for dtype in shown.dtypes],
        [[_cell(value) for value in row] for row in shown.itertuples(index=False, name=None)],
        f"These are {' and '.join(cuts)}. The bundle's {file} has them all." if cuts else "",
    )


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if abs(float(value)) >= 100 else f"{value:.3g}"
    text = str(value)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
