"""What a kind of map is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.panels import Map


class MapOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    perplexity: float = Field(
        30,
        ge=1,
        le=500,
        title="t-SNE perplexity",
        description="About how many neighbours each record keeps close. It is lowered for small datasets.",
    )


@dataclass(frozen=True)
class MapKind:
    """`place(saved, study, new, layout)` gives the coordinates of new records on a map.

    `saved` is the map as a result holds it, with a row for each input record, and `study` is the one it was made from.
    `new` are distinct records on the study's strand, and `layout` is theirs, in the view that the map was made in.
    """

    name: str
    title: str
    summary: str
    make: Callable[[Study, Layout, MapOptions, int], Map]  # from a seed, the map of the distinct records
    place: Callable[[Map, Study, Features, Layout], np.ndarray]
    citation: str = ""
    placing_notice: str = ""  # for the user, where `place` is not the map's own rule


def at_least(axes: int, coordinates: np.ndarray) -> np.ndarray:
    """Adds axes of zeros, where a few records span fewer than a plot needs."""
    return np.pad(coordinates, [(0, 0), (0, max(0, axes - coordinates.shape[1]))])
