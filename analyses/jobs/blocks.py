"""Streamed queries on a server: the analysis's job splits them, a job calls each block, and the first joins them."""

from functools import partial
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from analyses.models import Job
from bioklust.result import Result
from bioklust.stages import Progress
from bioklust.streaming import steps
from bioklust.streaming.join import join
from bioklust.streaming.shelf import Shelf, calls_name


def _save(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def split(job: Job, work: steps.Work, progress: Progress) -> tuple[int, int]:
    """How many blocks there are, and how many bytes they take."""
    sizes = []

    def keep(name: str, path: Path) -> None:
        sizes.append(path.stat().st_size)
        _save(job.folder(job.attempts) + name, path)

    return steps.split(work, Shelf(default_storage.open, keep), progress), sum(sizes)


def call(block: Job, progress: Progress) -> None:
    """Its calls go to this attempt's own output, so that two attempts never write one file."""
    folder = block.analysis.job.shelf
    shelf = Shelf(lambda name: default_storage.open(folder + name), lambda name, path: _save(block.output, path))
    steps.Caller(shelf).call(block.arguments["number"], partial(progress, "Classifying"))


def joined(job: Job, progress: Progress) -> Result:
    blocks = job.analysis.jobs.filter(kind=Job.Kind.BLOCK)
    outputs = {calls_name(block.arguments["number"]): block.output for block in blocks}
    shelf = Shelf(lambda name: default_storage.open(outputs.get(name, job.shelf + name)), _save)
    return join(steps.Caller(shelf), len(outputs), partial(progress, "Writing every record"))
