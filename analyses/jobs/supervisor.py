"""Run a job in a child process, and watch it.

Only killing a process stops native code or frees its memory, so cancelling and limits are enforced from outside.
"""

import logging
import multiprocessing
import shutil
import tempfile
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from zlib import crc32

import psutil
from django.conf import settings
from django.template.defaultfilters import filesizeformat

from analyses.jobs import child, ledger
from analyses.models import Job

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.25
ADVICE = "Try fewer sequences, a smaller k or another method, or ask whoever runs this server to raise"

# Children are forked from a server that has loaded the science once, so that a job starts at once.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["analyses.jobs.preload"])


def start_forkserver() -> None:
    """Wait until a child can start. Loading may take longer than a claimed job may go without a heartbeat."""
    probe = processes.Process(target=int)
    probe.start()
    probe.join()


def _scratch_prefix(job: Job | None = None) -> str:
    """It names this installation, since others may use the same temporary folder."""
    return f"bioklust-job-{crc32(bytes(settings.DATA_DIR)):x}-" + (f"{job.pk}-{job.attempts}-" if job else "")


def clear_scratch() -> None:
    """Delete the temporary files of attempts whose worker was killed."""
    folders = list(Path(tempfile.gettempdir()).glob(_scratch_prefix() + "*"))  # first, since a job may start meanwhile
    in_use = tuple(map(_scratch_prefix, Job.objects.filter(state=Job.State.RUNNING)))
    for folder in folders:
        if not folder.name.startswith(in_use):
            shutil.rmtree(folder, ignore_errors=True)


def supervise(job: Job) -> None:
    receiver, sender = processes.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix=_scratch_prefix(job)) as scratch, receiver:
        process = processes.Process(target=child.main, args=(job.pk, job.attempts, scratch, sender))
        with sender:
            process.start()
        try:
            outcome = _watch(job, process.pid, receiver)
        finally:
            process.kill()
            process.join()
    record(job, outcome)


def record(job: Job, outcome: child.Outcome | None) -> None:
    match outcome:
        case child.Done():
            ledger.finish(job, outcome.message, outcome.changes, outcome.held_bytes)
        case child.Split():
            ledger.split(job, outcome.blocks, outcome.held_bytes)
        case child.Failed():
            ledger.fail(job, outcome.message)
        case child.TryAgain():
            ledger.retry(job, outcome.message, wait=outcome.wait)
        case child.NotSmall():
            ledger.move_to_large_queue(job)
        case None:
            ledger.abandon(job)


def _watch(job: Job, pid: int | None, receiver: Connection) -> child.Outcome | None:
    """How the attempt ended, or None if the job is no longer ours."""
    started = time.monotonic()
    may_move = job.queue == Job.Queue.SMALL and job.kind != Job.Kind.EMAIL
    while ledger.beat(job):
        elapsed = time.monotonic() - started
        if may_move and 0 < settings.SMALL_JOB_SECONDS < elapsed:
            return child.NotSmall()
        if elapsed > settings.JOB_SECONDS:
            return child.Failed(
                f"This took longer than the limit of {settings.JOB_SECONDS:,g} seconds. {ADVICE} BIOKLUST_JOB_SECONDS."
            )
        if _memory(pid) > settings.JOB_MEMORY_BYTES:
            limit = filesizeformat(settings.JOB_MEMORY_BYTES)
            return child.Failed(
                f"This needed more than the limit of {limit} of memory. {ADVICE} BIOKLUST_JOB_MEMORY_BYTES."
            )
        next_beat = time.monotonic() + BEAT_SECONDS
        while (left := next_beat - time.monotonic()) > 0 and receiver.poll(left):
            try:
                report = receiver.recv()
            except EOFError:
                logger.warning("The process of job %s died", job.pk)
                return child.TryAgain(ledger.INTERRUPTED, wait=False)
            if not isinstance(report, child.Progress):
                return report
            job.stage, job.fraction = report.stage, report.fraction
    return None


def _memory(pid: int | None) -> int:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).memory_info().rss
    return 0
