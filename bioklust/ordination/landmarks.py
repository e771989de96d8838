"""The records that a map of distances is fitted to: all of them, or past the matrix limit a random part."""

from dataclasses import asdict, fields

import numpy as np

from bioklust.errors import TooLargeError
from bioklust.features.chunks import in_chunks
from bioklust.features.distances import Distances, Measure
from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.strands import flip, strand_anchors
from bioklust.features.study import Study
from bioklust.inputs.dataset import Records, Sequences
from bioklust.limits import limits
from bioklust.ordination.base import MapOptions, at_least
from bioklust.panels import Map

LANDMARKS = 2000
_COMPARED = 300
# The strand profiles of unrelated sequences agree by about 0.02, and by up to 0.15 in the best of many pairs.
_RELATED = 0.2


def check_distances(study: Study, options: MapOptions) -> None:
    records, most = int((study.distinct.of_row >= 0).sum()), limits().max_matrix_rows
    if options.distance_matrix and records > most:
        raise TooLargeError(
            f"A distance matrix of {records:,} records is past the limit of {most:,} rows (BIOKLUST_MAX_MATRIX_ROWS). "
            "Leave distance_matrix empty, or use fewer records."
        )
    Measure.suited(study.distinct.records, options.distance, options.distance_k).check(study.distinct.records)


class Landmarks:
    def __init__(self, study: Study, rows: np.ndarray, measure: Measure) -> None:
        self.rows, self._study, self._measure = rows, study, measure
        self._turned_back = _needlessly_turned(study)
        self._distances = Distances(self._as_compared(study.distinct.records.take(rows), rows), measure)

    @classmethod
    def chosen(cls, study: Study, options: MapOptions) -> "Landmarks":
        count, most = len(study.distinct), limits().max_matrix_rows
        rows = np.arange(count if count <= most else min(LANDMARKS, most))  # the order of hashes is a random one
        return cls(study, rows, Measure.suited(study.distinct.records, options.distance, options.distance_k))

    @classmethod
    def saved(cls, study: Study, rule: dict[str, np.ndarray]) -> "Landmarks":
        measure = Measure(*(rule[field.name].item() for field in fields(Measure)))
        return cls(study, np.arange(int(rule["landmarks"])), measure)

    def rule(self) -> dict[str, np.ndarray]:
        return {name: np.array(value) for name, value in {"landmarks": len(self.rows), **asdict(self._measure)}.items()}

    @property
    def are_all(self) -> bool:
        return len(self.rows) == len(self._study.distinct)

    @property
    def copies(self) -> np.ndarray:
        of_row = self._study.distinct.of_row
        return np.bincount(of_row[of_row >= 0])[self.rows]

    @property
    def title(self) -> str:
        share = self._distances.share
        estimated = f", estimated from {share:.2%} of them" if share < 1 else ""
        return self._measure.title + estimated

    def matrix(self) -> np.ndarray:
        return self._distances.matrix()

    def project_rest(self, weights: np.ndarray) -> np.ndarray:
        """The other distinct records' squared distances to the landmarks, times `weights`."""
        records = self._study.distinct.records
        chunks = in_chunks(records, np.arange(len(self.rows), len(records)))
        parts = [self._project(records.take(rows), rows, weights) for rows in chunks]
        return np.concatenate([np.empty((0, weights.shape[1])), *parts])

    def project_new(self, new: Features, layout: Layout, weights: np.ndarray) -> np.ndarray:
        """The same for new records, each read on the strand of its nearest neighbour."""
        relatives = self._study.sample_rows[layout.neighbours[:, 0]]
        return self._project(new.records.take(np.arange(len(new))), relatives, weights)

    def _project(self, records: Records, like: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self._distances.to(self._as_compared(records, like)).astype(np.float64) ** 2 @ weights

    def _as_compared(self, copied: Records, like: np.ndarray) -> Records:
        if isinstance(copied, Sequences):
            flip(copied, self._turned_back[like])
        return copied


def place_by_distances(saved: Map, study: Study, new: Features, layout: Layout) -> np.ndarray:
    """PCoA and polar coordinates are both linear in the squared distances to the landmarks."""
    projected = Landmarks.saved(study, saved.rule).project_new(new, layout, saved.rule["weights"])
    return at_least(len(saved.axes), projected + saved.rule["offset"])


def _needlessly_turned(study: Study) -> np.ndarray:
    """Which distinct records to turn back, so that input with no sign of mixed strands is compared as it came.

    Unrelated families have no common strand, so orienting turns some by chance. Strands are mixed only if a record
    that was turned has a relative that was not.
    """
    distinct = study.distinct
    records, none = distinct.records, np.zeros(len(distinct), bool)
    if distinct.arrived_reversed is None or not distinct.turned or not isinstance(records, Sequences):
        return none
    turned = distinct.arrived_reversed[distinct.first_row]
    if (distinct.by_row(turned, False) != distinct.arrived_reversed).any():
        return none
    one, other = (strand_anchors(records.take(np.flatnonzero(side)[:_COMPARED])) for side in (turned, ~turned))
    return none if np.abs(one @ other.T).max() > _RELATED else turned
