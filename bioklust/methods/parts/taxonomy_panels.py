"""What a classification against a reference shows."""

import numpy as np
import pandas as pd

from bioklust.inputs.lineages import ranks_of
from bioklust.methods.parts.taxonomy import Taxonomy
from bioklust.panels import Chart, Panel
from bioklust.result import UNASSIGNED


def taxonomy_panels(predictions: pd.DataFrame, taxonomy: Taxonomy, threshold: float) -> list[Panel]:
    labelled = predictions.given_label != ""
    held_out = predictions[labelled & (predictions.predicted_label != "")]
    held_out = held_out.drop_duplicates(["given_label", "log_likelihood"])  # copies of one sequence count once
    queries, panels = predictions[~labelled], []
    if len(held_out) and len(taxonomy.nodes) > 1:
        panels.append(_right_and_wrong(held_out))
        if not taxonomy.is_flat:
            panels.insert(0, _by_rank(held_out, taxonomy, threshold))
    panels.append(_sunburst(queries if len(queries) else predictions, "calls" if len(queries) else "given labels"))
    if len(queries):
        panels.append(_for_qiime(queries, taxonomy))
    return panels


def _by_rank(held_out: pd.DataFrame, taxonomy: Taxonomy, threshold: float) -> Panel:
    given, called = held_out.given_label.map(ranks_of), held_out.predicted_label.map(ranks_of)
    rows = []
    for depth, (rank, column) in enumerate(zip(taxonomy.ranks, taxonomy.columns, strict=True), 1):
        named = np.array([len(ranks) >= depth and _is_named(ranks[depth - 1]) for ranks in given])
        if not named.any():
            continue
        right = np.array([one[:depth] == other[:depth] for one, other in zip(given, called, strict=True)])[named]
        kept = (held_out[column] >= threshold).to_numpy()[named]
        rows.append(
            {
                "rank": rank,
                "records": len(right),
                "accuracy": right.mean(),
                "share kept": kept.mean(),
                "share of kept right": right[kept].mean() if kept.any() else np.nan,
            }
        )
    help = (
        "Held-out references that have a name at each rank, and how many were placed rightly down to it. Those kept "
        f"reached a confidence of {threshold:g} there."
    )
    table = pd.DataFrame(rows, columns=None if rows else ["rank", "accuracy"]).round(3)
    return Panel("ranks", "evaluation", "Accuracy at each rank", help, table, Chart("bar", "rank", "accuracy"))


def _is_named(rank: str) -> bool:
    return bool(rank) and not rank.endswith(("__", ":"))


def _right_and_wrong(held_out: pd.DataFrame) -> Panel:
    """As shares, or the few wrong calls could not be seen beside the right ones."""
    tenths = np.digitize(held_out.confidence, np.arange(1, 10) / 10)
    right = (held_out.predicted_label == held_out.given_label).to_numpy()
    table = pd.DataFrame(
        {
            "confidence": [f"{tenth / 10:g} to {(tenth + 1) / 10:g}" for tenth in range(10)] * 2,
            "call": np.repeat(["right", "wrong"], 10),
            "calls": np.concatenate([np.bincount(tenths[kind], minlength=10) for kind in (right, ~right)]),
        }
    )
    table["share of such calls"] = (table.calls / table.groupby("call").calls.transform("sum").clip(lower=1)).round(3)
    help = (
        f"{right.sum():,} right and {(~right).sum():,} wrong held-out calls, at their deepest rank. A good threshold "
        "has the wrong ones to its left."
    )
    chart = Chart("bar", "confidence", "share of such calls", "call")
    return Panel("right-and-wrong", "evaluation", "Confidence of right and wrong calls", help, table, chart, False)


def _sunburst(records: pd.DataFrame, what: str) -> Panel:
    counts = records.label.value_counts()
    counts = counts.groupby(counts.index.map(lambda label: ";".join(ranks_of(label)))).sum()
    table = pd.DataFrame({"lineage": counts.index, "records": counts.to_numpy()})
    help = "Each ring is a rank, and a gap is records that go no deeper. Click a taxon to look inside it."
    chart = Chart("sunburst", "lineage", "records")
    return Panel("taxa", "groups", f"The {what}, by taxon", help, table, chart, False, covers_queries=True)


def _for_qiime(queries: pd.DataFrame, taxonomy: Taxonomy) -> Panel:
    """As QIIME 2's own classifier writes it: the confidence is that of the last rank kept."""
    depths = np.array([len(ranks_of(label)) for label in queries.label])
    confidence = queries[taxonomy.columns].to_numpy(float)[np.arange(len(queries)), depths - 1]
    table = pd.DataFrame(
        {
            "Feature ID": queries.id,
            "Taxon": queries.label.replace(UNASSIGNED, "Unassigned").str.replace(r"\s", " ", regex=True),
            "Confidence": np.nan_to_num(confidence),
        }
    ).reset_index(drop=True)
    help = "The queries' calls. Import it with: qiime tools import --type 'FeatureData[Taxonomy]'."
    title = "Taxonomy table for QIIME 2"
    return Panel("taxonomy", "groups", title, help, table, download="taxonomy.tsv", covers_queries=True)
