"""Files that go missing from the storage, and files that must not stay in it."""

import re
import tempfile
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core import signing
from django.test import Client

from analyses import bundles, mail, retention
from analyses.dashboard.compare_page import comparison
from analyses.jobs import child, ledger, supervisor
from analyses.models import Analysis, Job, Upload
from tests.hosted.test_accounts import age
from tests.web.steps import LABELS, fasta, file, finished, post, stored, submit, text, work


@pytest.mark.parametrize(
    ("harm", "cause"), [(Path.unlink, "is missing"), (lambda path: path.write_text("x"), "damaged")]
)
def test_every_way_to_a_lost_result_says_so(member, site, harm, cause):
    analysis, sound = finished(member), finished(member)
    harm(site / analysis.bundle.name)
    page, api = analysis.get_absolute_url(), f"/api/v1/analyses/{analysis.pk}/"
    downloads = [api + name for name in ("predictions", "predictions.csv", "run")]
    downloads.append(f"/emailed/{signing.dumps(str(analysis.pk), salt=mail.LINK_SALT)}/")
    for url in downloads + [page + "bundle/", api + "bundle"] * (harm is Path.unlink):
        answer = member.get(url)
        assert answer.status_code == 410 and cause in text(answer), url
    for path in ("", "compare/", "figure/", "tables/any.csv"):
        shown = text(member.get(page + path, follow=True))
        assert cause in shown and f"?like={analysis.pk}" in shown and "Download the zip" not in shown
    assert cause in str(comparison(member.get(page).wsgi_request, sound, 0, None, {"others": str(analysis.pk)}))
    member.post(page + "emails/", {"email": "someone@example.org"})
    work()
    assert cause in Job.objects.get(kind="email").message


def test_every_way_to_a_lost_upload_says_so(member, site):
    submit(member)
    upload, cause = Upload.objects.get(), "viruses.fasta is missing"
    (site / upload.file.name).unlink()
    for url in (f"/files/{upload.pk}/", f"/api/v1/datasets/{upload.pk}/file"):
        answer = member.get(url)
        assert answer.status_code == 410 and cause in text(answer)
    assert cause in text(post(member, [], labels=LABELS, use=upload.pk))
    work()
    assert cause in Job.objects.get().message


def test_a_bundle_that_a_new_map_replaces_is_still_found(member, monkeypatch):
    stale = finished(member, labels=LABELS)
    member.post(f"{stale.get_absolute_url()}classify/", {"records": file("new.fasta", fasta(4, "new"))})
    member.post(f"{stale.get_absolute_url()}maps/", {"map": "pcoa"})
    classifying = ledger.claim(Analysis.objects.first().job.pk)

    def after_the_map(analysis):
        Job.objects.filter(pk=classifying.pk).update(queue="large")  # or the map would wait its turn
        work()
        return bundles.read_result(analysis)

    monkeypatch.setattr(child, "read_result", after_the_map)
    assert "4 new sequences" in child.run(classifying, lambda stage, fraction: None).changes["headline"]
    assert Analysis.objects.last().bundle.name != stale.bundle.name
    assert b"".join(bundles.member(stale, "tables/coordinates-pcoa.csv")).startswith(b"id,")


def test_cancelling_after_the_worker_was_killed_leaves_no_file(member, site, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    job = ledger.claim(submit(member).job.pk)
    scratch, anothers = (Path(tempfile.mkdtemp(prefix=p)) for p in (supervisor._scratch_prefix(job), "bioklust-job-0-"))
    child.run(job, lambda stage, fraction: None)
    supervisor.clear_scratch()
    assert stored(site / "bundles") and scratch.exists()
    member.post(f"/analyses/{job.analysis_id}/cancel/")
    supervisor.clear_scratch()
    assert not stored(site / "bundles") and not scratch.exists() and anothers.exists()


def test_saved_email_goes_with_its_analysis_or_account(member, hosted, tmp_path):
    def saved():
        return sorted(re.search(r"^To: (\w+)@", path.read_text(), re.M)[1] for path in stored(hosted.OUTBOX_DIR))

    def email(name):
        analysis = submit(member, sequences=[], pasted=">a\nACGNNACG\n>b\nTTGNNACC", email=f"{name}@example.org")
        work()
        return analysis

    hosted.EMAIL_BACKEND, hosted.OUTBOX_DIR = "bioklust.site.outbox.OutboxBackend", tmp_path / "outbox"
    Client().post("/accounts/password/reset/", {"email": member.user.email})
    deleted, _ = email("deleted"), email("expired")
    member.post(f"/analyses/{deleted.pk}/delete/")
    assert saved() == ["expired", "member"]
    hosted.ACCOUNT_DAYS = 1
    age(2)
    late = mail.compose(email("kept"), "late@example.org", "")
    assert saved() == ["kept", "member"]
    User.objects.all().delete()
    assert saved() == []
    late.send()  # by a job that was under way
    retention.tidy()
    assert saved() == []
