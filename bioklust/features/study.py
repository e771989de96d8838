"""A dataset made ready for a method: its distinct records, their labels, and the sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bioklust.errors import InputError
from bioklust.features.chunks import in_chunks
from bioklust.features.distinct import Distinct, distinct_records
from bioklust.features.labels import UNKNOWN, Labels, distinct_labels, numeric_labels, rare_first
from bioklust.features.sample import Features, Sample
from bioklust.inputs.dataset import Measurements, Records

SAMPLE_SIZE = 2500
MOST_LABELLED = 2000  # of the sample, which then grows to hold as many unlabelled records as the next figure
LEAST_UNLABELLED = 1000
_MOST_SETTINGS = 16


@dataclass
class Study:
    distinct: Distinct
    labels: Labels
    conflicting: np.ndarray  # input rows that label one sequence in different ways
    sample_rows: np.ndarray
    sample: Sample

    @classmethod
    def of(
        cls, records: Records, given: list[str], shortest: int, *, labelled_first: bool, numeric: bool = False
    ) -> "Study":
        distinct = distinct_records(records, shortest)
        if not len(distinct) and isinstance(records, Measurements):
            raise InputError("Every feature of the table is empty. Check which columns are its features.")
        if not len(distinct):
            raise InputError(
                f"No record has {shortest} unambiguous letters in a row, so there are no k-mers to compare. "
                "Use longer sequences, or a method with a smaller shortest k-mer (k_min)."
            )
        few_settings = _is_small_design(distinct.records)
        if numeric or isinstance(records, Measurements):
            distinct = distinct.with_every_row(given)
        labels, conflicting = (
            (numeric_labels(given, distinct), np.zeros(0, int)) if numeric else distinct_labels(given, distinct)
        )
        labels = replace(labels, twins=None if few_settings else distinct.twins)
        rows = _sample_rows(labels.codes if labelled_first else np.full(len(distinct), UNKNOWN))
        sampled = distinct.records if len(rows) == len(distinct) else distinct.records.take(rows)
        copies = np.bincount(distinct.of_row[distinct.of_row >= 0])[rows]
        return cls(distinct, labels, conflicting, rows, Sample(sampled, copies, reverse=distinct.reverse))

    def features(self, rows: np.ndarray) -> Features:
        return Features(self.distinct.records.take(rows), self.sample)

    @property
    def stand_ins(self) -> np.ndarray:
        """For each record itself or, outside the sample, the first of its twins there."""
        rows = np.arange(len(self.distinct))
        if self.distinct.twins is not None:
            rest = np.delete(rows, self.sample_rows)
            _, first, places = np.unique(self.distinct.twins[rest], return_index=True, return_inverse=True)
            rows[rest] = rest[first][places]
        return rows

    def chunks(self) -> Iterator[tuple[np.ndarray, Features]]:
        """Every stand-in once: the sample, then the rest."""
        yield self.sample_rows, self.sample
        rest = np.setdiff1d(self.stand_ins, self.sample_rows)
        for rows in in_chunks(self.distinct.records, rest):
            yield rows, self.features(rows)


def _is_small_design(distinct: Records) -> bool:
    """Whether the rows are most of the combinations of a few settings, such as doses or treatments.

    New rows will then repeat these, so holding identical ones out together would test something that is never asked.
    """
    if not isinstance(distinct, Measurements) or len(distinct) > _MOST_SETTINGS:
        return False
    settings = np.unique([pd.factorize(column)[0] for column in distinct.values.T], axis=0)
    return len(settings) < _MOST_SETTINGS and np.prod(settings.max(axis=1) + 1.0) <= 2 * len(distinct)


def _sample_rows(codes: np.ndarray) -> np.ndarray:
    """Records are in the order of their hashes, so the first ones are a random draw."""
    if len(codes) <= SAMPLE_SIZE:
        return np.arange(len(codes))
    labelled, unlabelled = rare_first(codes)[: max(MOST_LABELLED, codes.max() + 1)], np.flatnonzero(codes == UNKNOWN)
    return np.sort(np.concatenate([labelled, unlabelled[: max(LEAST_UNLABELLED, SAMPLE_SIZE - len(labelled))]]))
