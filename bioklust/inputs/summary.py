"""What was read, for the user to check before a run."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bioklust.inputs.alphabet import plain_lengths
from bioklust.inputs.dataset import Alphabet, Dataset, Kind, Measurements, Records, Role
from bioklust.inputs.numbers import are_quantities, label_values
from bioklust.inputs.scalings import SCALINGS

# A sequence under this share of the length that nine in ten labelled ones reach is a read or fragment.
_MUCH_SHORTER = 2 / 3
# From this share of reads, an accuracy that was measured on whole sequences no longer holds.
NOTABLE_READ_SHARE = 0.05
_SHORTEST_READ = 8  # plain letters; with fewer, a record is a failed one


@dataclass(frozen=True)
class Preview:
    records: int
    alphabet: Alphabet | None  # None for a table, whose lengths are its number of features
    shortest: int
    median_length: int
    longest: int
    classes: dict[str, int]  # records by label, largest class first
    unlabelled: int
    matching: str  # how labels were matched to records, in words; empty without labels
    metadata_columns: list[str]
    notices: list[str]  # all but `matching`
    kind: Kind
    roles: dict[str, Role]  # of a table's columns
    label_column: str  # of a table
    scaling: str  # of a table's features, in words
    missing: int  # values of a table's features
    has_numbers: bool  # whether every label is a number
    has_quantities: bool  # whether those numbers look measured, and not like the numbers of classes
    read_share: float = 0  # of the unlabelled sequences, those much shorter than the labelled ones
    streamed: bool = False  # whether there are too many records to hold, so that the rest is of a sample


def preview(dataset: Dataset) -> Preview:
    lengths = dataset.records.lengths
    classes = Counter(dataset.labels)
    unlabelled = classes.pop("", 0)
    records, is_labelled = dataset.records, np.array(dataset.labels, object) != ""
    return Preview(
        records=len(dataset),
        alphabet=None if isinstance(records, Measurements) else records.alphabet,
        shortest=int(lengths.min()),
        median_length=int(np.median(lengths)),
        longest=int(lengths.max()),
        classes=dict(classes.most_common()),
        unlabelled=unlabelled,
        matching=dataset.matching,
        metadata_columns=list(dataset.metadata.columns),
        notices=[notice for notice in dataset.notices if notice != dataset.matching],
        kind=records.kind,
        roles=dataset.roles,
        label_column=dataset.label_column,
        scaling=SCALINGS[records.scaling] if isinstance(records, Measurements) else "",
        missing=int(np.isnan(records.values).sum()) if isinstance(records, Measurements) else 0,
        has_numbers=bool(classes) and not np.isnan(label_values(classes)).any(),
        has_quantities=are_quantities(classes),
        read_share=read_share(records, lengths[is_labelled], ~is_labelled),
    )


def are_reads(lengths: np.ndarray, labelled_lengths: np.ndarray) -> np.ndarray:
    """The shorter labelled ones set the bar, or a class of short sequences would pass for reads of the others."""
    return lengths < _MUCH_SHORTER * np.quantile(labelled_lengths, 0.1, method="lower")


def read_share(records: Records, labelled_lengths: np.ndarray, among: np.ndarray | bool = True) -> float:
    if isinstance(records, Measurements) or not len(labelled_lengths):
        return 0.0
    lengths = records.lengths[among & (plain_lengths(records) >= _SHORTEST_READ)]
    return float(are_reads(lengths, labelled_lengths).mean()) if len(lengths) else 0.0
