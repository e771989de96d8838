"""What a kind of map is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from bioklust.features.distances import DistanceName
from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.inputs.options import FOR_SEQUENCES
from bioklust.panels import Map


class MapOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    distance: DistanceName | None = Field(
        None,
        title="Distance",
        description="For PCoA, polar ordination and the heat map. jaccard looks at which k-mers or columns are "
        "present, bray-curtis at their amounts, cosine at their proportions, and euclidean at their plain differences. "
        "Left empty: jaccard for sequences, bray-curtis for a table of abundances, and otherwise euclidean on "
        "the scaled features.",
    )
    distance_k: int | None = Field(
        None,
        ge=1,
        title="k-mer length for distances",
        description="Left empty, it suits the length of the sequences. If it is too short, every sequence holds every "
        "word and all look alike.",
        json_schema_extra=FOR_SEQUENCES,
    )
    distance_matrix: bool | None = Field(
        None,
        title="Save the distance matrix",
        description="A file of the distance between every two records. Left empty, it is saved with a PCoA or polar "
        "map of up to 1,000 records. That of 5,000 records takes 250 MB.",
    )
    perplexity: float = Field(
        30,
        ge=1,
        le=500,
        title="t-SNE perplexity",
        description="About how many neighbours each record keeps close. It is lowered for small datasets.",
    )
    lda_shrinkage: float | None = Field(
        None,
        ge=0,
        le=1,
        title="LDA map shrinkage",
        description="0 is textbook LDA, which needs many labels; 1 looks only at the class means. Left empty, it is "
        "higher with fewer labels.",
    )


@dataclass(frozen=True)
class Canvas:
    """All that a map is drawn from."""

    study: Study
    layout: Layout
    predictions: pd.DataFrame
    options: MapOptions
    seed: int

    def ids(self, rows: np.ndarray) -> np.ndarray:
        """Of distinct records."""
        return self.predictions["id"].to_numpy(object)[self.study.distinct.first_row[rows]]


@dataclass(frozen=True)
class MapKind:
    """`place(saved, study, new, layout)` gives the coordinates of new records on a map.

    `saved` is the map as a result holds it, with a row for each input record, and `study` is the one it was made from.
    `new` are distinct records on the study's strand, and `layout` is theirs, in the view that the map was made in.
    """

    name: str
    title: str
    summary: str
    make: Callable[[Canvas], Map]  # the map of the distinct records
    place: Callable[[Map, Study, Features, Layout], np.ndarray]
    citation: str = ""
    placing_notice: str = ""  # for the user, where `place` is not the map's own rule
    check: Callable[[Study, MapOptions], None] | None = None  # refuses, before any slow work, what it cannot draw


def at_least(axes: int, coordinates: np.ndarray) -> np.ndarray:
    """Adds axes of zeros, where a few records span fewer than a plot needs."""
    return np.pad(coordinates, [(0, 0), (0, max(0, axes - coordinates.shape[1]))])
