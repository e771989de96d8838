"""What k-means, GMM and spectral clustering share: k-mer settings, the search space, and naming."""

from itertools import product
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator
from scipy.special import logsumexp, softmax

from bioklust.features.labels import UNKNOWN, Labels
from bioklust.features.sample import Features
from bioklust.features.separation import silhouettes
from bioklust.features.views import Weighting, k_range_view
from bioklust.inputs.dataset import Measurements, Records
from bioklust.inputs.options import FOR_SEQUENCES
from bioklust.inputs.scalings import SCALINGS
from bioklust.methods.base import Calls, Method, Parameters
from bioklust.methods.parts.cluster_count import check_clusters, clusters_field, most_clusters
from bioklust.methods.parts.naming import name_clusters

PAPER = (
    "Ozminkowski et al. (2022) BioKlustering: a web app for semi-supervised learning of maximally imbalanced "
    "genomic data. arXiv:2209.11730."
)
# The first of each is the default.
_K_RANGES = {"nucleotide": [(5, 6), (2, 3), (3, 4), (4, 5), (7, 8)], "protein": [(2, 3), (1, 2), (3, 4)]}
_MOST_TRIED = 12
_WEIGHTINGS = {"root": "square roots of counts", "frequency": "counts over length", "tfidf": "tf-idf weights"}


class ClusteringParameters(Parameters):
    clusters: int | None = clusters_field()
    k_min: int | None = Field(
        None,
        ge=1,
        title="Shortest k-mer",
        description="Records are compared by their words of every length from the shortest to the longest. "
        "Left empty, several ranges are tried on the labels.",
        json_schema_extra=FOR_SEQUENCES,
    )
    k_max: int | None = Field(
        None,
        ge=1,
        title="Longest k-mer",
        description="Short words show composition; long ones show common descent.",
        json_schema_extra=FOR_SEQUENCES,
    )
    weighting: Weighting = Field(
        "root",
        title="Weighting",
        description="root: square roots of counts, which keeps repeats from dominating. frequency: counts over "
        "length. tfidf: rare words count more.",
        json_schema_extra=FOR_SEQUENCES,
    )
    search: bool = Field(
        True,
        title="Search for the best settings",
        description="With labels, try several values of what you left empty, and keep the best on held-out labels.",
    )

    @model_validator(mode="after")
    def _range_in_order(self) -> Self:
        if self.k_min and self.k_max and self.k_min > self.k_max:
            raise ValueError(f"k_min ({self.k_min}) must not be above k_max ({self.k_max})")
        return self


def components_field() -> Any:
    return Field(
        None,
        ge=1,
        le=500,
        title="Principal components",
        description="How many of the main directions of variation to cluster on. Left empty, it is chosen for you.",
    )


def label_weight_field() -> Any:
    return Field(
        None,
        ge=0.01,
        le=0.999,
        title="Weight of the labels",
        description="The share of the say that labelled records have in where the groups lie, from 0 to 1.",
    )


C = TypeVar("C", bound=ClusteringParameters)


class Clustering(Method[C]):
    needs = "nothing"
    uses_unlabelled = True
    needs_calibration = True
    citation = PAPER
    # The values searched for each parameter that is left empty. The first is the default.
    options: ClassVar[dict[str, list[Any]]]

    def cluster(self, features: Features, number: int, held: np.ndarray) -> np.ndarray:
        """Fit `number` clusters, and return each record's. `held` is a labelled record's class, else UNKNOWN."""
        raise NotImplementedError

    def log_memberships(self, features: Features) -> np.ndarray:
        """(records, clusters), up to a constant in each row."""
        raise NotImplementedError

    @classmethod
    def shortest(cls, parameters: C, records: Records) -> int:
        return parameters.k_min or parameters.k_max or super().shortest(parameters, records)

    @classmethod
    def candidates(cls, parameters: C, features: Features, labels: Labels) -> list[C]:
        check_clusters(parameters.clusters, labels, most_clusters(features))
        records = features.records
        ranges: list[Any] = [(None, None)] if isinstance(records, Measurements) else _K_RANGES[records.alphabet]
        if parameters.k_min or parameters.k_max:
            ranges = [(parameters.k_min or parameters.k_max or 0, parameters.k_max or parameters.k_min or 0)]
        empty = {name: values for name, values in cls.options.items() if getattr(parameters, name) is None}
        found = [
            parameters.model_copy(update={"k_min": k_min, "k_max": k_max, **dict(zip(empty, values, strict=True))})
            for (k_min, k_max), *values in product(ranges, *empty.values())
        ]
        return found if parameters.search else found[:1]

    def fit(self, features: Features, labels: Labels) -> None:
        settings = self.parameters
        self._records = features.records
        self.view = k_range_view(features.records, settings.k_min or 0, settings.k_max or 0, settings.weighting)
        self._classes = labels.names
        self.number = settings.clusters or (max(2, len(labels.names)) if labels.names else self._best_number(features))
        self._names = name_clusters(self.cluster(features, self.number, labels.codes), self.number, labels)

    def predict(self, features: Features) -> Calls:
        logs = self.log_memberships(features)
        memberships = softmax(logs, axis=1)
        is_class = self._names[:, None] == np.array(self._classes, object)
        calls = Calls(self._names[logs.argmax(axis=1)], memberships.max(axis=1), memberships @ is_class)
        if len(self._classes) == 1:
            calls.columns["score"] = logs[:, is_class[:, 0]][:, 0] - logsumexp(logs[:, ~is_class[:, 0]], axis=1)
        return calls

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"clusters": self.number}

    def describe(self) -> str:
        settings = self.parameters
        steered = ", steered by the known labels" if self._classes else ""
        features = f"k-mers of length {settings.k_min} to {settings.k_max} ({_WEIGHTINGS[settings.weighting]})"
        if isinstance(self._records, Measurements):
            features = f"{len(self._records.names):,} features ({SCALINGS[self._records.scaling]})"
        return (
            f"Records were described by their {features} and divided into {self.number} groups by "
            f"{self.title}{steered}."
        )

    def _best_number(self, features: Features) -> int:
        free, similarity = np.full(len(features), UNKNOWN), features.similarity(self.view)
        numbers = range(2, min(_MOST_TRIED, len(features) - 1, most_clusters(features)) + 1)
        widths = {number: silhouettes(similarity, self.cluster(features, number, free)).mean() for number in numbers}
        return max(widths, key=widths.__getitem__, default=1)


def record_weights(held: np.ndarray, label_weight: float | None) -> np.ndarray:
    """Weights that give the labelled records together at least that share of the total."""
    labelled = held != UNKNOWN
    if not label_weight or not labelled.any():
        return np.ones(len(held))
    return np.where(labelled, 1.0, min(1.0, (1 / label_weight - 1) * labelled.sum() / max(1, (~labelled).sum())))
