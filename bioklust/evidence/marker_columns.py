"""The features of a table that mark each group."""

import numpy as np
import pandas as pd

from bioklust.evidence.findings import Findings
from bioklust.features.scaling import Filler
from bioklust.inputs.dataset import Measurements
from bioklust.panels import Panel, significant

_PER_GROUP = 8
_MOST_GROUPS = 50


def marker_columns(table: Measurements, groups: np.ndarray) -> Findings:
    sizes = pd.Series(groups).value_counts().sort_index().nlargest(_MOST_GROUPS)
    if len(sizes) < 2 or sizes.max() < 2:
        return Findings()
    filler = Filler(table, "none")
    values = filler(table)
    means = values.mean(axis=0)
    values = values - means
    totals, parts = np.array([values.sum(axis=0), (values**2).sum(axis=0)]), []
    for name, size in sizes[sizes > 1].items():
        members = values[groups == name]
        own = np.array([members.sum(axis=0), (members**2).sum(axis=0)])
        (mean, square), (other_mean, other_square) = own / size, (totals - own) / (len(groups) - size)
        variance = np.maximum(square - mean**2 + other_square - other_mean**2, 0) / 2
        effect = (mean - other_mean) / np.sqrt(variance + ((mean - other_mean) / 10) ** 2 + 1e-24 * means**2 + 1e-300)
        best = np.argsort(-np.abs(effect), kind="stable")[:_PER_GROUP]
        columns = {
            "marker": np.array(filler.names, object)[best],
            "effect size": effect[best].round(2),
            "mean in group": significant((mean + means)[best]),
            "mean in others": significant((other_mean + means)[best]),
        }
        parts.append(pd.DataFrame({"group": name, **columns}))
    help = (
        "The features in which each group differs most from the rest. Effect size is Cohen's d, up to 10: beyond 0.8 "
        "either way is large. They were picked after seeing the groups, so they describe the groups and do "
        "not prove them."
    )
    return Findings(panels=[Panel("markers", "markers", "Marker features", help, pd.concat(parts, ignore_index=True))])
