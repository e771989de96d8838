import multiprocessing
import os
import signal
import time
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from kombu.exceptions import OperationalError

from analyses.jobs import child, ledger, supervisor
from analyses.models import Analysis, Job
from tests.web.steps import stored, submit, text, work


@pytest.fixture
def sent(monkeypatch):
    """The jobs that the broker is told of."""
    messages = []
    monkeypatch.setattr(ledger.app, "send_task", lambda name, arguments, **options: messages.extend(arguments))
    return messages


@pytest.fixture
def job(guest, sent):
    return submit(guest).job


def go_silent():
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.update(heartbeat=long_ago, dispatched=long_ago)


def test_a_message_delivered_twice_starts_one_attempt(job):
    assert ledger.claim(job.pk) and not ledger.claim(job.pk)


def test_a_lost_message_is_sent_again_but_not_at_once(job, sent):
    ledger.sweep()
    assert sent == [job.pk]
    go_silent()
    ledger.sweep()
    assert sent == [job.pk, job.pk]


def test_an_analysis_is_accepted_while_the_broker_is_down(guest, sent, monkeypatch):
    def down(*arguments, **options):
        raise OperationalError

    with monkeypatch.context() as outage:
        outage.setattr(ledger.app, "send_task", down)
        analysis = submit(guest)
    ledger.sweep()
    assert sent == [analysis.job.pk]


def test_a_silent_worker_loses_its_job_and_cannot_finish_it(job, site):
    first = ledger.claim(job.pk)
    go_silent()
    ledger.sweep()
    second = ledger.claim(job.pk)
    assert not ledger.beat(first) and ledger.beat(second)
    ledger.finish(first, "", {"bundle": default_storage.save(first.output, ContentFile(b"late"))})
    assert not Analysis.objects.get().is_done and not stored(site / "bundles")


def test_a_job_that_keeps_dying_fails_after_three_attempts(job):
    while ledger.claim(job.pk):
        go_silent()
        ledger.sweep()
    job.refresh_from_db()
    assert (job.state, job.attempts, job.message) == ("failed", 3, ledger.INTERRUPTED)


def test_an_email_waits_for_its_analysis(guest, sent):
    analysis, email = submit(guest, email="a@example.org").jobs.all()
    assert not ledger.claim(email.pk)
    running = ledger.claim(analysis.pk)
    assert not ledger.claim(email.pk) and email.pk not in sent
    ledger.finish(running, "", {})
    assert email.pk in sent and ledger.claim(email.pk)


def test_a_cancelled_job_never_starts(job, guest):
    guest.post(f"/analyses/{job.analysis_id}/cancel/")
    assert not ledger.claim(job.pk)


def sleep(*arguments):
    time.sleep(30)


def die(*arguments):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(
    ("work", "limit", "state", "message"),
    [
        (sleep, {"JOB_SECONDS": 0.2}, "failed", "BIOKLUST_JOB_SECONDS"),
        (sleep, {"JOB_MEMORY_BYTES": 1_000_000}, "failed", "BIOKLUST_JOB_MEMORY_BYTES"),
        (sleep, {"SMALL_JOB_SECONDS": 0.2}, "queued", ""),
        (die, {}, "queued", "interrupted"),
    ],
)
def test_a_child_past_a_limit_is_ended_and_one_that_dies_is_retried(
    job, settings, monkeypatch, work, limit, state, message
):
    monkeypatch.setattr(supervisor, "processes", multiprocessing.get_context("fork"))
    monkeypatch.setattr(child, "main", work)
    for name, value in limit.items():
        setattr(settings, name, value)
    supervisor.supervise(ledger.claim(job.pk))
    job.refresh_from_db()
    assert job.state == state and message in job.message
    assert job.queue == ("large" if "SMALL_JOB_SECONDS" in limit else "small")
    assert not multiprocessing.active_children()


def test_an_analysis_that_ends_while_its_page_is_read_is_not_called_cancelled(guest, monkeypatch):
    analysis = submit(guest)
    work()
    ended = Analysis.objects.get(pk=analysis.pk)
    # Its row was read before the job ended, and its job's row after.
    monkeypatch.setattr("analyses.access.visible_analysis", lambda request, pk: analysis)
    page = text(guest.get(analysis.get_absolute_url()))
    assert ended.headline in page and "cancelled" not in page
