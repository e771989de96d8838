import pytest
from django.contrib.auth.models import User
from django.test import Client

from analyses import access
from analyses.models import Analysis, Job, Upload
from tests.web.steps import finished, post, submit, text


@pytest.mark.parametrize("maker", ["owner", "guest"])
def test_nobody_else_can_list_or_reuse_an_analysis_or_file(request, maker):
    maker = request.getfixturevalue(maker)
    analysis, upload = finished(maker), Upload.objects.get()
    newcomer, other_guest, other_user = Client(), Client(), Client()
    other_guest.get("/")
    other_user.force_login(User.objects.create(username="other"))

    for stranger in (newcomer, other_guest, other_user):
        assert stranger.get("/", {"like": analysis.pk}).status_code == 404
        for response in (
            stranger.get("/history/"),
            stranger.get("/files/"),
            stranger.get("/", {"use": upload.pk}),
            post(stranger, [], use=upload.pk),
        ):
            assert response.status_code == 200 and "viruses" not in text(response)
    assert Job.objects.count() == Upload.objects.count() == 1


def test_stored_files_have_no_address_of_their_own(guest):
    submit(guest)
    name = Upload.objects.get().file.name
    assert {guest.get(f"/{root}{name}").status_code for root in ("", "media/", "static/")} == {404}


def test_a_post_from_another_site_is_refused(site):
    assert post(Client(enforce_csrf_checks=True)).status_code == 403


def test_the_printed_link_keeps_a_history_that_outlives_cookies(guest):
    submit(guest, name="Made as a guest")
    guest.get(access.sign_in_path())
    new_browser = Client()
    new_browser.get(access.sign_in_path())
    assert "Made as a guest" in text(new_browser.get("/history/"))
    assert "viruses.fasta" in text(new_browser.get("/files/"))
    assert Analysis.objects.get().owner.user.username == access.LOCAL_OWNER


def test_a_wrong_link_signs_nobody_in(guest):
    assert not guest.get("/sign-in/wrong/", follow=True).context["user"].is_authenticated


def test_a_hosted_server_has_no_local_owner(guest, settings):
    settings.HOSTED = True
    assert not guest.get(access.sign_in_path(), follow=True).context["user"].is_authenticated


@pytest.mark.parametrize(
    "headers",
    [{"host": "lab.example.org"}, {"host": "localhost.example.org"}, {"x-forwarded-for": "x"}, {"forwarded": "for=x"}],
)
def test_laptop_mode_refuses_other_hosts_and_proxies(guest, headers):
    response = guest.get("/", headers=headers)
    assert response.status_code == 400 and "BIOKLUST_HOSTED" in text(response)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_laptop_mode_answers_local_names(guest, host):
    assert guest.get("/", headers={"host": host}).status_code == 200


@pytest.mark.parametrize("path", ["/accounts/signup/", "/accounts/login/", "/admin/", "/account/delete/"])
def test_laptop_mode_has_no_accounts_or_admin(owner, path):
    assert owner.get(path).status_code == 404
