"""A panel's chart."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bioklust.panels import Chart, Panel
from bioklust.report.columns import has_numeric_labels
from bioklust.report.palette import COLOURS, MOST_GROUPS, OTHER, SHAPES, Style, group_styles, short_names, styles
from bioklust.report.plotly_style import figure, plain
from bioklust.result import Result

Traces = list[dict[str, Any]]
Parts = tuple[Traces, dict[str, Any]]  # traces and layout
DASHES = dict(zip(SHAPES, ["solid", "dash", "dot", "dashdot", "longdash"], strict=True))
MOST_SVG_POINTS = 2_000  # a browser allows only a few WebGL figures on a page, so small ones do without
MOST_TICKS = 45


def panel_figure(panel: Panel, result: Result | None) -> go.Figure:
    """The figure of a panel that has a chart. Groups keep the colours that they have on the result's map."""
    table, chart = panel.table, panel.chart
    assert chart is not None
    groups = group_styles(result) if result and chart.colour and not has_numeric_labels(result) else {}
    traces, layout = KINDS[chart.kind](table, chart, groups)
    if chart.diagonal and len(table):
        values = table[[chart.x, chart.y]].to_numpy(float)
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        line = {"color": "#ADB5BD", "dash": "dot", "width": 1}
        ends = {"x0": low, "y0": low, "x1": high, "y1": high}
        layout["shapes"] = [{"type": "line", "line": line, "layer": "below", **ends}]
    above = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}  # a few names there leave a phone its width
    legend = {"title": {"text": plain(chart.colour)}} | (above if len(traces) <= 4 else {})
    return figure(traces, **layout, showlegend=bool(chart.colour) and len(traces) > 1, legend=legend)


def _series(
    table: pd.DataFrame, chart: Chart, groups: dict[str, Style]
) -> Iterator[tuple[dict[str, Any], Style, pd.DataFrame]]:
    """For each value of the chart's colour: the start of its trace, its style and its rows."""
    hover = f"{plain(chart.x)}: %{{x}}<br>{plain(chart.y or 'Count')}: %{{y}}<extra></extra>"
    if not chart.colour:
        yield {"hovertemplate": hover}, Style(COLOURS[0]), table
        return
    values = table[chart.colour].fillna("").astype(str)
    counts = values.value_counts()
    are_groups = counts.index.isin(list(groups))
    styled = groups if are_groups.all() or (chart.colour == "group" and len(groups) > MOST_GROUPS) else styles(counts)
    names = [name for name in styled if name in counts]
    for name, short in zip(names, short_names(names), strict=True):
        trace = {"name": plain(short or "no value"), "hovertemplate": f"<b>{plain(name)}</b><br>{hover}"}
        yield trace, styled[name], table[values == name]
    # Lines of different series must not be joined, so those too rare for a style are left to the table.
    if len(names) < len(counts) and chart.kind != "line":
        others = {"name": f"{len(counts) - len(names):,} others", "hovertemplate": hover}
        yield others, OTHER, table[~values.isin(names)]


def _values(column: pd.Series) -> Any:
    return column.to_numpy(float, na_value=np.nan) if _is_number(column) else [plain(value) for value in column]


def _is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


