"""analyze() and predict(): in memory or, where the queries are too many, a block at a time."""

from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bioklust.bundle.read import load
from bioklust.limits import limits
from bioklust.result import Result
from bioklust.stages import Progress, Stages
from bioklust.streaming.join import join
from bioklust.streaming.shelf import Shelf
from bioklust.streaming.steps import Caller, Work, split


def analyze(
    inputs: Any,
    labels: Any = None,
    method: str = "auto",
    clusters: int | None = None,
    seed: int = 0,
    map: str = "pca",
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Analyse one or several files, pasted text, strings or SeqRecords.

    `labels` is a file, a mapping from id to label, or a list in record order. `settings` are the method's parameters
    and the options for reading, evaluation and maps: `bioklust methods NAME` lists them. Past the limit of sequences,
    naive-bayes streams its queries: `predictions` then holds a sample of them, and `all_predictions()` every one.
    """
    return _do(Work.of_analysis(inputs, labels, method, map, seed, clusters=clusters, **settings), progress)


def predict(
    analysis: Result | str | PathLike[str], inputs: Any, progress: Progress | None = None, most_held: int | None = None
) -> Result:
    """Label new records as a Result or a bundle would have, and place them on its maps. They do not change its fit.

    More than `most_held` sequences, by default the limit of a dataset, are streamed: `predictions` then holds a
    sample of them, and `all_predictions()` every one.
    """
    saved = analysis if isinstance(analysis, Result) else load(analysis)
    return _do(Work.of_prediction(saved, inputs, most_held or limits().max_sequences), progress)


def _do(work: Work, progress: Progress | None) -> Result:
    if not work.stream:
        return work.in_memory(work.inputs, progress=progress)
    stages = Stages(progress)
    with TemporaryDirectory(prefix="bioklust-") as folder:
        shelf = Shelf.in_folder(Path(folder))
        stages.begin("Reading the files, and analysing a sample", 0.2)
        blocks = split(work, shelf, lambda stage, share: stages.advance(share))
        stages.begin("Classifying every record", 0.85)
        caller = Caller(shelf)

        def advance(done: int, share: float) -> None:
            stages.advance((done + share) / blocks)

        for number in range(blocks):
            caller.call(number, partial(advance, number))
        stages.begin("Writing every record", 1)
        result = join(caller, blocks, stages.advance)
    stages.end()
    result.run.timings = stages.timings
    return result
