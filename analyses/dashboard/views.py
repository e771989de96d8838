"""The dashboard's downloads, and everything in it that writes. Unlike Dash callbacks, these are CSRF-protected."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any
from uuid import UUID

import numpy as np
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header, urlencode
from django.views.decorators.http import require_GET, require_POST

from analyses import bundles, reruns, services
from analyses.access import finished_analysis, visible_analysis
from analyses.bundles import load_result
from analyses.dashboard.app import refusing_bad_input
from analyses.dashboard.compare_page import compare_url
from analyses.dashboard.map_card import FORMATS, VIEWS
from analyses.dashboard.selection import Selection
from analyses.dashboard.selection_bar import LABELLINGS, Labelling, new_labels
from analyses.models import Analysis
from bioklust.bundle.fasta import fasta_records
from bioklust.bundle.tables import csv_bytes, panel_file
from bioklust.compare import compare
from bioklust.errors import BioKlustError, InputError
from bioklust.inputs.dataset import Sequences
from bioklust.report.columns import record_table
from bioklust.site.dash import allow_dash

View = Callable[..., HttpResponseBase]


def of_analysis(view: View) -> View:
    """Hands the view the analysis that the URL names, and shows a refusal on that analysis's page."""

    @wraps(view)
    def checked(request: HttpRequest, pk: UUID, **rest: Any) -> HttpResponseBase:
        analysis = finished_analysis(request, pk)
        with refusing_bad_input():
            try:
                return view(request, analysis, **rest)
            except BioKlustError as error:
                messages.error(request, str(error))
                return redirect(analysis)

    return checked


def _download(name: str, content_type: str, parts: Iterable[bytes]) -> HttpResponseBase:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(parts, content_type=content_type, headers=headers)


@require_GET
@of_analysis
def figure(request: HttpRequest, analysis: Analysis) -> HttpResponseBase:
    from bioklust.report.static_map import static_map  # Matplotlib is slow to import, and seldom wanted here

    result, view = load_result(analysis), VIEWS.validate_json(request.GET.get("view", ""))
    view.check(result)
    if (format := request.GET.get("format")) not in FORMATS:
        raise BadRequest("Unknown format.")
    return _download(f"map.{format}", FORMATS[format], [static_map(result, view, format)])


@require_POST  # a lasso's outline may not fit in a URL
@of_analysis
def records(request: HttpRequest, analysis: Analysis) -> HttpResponseBase:
    result = load_result(analysis)
    rows = np.flatnonzero(Selection.model_validate_json(request.POST.get("selection", "")).chosen(analysis))
    if request.POST.get("format") == "fasta" and isinstance(result.records, Sequences):
        return _download("records.fasta", "text/plain; charset=utf-8", fasta_records(result, rows))
    if request.POST.get("format") == "csv":
        return _download("records.csv", "text/csv; charset=utf-8", [csv_bytes(record_table(result).iloc[rows])])
    raise BadRequest("Unknown format.")


@require_GET
@of_analysis
def table(request: HttpRequest, analysis: Analysis, name: str) -> HttpResponseBase:
    """A panel of the result, of one of its maps (?map=) or of its comparison with another (?with=)."""
    result = load_result(analysis)
    panels = result.panels
    if chosen := result.maps.get(request.GET.get("map", "")):
        panels = chosen.panels
    elif "with" in request.GET:
        panels = compare(result, load_result(finished_analysis(request, request.GET["with"]))).panels
    for panel in panels:
        if panel.file_name == name:
            kind = "tab-separated-values" if name.endswith(".tsv") else "csv"
            is_sample = result.run.streamed and panel.covers_queries
            parts = bundles.member(analysis, f"tables/{name}") if is_sample else panel_file(panel)
            return _download(name, f"text/{kind}; charset=utf-8", parts)
    raise Http404


@require_POST
@of_analysis
def relabel(request: HttpRequest, analysis: Analysis) -> HttpResponseBase:
    selection = Selection.model_validate_json(request.POST.get("selection", ""))
    latest = Labelling(selection=selection, label=request.POST.get("label", ""))
    labels = new_labels(analysis, [*LABELLINGS.validate_json(request.POST.get("kept", "[]")), latest])
    if not labels:
        raise InputError("No record was labelled. Select some records, then type their label.")
    return redirect(reruns.relabel_and_rerun(request, analysis, labels))


@require_POST
@of_analysis
def add_map(request: HttpRequest, analysis: Analysis) -> HttpResponseBase:
    services.request_map(request, analysis, name := request.POST.get("map", ""))
    return redirect(f"{analysis.get_absolute_url()}?{urlencode({'map': name})}")


@require_POST
@of_analysis
def compare_methods(request: HttpRequest, analysis: Analysis) -> HttpResponseBase:
    others = reruns.compare_methods(request, analysis)
    return redirect(compare_url(analysis, others))


@require_GET
@allow_dash
@of_analysis
def comparison(request: HttpRequest, analysis: Analysis) -> HttpResponseBase:
    load_result(analysis)  # if it is lost, its own page says so
    others = [visible_analysis(request, pk) for pk in dict.fromkeys(request.GET.getlist("with"))]
    context = {
        "analysis": analysis,
        "others": [other for other in others if other != analysis],
        "may_refit": reruns.may_refit(request, analysis),
        "candidates": reruns.comparable_analyses(request, analysis),
    }
    return render(request, "dashboard/compare.html", context)
