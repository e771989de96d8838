"""Whether a request is streamed, splitting it into blocks, and calling one block."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bioklust import apply, pipeline
from bioklust.errors import TooLargeError
from bioklust.inputs.collect import as_file, as_items
from bioklust.inputs.dataset import Dataset, Sequences
from bioklust.inputs.files import Input
from bioklust.inputs.stream import Block, Stream, stream_against_reference, stream_of
from bioklust.limits import limits
from bioklust.predictions import by_input_row
from bioklust.result import Result
from bioklust.settings import check_settings
from bioklust.stages import Progress, Stages
from bioklust.streaming.shelf import FIT, SAMPLE, Shelf, block_name, calls_name


@dataclass(frozen=True)
class Work:
    inputs: Any
    in_memory: Callable[..., Result]  # takes inputs and `progress`: all the inputs or, if they are streamed, a sample
    stream: Stream | None = None
    fit: Result | None = None  # if the queries are not called by the analysis of their own sample

    @classmethod
    def of_analysis(cls, inputs: Any, labels: Any, method: str, map: str, seed: int, **settings: Any) -> "Work":
        chosen = check_settings(method, map, settings)
        stream = None
        if chosen.method.streams and not isinstance(inputs, pd.DataFrame):
            # An open file can be read only once.
            inputs, labels = as_items(inputs), as_file(labels, "pasted labels") if hasattr(labels, "read") else labels
            stream = stream_against_reference(inputs, labels, chosen.reading)
        in_memory = partial(pipeline.analyze, labels=labels, method=method, map=map, seed=seed, **settings)
        return cls(inputs, in_memory, stream)

    @classmethod
    def of_prediction(cls, saved: Result, inputs: Any, most_held: int) -> "Work":
        if not isinstance(saved.records, Sequences) or isinstance(inputs, pd.DataFrame):
            return cls(inputs, partial(apply.predict, saved))
        items, reading = as_items(inputs), check_settings(saved.run.method, saved.run.map, saved.run.settings).reading
        return cls(items, partial(apply.predict, saved), stream_of(items, reading, most_held), saved)


def split(work: Work, shelf: Shelf, progress: Progress | None) -> int:
    """Analyse the sample and shelve every record, so that any fault shows before the long work. Counts the blocks."""
    assert work.stream
    stream, stages = work.stream, Stages(progress)
    stages.begin("Analysing a sample", 0.7)
    items, rows = stream.sample()
    sample = work.in_memory(items, progress=lambda stage, share: stages.advance(share))
    _check_queries_have_no_labels(stream, rows, sample)
    counts = iter(count for item, count in zip(stream.items, stream.counts, strict=True) if isinstance(item, Input))
    sample.run.inputs = [
        replace(source, records=next(counts)) if source.role == "records" else source for source in sample.run.inputs
    ]

    stages.begin("Dividing the records into blocks", 1)
    assert isinstance(sample.records, Sequences)
    blocks = 0
    for block in stream.blocks():
        block.records = replace(block.records, alphabet=sample.records.alphabet)
        shelf.put(block_name(blocks), **vars(block))
        blocks += 1
        stages.advance(block.rows[-1] / len(stream))
    shelf.put_result(FIT, work.fit or sample, sampled=rows)
    shelf.put_result(SAMPLE, sample, rows=rows, references=stream.references)
    return blocks


def _check_queries_have_no_labels(stream: Stream, rows: np.ndarray, sample: Result) -> None:
    """Only the start of each file was searched for labels."""
    places = np.searchsorted(np.cumsum(stream.counts), rows[sample.predictions.given_label != ""], side="right")
    if mixed := set(places.tolist()) - stream.reference:
        item = stream.items[min(mixed)]
        assert isinstance(item, Input)
        raise TooLargeError(
            f"{item.name} has labelled records among its queries. Past the limit of {limits().max_sequences:,} "
            "sequences (BIOKLUST_MAX_SEQUENCES), give the labelled records in a file of their own."
        )


class Caller:
    """Calls blocks, with one fit for as many as it is given."""

    def __init__(self, shelf: Shelf) -> None:
        saved, more = shelf.get_result(FIT)
        self.shelf, self.restored, self.sampled = shelf, apply.Restored(saved), more["sampled"]

    def call(self, number: int, progress: Callable[[float], None]) -> None:
        """Shelves a row of predictions for each record of the block that the sample has not answered."""
        block = Block(**self.shelf.get(block_name(number)))
        places = np.flatnonzero(~np.isin(block.rows, self.sampled))
        blank = [""] * len(places)  # ids are settled when the blocks are joined
        dataset = Dataset(blank, blank, block.records.take(places), blank, pd.DataFrame())
        new = self.restored.distinct(dataset.records)
        calls = by_input_row(dataset, new, self.restored.calls(new, progress))
        scores = calls.score.to_numpy(float) if "score" in calls else np.zeros(0)
        self.shelf.put(calls_name(number), rows=block.rows[places], calls=calls, scores=scores)
