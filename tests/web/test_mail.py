import io
import re
from zipfile import ZipFile

import pytest
from django.test import Client

from analyses.models import Job
from tests.web.smtp import MailServer, parse, part
from tests.web.steps import finished, post, submit, text, work

ADDRESS = "someone@example.org"


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.SENDS_REAL_MAIL, settings.JOB_RETRY_SECONDS = True, 0
    return server


def test_without_a_mail_server_it_goes_to_the_outbox_and_the_page_says_so(guest, settings, tmp_path):
    settings.EMAIL_BACKEND, settings.OUTBOX_DIR = "bioklust.site.outbox.OutboxBackend", tmp_path / "outbox"
    analysis = finished(guest, email=ADDRESS, name="Bats & <cats>\u2028é")
    (saved,) = settings.OUTBOX_DIR.glob("*.eml")
    message = parse(saved.read_bytes())
    assert message["subject"] == "BioKlust result: Bats & <cats> é"
    assert "Bats & <cats>" in part(message, "text/plain") and "&lt;cats&gt;" in part(message, "text/html")
    page = text(guest.get(analysis.get_absolute_url()))
    assert "was saved in the outbox folder" in page and "Sent to" not in page


def test_guests_cannot_send_real_mail(guest, smtp):
    assert "Guests cannot send email" in " ".join(post(guest, email=ADDRESS).context["form"].faults())
    assert not Job.objects.exists()
    guest.post(f"/analyses/{submit(guest).pk}/emails/", {"email": ADDRESS})
    assert not Job.objects.filter(kind="email").exists()


def test_mail_is_sent_once_when_the_server_is_back(owner, smtp):
    analysis = finished(owner, email=ADDRESS)
    assert "will be tried again" in text(owner.get(analysis.get_absolute_url()))
    with smtp:
        work()
        work()
    assert [message["to"] for message in smtp.messages] == [ADDRESS]
    assert f"Sent to {ADDRESS}" in text(owner.get(analysis.get_absolute_url()))


def test_a_refused_address_is_not_tried_again(owner, smtp):
    with smtp:
        analysis = finished(owner, email="someone@nowhere.example")
    assert Job.objects.get(kind="email").state == "failed"
    assert "550 No such user" in text(owner.get(analysis.get_absolute_url()))


def test_a_failure_is_emailed_too(owner, smtp):
    submit(owner, sequences=[], pasted=">a\nACGNNACG\n>b\nTTGNNACC", email=ADDRESS)
    with smtp:
        work()
    assert "unambiguous letters" in part(smtp.messages[0], "text/plain")


def test_a_large_zip_becomes_a_link_that_holds_no_sequences_and_expires(owner, smtp, settings):
    settings.MAX_ATTACHMENT_BYTES = 1000
    with smtp:
        finished(owner, email=ADDRESS)
    assert part(smtp.messages[0], "application/zip") is None
    link = re.search(r"/emailed/\S+", part(smtp.messages[0], "text/plain"))[0]
    names = ZipFile(io.BytesIO(Client().get(link).getvalue())).namelist()
    assert "predictions.csv" in names and not any(name.startswith(("model/", "groups/")) for name in names)
    assert Client().get(link.replace("/emailed/", "/emailed/x")).status_code == 404
    settings.EMAIL_LINK_DAYS = 0
    assert Client().get(link).status_code == 404
