"""Every change of a job's state.

A broker may lose a message or deliver it twice, and any process may be killed. So each change is a conditional
UPDATE, tied to one attempt: whoever has lost the job changes nothing.
"""

import logging
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from analyses import quotas
from analyses.discards import delete_on_commit, discard_attempt
from analyses.models import Analysis, Job
from bioklust.site.celery import app

logger = logging.getLogger(__name__)

TASK = "bioklust.run_job"
# A mail server may be down for an hour; work that kills its process three times will not stop doing so.
MAX_ATTEMPTS = {Job.Kind.ANALYSIS: 3, Job.Kind.BLOCK: 3, Job.Kind.MAP: 3, Job.Kind.EMAIL: 10}
_WITHOUT_TURNS = (Job.Kind.EMAIL, Job.Kind.BLOCK)
SPLIT_SHARE, BLOCKS_SHARE = 0.2, 0.6  # of the progress of an analysis whose records are divided
INTERRUPTED = (
    "The work was interrupted. This happens when the computer runs out of memory or BioKlust is stopped. "
    "If it goes on, try fewer sequences or a smaller k."
)


@transaction.atomic
def enqueue(analysis: Analysis, kind: Job.Kind, **arguments: Any) -> Job:
    quotas.charge(analysis.owner, kind)
    is_large = analysis.records > settings.SMALL_JOB_RECORDS or analysis.size > settings.SMALL_JOB_LETTERS
    queue = Job.Queue.LARGE if is_large and kind != Job.Kind.EMAIL else Job.Queue.SMALL
    job = Job.objects.create(analysis=analysis, kind=kind, queue=queue, arguments=arguments)
    _dispatch_on_commit(job)
    return job


def _startable() -> QuerySet[Job]:
    """An analysis runs one job at a time, and its own job first. A person's jobs take their turns in each queue.

    Blocks run side by side, in the turn of their analysis's job, which waits for them. Only the first few are
    sent, so that other people's jobs come between them.
    """
    blocks = Job.objects.filter(kind=Job.Kind.BLOCK, state__in=Job.ACTIVE, analysis=OuterRef("analysis"))
    ahead = Job.objects.filter(
        Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, kind=Job.Kind.ANALYSIS, pk__lt=OuterRef("pk")),
        analysis=OuterRef("analysis"),
    )
    jobs = Job.objects.filter(
        (~Q(kind=Job.Kind.BLOCK) & ~Exists(ahead) & ~Exists(blocks))
        | (Q(kind=Job.Kind.BLOCK) & ~_at_least(settings.RUNNING_BLOCKS, blocks.filter(pk__lt=OuterRef("pk")))),
        state=Job.State.QUEUED,
        due__lte=timezone.now(),
    )
    if most := settings.RUNNING_JOBS:
        own_ahead = Job.objects.filter(
            Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, pk__lt=OuterRef("pk")),
            ~Q(kind__in=_WITHOUT_TURNS),
            analysis__owner=OuterRef("analysis__owner"),
            queue=OuterRef("queue"),
        )
        jobs = jobs.filter(Q(kind__in=_WITHOUT_TURNS) | ~_at_least(most, own_ahead))
    if most := settings.LARGE_JOBS:
        large = Job.objects.filter(state=Job.State.RUNNING, queue=Job.Queue.LARGE)
        jobs = jobs.filter(Q(queue=Job.Queue.SMALL) | ~_at_least(most, large))
    return jobs


def _at_least(count: int, jobs: QuerySet[Job]) -> Exists:
    return Exists(jobs[count - 1 :])


def _dispatch(jobs: QuerySet[Job]) -> None:
    for pk, queue in list(jobs.values_list("pk", "queue")):
        try:
            app.send_task(TASK, [pk], queue=queue, ignore_result=True)
        except (OperationalError, OSError) as error:
            logger.warning("The broker did not take job %s, which will be sent again: %s", pk, error)
            return
        Job.objects.filter(pk=pk).update(dispatched=timezone.now())


def _dispatch_on_commit(job: Job) -> None:
    """Send whatever this job's coming or going may have let start."""
    near = Q(analysis__owner=job.analysis.owner_id)
    if job.queue == Job.Queue.LARGE:
        near |= Q(queue=Job.Queue.LARGE)
    transaction.on_commit(lambda: _dispatch(_startable().filter(near)))


def claim(pk: int) -> Job | None:
    """Start an attempt, unless the job is taken, over or not yet due."""
    try:
        with transaction.atomic():
            changes = {"attempts": F("attempts") + 1, "heartbeat": timezone.now(), "stage": "", "fraction": 0}
            # The state is asked of the row itself: after waiting for a rival, PostgreSQL does not repeat a subquery.
            waiting = Job.objects.filter(pk=pk, state=Job.State.QUEUED, pk__in=_startable().filter(pk=pk))
            claimed = waiting.update(state=Job.State.RUNNING, **changes)
            return Job.objects.select_related("analysis").get(pk=pk) if claimed else None
    except IntegrityError:  # another job of the analysis started at the same moment, and dispatches this one after it
        return None


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


def beat(job: Job) -> bool:
    """Record progress. False if the job has been cancelled, deleted or given to another worker."""
    return bool(_held(job).update(heartbeat=timezone.now(), stage=job.stage[:255], fraction=job.fraction))