def _axis(title: str, column: pd.Series | None = None) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": plain(title)}}
    if column is None or column.empty:
        return axis
    if _is_number(column):
        few_integers = pd.api.types.is_integer_dtype(column) and column.max() - column.min() <= 12
        return axis | ({"dtick": 1} if few_integers else {})
    # Left to itself, Plotly reads the labels "1" and "2020-01" as a number and a date.
    names = [str(name) for name in column.unique()]
    step = -(-len(names) // MOST_TICKS)
    return axis | {
        "type": "category",
        "categoryarray": [plain(name) for name in names],
        "labelalias": {plain(name): plain(short) for name, short in zip(names, short_names(names, 24), strict=True)},
        "tickmode": "linear" if step == 1 else "auto",
        "showgrid": False,
        "tickfont": {"size": 13 if len(names) <= 16 else 10},
    }


def _xy(table: pd.DataFrame, chart: Chart) -> dict[str, Any]:
    return {"x": _values(table[chart.x]), "y": _values(table[chart.y])}


def _axes(table: pd.DataFrame, chart: Chart) -> dict[str, Any]:
    return {"xaxis": _axis(chart.x, table[chart.x]), "yaxis": _axis(chart.y, table[chart.y])}


def _bar(table: pd.DataFrame, chart: Chart, groups: dict[str, Style]) -> Parts:
    lying = _is_number(table[chart.x]) and not _is_number(table[chart.y])
    traces = [
        trace | _xy(rows, chart) | {"type": "bar", "orientation": "h" if lying else "v", "marker": {"color": colour}}
        for trace, (colour, _), rows in _series(table, chart, groups)
    ]
    layout = _axes(table, chart)
    if lying:
        layout["yaxis"]["autorange"] = "reversed"
    side_by_side = table[chart.y if lying else chart.x].duplicated().any()
    return traces, layout | {"barmode": "group" if side_by_side else "relative"}


def _line(table: pd.DataFrame, chart: Chart, groups: dict[str, Style]) -> Parts:
    traces = [
        trace
        | _xy(rows, chart)
        | {
            "type": "scatter",
            "mode": "lines+markers" if len(rows) <= 20 and not chart.diagonal else "lines",
            "line": {"color": style.colour, "dash": DASHES[style.shape]},
        }
        for trace, style, rows in _series(table, chart, groups)
    ]
    return traces, _axes(table, chart)


def _scatter(table: pd.DataFrame, chart: Chart, groups: dict[str, Style]) -> Parts:
    small = len(table) <= MOST_SVG_POINTS
    traces = []
    for trace, style, rows in _series(table, chart, groups):
        marker = {"color": style.colour, "symbol": style.shape, "size": 8 if small else 4, "opacity": 0.75}
        trace |= _xy(rows, chart) | {"type": "scatter" if small else "scattergl", "mode": "markers", "marker": marker}
        # A first column that is not plotted, such as `id`, names the points.
        if small and table.columns[0] not in (chart.x, chart.y, chart.colour):
            trace["text"] = [plain(name) for name in rows.iloc[:, 0]]
            trace["hovertemplate"] = "%{text}<br>" + trace["hovertemplate"]
        traces.append(trace)
    return traces, _axes(table, chart)


def _histogram(table: pd.DataFrame, chart: Chart, groups: dict[str, Style]) -> Parts:
    """Binned here, so that the figure's size does not grow with the table's."""
    table = table[np.isfinite(table[chart.x].to_numpy(float, na_value=np.nan))]
    edges = np.histogram_bin_edges(table[chart.x], int(np.clip(np.sqrt(len(table)), 10, 50)))
    bins = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "width": float(edges[1] - edges[0])}
    traces = [
        trace | bins | {"y": np.histogram(rows[chart.x], edges)[0], "marker": {"color": style.colour, "opacity": 0.7}}
        for trace, style, rows in _series(table, chart, groups)
    ]
    return traces, {"xaxis": _axis(chart.x), "yaxis": _axis(chart.y or "Count"), "barmode": "overlay"}


def _heatmap(table: pd.DataFrame, chart: Chart, groups: dict[str, Style]) -> Parts:
    across, down = table.columns[1:].to_series().astype(str), table.iloc[:, 0].astype(str)
    cells = table.iloc[:, 1:].to_numpy(np.float32, na_value=np.nan)
    signed = bool((cells < 0).any())
    trace = {
        "type": "heatmap",
        "x": _values(across),
        "y": _values(down),
        "z": cells,
        "colorscale": [[0, "#B35806"], [0.5, "#FFFFFF"], [1, "#08519C"]]
        if signed
        else [[0, "#F7FBFF"], [1, "#08519C"]],
        "colorbar": {"title": {"text": plain(chart.colour), "side": "right"}, "thickness": 14, "outlinewidth": 0},
        "hovertemplate": f"{plain(chart.y)}: %{{y}}<br>{plain(chart.x)}: %{{x}}<br>%{{z:.6~g}}<extra></extra>",
    }
    if signed:
        trace["zmid"] = 0
    if max(cells.shape) <= 15:
        trace["texttemplate"] = "%{z:,d}" if (np.nan_to_num(cells) % 1 == 0).all() else "%{z:.2~f}"
    return [trace], {"xaxis": _axis(chart.x, across), "yaxis": _axis(chart.y, down) | {"autorange": "reversed"}}


def _sunburst(table: pd.DataFrame, chart: Chart, groups: dict[str, Style]) -> Parts:
    totals: Counter[tuple[str, ...]] = Counter()
    for lineage, count in zip(table[chart.x].astype(str), table[chart.y], strict=True):
        ranks = tuple(lineage.split(";"))
        for depth in range(1, len(ranks) + 1):
            totals[ranks[:depth]] += count
    ids = {ranks: f"n{number}" for number, ranks in enumerate(totals)}
    trace = {
        "type": "sunburst",
        "ids": list(ids.values()),
        "parents": [ids.get(ranks[:-1], "") for ranks in totals],
        "labels": [plain(ranks[-1].strip() or "unnamed") for ranks in totals],
        "values": list(totals.values()),
        "branchvalues": "total",
        "maxdepth": 4,
        "hovertemplate": "%{label}<br>%{value:,} (%{percentRoot:.1%})<extra></extra>",
    }
    return [trace], {"sunburstcolorway": list(COLOURS)}


KINDS: dict[str, Callable[[pd.DataFrame, Chart, dict[str, Style]], Parts]] = {
    "bar": _bar,
    "line": _line,
    "scatter": _scatter,
    "histogram": _histogram,
    "heatmap": _heatmap,
    "sunburst": _sunburst,
}
