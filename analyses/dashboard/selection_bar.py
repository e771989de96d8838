"""What can be done with the selected records: download them, or label them and run again."""

from collections import Counter
from typing import Any

from dash import Input, Output, State, dcc, html
from django.http import HttpRequest
from django.urls import reverse
from pydantic import TypeAdapter

from analyses.bundles import load_result
from analyses.dashboard import controls
from analyses.dashboard.app import callback, in_browser
from analyses.dashboard.record_table import search_box
from analyses.dashboard.selection import Frozen, Selection
from analyses.models import Analysis
from bioklust.inputs.dataset import Sequences
from bioklust.report.columns import has_numeric_labels
from bioklust.report.palette import FIXED, natural_order
from bioklust.result import Result

MOST_SUGGESTIONS = 500


class Labelling(Frozen):
    selection: Selection
    label: str


LABELLINGS = TypeAdapter(list[Labelling])


def new_labels(analysis: Analysis, labellings: list[Labelling]) -> dict[str, str]:
    """By record id. Where two labellings overlap, the later wins."""
    ids = load_result(analysis).predictions["id"]
    return {
        record: one.label.strip()
        for one in labellings
        if one.label.strip() and not one.selection.is_empty
        for record in ids[one.selection.chosen(analysis)].tolist()
    }


def selection_bar(request: HttpRequest, analysis: Analysis, result: Result) -> html.Div:
    formats = ["fasta", "csv"] if isinstance(result.records, Sequences) else ["csv"]
    downloads = [
        controls.hidden("selection", id="selection-to-download"),
        html.Span("Download", className="small text-body-secondary"),
        *[controls.button(name.upper(), name="format", value=name) for name in formats],
    ]
    action = reverse("dashboard-records", args=[analysis.pk])
    return html.Div(
        [
            search_box(),
            html.Span(id="selected-count", role="status", className="small fw-semibold"),
            controls.button("Clear", "link", id="clear", hidden=True),
            controls.post_form(
                request, action, downloads, id="download", className="d-flex align-items-center gap-2 ms-auto"
            ),
        ],
        className="d-flex flex-wrap align-items-center gap-2 mb-2",
    )


def label_form(request: HttpRequest, analysis: Analysis, result: Result) -> html.Form:
    groups = [] if has_numeric_labels(result) else result.predictions["label"].value_counts().index[:MOST_SUGGESTIONS]
    suggestions = [html.Option(value=name) for name in sorted(groups, key=natural_order) if name not in FIXED]
    row = [
        html.Label("Label the selected records", htmlFor="new-label", className="small"),
        html.Div(
            dcc.Input(id="new-label", name="label", value="", list="labels", autoComplete="off"), className="new-label"
        ),
        controls.button("Label and re-run", "primary", id="rerun", disabled=True),
        controls.button("Keep and label others", id="keep-label", type="button", disabled=True),
    ]
    advice = "Select records on the map, by search or by ticking them. This starts a new analysis; the original stays."
    kept = [html.Span(id="kept-summary"), controls.button("Discard", "link", id="discard", type="button")]
    children = [
        html.Div(row, className="d-flex flex-wrap align-items-center gap-2"),
        html.Div(html.P(kept, id="kept", hidden=True, className="small mb-0"), role="status"),
        html.P(advice, className="small text-body-secondary mt-1 mb-0"),
        html.Datalist(suggestions, id="labels"),
        controls.hidden("selection", id="selection-to-label"),
        controls.hidden("kept", id="kept-labels", value="[]"),
    ]
    return controls.post_form(request, reverse("dashboard-relabel", args=[analysis.pk]), children, className="mt-3")


@callback(Output("selected-count", "children"), Output("clear", "hidden"), Input("selection", "data"))
def count_selected(request: HttpRequest, analysis: Analysis, picked: dict[str, Any]) -> tuple[str, bool]:
    selection = Selection(**picked)
    chosen = selection.chosen(analysis)
    if selection.is_empty:
        streamed = load_result(analysis).run.streamed
        return f"A sample: {len(chosen):,} of {streamed:,}" if streamed else f"All {len(chosen):,} records", True
    return f"{chosen.sum():,} of {len(chosen):,} {'ticked' if selection.ticked else 'selected'}", False


@callback(
    Output("kept-summary", "children"),
    Output("kept", "hidden"),
    Input("kept-labels", "value"),
    prevent_initial_call=True,
)
def summarise_kept(request: HttpRequest, analysis: Analysis, kept: str) -> tuple[str, bool]:
    counts = Counter(new_labels(analysis, LABELLINGS.validate_json(kept)).values())
    return "Kept for the re-run: " + ", ".join(f"{count:,} as “{label}”" for label, count in counts.items()), not counts


in_browser(
    "fillForms",
    Output("selection-to-download", "value"),
    Output("selection-to-label", "value"),
    Output("keep-label", "disabled"),
    Output("rerun", "disabled"),
    Input("selection", "data"),
    Input("new-label", "value"),
    Input("kept-labels", "value"),
)
in_browser(
    "keepLabel",
    Output("kept-labels", "value"),
    Output("new-label", "value"),
    Input("keep-label", "n_clicks"),
    Input("discard", "n_clicks"),
    State("selection", "data"),
    State("new-label", "value"),
    State("kept-labels", "value"),
    prevent_initial_call=True,
)
in_browser(
    "clear",
    Output("search", "value"),
    Input("clear", "n_clicks"),
    Input("keep-label", "n_clicks"),
    prevent_initial_call=True,
)
