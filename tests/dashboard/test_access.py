"""Every dashboard callback and view, as someone who may not see the analysis, and with values that make no sense."""

import json

import pytest
from playwright.sync_api import expect

from analyses.dashboard.urls import of_one_analysis
from tests.dashboard.driving import choose, opened

DASH = "/django_plotly_dash/app/dashboard"
VIEW = json.dumps({"map": "pca"})


def token(page, server):
    page.goto(server.url)
    return page.locator("[name=csrfmiddlewaretoken]").first.input_value()


def call(page, server, callback, analysis, **more):
    """Send a callback the page's own store, and nothing for its other values."""

    def filled(dependencies):
        return [
            one | {"value": {"analysis": analysis, **more} if one["id"] == "page" else None} for one in dependencies
        ]

    body = {"output": callback["output"], "inputs": filled(callback["inputs"]), "state": filled(callback["state"])}
    return page.request.post(f"{server.url}{DASH}/_dash-update-component", data=body)


def test_no_callback_answers_a_stranger(page, server, stored):
    analysis = stored["small"].split("/")[-2]
    listed = page.request.get(f"{server.url}{DASH}/_dash-dependencies").json()
    callbacks = {one["output"]: one for one in listed if not one["clientside_function"]}
    for callback in callbacks.values():
        for named in (analysis, "nonsense", None):
            assert call(page, server, callback, named).status == 404, callback["output"]
    page.goto(server.sign_in)
    assert "Held-out accuracy" in call(page, server, callbacks["content.children"], analysis).text()


def test_no_view_answers_a_stranger(page, server, stored):
    form = {"csrfmiddlewaretoken": token(page, server)}
    for route in of_one_analysis:
        url = stored["small"] + str(route.pattern).replace("<str:name>", "roc")
        assert {page.request.get(url).status, page.request.post(url, form=form).status} == {404, 405}, url


@pytest.mark.parametrize("path", ["relabel/", "maps/", "compare-methods/"])
def test_what_writes_needs_the_csrf_token(owner, stored, path):
    assert owner.request.post(stored["small"] + path, form={"map": "tsne"}).status == 403


def test_bad_values_are_refused_with_a_reason(owner, server, stored):
    url, form = stored["small"], {"csrfmiddlewaretoken": token(owner, server), "selection": "{}"}
    for query in ({"view": "{", "format": "png"}, {"view": VIEW, "format": "exe"}):
        assert owner.request.get(url + "figure/", params=query).status == 400
    assert "no such map" in owner.request.get(url + "figure/", params={"view": '{"map": "x"}', "format": "png"}).text()
    assert owner.request.get(url + "tables/none.csv").status == 404
    assert owner.request.get(url + "compare/?with=nonsense").status == 404
    assert owner.request.post(stored["numeric"] + "records/", form=form | {"format": "fasta"}).status == 400
    assert "No record was labelled" in owner.request.post(url + "relabel/", form=form | {"label": "all"}).text()


def test_a_page_that_has_lost_access_says_that_it_is_stale(browser, server, stored):
    with browser.new_context() as context:  # not watched: the refusal is a console error
        page = context.new_page()
        page.goto(server.sign_in)
        opened(page, stored["small"])
        expect(page.locator("#dashboard-failed")).to_be_hidden()
        page.wait_for_load_state("networkidle")  # a late answer would set the cookie again
        context.clear_cookies()
        choose(page, "colour-by", "site")
        expect(page.locator("#dashboard-failed")).to_be_visible()
