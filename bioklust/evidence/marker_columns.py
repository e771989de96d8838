"""The features of a table that mark each group."""

import numpy as np
import pandas as pd

from bioklust.evidence.contrasts import MARKERS_PER_GROUP, contrasts
from bioklust.evidence.findings import Findings
from bioklust.features.scaling import Filler
from bioklust.inputs.dataset import Measurements
from bioklust.panels import Panel, significant


def marker_columns(table: Measurements, groups: np.ndarray) -> Findings:
    filler = Filler(table, "none")
    values = filler(table)
    means = values.mean(axis=0)
    values = values - means

    def sums(rows: np.ndarray) -> np.ndarray:
        members = values[rows]
        return np.array([members.sum(axis=0), (members**2).sum(axis=0)])

    parts = []
    for name, effect, (mean, _), (other_mean, _) in contrasts(groups, sums, 1e-24 * means**2 + 1e-300):
        best = np.argsort(-np.abs(effect), kind="stable")[:MARKERS_PER_GROUP]
        columns = {
            "marker": np.array(filler.names, object)[best],
            "effect size": effect[best].round(2),
            "mean in group": significant((mean + means)[best]),
            "mean in others": significant((other_mean + means)[best]),
        }
        parts.append(pd.DataFrame({"group": name, **columns}))
    if not parts:
        return Findings()
    help = (
        "The features in which each group differs most from the rest. Effect size is Cohen's d, up to 10: beyond 0.8 "
        "either way is large. They were picked after seeing the groups, so they describe the groups and do "
        "not prove them."
    )
    return Findings(panels=[Panel("markers", "markers", "Marker features", help, pd.concat(parts, ignore_index=True))])
