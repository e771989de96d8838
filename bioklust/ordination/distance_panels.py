"""The clustered heat map of distances, and the whole matrix as a download."""

import numpy as np
import pandas as pd

from bioklust.ordination.base import Canvas
from bioklust.ordination.landmarks import Landmarks
from bioklust.panels import Chart, Panel

MOST_IN_HEAT_MAP = 120
SAVED_UNASKED = 1000


def distance_panels(map_name: str, canvas: Canvas, landmarks: Landmarks, matrix: np.ndarray) -> list[Panel]:
    panels = [_heat_map(map_name, canvas, landmarks, matrix)]
    usable = np.flatnonzero(canvas.study.distinct.of_row >= 0)
    asked = canvas.options.distance_matrix
    if landmarks.are_all and (len(usable) <= SAVED_UNASKED if asked is None else asked):
        help = f"{landmarks.title}, between every two usable records. QIIME 2, scikit-bio and R read this file."
        table = _square(matrix, canvas.study.distinct.of_row[usable], canvas.predictions["id"].iloc[usable].tolist())
        name = f"{map_name}-distance-matrix"
        panels.append(Panel(name, "map", "Distance matrix", help, table, download=f"{name}.tsv"))
    return panels


def _heat_map(map_name: str, canvas: Canvas, landmarks: Landmarks, matrix: np.ndarray) -> Panel:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    records = canvas.predictions.iloc[canvas.study.distinct.first_row[landmarks.rows]].reset_index(drop=True)
    # Each group gets a few places before chance fills the rest, so that a small one is not lost.
    turn = records.groupby("label").cumcount().to_numpy()
    shown = np.sort(np.argsort(np.minimum(turn, 3), kind="stable")[:MOST_IN_HEAT_MAP])
    if len(shown) > 2:
        tree = linkage(squareform(matrix[np.ix_(shown, shown)]), "average", optimal_ordering=True)
        shown = shown[leaves_list(tree)]
    names = [
        f"{label.rpartition(';')[2].strip()}: {name}" for label, name in records[["label", "id"]].to_numpy()[shown]
    ]
    help = (
        f"{landmarks.title}, in the order of an average-linkage tree. Pale squares on the diagonal are sets of like "
        "records, each named by its group and id."
    )
    if len(shown) < len(canvas.study.distinct):
        help += f" These are {len(shown)} of the {len(canvas.study.distinct):,} distinct records."
    chart = Chart("heatmap", "record", "record", "distance")
    table = _square(matrix, shown, names).round(4)
    return Panel(f"{map_name}-heat-map", "map", "Clustered distances", help, table, chart, show_table=False)


def _square(matrix: np.ndarray, rows: np.ndarray, names: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(matrix[np.ix_(rows, rows)], columns=names, copy=False)
    table.insert(0, "", names, allow_duplicates=True)
    return table
