"""The k-mers that mark each group."""

import numpy as np
import pandas as pd

from bioklust.evidence.contrasts import MARKERS_PER_GROUP, contrasts
from bioklust.evidence.findings import Findings
from bioklust.features.counts import count_exactly
from bioklust.features.sample import Sample
from bioklust.features.strands import reverse_complement
from bioklust.features.views import View
from bioklust.features.weighting import spellable
from bioklust.features.words import Words
from bioklust.panels import Panel

_CANDIDATES = 200
# Shorter words occur all along every record, and so point to no place in it.
_SHORTEST = {"nucleotide": 6, "protein": 3}


def marker_findings(sample: Sample, view: View, groups: np.ndarray) -> Findings:
    if len(set(groups)) < 2:
        return Findings()
    words = _marker_words(sample, view)
    counts, vocabulary = count_exactly(sample.sequences, words)
    # A word of one record marks nothing, and most long words are such.
    shared = np.flatnonzero(np.bincount(counts.indices) > 1)
    counts, vocabulary = counts[:, shared], vocabulary[shared]
    counts.data = counts.data * 1000.0 / np.repeat(sample.sequences.lengths, np.diff(counts.indptr))

    def sums(rows: np.ndarray) -> np.ndarray:
        part = counts[rows]
        return np.array([np.bincount(part.indices, values, len(shared)) for values in (part.data, part.data**2, None)])

    tables = []
    for name, effect, (mean, _, held), (other_mean, _, held_elsewhere) in contrasts(groups, sums, 1e-12):
        best = np.flatnonzero(effect > 0)
        best = best[np.argsort(-effect[best], kind="stable")[:_CANDIDATES]]
        markers = words.spell(vocabulary[best], sample.reverse)
        columns = {
            "effect size": effect,
            "share of group with it": held,
            "share of others with it": held_elsewhere,
            "per 1,000 letters in group": mean,
            "per 1,000 letters in others": other_mean,
        }
        table = pd.DataFrame(
            {"group": name, "marker": markers} | {title: values[best] for title, values in columns.items()}
        )
        tables.append(table.iloc[_not_overlapping(markers, words)])
    if not sum(map(len, tables)):
        return Findings()
    help = (
        "The k-mers most enriched in each group. Effect size is Cohen's d, up to 10: above 0.8 is large. They were "
        "picked after seeing the groups, so they describe the groups and do not prove them."
    )
    return Findings(
        panels=[Panel("markers", "markers", "Marker k-mers", help, pd.concat(tables, ignore_index=True).round(3))]
    )


def _marker_words(sample: Sample, view: View) -> Words:
    """Words of the length that counts most in the view, among those that can be counted in full and spelled."""
    alphabet = sample.sequences.alphabet
    heaviest = max(
        zip(view.weights, view.blocks, strict=True), key=lambda pair: (round(pair[0], 6), pair[1].words[-1].k)
    )
    like = heaviest[1].words[-1]
    k = max(like.k - len(like.skipped), _SHORTEST[alphabet])
    return spellable(sample.sequences, Words(alphabet, k, like.neutral))


def _not_overlapping(markers: list[str], words: Words) -> list[int]:
    """The first few that are not an earlier one shifted along, which would say the same thing again."""
    core, kept = max(4, words.k - 3), []
    seen: set[str] = set()
    for place, marker in enumerate(markers):
        strands = [marker, reverse_complement(marker.encode()).decode()] if words.neutral else [marker]
        pieces = {strand[start : start + core] for strand in strands for start in range(words.k - core + 1)}
        if seen.isdisjoint(pieces):
            kept.append(place)
        seen |= pieces
    return kept[:MARKERS_PER_GROUP]
