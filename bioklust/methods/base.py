"""What a method is. To add one, put a file with a subclass of Method in this folder.

Forms, command-line help and the reference page derive from what it declares. The pipeline does the rest: it searches
among the candidates, holds labels out, and draws the map. A method's file is imported by the web process too, so it
imports scikit-learn only inside `fit`.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.features.views import View
from bioklust.inputs.dataset import Dataset, Kind, Measurements, Records
from bioklust.inputs.numbers import label_values
from bioklust.inputs.options import how_to_set
from bioklust.inputs.summary import Preview
from bioklust.inputs.wording import shorten
from bioklust.limits import limits
from bioklust.panels import KeyFigure, Panel


class Parameters(BaseModel):
    """Each field has a title, a plain-words description and a range. A default of None is chosen from the data."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


P = TypeVar("P", bound=Parameters)
Needs = Literal["nothing", "one class", "two classes", "exactly two classes", "numbers"]


@dataclass
class Calls:
    """What a method says of some records."""

    predicted: np.ndarray  # the best guess, as text
    confidence: np.ndarray
    probabilities: np.ndarray | None = None  # (records, labelled classes)
    answer: np.ndarray | None = None  # the guess cut back by a threshold, if there is one
    columns: dict[str, np.ndarray] = field(default_factory=dict)  # more for predictions.csv; `score` with one class

    @classmethod
    def joined(cls, parts: list["Calls"]) -> "Calls":
        arrays = [
            None if each[0] is None else np.concatenate(each) for each in zip(*map(cls._arrays, parts), strict=True)
        ]
        return parts[0]._with(arrays)

    def take(self, rows: np.ndarray) -> "Calls":
        return self._with([None if array is None else array[rows] for array in self._arrays()])

    def _arrays(self) -> list[Any]:
        return [self.predicted, self.confidence, self.probabilities, self.answer, *self.columns.values()]

    def _with(self, arrays: list[Any]) -> "Calls":
        predicted, confidence, probabilities, answer, *columns = arrays
        return Calls(predicted, confidence, probabilities, answer, dict(zip(self.columns, columns, strict=True)))


@dataclass(frozen=True)
class StandIn:
    """A method that runs in place of the one asked for."""

    name: str
    notice: str
    settings: dict[str, Any] = field(default_factory=dict)


