"""How analyses of the same records differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bioklust.errors import InputError
from bioklust.panels import Chart, Panel
from bioklust.report.columns import has_numeric_labels, known_rows, numbers
from bioklust.report.palette import COLOURS, FIXED, MOST_GROUPS, cut_lineage, natural_order
from bioklust.result import KeyFigure, Result

MOST_SPLIT_CHARTS = 12


@dataclass(frozen=True)
class Comparison:
    agreement: float  # the share of records in the same group; for a numeric response, the correlation
    headline: str
    key_figures: list[KeyFigure]
    panels: list[Panel]


def compare(first: Result, second: Result) -> Comparison:
    """Records are matched by id. Those that only one analysis holds are left out."""
    theirs = pd.Index(second.predictions["id"]).get_indexer(first.predictions["id"])
    ours = np.flatnonzero(theirs >= 0)
    theirs = theirs[ours]
    if not len(ours):
        raise InputError("These analyses have no record in common. Compare two analyses of the same dataset.")
    if has_numeric_labels(first) != has_numeric_labels(second):
        raise InputError("One analysis predicts numbers and the other groups. Compare two of the same kind.")

    def answers(result: Result) -> np.ndarray:
        values = numbers(result, "label")
        return np.asarray(result.predictions["label"]) if values is None else values

    table = pd.DataFrame(
        {
            "id": np.asarray(first.predictions["id"])[ours],
            "First": answers(first)[ours],
            "Second": answers(second)[theirs],
        }
    )
    predicted = ~known_rows(first)[ours] & ~known_rows(second)[theirs]
    if has_numeric_labels(first):
        return _compare_numbers(table[predicted] if predicted.any() else table, bool(predicted.any()))
    for name, result, rows in (("first", first, ours), ("second", second, theirs)):
        if "confidence" in result.predictions:
            table[f"Confidence in {name}"] = result.predictions["confidence"].to_numpy()[rows]
    return _compare_groups(table, predicted, _meaningful(first), _meaningful(second))


def adjusted_rand_index(counts: np.ndarray) -> float:
    """From a cross-table (Hubert and Arabie 1985). scikit-learn's would cost a web process two seconds to import."""

    def pairs(sizes: np.ndarray) -> float:
        return float((sizes * (sizes - 1.0) / 2).sum())

    across, down = pairs(counts.sum(axis=0)), pairs(counts.sum(axis=1))
    expected = across * down / max(pairs(counts.sum()), 1)
    most = (across + down) / 2
    return 1.0 if most == expected else (pairs(counts) - expected) / (most - expected)


def _meaningful(result: Result) -> set[str]:
    """Names that come from the user's labels. Any other is a cluster's number, which means nothing elsewhere."""
    given = result.predictions["given_label"].unique()
    return {cut_lineage(label, ranks + 1) for label in given for ranks in range(label.count(";") + 1)} | set(FIXED)


def _partners(counts: pd.DataFrame, ours: set[str], theirs: set[str]) -> dict[str, str]:
    """For each group of the second analysis, the group of the first that it stands for, if any."""
    from scipy.optimize import linear_sum_assignment

    partners = {name: name for name in ours & theirs}
    rest = counts.loc[~counts.index.isin([*partners]), ~counts.columns.isin([*partners])]
    overlap = np.where(np.outer(rest.index.isin(ours), rest.columns.isin(theirs)), 0, rest)
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return partners | {rest.columns[column]: rest.index[row] for row, column in pairs if overlap[row, column]}


