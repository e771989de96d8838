"""Every URL, API route and Dash callback, as a stranger, another user and the holder of a share link.

A new route fails here until it has a row in ROUTES.
"""

import json
import re
from dataclasses import dataclass

import pytest
from django.apps import apps
from django.core import signing
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from analyses import bundles, mail
from analyses.models import Upload
from tests.hosted.people import account, share_link
from tests.web.steps import LABELS, fasta, file, finished, work

# Who may get anything from a route. For everyone else it must refuse, reveal nothing and change nothing.
ANYONE = "anyone, and it shows or changes only their own things"
READERS = "the owner, and the holder of a share link"
OWNER = "the owner"
STAFF = "administrators"
CALLBACKS = "as READERS, in a test of its own"

ROUTES = {
    ANYONE: """
        home example history files help healthz account delete-account sign-in shared emailed-bundle
        api:api-root api:openapi-json api:openapi-view api:datasets api:analyses api:methods api:method
        the_django_plotly_dash:app-main the_django_plotly_dash:app-layout the_django_plotly_dash:app-dependencies
        the_django_plotly_dash:app-component-suites
        account_login account_logout account_inactive account_signup account_reauthenticate account_email
        account_request_reauthentication_code account_confirm_reauthentication_code account_confirm_login_code
        account_email_verification_sent account_confirm_email account_change_password account_set_password
        account_reset_password account_reset_password_done account_reset_password_from_key
        account_reset_password_from_key_done
    """,
    READERS: "analysis progress bundle dashboard-figure dashboard-records dashboard-table dashboard-compare",
    OWNER: """
        emails cancel classify shares share revoke-share dashboard-relabel dashboard-add-map dashboard-compare-methods
        download-file delete-file revoke-token delete-analysis
        api:dataset api:dataset-file api:analysis api:cancel api:predictions api:predictions-csv api:run api:bundle
        api:classify
    """,
    CALLBACKS: "the_django_plotly_dash:app-update-component",
}
# What a request needs to get past a view's checks on its input.
SELECTION = json.dumps({"search": "1"})
FIELDS = {
    "emails": {"email": "someone@example.org"},
    "dashboard-figure": {"view": json.dumps({"map": "pca"}), "format": "svg"},
    "dashboard-records": {"selection": SELECTION, "format": "csv"},
    "dashboard-relabel": {"selection": SELECTION, "label": "new"},
    "dashboard-add-map": {"map": "tsne"},
}
PRIVATE = "unpublished"  # in the name of the analysis, of its file and of each record
DASH = "/django_plotly_dash/app/dashboard"


@dataclass
class Route:
    name: str
    arguments: list[str]

    @property
    def rule(self):
        if self.name.startswith("admin:"):
            return STAFF
        return next((rule for rule, names in ROUTES.items() if self.name in names.split()), None)


def walk(patterns=None, namespace="", arguments=()):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        own = [*arguments, *each.pattern.regex.groupindex]
        if isinstance(each, URLResolver):
            yield from walk(each.url_patterns, f"{each.namespace}:" if each.namespace else namespace, own)
        else:
            yield Route(f"{namespace}{each.name}", own)


def test_every_route_has_a_rule_and_every_rule_a_route():
    routes = list(walk())
    assert [route.name for route in routes if not route.rule] == []
    assert set(" ".join(ROUTES.values()).split()) <= {route.name for route in routes}


class Scene:
    def __init__(self, owner):
        self.owner = owner
        sequences = [file(f"{PRIVATE}.fasta", fasta(prefix=PRIVATE))]
        self.analysis = finished(owner, sequences=sequences, labels=re.sub(r"s(?=\d)", PRIVATE, LABELS))
        self.upload, self.link = Upload.objects.get(role="records"), share_link(owner, self.analysis)
        self.holder = account("holder@example.org")
        self.others = {"stranger": Client(), "user": account("other@example.org"), "holder": self.holder}
        self.others["guest holder"] = Client()
        for holder in (self.holder, self.others["guest holder"]):
            holder.get(self.link.get_absolute_url())

    def url(self, route):
        subject = self.upload if "file" in route.name or "dataset" in route.name else self.analysis
        pk = self.owner.user.tokens.get().pk if route.name == "revoke-token" else subject.pk
        wrong_link = signing.dumps(str(self.analysis.pk), key="another key", salt=mail.LINK_SALT)
        values = {"pk": pk, "id": pk, "link": self.link.pk, "token": wrong_link, "ident": "dashboard"}
        values |= {"app_label": "analyses", "content_type_id": 1, "object_id": 1}
        if route.name == "dashboard-table":
            values["name"] = bundles.read_result(self.analysis).panels[0].file_name
        return reverse(route.name, kwargs={name: values.get(name, "x") for name in route.arguments})

    def answers(self, client, route):
        url, fields = self.url(route), FIELDS.get(route.name, {})
        if route.name == "api:classify":
            return [client.post(url, {"datasets": [self.upload.pk]}, content_type="application/json")]
        return [client.get(url, fields), client.post(url, fields), client.put(url), client.delete(url)]