class Method(Generic[P]):
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    citation: ClassVar[str]  # one on each line
    order: ClassVar[int] = 100  # its place in lists
    needs: ClassVar[Needs]
    takes: ClassVar[tuple[Kind, ...]] = ("sequences", "table")
    Parameters: ClassVar[type[Parameters]]
    # Whether it is fitted on the sample, labelled or not. If not, it is fitted on every labelled record.
    uses_unlabelled: ClassVar[bool] = False
    # Whether its confidence is only geometric, to be rescaled by how often held-out calls were right.
    needs_calibration: ClassVar[bool] = False
    # Whether each call comes from resampling the record. That is dear, so only queries are called; and a query that
    # copies a labelled record keeps its own call.
    bootstraps_itself: ClassVar[bool] = False
    # Whether a query's call depends on the labelled records alone, so that any number of queries can be streamed.
    streams: ClassVar[bool] = False
    # Whether it has no rule for a new record but to ask its nearest neighbours.
    extends_by_neighbours: ClassVar[bool] = False
    opens_in_3d: ClassVar[bool] = False  # whether its result's maps open with three axes
    refits: int = 10  # at most, to measure how stable the groups are

    view: View  # set by `fit`: what the map, the neighbours and the markers look at

    def __init__(self, parameters: P, seed: int) -> None:
        self.parameters = parameters
        self.seed = seed
        self.notices: list[str] = []
        self.key_figures: list[KeyFigure] = []
        self.doubt = ""  # set by `fit` if the groups should not be believed: it then opens the headline

    @classmethod
    def unsuited(cls, classes: int) -> str | None:
        """Why this method cannot run on a dataset with so many labelled classes, or None if it can."""
        suited = {"nothing": True, "two classes": classes >= 2, "exactly two classes": classes == 2}
        if suited.get(cls.needs, classes >= 1):
            return None
        wanted = cls.needs if cls.needs.startswith("exactly") else f"at least {cls.needs}"
        remedy = "Keep the labels of two" if classes > 2 else "Add labels"
        return f"{cls.title} needs labels of {wanted}, and the data has {classes}. {remedy}, or use auto."

    @classmethod
    def refusal(cls, summary: Preview) -> str | None:
        """Why this method does not suit a dataset, or None if it does."""
        if summary.streamed and not cls.streams:
            return (
                f"{cls.title} cannot take {summary.records:,} sequences: the limit is {limits().max_sequences:,} "
                "(BIOKLUST_MAX_SEQUENCES). Choose Naive Bayes, which classifies reads a block at a time."
            )
        if summary.kind not in cls.takes:
            wanted, given = ("a table", "sequences") if summary.kind == "sequences" else ("sequences", "a table")
            return f"{cls.title} works on {wanted}, not on {given}. Choose another method, or auto."
        if cls.needs != "numbers":
            return cls.unsuited(len(summary.classes))
        if len(summary.classes) < 2:
            return (
                f"{cls.title} needs a response with at least two different values. Name its column with "
                f"{how_to_set('label_column', 'NAME')}, or give it as a label file."
            )
        if not summary.has_numbers:
            word = list(summary.classes)[int(np.isnan(label_values(summary.classes)).argmax())]
            return (
                f'{cls.title} needs labels that are numbers, and "{shorten(word)}" is not one. Mend it or leave it '
                "empty. If the labels are classes, use a classifier, or auto."
            )
        return None

    @classmethod
    def suits(cls, summary: Preview) -> bool:
        """Whether it is worth offering. Measured values could be taken as classes, but hardly by intent."""
        takes_labels = not summary.has_quantities or cls.needs == "numbers" or bool(cls.stand_in(summary))
        return takes_labels and not cls.refusal(summary)

    @classmethod
    def stand_in(cls, summary: Preview, parameters: P | None = None) -> StandIn | None:
        return None

    @classmethod
    def select(cls, parameters: P, dataset: Dataset) -> Dataset:
        """The dataset as this method needs it: with only the columns that it uses, say."""
        return dataset

    @classmethod
    def learns_from(cls, parameters: P, records: Records, labels: Labels) -> Literal["sample", "labelled", "all"]:
        """The records that `fit` is given."""
        return "sample" if cls.uses_unlabelled else "labelled"

    @classmethod
    def shortest(cls, parameters: P, records: Records) -> int:
        """How many unambiguous letters in a row a record needs for this method to say anything about it."""
        if isinstance(records, Measurements):
            return 0
        return 3 if records.alphabet == "protein" else 6

    @classmethod
    def candidates(cls, parameters: P, features: Features, labels: Labels) -> list[P]:
        """The parameters to search among on held-out labels. The first wins ties, and serves when there are none."""
        return [parameters]

    def fit(self, features: Features, labels: Labels) -> None:
        raise NotImplementedError

    def predict(self, features: Features) -> Calls:
        raise NotImplementedError

    def for_refit(self) -> Self:
        """An unfitted twin, to be fitted on part of the data, that keeps the number of groups which this one chose."""
        chosen = {name: value for name, value in self.resolved().items() if name == "clusters"}
        return type(self)(self.parameters.model_copy(update=chosen), self.seed)

    def resolved(self) -> dict[str, Any]:
        """The parameters, with what `fit` chose."""
        return self.parameters.model_dump()

    def finding(self, predictions: pd.DataFrame) -> str:
        """A headline for when there are no labels, if the method knows what its groups mean."""
        return ""

    def describe(self) -> str:
        """What was done, in a sentence or two for a paper."""
        raise NotImplementedError

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        """The method's own findings. In `predictions`, a labelled row holds its held-out call, if it had one."""
        return []
