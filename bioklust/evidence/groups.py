"""How distinct and how stable each group is."""

import numpy as np
import pandas as pd

from bioklust.evidence.findings import Findings
from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.features.separation import silhouettes
from bioklust.inputs.wording import counted
from bioklust.methods.base import Method
from bioklust.panels import KeyFigure, Panel
from bioklust.result import UNASSIGNED

_KEPT_SHARE = 0.8
# Below this mean Jaccard index, Hennig (2007) takes a cluster to have dissolved.
_UNSTABLE = 0.6
_OVERLAPPING = 0.05


def stabilities(model: Method, features: Features, labels: Labels) -> pd.Series:
    """For each predicted group of the sample, the mean Jaccard index with its match when the method is refitted.

    Each refit has four fifths of the labels or, if there are none, of the records.
    """
    sample, rng = features.sample, np.random.default_rng(model.seed)
    too_few = len(sample) < 5 or (labels.names and labels.counts.max() < 2)
    if not model.refits or too_few:
        return pd.Series(dtype=float)
    groups, matches = model.predict(sample).predicted, []
    for _ in range(min(model.refits, 10 if len(sample) <= 500 else 4)):
        again = model.for_refit()
        if labels.names:
            shuffled = rng.permutation(labels.known)
            spare = np.delete(shuffled, np.unique(labels.codes[shuffled], return_index=True)[1])  # each class keeps one
            again.fit(features, labels.hiding(spare[: max(1, round((1 - _KEPT_SHARE) * len(shuffled)))]))
            matches.append(_jaccard(groups, again.predict(sample).predicted))
        else:
            rows = np.sort(
                rng.permutation(len(sample))[: max(round(_KEPT_SHARE * len(sample)), model.resolved()["clusters"])]
            )
            part = sample.part(rows)
            again.fit(part, labels.take(rows))
            matches.append(_jaccard(groups[rows], again.predict(part).predicted))
    return pd.concat(matches, axis=1).mean(axis=1)


def _jaccard(before: np.ndarray, after: np.ndarray) -> pd.Series:
    pairs = pd.DataFrame({"before": before, "after": after}).value_counts().rename("shared").reset_index()
    either = (
        pairs.groupby("before").shared.transform("sum") + pairs.groupby("after").shared.transform("sum") - pairs.shared
    )
    return (pairs.shared / either).groupby(pairs.before).max()


def group_findings(
    predictions: pd.DataFrame, groups: np.ndarray, similarity: np.ndarray, stability: pd.Series, noun: str
) -> Findings:
    """`groups` and `similarity` are those of the sample."""
    widths = silhouettes(similarity, groups)
    by_label = predictions.groupby("label")
    table = pd.DataFrame(
        {"records": by_label.size(), "labelled": (predictions.given_label != "").groupby(predictions.label).sum()}
    )
    table["mean confidence"] = by_label.confidence.mean()
    number = len(set(groups))
    found = Findings(
        key_figures=[KeyFigure(title="Groups", value=f"{number:,}", help=f"Of {counted(len(predictions), noun)}")]
    )
    grouped = int((predictions.label != UNASSIGNED).sum())
    found.headline = f"The {counted(grouped, f'{noun} forms', f'{noun}s form')} one group."
    if number > 1:
        table["silhouette"], table["stability"] = pd.Series(widths).groupby(groups).mean(), stability
        found.evaluation["silhouette"] = float(widths.mean())
        found.headline = f"The {counted(grouped, noun)} fall into {number:,} groups"
        if widths.mean() < _OVERLAPPING:
            found.headline += " that overlap heavily"
        if (rated := table.dropna(subset="stability")).size:
            overall = found.evaluation["stability"] = float(np.average(rated.stability, weights=rated.records))
            found.key_figures.append(
                KeyFigure(title="Stability", value=f"{overall:.2f}", help="1 if resampling changes no group")
            )
            steady = int((rated.stability >= _UNSTABLE).sum())
            found.headline += f", {'all' if steady == number else steady or 'none'} of them stable under resampling"
        found.headline += "; with no labels, what they mean is for you to judge."
    table = table.drop(columns="stability", errors="ignore") if stability.empty else table
    table = table.sort_values("records", ascending=False, kind="stable").rename_axis("group").reset_index().round(3)
    help = (
        "Silhouette: near 1, a group stands apart; near 0, it overlaps another. Stability: how well it survives a "
        f"refit on part of the data; above 0.85 is firm, and under {_UNSTABLE} it should not be trusted."
    )
    found.panels.append(Panel("groups", "groups", "Groups", help, table))
    return found
