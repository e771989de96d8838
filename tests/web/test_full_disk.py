"""A limit on the size of files makes the kernel refuse a write part of the way through, as a full disk does."""

import resource
from contextlib import contextmanager

import pytest

from analyses.models import Analysis, Upload
from tests.web.steps import fasta, file, post, stored, submit, text, work


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("held_in_memory", [10**7, 0], ids=["while storing", "while receiving"])
def test_an_upload_is_refused_with_the_cause_and_leaves_nothing(guest, site, settings, held_in_memory):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = held_in_memory
    with room_for(1_000_000):
        response = post(guest, [file("big.fasta", fasta() + ">long\n" + "ACGT" * 300_000)])
    assert "The disk is full" in text(response)
    assert not Upload.objects.exists() and not stored(site)


def test_a_bundle_that_cannot_be_written_fails_the_analysis_and_leaves_nothing(guest, site):
    submit(guest)
    with room_for(1_000_000):
        work()
    job = Analysis.objects.get().job
    assert job.state == "failed" and "The disk is full" in job.message
    assert not stored(site / "bundles")
