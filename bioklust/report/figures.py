"""The Plotly figures, built once for the dashboard and the report."""

from bioklust.report.map_figure import map_figure
from bioklust.report.map_view import MapView
from bioklust.report.panel_figure import panel_figure
from bioklust.report.plotly_style import PLOTLY_CONFIG

__all__ = ["PLOTLY_CONFIG", "MapView", "map_figure", "panel_figure"]
