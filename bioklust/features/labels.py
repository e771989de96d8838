"""Labels as numbers, for the distinct records."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bioklust.features.distinct import Distinct
from bioklust.inputs.lineages import common_ancestor
from bioklust.inputs.numbers import label_values

UNKNOWN = -1


@dataclass(frozen=True)
class Labels:
    codes: np.ndarray  # each record's place in `names`, or UNKNOWN
    names: tuple[str, ...]
    hidden: np.ndarray  # whether a record's label is being held out, which leaves its code UNKNOWN
    twins: np.ndarray | None = None  # records with the same number here are identical, and are held out together
    values: np.ndarray | None = None  # a numeric response, NaN where unknown; there are then no names, and one code

    @property
    def known(self) -> np.ndarray:
        return np.flatnonzero(self.codes != UNKNOWN)

    @property
    def counts(self) -> np.ndarray:
        """Known labels by class. Holding labels out can leave a class with none."""
        return np.bincount(self.codes[self.known], minlength=len(self.names))

    @property
    def texts(self) -> np.ndarray:
        return np.array([*self.names, ""], object)[self.codes]

    def take(self, rows: np.ndarray) -> "Labels":
        twins, values = (None if each is None else each[rows] for each in (self.twins, self.values))
        return replace(self, codes=self.codes[rows], hidden=self.hidden[rows], twins=twins, values=values)

    def hiding(self, rows: np.ndarray) -> "Labels":
        codes, hidden = self.codes.copy(), self.hidden.copy()
        codes[rows], hidden[rows] = UNKNOWN, True
        values = None if self.values is None else np.where(hidden, np.nan, self.values)
        return replace(self, codes=codes, hidden=hidden, values=values)


def distinct_labels(given: list[str], distinct: Distinct) -> tuple[Labels, np.ndarray]:
    """The label of each distinct record, and the input rows that label one sequence in different ways.

    Such a sequence takes the label of most of its copies. Evenly split, it takes their common ancestor, if any.
    """
    if len(distinct) == np.count_nonzero(distinct.of_row >= 0):  # no copies, so no votes
        texts = np.array(given, object)[distinct.first_row]
        codes, names = pd.factorize(np.where(texts == "", None, texts), sort=True)  # type: ignore[call-overload]
        return Labels(codes, tuple(names), np.zeros(len(distinct), bool)), np.zeros(0, int)
    rows = pd.DataFrame({"record": distinct.of_row, "label": given}).query("record >= 0 and label != ''")
    votes = rows.value_counts().rename("votes").reset_index()
    leading = votes[votes.votes == votes.groupby("record").votes.transform("max")]
    split = leading.record.duplicated(keep=False)
    ancestors = leading[split].groupby("record").label.agg(common_ancestor).reset_index()
    winners = pd.concat([leading[~split], ancestors[ancestors.label != ""]])
    names, known_codes = np.unique(winners.label.to_numpy(object), return_inverse=True)
    codes = np.full(len(distinct), UNKNOWN)
    codes[winners.record.to_numpy(int)] = known_codes
    conflicting = rows.index[rows.record.isin(votes.record[votes.record.duplicated()])].to_numpy(int)
    return Labels(codes, tuple(names), np.zeros(len(distinct), bool)), conflicting


def numeric_labels(given: list[str], distinct: Distinct) -> Labels:
    values = label_values(given)[distinct.first_row]
    return Labels(np.where(np.isnan(values), UNKNOWN, 0), (), np.zeros(len(distinct), bool), values=values)


def rare_first(codes: np.ndarray) -> np.ndarray:
    """The labelled records. Each class gets its first few places before chance fills the others, so none is lost."""
    labelled = np.flatnonzero(codes != UNKNOWN)
    turn = pd.Series(codes[labelled]).groupby(codes[labelled]).cumcount().to_numpy()
    return labelled[np.argsort(np.minimum(turn, 10), kind="stable")]
