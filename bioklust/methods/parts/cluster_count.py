"""The number of clusters, as a parameter."""

from typing import Any

from pydantic import Field

from bioklust.errors import ParameterError
from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.inputs.dataset import Measurements


def clusters_field() -> Any:
    return Field(
        None,
        ge=1,
        le=1000,
        title="Number of groups",
        description="How many groups to expect, labelled ones included. Left empty, it is the number of labelled "
        "classes, or is chosen from the data.",
    )


def most_clusters(features: Features) -> int:
    """A table keeps its identical rows, but no method can honestly part them."""
    records = features.records
    return len(set(records.hashes().tolist())) if isinstance(records, Measurements) else len(records)


def check_clusters(clusters: int | None, labels: Labels, most: int | None = None) -> None:
    records, classes = most or len(labels.codes), len(labels.names)
    if clusters and clusters > records:
        raise ParameterError(
            f"{clusters} groups were asked for, but there are only {records} distinct usable records. "
            "Ask for fewer, or leave the number of groups empty."
        )
    if clusters and clusters < max(classes, 2 * (classes == 1)):
        raise ParameterError(
            f"The number of groups is {clusters}, but the labels need at least {max(classes, 2)}. "
            "Ask for more, or leave the number of groups empty."
        )
