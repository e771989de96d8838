"""A result built by hand, with every kind of panel, so that tests know what each record should show."""

import numpy as np
import pandas as pd

from bioklust.inputs.dataset import Sequences
from bioklust.panels import Chart, Map, Panel
from bioklust.result import KeyFigure, Result, Run

MARKUP = '<a href="https://example.org">x</a> & %{x}'
GROUPS = ("bat", "cat", MARKUP)


def panels(groups):
    groups = list(groups)
    curve = pd.DataFrame({"False": [0, 0.2, 1] * len(groups), "True": [0, 0.9, 1] * len(groups)})
    curve["group"] = np.repeat(groups, 3)
    sizes = pd.DataFrame({"group": groups, "Size": range(1, len(groups) + 1), "Spread": 0.5})
    matrix = pd.DataFrame(np.eye(len(groups), dtype=int), groups, groups).reset_index(names="Given")
    lineages = pd.DataFrame({"Lineage": ["A;B;C", "A;B", "A;D;C", f"{MARKUP};E"], "Count": [3, 2, 1, 4]})
    markers = pd.DataFrame({"group": groups[:1], "marker": ["AAACCC"], "Effect": [2.5]})
    return [
        Panel("likely", "shortlists", "Most likely", "Test these.", pd.DataFrame({"id": ["r5", "r2"], "Rank": [1, 2]})),
        Panel(
            "roc", "evaluation", "ROC curves", "Higher is better.", curve, Chart("line", "False", "True", "group", True)
        ),
        Panel("confusion", "evaluation", "Confusion", "Rows.", matrix, Chart("heatmap", "Called", "Given"), False),
        Panel("sizes", "groups", "Sizes", "Records in each.", sizes, Chart("bar", "group", "Size", "group")),
        Panel("spread", "groups", "Spread", "Tight or not.", sizes, Chart("scatter", "Size", "Spread", "group"), False),
        Panel("calls", "groups", "Calls", "By rank.", lineages, Chart("sunburst", "Lineage", "Count"), False),
        Panel("markers", "markers", "Markers", "Words that mark a group.", markers),
        Panel("tried", "search", "Settings tried", "Scores.", sizes, Chart("histogram", "Size", colour="group"), False),
    ]


def built_result(records=60, groups=GROUPS):
    """Record i is in group i % len(groups), which lies at 10 times that on PC1. The first sixth came labelled."""
    random = np.random.default_rng(0)
    rows = np.arange(records)
    labels = np.array(groups, dtype=object)[rows % len(groups)]
    coordinates = random.normal(size=(records, 4))
    coordinates[:, 0] += 10 * (rows % len(groups))
    predictions = pd.DataFrame(
        {
            "id": [f"r{row}" for row in rows],
            "description": [MARKUP, *[""] * (records - 1)],
            "given_label": np.where(rows < records // 6, labels, ""),
            "label": labels,
            "predicted_label": labels,
            "confidence": random.permutation(records) / records,
        }
    )
    run = Run(
        method="kmeans",
        parameters={"k_min": 4},
        settings={},
        seed=0,
        map="pca",
        inputs=[],
        versions={},
        notices=[f"A notice about {MARKUP}"],
        evaluation={"accuracy": 0.9},
        timings={},
        headline="The records fall into groups.",
        key_figures=[KeyFigure(title="Held-out accuracy", value="90%", help="On labels that were hidden.")],
        description="What was done.",
        citations=[],
    )
    scree = pd.DataFrame({"Axis": ["PC1", "PC2"], "Share": [0.5, 0.2]})
    pca = Map("pca", "PCA", coordinates, ["PC1", "PC2", "PC3", "PC4"], [0.5, 0.2, 0.1, 0.05], "Near is alike.")
    pca.panels.append(Panel("scree", "map", "Scree plot", "Shares.", scree, Chart("bar", "Axis", "Share"), False))
    return Result(
        run,
        predictions,
        pd.DataFrame({"site": np.where(rows % 2, "north", "south"), "pH": (rows % 50 / 10).astype(str)}),
        panels(groups[:50]),
        {"pca": pca},
        (rows[:, None] + [3, 6]) % records,
        np.tile([0.9, 0.8], (records, 1)),
        Sequences.of(["TAAACCCTATATGGGTTTAT"] * records, "nucleotide"),
    )
