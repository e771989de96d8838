"""One record: what is known of it, its nearest neighbours, and where its group's markers lie along it."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Input, Output, dcc, html
from django.http import HttpRequest

from analyses.bundles import load_result
from analyses.dashboard.app import callback
from analyses.dashboard.controls import aria
from analyses.models import Analysis
from bioklust.inputs.dataset import Sequences
from bioklust.report.columns import column_title, record_table
from bioklust.report.palette import COLOURS, short_names
from bioklust.result import Result

MOST_MARKERS = 8
POSITIONS_LISTED = 4
TRACK_STEPS = 200
COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")
PROMPT = html.P("Click a point, or an id in a table, to see that record here.", className="text-body-secondary mb-0")


def details_card() -> html.Section:
    body = html.Div(PROMPT, id="details", className="card-body", tabIndex=-1)
    return html.Section([body, dcc.Store(id="focus")], className="card mb-3", **aria(label="Record details"))


def focused_row(result: Result, focus: dict[str, Any] | None) -> int | None:
    """The map names a record by its row, and a table by its id."""
    if not focus:
        return None
    if "row" in focus:
        return focus["row"] if focus["row"] in range(len(result.predictions)) else None
    rows = np.flatnonzero(np.asarray(result.predictions["id"]) == focus.get("id"))
    return int(rows[0]) if len(rows) else None


@callback(Output("details", "children"), Input("focus", "data"), prevent_initial_call=True)
def details(request: HttpRequest, analysis: Analysis, focus: dict[str, Any] | None) -> Any:
    result = load_result(analysis)
    row = focused_row(result, focus)
    if row is None:
        return PROMPT
    record = record_table(result).iloc[row]
    facts = [(column_title(result, name), _text(value)) for name, value in record.drop(["id", "description"]).items()]
    if isinstance(result.records, Sequences):
        unit = "bases" if result.records.alphabet == "nucleotide" else "residues"
        facts.append(("Length", f"{len(result.records.record(row)):,} {unit}"))
    return [
        html.H3(record["id"], className="h6 mb-1"),
        html.P(record["description"], className="small text-body-secondary mb-2"),
        html.Dl([part for title, text in facts if text for part in (html.Dt(title), html.Dd(text))], className="facts"),
        *_neighbours(result, row),
        *_markers(result, row),
    ]


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.4g}" if isinstance(value, float | np.floating) and value % 1 else str(value)


def _neighbours(result: Result, row: int) -> list[Any]:
    lines = []
    for neighbour, similarity in zip(result.neighbours[row], result.similarities[row], strict=True):
        if neighbour >= 0:
            record = result.predictions.iloc[neighbour]
            [group] = short_names([_text(record["label"])], 60)
            group += " (known)" if _text(record["given_label"]) else ""
            link = html.Button(record["id"], type="button", className="record-link")
            lines.append(
                html.Tr([html.Td(link), html.Td(group), html.Td(f"{similarity:.3f}", className="text-nowrap")])
            )
    if not lines:
        return []
    titles = ["Record", column_title(result, "label"), "Likeness"]
    head = html.Thead(html.Tr([html.Th(title, className="text-nowrap") for title in titles]))
    rows = html.Table([head, html.Tbody(lines)], id="neighbours", className="table table-sm small")
    return [html.H4("Nearest neighbours", className="h6"), rows]


def marker_positions(records: Sequences, row: int, marker: str) -> tuple[list[int], list[int]]:
    """Where a k-mer starts, from 1: on the record as given, and as its reverse complement."""
    letters, word = records.record(row).tobytes(), marker.encode()
    if records.alphabet != "nucleotide":
        return _starts(letters, word), []
    letters, word = letters.replace(b"U", b"T"), word.replace(b"U", b"T")
    opposite = word.translate(COMPLEMENT)[::-1]
    return _starts(letters, word), _starts(letters, opposite) if opposite != word else []


def _starts(letters: bytes, word: bytes) -> list[int]:
    starts = [0]
    while start := letters.find(word, starts[-1]) + 1:
        starts.append(start)
    return starts[1:]


def _markers(result: Result, row: int) -> list[Any]:
    panel = next((panel for panel in result.panels if panel.name == "markers"), None)
    if panel is None or not isinstance(result.records, Sequences):
        return []
    markers = panel.table.loc[panel.table["group"] == result.predictions["label"].iloc[row], "marker"]
    if markers.empty:
        return []
    strands = " Marks below the line are on the reverse strand." * (result.records.alphabet == "nucleotide")
    return [
        html.H4("Its group's markers", className="h6 mb-1"),
        html.P(f"Each line is this record, from start to end.{strands}", className="small text-body-secondary mb-2"),
        html.Div([_track(result.records, row, marker) for marker in markers[:MOST_MARKERS]], id="marker-tracks"),
    ]


def _track(records: Sequences, row: int, marker: str) -> html.Div:
    forward, reverse = marker_positions(records, row, marker)
    starts = sorted(forward + reverse)
    where = "at " + ", ".join(map(str, starts[:POSITIONS_LISTED])) if starts else "absent"
    if len(starts) > POSITIONS_LISTED:
        where += f" and {len(starts) - POSITIONS_LISTED:,} more"
    length = len(records.record(row))
    marks = [
        f"linear-gradient({colour} 0 0) {100 * step / TRACK_STEPS}% {side} / 2px 50% no-repeat"
        for found, colour, side in ((forward, COLOURS[0], "top"), (reverse, COLOURS[5], "bottom"))
        for step in {start * TRACK_STEPS // length for start in found}
    ]
    caption = html.Div(
        [html.Code(marker, className="text-body"), " ", html.Span(where, className="text-body-secondary")]
    )
    return html.Div(
        [caption, html.Div(className="track", style={"background": ", ".join(marks)})], className="small mb-1"
    )
