"""What all Plotly figures share."""

import html
from typing import Any

import plotly.graph_objects as go

from bioklust.report.palette import INK

PLOTLY_CONFIG: Any = {
    "showSendToCloud": False,  # that button uploads the data to Plotly
    "displaylogo": False,
    "responsive": True,
    "typesetMath": False,
    "toImageButtonOptions": {"scale": 3, "filename": "bioklust"},
}
AXIS = {"gridcolor": "#EEF0F2", "linecolor": "#ADB5BD", "zeroline": False, "automargin": True, "ticks": "outside"}


def plain(text: object) -> str:
    """Text that Plotly shows as it is: it would otherwise obey tags and fill in %{...}."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def figure(traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
    template = {
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "margin": {"l": 10, "r": 10, "t": 32, "b": 10},
        "xaxis": AXIS | {"title": {"standoff": 8, "font": {"size": 13}}},
        "yaxis": AXIS | {"title": {"standoff": 8, "font": {"size": 13}}},
        "legend": {"title": {"font": {"size": 13}}, "grouptitlefont": {"size": 13}},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "align": "left"},
        "modebar": {"color": "#6C757D", "activecolor": INK, "bgcolor": "white"},
    }
    # Validation would copy every array and take longer than all else; the tests run it instead.
    return go.Figure({"data": traces, "layout": {"template": {"layout": template}, **layout}}, _validate=False)
