"""The process that does one attempt at a job. It reads rows but writes none: it reports to its supervisor."""

import logging
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from analyses import mail
from analyses.bundles import open_bundle, read_result
from analyses.files import DISK_FULL, as_inputs, is_disk_full, uploads_of
from analyses.jobs.ledger import BLOCKS_SHARE, SPLIT_SHARE
from analyses.models import Analysis, Job
from bioklust.bundle.read import load
from bioklust.errors import BioKlustError
from bioklust.limits import limits
from bioklust.result import Result
from bioklust.site.processes import exit_with_parent

logger = logging.getLogger(__name__)

Report = Callable[[str, float], None]


@dataclass
class Progress:
    stage: str
    fraction: float


@dataclass
class Done:
    message: str = ""
    changes: dict[str, str | int] = field(default_factory=dict)  # to the analysis, where there is a new bundle
    held_bytes: int = 0  # of a block's calls


@dataclass
class Failed:
    message: str


@dataclass
class TryAgain:
    message: str
    wait: bool = True


@dataclass
class Split:
    blocks: int
    held_bytes: int


class NotSmall:
    """It has run too long for the queue of small jobs."""


Outcome = Done | Split | Failed | TryAgain | NotSmall


def main(pk: int, attempt: int, scratch: str, supervisor: Connection) -> None:
    exit_with_parent()
    os.nice(settings.JOB_NICENESS)
    tempfile.tempdir = scratch  # which the supervisor removes, however this process ends
    if job := Job.objects.select_related("analysis").filter(pk=pk, attempts=attempt).first():
        supervisor.send(run(job, lambda stage, fraction: supervisor.send(Progress(stage, float(fraction)))))


def run(job: Job, report: Report) -> Outcome:
    try:
        return WORK[Job.Kind(job.kind)](job, report)
    except BioKlustError as error:
        return Failed(str(error))
    except MemoryError:
        return Failed("The computer ran out of memory. Try fewer sequences, a smaller k or another method.")
    except Exception as error:
        if is_disk_full(error):
            return Failed(DISK_FULL)
        logger.exception("Job %s failed", job.pk)
        return Failed(
            "BioKlust met a fault of its own; your files are safe. Another method may work. "
            f"Please report it, with the lines about job {job.pk} in the server's log."
        )


def _analyse(job: Job, report: Report) -> Outcome:
    from analyses.jobs import blocks  # the science stays out of the worker's own process
    from bioklust.streaming.steps import Work

    analysis, joining = job.analysis, SPLIT_SHARE + BLOCKS_SHARE
    if job.shelf:
        result = blocks.joined(job, lambda stage, fraction: report(stage, joining + (0.9 - joining) * fraction))
        return _store(job, result, report)
    records, labels = as_inputs(uploads_of(analysis))
    if not analysis.applies:
        work = Work.of_analysis(records, labels, analysis.method, analysis.map, analysis.seed, **analysis.settings)
    elif earlier := Analysis.objects.filter(pk=analysis.applies).first():
        work = Work.of_prediction(read_result(earlier), records, limits().block_records)
    else:
        return Failed("The analysis that was to classify these records has been deleted. Run it again first.")
    if work.stream:
        return Split(*blocks.split(job, work, lambda stage, fraction: report(stage, SPLIT_SHARE * fraction)))
    result = work.in_memory(work.inputs, progress=lambda stage, fraction: report(stage, 0.9 * fraction))
    return _store(job, result, report)


def _call_block(job: Job, report: Report) -> Outcome:
    from analyses.jobs import blocks

    blocks.call(job, report)
    return Done(held_bytes=default_storage.size(job.output))


def _add_map(job: Job, report: Report) -> Outcome:
    from bioklust.pipeline import add_map

    report("Drawing the map", 0.1)
    with open_bundle(job.analysis) as bundle:  # the rows of streamed records are copied from it
        result = load(bundle)
        add_map(result, job.arguments["name"])
        return _store(job, result, report)


def _store(job: Job, result: Result, report: Report) -> Outcome:
    report("Writing the report", 0.9)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bundle.zip")
        result.save(path)
        with path.open("rb") as bundle:
            name = default_storage.save(job.output, File(bundle))
    return Done(changes={"bundle": name, "bundle_bytes": default_storage.size(name), "headline": result.run.headline})


def _email(job: Job, report: Report) -> Outcome:
    try:
        return Done(mail.send(job.analysis, **job.arguments))
    except mail.MailServerDown as error:
        return TryAgain(str(error))


WORK = {Job.Kind.ANALYSIS: _analyse, Job.Kind.BLOCK: _call_block, Job.Kind.MAP: _add_map, Job.Kind.EMAIL: _email}