@pytest.fixture
def scene(member):
    return Scene(member)


def rows():
    """All that the site stores, but for what merely looking may touch."""
    models = [model for model in apps.get_app_config("analyses").get_models() if model.__name__ != "Owner"]
    return [[row | {"last_used": None} for row in model.objects.order_by("pk").values()] for model in models]


def is_refusal(response):
    return response.status_code in (401, 403, 404, 405) or "/login/" in response.get("Location", "")


def test_each_route_answers_only_those_whom_its_rule_names(scene):
    before = rows()
    routes = [route for route in walk() if route.rule != CALLBACKS and route.name != "admin:None"]
    routes.sort(key=lambda route: route.name == "account_logout")  # last, since it works
    for who, client in scene.others.items():
        for route in routes:
            answers = scene.answers(client, route)
            case = who, route.name, [answer.status_code for answer in answers]
            if route.rule == READERS and "holder" in who:
                assert any(answer.status_code in (200, 205) for answer in answers), case
                continue
            assert not any(PRIVATE.encode() in answer.getvalue() for answer in answers), case
            if route.rule != ANYONE and route.name not in ("admin:logout", "admin:login"):
                assert all(map(is_refusal, answers)), case
    assert rows() == before


def test_the_same_requests_work_for_the_owner(scene):
    """Or the refusals above could be for a wrong address."""
    ending = ["delete-file", "api:dataset", "api:analysis", "delete-analysis", "revoke-token"]
    routes = {route.name: route for route in walk() if route.rule in (READERS, OWNER)}
    for name in sorted(routes, key=lambda name: ending.index(name) if name in ending else -1):
        if name.startswith("api:") and name in ending:
            answers = [scene.owner.get(scene.url(routes[name]))]
        else:
            answers = scene.answers(scene.owner, routes[name])
        assert any(answer.status_code < 400 and not is_refusal(answer) for answer in answers), name


def test_every_api_route_wants_a_token_even_from_a_signed_in_browser(scene):
    browser, wrong = Client(), Client(headers={"Authorization": "Bearer bk_wrong"})
    browser.force_login(scene.owner.user)
    for route in walk():
        if route.name.startswith("api:") and "openapi" not in route.name and route.name != "api:api-root":
            for client in (browser, wrong):
                assert {answer.status_code for answer in scene.answers(client, route)} - {405} == {401}, route.name


def call(client, callback, **page):
    def filled(dependencies):
        return [one | {"value": page if one["id"] == "page" else None} for one in dependencies]

    body = {"output": callback["output"], "inputs": filled(callback["inputs"]), "state": filled(callback["state"])}
    return client.post(f"{DASH}/_dash-update-component", body, content_type="application/json")


def test_callbacks_answer_the_holder_of_a_link_until_it_is_revoked(scene):
    listed = Client().get(f"{DASH}/_dash-dependencies").json()
    callbacks = {one["output"]: one for one in listed if not one["clientside_function"]}
    page = {"analysis": str(scene.analysis.pk)}
    assert "Held-out accuracy" in call(scene.holder, callbacks["content.children"], **page).text

    scene.owner.post(f"/analyses/{scene.analysis.pk}/shares/{scene.link.pk}/revoke/")
    for client in scene.others.values():
        assert {call(client, callback, **page).status_code for callback in callbacks.values()} == {404}
        assert client.get(scene.analysis.get_absolute_url()).status_code == 404
        assert client.get(scene.link.get_absolute_url()).status_code == 404


@pytest.mark.parametrize("body", ["", "[]", "{}", '{"output": "gone.children"}'])
def test_an_unknown_callback_is_a_bad_request(guest, body):
    assert guest.post(f"{DASH}/_dash-update-component", body, content_type="application/json").status_code == 400


def test_a_link_opens_one_analysis_and_nothing_else_of_its_owner(scene):
    scene.owner.post(f"/analyses/{scene.analysis.pk}/emails/", {"email": "colleague@example.org"})
    sibling = finished(scene.owner, sequences=[], use=scene.upload.pk, name="Sibling")
    work()
    page = scene.analysis.get_absolute_url()
    shown = scene.holder.get(page).text + scene.holder.get(page + "compare/").text
    assert not any(
        word in shown for word in ("Sibling", "colleague@", "member@", "/delete/", "/classify/", "compare-methods")
    )
    assert scene.holder.get(page + "compare/", {"with": sibling.pk}).status_code == 404
    assert scene.holder.get("/", {"like": scene.analysis.pk}).status_code == 404
