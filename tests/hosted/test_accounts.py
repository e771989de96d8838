import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from analyses import retention
from analyses.models import Analysis, Job, Owner, Token, Upload
from tests.hosted.people import account, is_signed_in, share_link, sign_in
from tests.hosted.stack import PASSWORD
from tests.live import free_port
from tests.web.steps import finished, post, stored, submit, text

ADDRESS = "new@example.org"


def sign_up(client, address=ADDRESS):
    return client.post("/accounts/signup/", {"email": address, "password1": PASSWORD, "password2": PASSWORD})


def link_in(message):
    return re.search(r"/accounts/\S+", message.body)[0]


def reset_password(address, password, mailoutbox):
    client = Client()
    client.post("/accounts/password/reset/", {"email": address})
    client.post(client.get(link_in(mailoutbox[-1])).url, {"password1": password, "password2": password})


def test_a_guests_work_moves_into_their_account_once_the_address_is_verified(hosted, guest, mailoutbox):
    analysis = submit(guest)
    sign_up(guest)
    assert not is_signed_in(guest)
    guest.post(link_in(mailoutbox[0]))
    elsewhere = Client()
    sign_in(elsewhere, ADDRESS)
    assert elsewhere.get(analysis.get_absolute_url()).status_code == 200
    assert "viruses.fasta" in text(elsewhere.get("/files/")) and "expires" not in text(elsewhere.get("/history/"))


def test_an_unverified_address_cannot_sign_in_and_its_link_expires(hosted, guest, mailoutbox):
    sign_up(guest)
    hosted.ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS = 0
    guest.post(link_in(mailoutbox[0]))
    sign_in(guest, ADDRESS)
    assert not is_signed_in(guest)


def test_a_reset_link_works_once_and_signs_other_browsers_out(member, guest, mailoutbox):
    reset_password(member.user.email, "a new one for the tests", mailoutbox)
    sign_in(guest, member.user.email, "a new one for the tests")
    assert is_signed_in(guest) and not is_signed_in(member)
    assert "Bad Token" in text(Client().get(link_in(mailoutbox[0]), follow=True))


def test_wrong_passwords_lock_an_account_for_a_while(member, guest):
    for _ in range(5):
        sign_in(guest, member.user.email, "wrong")
    assert "Too many failed login attempts" in text(sign_in(guest, member.user.email))
    assert not is_signed_in(guest)


def test_signing_up_while_the_mail_server_is_down_says_so(hosted, guest):
    hosted.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    hosted.EMAIL_HOST, hosted.EMAIL_PORT = "127.0.0.1", free_port()
    assert "The email could not be sent" in text(sign_up(guest))


def test_where_sign_up_is_closed_the_operator_adds_accounts(hosted, guest, mailoutbox):
    sign_up(Client())  # by someone who cannot read that address's mail
    hosted.SIGN_UP = False
    sign_up(guest, "late@example.org")
    call_command("add_account", ADDRESS.upper(), "--admin")
    assert [user.email for user in User.objects.all()] == [ADDRESS]
    sign_in(guest, ADDRESS)
    assert not is_signed_in(guest)
    reset_password(ADDRESS, "chosen by its owner", mailoutbox)
    sign_in(guest, ADDRESS, "chosen by its owner")
    assert guest.get("/admin/").status_code == 200


def test_where_guests_are_forbidden_only_share_links_work_without_an_account(hosted, member, guest):
    earlier, shared = submit(guest), submit(member)
    hosted.GUESTS = False
    for response in (guest.get("/"), post(guest), guest.post("/examples/seven-species/"), guest.get("/files/")):
        assert response.url.startswith("/accounts/login/")
    assert guest.get(earlier.get_absolute_url()).status_code == 404 and Analysis.objects.count() == 2
    assert guest.get(share_link(member, shared).get_absolute_url(), follow=True).status_code == 200


def test_deleting_an_account_asks_for_the_password_and_removes_its_files(member, guest, site):
    share_link(member, finished(member))
    others = submit(guest)
    assert "reauthenticate" in member.post("/account/delete/").url and User.objects.exists()
    member.post("/accounts/reauthenticate/", {"password": PASSWORD})
    member.post("/account/delete/")
    assert not User.objects.exists() and not Token.objects.exists() and list(Analysis.objects.all()) == [others]
    assert stored(site) == [site / Upload.objects.get().file.name]


def test_a_file_that_could_not_be_deleted_goes_when_the_storage_is_back(member, site, monkeypatch):
    def down(name):
        raise ConnectionError

    submit(member)
    with monkeypatch.context() as outage:
        outage.setattr(default_storage, "delete", down)
        member.user.delete()
    assert stored(site)
    retention.tidy()
    assert not stored(site)


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(member):
    secret = member.post("/account/", {"name": "script"}).context["secret"]
    assert secret[3:] not in str(list(Token.objects.values())) + text(member.get("/account/"))
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/methods").status_code == 200
    member.post(f"/account/tokens/{Token.objects.get(name='script').pk}/revoke/")
    assert script.get("/api/v1/methods").status_code == 401
    User.objects.update(is_active=False)
    assert member.get("/api/v1/methods").status_code == 401


def age(days):
    for model in (Owner, Upload, Analysis):
        model.objects.update(created=timezone.now() - timedelta(days=days))
    retention.tidy()


def test_a_guests_work_expires_on_the_date_shown_and_an_accounts_does_not(member, guest, site):
    analysis, kept = finished(guest), finished(member)
    date = analysis.created + timedelta(days=30)
    for page in (analysis.get_absolute_url(), "/history/", "/files/"):
        assert f"expires on {date.day} {date:%B %Y}" in text(guest.get(page))
    age(29.9)
    assert len(stored(site)) == 4
    age(30.1)
    assert list(Analysis.objects.all()) == [kept] and list(Owner.objects.all()) == [kept.owner]
    assert len(stored(site)) == 2
    submit(guest)


def test_what_a_job_still_needs_does_not_expire(hosted, guest):
    submit(guest)
    age(31)
    assert Analysis.objects.exists() and Upload.objects.exists()


def test_nothing_expires_on_a_laptop(guest):
    guest.post(f"/analyses/{submit(guest).pk}/cancel/")
    age(10_000)
    assert Analysis.objects.exists() and "expires" not in text(guest.get("/files/"))


def test_the_admin_shows_jobs_and_usage_and_can_cancel_or_remove(member, site):
    job, admin = submit(member).job, account("admin@example.org", is_staff=True, is_superuser=True)
    usage = admin.get("/admin/analyses/owner/").context["cl"].result_list
    assert [(row.stored, row.made, row.unfinished) for row in usage] == [(Upload.objects.get().size, 1, 1)]
    assert member.user.email in text(admin.get("/admin/analyses/job/"))
    assert admin.get(f"/admin/analyses/job/{job.pk}/change/").status_code == 200
    assert admin.get(job.analysis.get_absolute_url()).status_code == 404
    admin.post("/admin/analyses/job/", {"action": "cancel", "_selected_action": job.pk})
    assert Job.objects.get().state == "cancelled"
    admin.post(f"/admin/auth/user/{member.user.pk}/delete/", {"post": "yes"})
    assert not stored(site)
