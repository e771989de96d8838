"""The measures of likeness that `auto` weighs against one another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bioklust.features.graphs import diffusion
from bioklust.features.labels import UNKNOWN, Labels
from bioklust.features.sample import Features, Sample
from bioklust.features.views import View, composition_blocks, homology_blocks
from bioklust.panels import Chart, Panel

# A kernel with less weight than this changes next to nothing, and is not worth computing for every record.
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class Kernel:
    view: View
    diffused: bool

    def to_labelled(self, sample: Sample, labels: Labels) -> np.ndarray:
        """(sample, labelled): likeness to each record that has a label, held out or not."""
        rows = labelled_rows(labels)

        def columns() -> np.ndarray:
            similarity = sample.similarity(self.view)
            return (diffusion(similarity) if self.diffused else similarity).take(rows, axis=1)

        return sample.remember((self, rows.tobytes()), columns)

    def apply(self, features: Features, labels: Labels, coefficients: np.ndarray) -> np.ndarray:
        """For any records, the sum of their likeness to each labelled record times its coefficients."""
        coefficients = coefficients.astype(np.float32)
        if features.places is None and not self.diffused:
            return features.similarity(self.view).take(labelled_rows(labels), axis=1) @ coefficients
        return features.spread(self.view, self.to_labelled(features.sample, labels) @ coefficients)


def labelled_rows(labels: Labels) -> np.ndarray:
    return np.flatnonzero((labels.codes != UNKNOWN) | labels.hidden)


def all_kernels(sample: Sample) -> list[Kernel]:
    blocks = composition_blocks(sample.records) + homology_blocks(sample.records)
    views = dict.fromkeys([*map(View.of, blocks), View.of(*blocks)])
    return [Kernel(view, diffused) for diffused in (False, True) for view in views]


def without_slight(weights: np.ndarray) -> np.ndarray:
    weights = np.where(weights >= _LEAST_WEIGHT * weights.sum(), weights, 0)
    return weights / weights.sum()


def weights_panel(kernels: list[Kernel], weights: np.ndarray) -> Panel:
    table = pd.DataFrame(
        {
            "view": [kernel.view.title if len(kernel.view.blocks) == 1 else "all together" for kernel in kernels],
            "likeness": ["through neighbours" if kernel.diffused else "direct" for kernel in kernels],
            "weight": weights.round(3),
        }
    )
    help = (
        "How much each way of comparing records counted, by how well it recovered labels that were left out. "
        "Short k-mers reflect composition, and long ones common descent."
    )
    return Panel(
        "view-weights", "search", "Weight of each view", help, table, Chart("bar", "view", "weight", "likeness")
    )
