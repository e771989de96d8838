"""What a kind of map is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bioklust.features.layout import Layout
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
    name: str
    title: str
    summary: str
    make: Callable[[Study, Layout, MapOptions, int], Map]  # from a seed, the map of the distinct records
    citation: str = ""


def at_least(axes: int, coordinates: np.ndarray) -> np.ndarray:
    """Adds axes of zeros, where a few records span fewer than a plot needs."""
    return np.pad(coordinates, [(0, 0), (0, max(0, axes - coordinates.shape[1]))])
