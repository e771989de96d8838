"""Where every record lies in one view."""

from dataclasses import dataclass

import numpy as np

from bioklust.features.sample import Features
from bioklust.features.views import View

AXES = 10


@dataclass
class Layout:
    view: View
    scores: np.ndarray  # (records, up to AXES) on the sample's principal axes
    neighbours: np.ndarray  # (records, a few) places in the sample, most alike first
    similarities: np.ndarray

    @classmethod
    def of(cls, features: Features, view: View) -> "Layout":
        return cls(view, features.components(view, AXES), *features.nearest(view))

    @classmethod
    def joined(cls, parts: list["Layout"], order: np.ndarray) -> "Layout":
        # A member of a tiny sample has one neighbour fewer than an outsider, since it is not its own.
        count = min(part.neighbours.shape[1] for part in parts)
        return cls(
            parts[0].view,
            np.concatenate([part.scores for part in parts])[order],
            np.concatenate([part.neighbours[:, :count] for part in parts])[order],
            np.concatenate([part.similarities[:, :count] for part in parts])[order],
        )
