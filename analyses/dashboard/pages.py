"""Fills the app with the page that the template named. Importing this registers every callback."""

from typing import Any

from dash import Input, Output
from django.http import HttpRequest

from analyses.dashboard.app import callback
from analyses.dashboard.compare_page import compare_page
from analyses.dashboard.result_page import result_page
from analyses.models import Analysis


@callback(Output("content", "children"), Input("page", "data"), prevent_initial_call=True)
def content(request: HttpRequest, analysis: Analysis, page: dict[str, Any]) -> list[Any]:
    return compare_page() if page.get("others") else result_page(request, analysis, page)
