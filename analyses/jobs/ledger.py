"""Every change of a job's state.

A broker may lose a message or deliver it twice, and any process may be killed. So each change is a conditional
UPDATE, tied to one attempt: whoever has lost the job changes nothing.
"""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from analyses.models import Analysis, Job, delete_on_commit
from bioklust.site.celery import app

logger = logging.getLogger(__name__)

TASK = "bioklust.run_job"
# A mail server may be down for an hour; work that kills its process three times will not stop doing so.
MAX_ATTEMPTS = {Job.Kind.ANALYSIS: 3, Job.Kind.MAP: 3, Job.Kind.EMAIL: 10}
INTERRUPTED = (
    "The work was interrupted. This happens when the computer runs out of memory or BioKlust is stopped. "
    "If it goes on, try fewer sequences or a smaller k."
)


def enqueue(analysis: Analysis, kind: Job.Kind, **arguments: Any) -> Job:
    job = Job.objects.create(analysis=analysis, kind=kind, arguments=arguments)
    _dispatch_on_commit(job)
    return job


def _startable() -> QuerySet[Job]:
    """An analysis runs one job at a time, and its own job first."""
    ahead = Job.objects.filter(
        Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, kind=Job.Kind.ANALYSIS, pk__lt=OuterRef("pk")),
        analysis=OuterRef("analysis"),
    )
    return Job.objects.filter(~Exists(ahead), state=Job.State.QUEUED, due__lte=timezone.now())


def _dispatch(jobs: QuerySet[Job]) -> None:
    for pk in list(jobs.values_list("pk", flat=True)):
        try:
            app.send_task(TASK, [pk], ignore_result=True)
        except (OperationalError, OSError) as error:
            logger.warning("The broker did not take job %s, which will be sent again: %s", pk, error)
            return
        Job.objects.filter(pk=pk).update(dispatched=timezone.now())


def _dispatch_on_commit(job: Job) -> None:
    transaction.on_commit(partial(_dispatch_for, job.analysis_id))


def _dispatch_for(analysis_id: Any) -> None:
    _dispatch(_startable().filter(analysis=analysis_id))


def claim(pk: int) -> Job | None:
    """Start an attempt, unless the job is taken, over or not yet due."""
    try:
        with transaction.atomic():
            changes = {"attempts": F("attempts") + 1, "heartbeat": timezone.now(), "stage": "", "fraction": 0}
            claimed = _startable().filter(pk=pk).update(state=Job.State.RUNNING, **changes)
            return Job.objects.get(pk=pk) if claimed else None
    except IntegrityError:  # another job of the analysis started at the same moment, and dispatches this one after it
        return None


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


def beat(job: Job) -> bool:
    """Record progress. False if the job has been cancelled, deleted or given to another worker."""
    return bool(_held(job).update(heartbeat=timezone.now(), stage=job.stage[:255], fraction=job.fraction))


@transaction.atomic
def finish(job: Job, message: str, changes: dict[str, str]) -> None:
    """End an attempt that worked, and make its changes to the analysis."""
    if not _held(job).update(state=Job.State.DONE, message=message, fraction=1, finished=timezone.now()):
        abandon(job)
        return
    if changes:
        analysis = Analysis.objects.filter(pk=job.analysis_id)
        delete_on_commit(analysis.get().bundle.name)
        analysis.update(**changes)
    _dispatch_on_commit(job)


def abandon(job: Job) -> None:
    """Clear up after an attempt that did not finish."""
    delete_on_commit(job.output)
    _dispatch_on_commit(job)


def fail(job: Job, message: str) -> None:
    if _held(job).update(state=Job.State.FAILED, message=message, finished=timezone.now()):
        abandon(job)


def retry(job: Job, message: str, *, wait: bool = False) -> None:
    """Queue the job again, unless it has had all its attempts. Each wait is twice the last."""
    if job.attempts >= MAX_ATTEMPTS[Job.Kind(job.kind)]:
        fail(job, message)
        return
    due = timezone.now() + timedelta(seconds=settings.JOB_RETRY_SECONDS * 2 ** (job.attempts - 1) if wait else 0)
    if _held(job).update(state=Job.State.QUEUED, message=message, due=due, dispatched=None):
        abandon(job)


def cancel(jobs: QuerySet[Job]) -> None:
    """A running job's supervisor sees this at its next beat."""
    jobs.filter(state__in=Job.ACTIVE).update(state=Job.State.CANCELLED, message="", finished=timezone.now())


def sweep(*, resend_all: bool = False) -> None:
    """Recover jobs whose worker has gone silent or whose message never arrived, and start retries that are due."""
    long_ago = timezone.now() - timedelta(seconds=settings.JOB_STALE_SECONDS)
    for job in Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=long_ago):
        retry(job, INTERRUPTED)
    overdue = Q() if resend_all else Q(dispatched=None) | Q(dispatched__lt=long_ago)
    _dispatch(_startable().filter(overdue))
