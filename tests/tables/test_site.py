from playwright.sync_api import expect

from analyses import reruns
from analyses.bundles import load_result
from tests.live import serious_findings, wait_for_result
from tests.tables.made import REGRESSIONS, two_classes
from tests.web.conftest import guest, site  # noqa: F401
from tests.web.steps import LABELS, file, finished, post, work

TABLE = two_classes(40, 4).rename(columns={"g3": "mass, dry"}).round(3).to_csv(index_label="id")


def offered(response):
    return {name for name, _ in response.context["form"].fields["method"].widget.choices}


def test_the_form_offers_only_methods_that_suit_the_upload(guest):  # noqa: F811
    table = {"sequences": [file("t.csv", TABLE)], "preview": 1}
    assert offered(post(guest, **table, **{"read-label_column": "g0"})) == {"auto", *REGRESSIONS}
    for_table = offered(post(guest, [file("t.csv", TABLE)], preview=1))
    for_sequences = offered(post(guest, labels=LABELS, preview=1))
    assert for_sequences - for_table == {"naive-bayes"} and "lps" in for_table
    assert for_table.isdisjoint({"snvmix", *REGRESSIONS})


def test_relabelling_keeps_the_old_response_out_of_the_features(guest):  # noqa: F811
    first = finished(guest, sequences=[file("t.csv", TABLE)], method="linear-regression", **{"read-label_column": "g0"})
    request = guest.get("/").wsgi_request
    second = reruns.relabel_and_rerun(request, first, {"3": "2.5"})
    work()
    second.refresh_from_db()
    assert load_result(second).records.names == ["g1", "g2", "mass, dry"]
    assert {each.method for each in reruns.compare_methods(request, first)} == set(REGRESSIONS[1:])


def test_roles_are_changed_in_the_preview_and_the_regression_is_shown(server, page):
    page.goto(server.url)
    page.set_input_files("#sequences", {"name": "t.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    expect(page.locator(".preview")).to_contain_text("4 features")
    page.get_by_label("mass, dry").select_option("metadata")
    expect(page.locator(".preview")).to_contain_text("3 features")
    page.get_by_label("g0", exact=True).select_option("label")
    expect(page.locator(".preview")).to_contain_text("will predict a number")
    assert not serious_findings(page)
    page.locator("summary", has_text="Method and settings").click()
    page.get_by_label("Method", exact=True).select_option("linear-regression")
    expect(page.locator("#id_linear-regression-k")).to_be_hidden()
    page.get_by_label("Terms").fill("g1 * g2")
    page.get_by_role("button", name="Run", exact=True).click()
    wait_for_result(page)
    expect(page.locator("#finding")).to_contain_text("Held out, predictions")
    page.get_by_role("tab", name="Model").click()
    expect(page.get_by_text("g1:g2", exact=True)).to_be_visible()
