"""Faults in a real hosted server. The only processes ended here are those that the stack started."""

import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import psycopg
import pytest
from celery import Celery

from tests.hosted.stack import PASSWORD, WORKERS, Person
from tests.live import has_ended, wait_for
from tests.web.steps import fasta

SMALL, LARGE = fasta(), fasta(300, length=400)


def job(stack, analysis, columns, kind="analysis"):
    return stack.query(f"select {columns} from analyses_job where analysis_id = %s and kind = %s", analysis, kind)[0]


def mid_run(person, queue="large"):
    """An analysis and its process, which is paused so that the fault surely comes before it ends."""
    analysis = person.submit(LARGE if queue == "large" else fasta(100), map="tsne")
    wait_for(lambda: person.poll(analysis)["stage"])
    family = person.stack.family(f"worker-{queue}")
    child = max(family, key=lambda process: (len(process.parents()), process.create_time()))
    child.suspend()
    assert person.poll(analysis)["state"] == "running"
    return analysis, child


def assert_finishes_once(person, analysis, attempts):
    assert person.outcome(analysis)["state"] == "done"
    assert job(person.stack, analysis, "attempts") == (attempts,)
    assert len([name for name in person.stack.stored() if analysis in name]) == 1
    person.api("GET", f"analyses/{analysis}/predictions")


def test_a_killed_job_runs_again_and_a_small_one_does_not_wait_for_it(person):
    analysis, child = mid_run(person)
    assert_finishes_once(person, person.submit(SMALL), attempts=1)
    child.kill()
    assert_finishes_once(person, analysis, attempts=2)


def test_cancel_ends_the_work_within_two_seconds(person):
    analysis, child = mid_run(person)
    assert person.api("POST", f"analyses/{analysis}/cancel").json()["state"] == "cancelled"
    wait_for(lambda: has_ended(child), seconds=2)


def test_a_message_delivered_twice_runs_once(stack, person):
    stack.processes["worker-small"].suspend()
    analysis = person.submit(SMALL)
    with psycopg.connect(stack.environment["DATABASE_URL"]) as database:  # holds the row until both workers want it
        pk = database.execute("select id from analyses_job where analysis_id = %s for update", [analysis]).fetchone()
        stack.processes["worker-small"].resume()
        with Celery(broker=stack.environment["REDIS_URL"], set_as_current=False) as broker:
            broker.send_task("bioklust.run_job", pk, queue="large")
        claiming = """select 1 from pg_stat_activity where wait_event_type = 'Lock' and query like '%%"attempts" =%%'"""
        wait_for(lambda: len(stack.query(claiming)) >= 2)
    assert_finishes_once(person, analysis, attempts=1)


def test_redis_restarted_empty_loses_no_job(stack, person):
    stack.processes["worker-small"].suspend()
    lost_with_redis = person.submit(SMALL)
    stack.kill("redis")
    stack.processes["worker-small"].resume()
    never_sent = person.submit(SMALL)
    health = person.get(f"{stack.url}/healthz")
    assert (health.status_code, health.json()) == (503, {"database": "ok", "broker": "down", "storage": "ok"})
    stack.start_site()
    for analysis in (lost_with_redis, never_sent):
        assert_finishes_once(person, analysis, attempts=1)


def test_email_is_sent_once_when_the_mail_server_is_back(stack, person):
    stack.mail.__exit__()
    try:
        analysis = person.submit(SMALL, email="colleague@example.org")
        wait_for(lambda: "could not be reached" in job(stack, analysis, "message", "email")[0])
    finally:
        stack.mail.__enter__()
    wait_for(lambda: job(stack, analysis, "state", "email") == ("done",))
    assert [message["to"] for message in stack.mail.messages].count("colleague@example.org") == 1


@contextmanager
def no_room(stack, name):
    """The kernel refuses to let any file of that part grow past a megabyte."""

    def limit(size):
        for process in stack.family(name):
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(1_000_000)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux sets the limits of another process")
def test_a_full_disk_gets_a_clear_message_and_leaves_nothing_behind(stack, person):
    person.outcome(person.submit(SMALL))
    before = stack.stored()
    with no_room(stack, "web"):
        response = person.ask("POST", "datasets", files={"file": ("big.fasta", ">a\n" + "ACGT" * 700_000)})
    assert response.status_code == 507 and "disk is full" in response.json()["detail"]
    with no_room(stack, "worker-small"):
        outcome = person.outcome(person.submit(SMALL))
    assert outcome["state"] == "failed" and "disk is full" in outcome["message"]
    assert stack.stored() == before and not list((stack.folder / "worker-small").glob("bioklust-job-*"))


def test_requests_at_the_same_moment_cannot_pass_the_quota(stack):
    person = Person(stack)
    _, child = mid_run(person)
    body = {"datasets": [person.upload("in.fasta", LARGE)]}
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda _: person.ask("POST", "analyses", json=body).status_code, range(30)))
    assert sorted(statuses) == [201] * 24 + [429] * 6
    person.fill(f"{stack.url}/accounts/reauthenticate/", password=PASSWORD)
    person.fill(f"{stack.url}/account/delete/")
    wait_for(lambda: has_ended(child), seconds=2)


def test_a_job_outlives_its_worker_and_then_the_whole_server(stack, person):
    analysis, _ = mid_run(person)
    stack.kill("worker-large")
    wait_for(lambda: person.poll(analysis)["state"] == "queued", seconds=20)
    small, _ = mid_run(person, "small")
    stack.kill("web", "beat", "redis", "worker-small")
    stack.start_site()
    assert_finishes_once(person, analysis, attempts=2)
    assert_finishes_once(person, small, attempts=2)


def test_a_job_past_a_limit_fails_with_advice_and_is_not_tried_again(stack, person):
    stack.kill(*WORKERS)
    stack.start("worker-small", BIOKLUST_JOB_MEMORY_BYTES="10000000")
    stack.start("worker-large", BIOKLUST_JOB_SECONDS="0.1")
    try:
        limits = {person.submit(SMALL): "MEMORY_BYTES", person.submit(LARGE, map="tsne"): "SECONDS"}
        for analysis, limit in limits.items():
            assert f"BIOKLUST_JOB_{limit}" in person.outcome(analysis)["message"]
            assert job(stack, analysis, "state, attempts") == ("failed", 1)
    finally:
        stack.kill(*WORKERS)
