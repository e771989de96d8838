"""What the principal axes are made of."""

import numpy as np
import pandas as pd

from bioklust.features.sample import Sample
from bioklust.features.views import Block, View
from bioklust.features.weighting import Weigher, spellable
from bioklust.inputs.dataset import Sequences
from bioklust.panels import Panel

_AXES = 3
_MOST_KMERS = 10
_MOST_FEATURES = 1000


def loadings_panel(sample: Sample, view: View, weights: np.ndarray, axes: list[str]) -> Panel:
    """`weights` (sample, axes) make each axis a sum of the sample's records."""
    weights = (weights[:, :_AXES] - weights[:, :_AXES].mean(axis=0)).astype(np.float32)
    if isinstance(sample.records, Sequences):
        table, help = _kmer_loadings(sample.records, sample.reverse, view, weights, axes)
    else:
        values, names = sample.scaled()
        table = _largest_first(values.T @ weights, axes, _MOST_FEATURES)
        table.insert(0, "feature", [names[column] for column in table.index])
        help = f"These are the {_MOST_FEATURES:,} largest on each axis." * (len(table) < len(names))
    help = f"Records toward the positive end of an axis have more of what has a positive loading on it. {help}"
    return Panel("pca-loadings", "map", "Loadings", help.strip(), table.round(4).reset_index(drop=True))


def _largest_first(loadings: np.ndarray, axes: list[str], per_axis: int) -> pd.DataFrame:
    """Each axis is scaled to unit length. The index tells which rows were kept."""
    loadings = loadings.astype(np.float64)
    loadings /= np.maximum(np.linalg.norm(loadings, axis=0), 1e-30)
    shown = pd.unique(np.argsort(-np.abs(loadings).round(7), axis=0, kind="stable")[:per_axis].ravel())
    return pd.DataFrame(loadings[shown], shown, axes[: loadings.shape[1]])


def _kmer_loadings(
    records: Sequences, reverse: bool, view: View, weights: np.ndarray, axes: list[str]
) -> tuple[pd.DataFrame, str]:
    heaviest = max(zip(view.weights, view.blocks, strict=True), key=lambda pair: round(pair[0], 6))[1]
    block = Block(tuple(dict.fromkeys(spellable(records, words) for words in heaviest.words)), heaviest.weighting)
    loadings = Weigher(block, records)(records).T @ weights
    used = np.flatnonzero(loadings.any(axis=1))
    table = _largest_first(loadings[used], axes, _MOST_KMERS)
    table.insert(0, "k-mer", [_spell(block, column, reverse) for column in used[table.index]])
    help = f"These are the {_MOST_KMERS} largest on each axis, among the {block.title}."
    if view.blocks != (block,):
        help += " The axes themselves also draw on other kinds of k-mer."
    return table, help


def _spell(block: Block, column: int, reverse: bool) -> str:
    for words in block.words:
        if column < (width := 1 << words.bits * words.k):
            break
        column -= width
    return words.spell(np.array([column]), reverse)[0]
