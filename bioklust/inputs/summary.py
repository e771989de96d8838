"""What was read, for the user to check before a run."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bioklust.inputs.dataset import Alphabet, Dataset


@dataclass(frozen=True)
class Preview:
    records: int
    alphabet: Alphabet
    shortest: int
    median_length: int
    longest: int
    classes: dict[str, int]  # records by label, largest class first
    unlabelled: int
    matching: str  # how labels were matched to records, in words; empty without labels
    metadata_columns: list[str]
    notices: list[str]  # all but `matching`


def preview(dataset: Dataset) -> Preview:
    lengths = dataset.records.lengths
    classes = Counter(dataset.labels)
    unlabelled = classes.pop("", 0)
    return Preview(
        records=len(dataset),
        alphabet=dataset.records.alphabet,
        shortest=int(lengths.min()),
        median_length=int(np.median(lengths)),
        longest=int(lengths.max()),
        classes=dict(classes.most_common()),
        unlabelled=unlabelled,
        matching=dataset.matching,
        metadata_columns=list(dataset.metadata.columns),
        notices=[notice for notice in dataset.notices if notice != dataset.matching],
    )