@transaction.atomic
def finish(job: Job, message: str, changes: dict[str, Any], held_bytes: int = 0) -> None:
    """End an attempt that worked, and make its changes to the analysis."""
    _lock_analysis_job([job.analysis_id])
    done = {"state": Job.State.DONE, "message": message, "fraction": 1, "finished": timezone.now()}
    if not _held(job).update(**done, held_bytes=F("held_bytes") + held_bytes):
        abandon(job)
        return
    if changes:
        analysis = Analysis.objects.filter(pk=job.analysis_id)
        delete_on_commit(analysis.get().bundle.name)
        analysis.update(**changes)
    if job.kind == Job.Kind.BLOCK:
        _show_blocks_done(job.analysis)
    _clear_blocks(job)
    _dispatch_on_commit(job)


@transaction.atomic
def split(job: Job, blocks: int, held_bytes: int) -> None:
    """End an attempt that divided the records. The job starts again, to join them, when every block is done."""
    arguments = job.arguments | {"split": job.attempts}
    if not _held(job).update(
        state=Job.State.QUEUED, queue=Job.Queue.LARGE, arguments=arguments, message="", dispatched=None
    ):
        abandon(job)
        return
    alike = {"kind": Job.Kind.BLOCK, "queue": Job.Queue.LARGE, "held_bytes": held_bytes // blocks}
    Job.objects.bulk_create(Job(analysis=job.analysis, arguments={"number": each}, **alike) for each in range(blocks))
    _show_blocks_done(job.analysis)
    _dispatch_on_commit(job)


def _show_blocks_done(analysis: Analysis) -> None:
    states = list(analysis.jobs.filter(kind=Job.Kind.BLOCK).values_list("state", flat=True))
    done = states.count(Job.State.DONE)
    analysis.jobs.filter(kind=Job.Kind.ANALYSIS, state=Job.State.QUEUED).update(
        stage=f"Classifying: {done} of {len(states)} blocks done",
        fraction=SPLIT_SHARE + BLOCKS_SHARE * done / len(states),
    )


def _clear_blocks(ended: Job) -> None:
    """Blocks and their files go when their analysis's job ends. A running block's supervisor sees that it is gone."""
    if ended.shelf:
        Job.objects.filter(analysis=ended.analysis_id, kind=Job.Kind.BLOCK).delete()
        delete_on_commit(ended.shelf)


def _lock_analysis_job(analyses: list[UUID]) -> list[Job]:
    """Always before its blocks, so that two changes never wait for each other."""
    return list(Job.objects.select_for_update().filter(analysis__in=analyses, kind=Job.Kind.ANALYSIS))


def abandon(job: Job) -> None:
    """Clear up after an attempt that did not finish."""
    discard_attempt(job)
    _dispatch_on_commit(job)


@transaction.atomic
def fail(job: Job, message: str) -> None:
    """A block takes its analysis with it: a result never lacks records."""
    own = _lock_analysis_job([job.analysis_id])
    failure = {"state": Job.State.FAILED, "message": message, "finished": timezone.now()}
    if _held(job).update(**failure):
        if job.kind == Job.Kind.BLOCK:
            Job.objects.filter(pk=own[0].pk).update(**failure)
        _clear_blocks(own[0] if job.kind == Job.Kind.BLOCK else job)
        abandon(job)


def retry(job: Job, message: str, *, wait: bool = False) -> None:
    """Queue the job again, unless it has had all its attempts. Each wait is twice the last."""
    if job.attempts - job.arguments.get("split", 0) >= MAX_ATTEMPTS[Job.Kind(job.kind)]:
        fail(job, message)
        return
    due = timezone.now() + timedelta(seconds=settings.JOB_RETRY_SECONDS * 2 ** (job.attempts - 1) if wait else 0)
    if _held(job).update(state=Job.State.QUEUED, message=message, due=due, dispatched=None):
        abandon(job)


def move_to_large_queue(job: Job) -> None:
    if _held(job).update(state=Job.State.QUEUED, queue=Job.Queue.LARGE, dispatched=None):
        abandon(job)


@transaction.atomic
def cancel(jobs: QuerySet[Job]) -> None:
    """A running job's supervisor sees this at its next beat. A block takes its analysis with it."""
    active = jobs.filter(state__in=Job.ACTIVE)
    own = _lock_analysis_job([job.analysis_id for job in active if job.kind in (Job.Kind.ANALYSIS, Job.Kind.BLOCK)])
    chosen = Job.objects.filter(pk__in=[job.pk for job in [*own, *active]], state__in=Job.ACTIVE)
    for job in chosen.select_for_update():  # locked, so that none finishes meanwhile and loses its bundle
        if job.state == Job.State.RUNNING:
            discard_attempt(job)  # its supervisor may be dead
    chosen.update(state=Job.State.CANCELLED, message="", finished=timezone.now())
    for job in own:
        _clear_blocks(job)


def sweep(*, resend_all: bool = False) -> None:
    """Recover jobs whose worker has gone silent or whose message never arrived, and start retries that are due."""
    long_ago = timezone.now() - timedelta(seconds=settings.JOB_STALE_SECONDS)
    for job in Job.objects.select_related("analysis").filter(state=Job.State.RUNNING, heartbeat__lt=long_ago):
        logger.warning("Job %s has been silent since %s", job.pk, job.heartbeat)
        retry(job, INTERRUPTED)
    overdue = Q() if resend_all else Q(dispatched=None) | Q(dispatched__lt=long_ago)
    _dispatch(_startable().filter(overdue))
