"""The dashboard in a real browser, on results built by hand."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.dashboard.driving import (
    PLOT,
    choose,
    downloaded,
    drag,
    eventually,
    lasso,
    listed_ids,
    lit_rows,
    opened,
    pixel,
    ringed_rows,
    traces,
)
from tests.dashboard.results import MARKUP, built_result
from tests.live import serious_findings, watched_page

RESULT = built_result()
CATS = list(range(1, 60, 3))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_it_opens_on_the_finding_and_shows_the_evidence_with_users_text_as_text(dashboard):
    page = dashboard
    expect(page.locator("#finding")).to_have_text(RESULT.run.headline)
    expect(page.locator("#notices")).to_have_text(RESULT.run.notices[0])
    expect(page.locator("#map .legend")).to_contain_text('<a href="https:')
    order = ["#finding", ".key-figures", "#notices", "#panel-likely", "#map", "#records", "#tabs"]
    tops = [page.locator(part).bounding_box()["y"] for part in order]
    assert tops == sorted(tops)
    assert page.locator("#map .modebar [data-title*='Share']").count() == 0

    page.mouse.move(*pixel(page, *RESULT.maps["pca"].coordinates[2, :2]))
    expect(page.locator("#map .hovertext")).to_have_text(f"r2Group: {MARKUP}Known label")
    expect(page.locator("#panel-confusion .heatmaplayer image")).to_be_visible()
    assert serious_findings(page) == []

    for tab, shown in [
        ("Groups", "#panel-calls .slice"),
        ("Parameter search", "#panel-tried .point"),
        ("What was done", "#evidence :text('k_min')"),
        ("Markers", "#panel-markers :text('AAACCC')"),
    ]:
        page.get_by_role("tab", name=tab).click()
        expect(page.locator(shown).first).to_be_attached()
        assert page.locator("#dashboard a[href*='example.org'], #dashboard svg a").count() == 0
    assert b"bat,AAACCC,2.5" in downloaded(page, page.get_by_label("Markers as CSV"))
    assert b"PC1,0.5" in downloaded(page, page.get_by_label("Scree plot as CSV"))


def test_the_controls_change_the_map_and_the_figure_for_a_paper(dashboard):
    page = dashboard
    choose(page, "axis-x", "PC3 (10.0%)")
    page.get_by_label("Flip Across").click()
    choose(page, "colour-by", "site")
    expect(page.locator("#map .legend")).to_contain_text("north (30)")
    expect(page.locator("#map .xtitle")).to_have_text("PC3 (10.0%)")
    for trace in traces(page):
        assert trace["x"] == pytest.approx(-RESULT.maps["pca"].coordinates[trace["rows"], 2])
    svg = downloaded(page, button(page, "SVG")).decode()
    assert "PC3 (10.0%)" in svg and "north (30)" in svg

    choose(page, "colour-by", "Confidence")
    choose(page, "shape-by", "Group")
    expect(page.locator("#map .colorbar")).to_contain_text("Confidence")
    eventually(lambda: {trace["symbol"] for trace in traces(page)}, {"circle", "diamond", "square"})
    page.get_by_label("3D").click()
    eventually(lambda: {trace["type"] for trace in traces(page)}, {"scatter3d"})
    choose(page, "axis-z", "PC4 (5.0%)")
    eventually(lambda: page.evaluate(f"{PLOT}.layout.scene.zaxis.title.text"), "PC4 (5.0%)")
    assert downloaded(page, button(page, "PDF")).startswith(b"%PDF")


def test_a_lasso_fills_the_table_and_the_downloads(dashboard):
    page, count = dashboard, dashboard.locator("#selected-count")
    lasso(page, 5, 15)
    expect(count).to_have_text("20 of 60 selected")
    eventually(lambda: listed_ids(page)[:3], ["r1", "r4", "r7"])
    eventually(lambda: lit_rows(page), CATS)
    fasta = downloaded(page, button(page, "FASTA")).decode()
    assert fasta == "".join(f">r{row}\n{RESULT.records.text(row)}\n" for row in CATS)

    page.keyboard.down("Shift")
    lasso(page, -9, 5)
    page.keyboard.up("Shift")
    expect(count).to_have_text("40 of 60 selected")
    page.get_by_label("Flip Across").click()
    eventually(lambda: min(min(trace["x"]) for trace in traces(page)) < -15, True)
    table = pd.read_csv(io.BytesIO(downloaded(page, button(page, "CSV"))))
    assert table["label"].value_counts().to_dict() == {"bat": 20, "cat": 20}
    assert "site" in table

    button(page, "Clear").click()
    expect(count).to_have_text("All 60 records")
    eventually(lambda: listed_ids(page)[:2], ["r0", "r1"])
    page.locator("#map .legend .traces", has_text="bat").locator(".legendtoggle").click()
    eventually(lambda: "bat" in {trace["name"] for trace in traces(page)}, False)
    page.locator("#map [data-title='Box Select']").click()
    drag(page, (-15, 99), (99, -99))
    expect(count).to_have_text("20 of 60 selected")
    eventually(lambda: lit_rows(page), CATS)


def test_the_table_sorts_searches_and_filters_and_lights_the_map(dashboard):
    page, search = dashboard, dashboard.get_by_label("Search records")
    heading = page.locator("#records").get_by_role("columnheader", name="Confidence")
    heading.get_by_text("Confidence").click()
    by_confidence = RESULT.predictions.sort_values("confidence")
    eventually(lambda: listed_ids(page)[:5], by_confidence["id"][:5].tolist())

    search.fill("nothing (like this")
    expect(page.locator("#selected-count")).to_have_text("0 of 60 selected")
    eventually(lambda: listed_ids(page), [])
    search.fill("CAT north")
    eventually(lambda: lit_rows(page), list(range(1, 60, 6)))
    expected = by_confidence[by_confidence.index % 6 == 1]
    eventually(lambda: listed_ids(page), expected["id"].tolist())

    heading.locator(".ag-header-cell-filter-button").click()
    page.get_by_role("spinbutton", name="Filter Value").fill("0.5")
    expected = expected[expected["confidence"] >= 0.5]
    eventually(lambda: listed_ids(page), expected["id"].tolist())
    eventually(lambda: lit_rows(page), sorted(expected.index))
    page.keyboard.press("Escape")

    page.locator("#records [row-index='0'] input").check()
    search.fill("bat")
    eventually(lambda: {int(name[1:]) % 3 for name in listed_ids(page)}, {0})
    second = int(listed_ids(page)[0][1:])
    page.locator("#records [row-index='0'] input").check()
    expect(page.locator("#selected-count")).to_have_text("2 of 60 ticked")
    eventually(lambda: lit_rows(page), sorted([expected.index[0], second]))
    button(page, "Clear").click()
    eventually(lambda: listed_ids(page)[:5], by_confidence["id"][:5].tolist())
    eventually(lambda: lit_rows(page), list(range(60)))


def test_a_click_shows_the_record_its_neighbours_and_its_markers(dashboard):
    page, name = dashboard, dashboard.locator("#details h3")
    page.mouse.move(*pixel(page, *RESULT.maps["pca"].coordinates[48, :2]))
    expect(page.locator("#map .hovertext")).to_contain_text("r48")
    page.mouse.down()
    page.mouse.up()
    expect(name).to_have_text("r48")
    expect(page.locator("#records .in-details .record-link")).to_have_text("r48")
    expect(page.locator("#marker-tracks")).to_have_text("AAACCC at 2, 13")
    expect(page.locator("#neighbours tbody tr")).to_have_text(["r51bat0.900", "r54bat0.800"])
    assert serious_findings(page) == []

    button(page, "r51").click()
    expect(name).to_have_text("r51")
    eventually(lambda: ringed_rows(page), [51])
    expect(page.locator("#map .annotation-text")).to_have_text("r51")
    page.locator("#panel-likely").get_by_text("r5", exact=True).click()
    expect(name).to_have_text("r5")
    expect(page.locator("#details")).to_contain_text(MARKUP)


def test_it_works_by_keyboard_at_phone_width(browser, server, stored):
    with watched_page(browser, viewport={"width": 375, "height": 740}) as page:
        page.goto(server.sign_in)
        opened(page, stored["small"])

        def press(*keys):
            for key in keys:
                page.keyboard.press(key, delay=60)

        page.locator("#colour-by").focus()
        press("ArrowDown")
        expect(page.locator("#map .legend")).to_contain_text("no value (50)")

        page.locator("#download").get_by_text("CSV").focus()
        press("Tab", "ArrowDown", "ArrowDown", "Space")
        expect(page.locator("#selected-count")).to_have_text("1 of 60 ticked")
        press("Tab")
        expect(page.get_by_label("Label the selected records")).to_be_focused()
        page.locator("#records .record-link").nth(2).focus()
        press("Enter")
        expect(page.locator("#details h3")).to_have_text("r2")

        page.locator("#records").get_by_role("columnheader", name="Id", exact=True).focus()
        press("Enter")
        eventually(lambda: listed_ids(page)[:3], ["r0", "r1", "r10"])
        press("Control+Enter")
        expect(page.get_by_role("textbox", name="Filter Value")).to_be_focused()
        page.keyboard.type("r59")
        eventually(lambda: listed_ids(page), ["r59"])
        press("Escape")

        page.get_by_role("tab", name="Evaluation").focus()
        press("ArrowRight")
        expect(page.locator("#panel-sizes")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert serious_findings(page) == []


def test_a_large_result_is_sent_in_part_but_selected_in_full(owner, stored):
    page, result = opened(owner, stored["large"]), built_result(15_000)
    x, y = result.maps["pca"].coordinates.T[:2]
    assert len(lit_rows(page)) <= 10_000
    assert page.evaluate("dash_ag_grid.getApi('records').getCacheBlockState()").keys() == {"0"}
    page.evaluate("dash_ag_grid.getApi('records').ensureIndexVisible(100)")
    expect(page.locator("#records [row-index='100'] .record-link")).to_have_text("r100")

    lasso(page, 5, 15)
    expect(page.locator("#selected-count")).to_have_text("5,000 of 15,000 selected")
    button(page, "Clear").click()
    expect(page.locator("#selected-count")).to_have_text("All 15,000 records")
    eventually(lambda: {trace["opacity"] for trace in traces(page)}, {1})
    page.locator("#map [data-title='Zoom']").click()
    drag(page, (9, 1), (11, -1))
    in_sight = set(np.flatnonzero((abs(x - 10) < 0.9) & (abs(y) < 0.9)))
    eventually(lambda: in_sight <= set(lit_rows(page)), True)
    assert page.evaluate(f"{PLOT}._fullLayout.xaxis.range") == pytest.approx([9, 11], abs=0.2)


def test_numbers_without_sequences_get_a_scale_and_no_fasta(owner, stored):
    owner.goto(stored["numeric"])
    expect(owner.locator("#map .colorbar")).to_contain_text("Value")
    expect(button(owner, "FASTA")).to_have_count(0)
    owner.locator("#records").get_by_text("r3", exact=True).click()
    expect(owner.locator("#details")).to_contain_text("Value0.75")


def test_two_analyses_are_compared(dashboard, stored):
    page = dashboard
    page.get_by_role("link", name="Compare analyses").click()
    page.get_by_label("changed").check()
    button(page, "Compare").click()
    expect(page.get_by_role("heading", name="58 of 60 records are in the same group")).to_be_visible()
    expect(page.locator("#panel-changed [col-id='0'][role=gridcell]")).to_have_text(["r30", "r33"])
    expect(page.locator("#panel-cross-table .heatmap-label").first).to_be_visible()
    expect(page.locator("#panel-roc .scatterlayer .trace")).to_have_count(6)
    assert b"r33,bat,cat" in downloaded(page, page.get_by_label("Records that changed as CSV"))
    assert serious_findings(page) == []