def _compare_groups(table: pd.DataFrame, predicted: np.ndarray, ours: set[str], theirs: set[str]) -> Comparison:
    counts = table.groupby(["First", "Second"]).size().unstack(fill_value=0)
    partners = _partners(counts, ours, theirs)
    same = (table["Second"].map(partners) == table["First"]).to_numpy()
    headline = f"{same.sum():,} of {len(same):,} records are in the same group in both; {(~same).sum():,} changed."
    pairing = "Clusters that no label names are paired by their members, not by their numbers."
    figures = [KeyFigure(title="Agreement", value=f"{same.mean():.1%}", help=pairing)]
    if predicted.any() and not predicted.all():
        counted = f"Among the {predicted.sum():,} records that had no label in either analysis."
        figures.append(KeyFigure(title="Agreement of predictions", value=f"{same[predicted].mean():.1%}", help=counted))
    index = adjusted_rand_index(counts.to_numpy())
    scale = "1 when the groups are the same, whatever their names; near 0 when they are unrelated."
    figures.append(KeyFigure(title="Adjusted Rand index", value=f"{index:.2f}", help=scale))

    down = sorted(counts.sum(axis=1).nlargest(MOST_GROUPS).index, key=natural_order)
    place = {name: down.index(partner) for name, partner in partners.items() if partner in down}
    across = sorted(counts.sum().nlargest(MOST_GROUPS).index, key=lambda name: place.get(name, len(down)))
    cross = counts.loc[down, across].reset_index(names="First analysis", allow_duplicates=True)
    reading = "Each cell counts the records in that row's group of the first and that column's group of the second."
    if max(counts.shape) > MOST_GROUPS:
        reading += f" Only the {MOST_GROUPS} largest groups of each are shown."
    chart = Chart("heatmap", "Second analysis", "First analysis", "Records")
    changed = "The analyses disagree on these, so trust their groups least."
    panels = [
        Panel("cross-table", "groups", "Cross-table", reading, cross, chart, show_table=False),
        Panel("changed", "groups", "Records that changed", changed, table[~same]),
    ]
    return Comparison(float(same.mean()), headline, figures, panels)


def _compare_numbers(table: pd.DataFrame, predicted: bool) -> Comparison:
    table = table.assign(Difference=table["Second"] - table["First"])
    varies = table["First"].nunique() > 1 and table["Second"].nunique() > 1
    correlation = table["First"].corr(table["Second"]) if varies else float("nan")
    gap = table["Difference"].abs().mean()
    what = "predicted values" if predicted else "values, each known to one analysis or both,"
    figures = [KeyFigure(title="Mean difference", value=f"{gap:.3g}", help="Whichever way it goes.")]
    if varies:
        figures.append(KeyFigure(title="Correlation", value=f"{correlation:.3f}", help="1 when they rise together."))
    reading = "Points on the diagonal have the same value in both. The table starts with the largest differences."
    table = table.sort_values("Difference", key=abs, ascending=False)
    panel = Panel("changed", "groups", "Values", reading, table, Chart("scatter", "First", "Second", diagonal=True))
    return Comparison(correlation, f"The {len(table):,} {what} differ by {gap:.3g} on average.", figures, [panel])


def overlays(results: Mapping[str, Result]) -> list[Panel]:
    """Each line chart that two or more of the named results have, with their lines drawn together."""
    shared: dict[tuple[str, str, str], dict[str, Panel]] = {}
    for name, result in results.items():
        for panel in result.panels:
            if panel.chart and panel.chart.kind == "line":
                shared.setdefault((panel.name, panel.chart.x, panel.chart.y), {})[name] = panel
    return [overlay for panels in shared.values() if len(panels) > 1 for overlay in _overlay(panels)]


def _overlay(panels: dict[str, Panel]) -> list[Panel]:
    """One chart if each line can have its own colour, and otherwise a chart for each series."""
    tables = []
    for name, panel in panels.items():
        assert panel.chart is not None
        chart = replace(panel.chart, colour="Analysis")
        series = panel.table[panel.chart.colour].astype(str) if panel.chart.colour else ""
        tables.append(panel.table[[chart.x, chart.y]].assign(Analysis=name, Series=series))
    table = pd.concat(tables, ignore_index=True)
    together = replace(panel, table=table, chart=chart, show_table=False)
    sharing = table.groupby("Series")["Analysis"].nunique()
    if len(sharing) == 1:
        return [together]
    if sharing.sum() <= len(COLOURS) or sharing.max() == 1:
        return [replace(together, table=table.assign(Analysis=table["Analysis"] + ": " + table["Series"]))]
    shown = sharing.nlargest(MOST_SPLIT_CHARTS).index
    cut = f" Of {len(sharing)} such charts, {len(shown)} are shown." if len(shown) < len(sharing) else ""
    return [
        replace(
            together,
            name=f"{panel.name}-{number}",
            title=f"{panel.title}: {series}",
            help=panel.help + cut,
            table=table[table["Series"] == series],
        )
        for number, series in enumerate(shown)
    ]
