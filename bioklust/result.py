"""A finished analysis. The dashboard, the bundle and the email are views of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bioklust.inputs.dataset import Records, Source
from bioklust.panels import KeyFigure, Map, Panel

FORMAT_VERSION = 1

# Labels that stand for no group.
UNASSIGNED = "unassigned"
NOVEL = "novel"


class Run(BaseModel):
    """The contents of run.json."""

    format_version: int = FORMAT_VERSION
    method: str
    parameters: dict[str, Any]  # as resolved by defaults and the search
    settings: dict[str, Any]  # only what the user asked for, `clusters` included: these repeat the run
    seed: int
    map: str  # the map to open on
    inputs: list[Source]
    versions: dict[str, str]
    notices: list[str]
    evaluation: dict[str, Any]  # protocol, accuracy, interval, baseline_accuracy, and what else the task has
    timings: dict[str, float]  # seconds by stage
    headline: str  # the finding, in one plain sentence
    key_figures: list[KeyFigure]
    description: str  # what was done, as a paragraph for a paper
    citations: list[str]
    based_on: str = ""  # in a result of `predict`: the files of the analysis that was applied
    streamed: int = 0  # how many records there are, if they were too many to hold and the Result has only a sample

    def as_json(self) -> str:
        return self.model_dump_json(indent=2, fallback=lambda numpy_value: numpy_value.tolist())


@dataclass
class Result:
    run: Run
    # A row per input record. Text columns, empty where there is no value: id, description, given_label, label,
    # predicted_label. Then confidence; score and rank with one class labelled; then any that the method adds.
    predictions: pd.DataFrame
    metadata: pd.DataFrame  # a row per record, text cells
    panels: list[Panel]
    maps: dict[str, Map]
    neighbours: np.ndarray  # (records, up to 5) rows of the most alike records, best first; -1 pads
    similarities: np.ndarray  # the same shape: how alike each of them is, at most 1
    records: Records | None = None  # None when loaded from a bundle that has no model/
    model: dict[str, np.ndarray] = field(default_factory=dict)  # what else `predict` needs
    # If the records were streamed: the bundle or folder whose predictions.csv, groups/ and tables cover them all.
    whole: str | PathLike[str] | IO[bytes] | None = None

    def all_predictions(self) -> Iterator[pd.DataFrame]:
        """A row for every record, streamed or not, in one table after another."""
        from bioklust.bundle.read import whole_predictions

        return whole_predictions(self) if self.run.streamed else iter([self.predictions])

    def save(self, path: str | PathLike[str], *, light: bool = False) -> None:
        """Write the bundle to a folder or a .zip. A light one leaves out groups/ and model/, which hold the data."""
        from bioklust.bundle.write import write_bundle  # the writer draws the report, which reads a Result

        write_bundle(self, path, light=light)
