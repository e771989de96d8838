from datetime import date

import pytest
from django.test import Client

from analyses.jobs import ledger
from analyses.models import Analysis, Job, Owner, Upload
from tests.hosted.people import account
from tests.web.steps import fasta, file, finished, post, stored, submit, text


def refusal(response):
    return " ".join(response.context["form"].faults())


def large(client):
    return submit(client, sequences=[file("large.fasta", fasta(30))]).job


@pytest.fixture
def queues(hosted):
    hosted.SMALL_JOB_RECORDS = 20


def test_a_file_past_the_storage_quota_is_refused_until_room_is_made(member, hosted, site):
    hosted.STORAGE_BYTES = len(fasta()) + 100
    post(member, preview=1)
    other = fasta(prefix="t")
    assert "Delete files or analyses" in refusal(post(member, [file("other.fasta", other)]))
    assert member.post("/api/v1/datasets", {"file": file("other.fasta", other)}).status_code == 429
    assert len(stored(site)) == 1
    member.post(f"/files/{Upload.objects.get().pk}/delete/")
    submit(member, sequences=[file("other.fasta", other)])


def test_results_count_towards_storage(member, hosted):
    hosted.STORAGE_BYTES = 2 * len(fasta())
    analysis = finished(member)
    assert analysis.bundle_bytes == analysis.bundle.size
    assert "You may store" in refusal(post(member))
    assert "You may store" in text(member.post(f"/analyses/{analysis.pk}/maps/", {"map": "tsne"}, follow=True))
    assert Job.objects.count() == 1


def test_one_person_cannot_fill_the_queue(member, guest, hosted):
    hosted.UNFINISHED_JOBS = 2
    first, _ = submit(member), submit(member)
    assert "limit of 2 waiting or running" in refusal(post(member)) and Analysis.objects.count() == 2
    submit(guest)
    member.post(f"/analyses/{first.pk}/cancel/")
    submit(member)


def test_clearing_cookies_does_not_renew_a_guests_quota_for_ever(hosted, member):
    hosted.GUESTS_PER_ADDRESS = 2
    first = Client()
    submit(first), submit(Client())
    assert "Too many guests" in refusal(post(Client()))
    submit(first), submit(member), submit(Client(REMOTE_ADDR="192.0.2.1"))


def test_a_persons_jobs_take_turns_while_others_run(member, guest, monkeypatch):
    sent = []
    monkeypatch.setattr(ledger.app, "send_task", lambda name, arguments, **options: sent.extend(arguments))
    first, second, others = submit(member).job, submit(member).job, submit(guest).job
    running = ledger.claim(first.pk)
    assert second.pk not in sent and not ledger.claim(second.pk) and ledger.claim(others.pk)
    ledger.finish(running, "", {})
    assert second.pk in sent and ledger.claim(second.pk)


def test_a_small_job_does_not_wait_for_its_owners_large_one(member, queues):
    big, small = large(member), submit(member).job
    assert (big.queue, small.queue) == ("large", "small")
    assert ledger.claim(big.pk) and ledger.claim(small.pk)


def test_a_worker_for_both_queues_can_keep_a_place_for_small_jobs(member, guest, hosted, queues):
    hosted.LARGE_JOBS = 1
    first, second, small = large(member), large(guest), submit(guest).job
    assert [bool(ledger.claim(job.pk)) for job in (first, second, small)] == [True, False, True]


def test_only_verified_accounts_send_email(hosted, guest):
    for client in (guest, account("unverified@example.org", verified=False)):
        assert "verified address" in refusal(post(client, email="a@example.org"))
    assert not Job.objects.exists()


def test_the_daily_email_limit_outlives_deleted_analyses_and_ends_with_the_day(member, hosted):
    hosted.DAILY_EMAILS = 1
    submit(member, email="a@example.org").delete()
    assert "daily email limit" in refusal(post(member, email="a@example.org"))
    emails = f"/analyses/{submit(member).pk}/emails/"
    assert "daily email limit" in text(member.post(emails, {"email": "a@example.org"}, follow=True))
    Owner.objects.update(email_day=date(2000, 1, 1))
    member.post(emails, {"email": "a@example.org"})
    assert Job.objects.filter(kind="email").count() == 1


def test_a_request_past_the_size_limit_is_refused_unread(member, hosted, monkeypatch):
    monkeypatch.setenv("BIOKLUST_MAX_TEXT_BYTES", "1000")
    hosted.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    for response in (post(member), member.post("/api/v1/datasets", {"file": file("a.fasta", fasta())})):
        assert response.status_code == 413 and "1,000 bytes" in text(response)
