"""What the dashboard starts in a real worker: another map, a re-run with new labels, and the other methods."""

import io
import random

import pandas as pd
from playwright.sync_api import expect

from tests.dashboard.driving import choose, downloaded, eventually, traces
from tests.live import PATIENCE, serious_findings, wait_for_result


def write_families(folder):
    """Three families of twelve related sequences. Half of the first two are labelled."""
    chance, fasta, labels = random.Random(0), "", "id,label\n"
    for family, label in (("alpha", "bat"), ("beta", "cat"), ("gamma", None)):
        ancestor = chance.choices("ACGT", k=300)
        for number in range(12):
            letters = [chance.choice("ACGT") if chance.random() < 0.1 else letter for letter in ancestor]
            fasta += f">{family}{number}\n{''.join(letters)}\n"
            labels += f"{family}{number},{label}\n" if label and number < 6 else ""
    (folder / "families.fasta").write_text(fasta)
    (folder / "labels.csv").write_text(labels)
    return folder / "families.fasta", folder / "labels.csv"


def predictions(page):
    table = downloaded(page, page.locator("#download").get_by_text("CSV"))
    return pd.read_csv(io.BytesIO(table), index_col="id", keep_default_na=False)


def test_a_guest_adds_a_map_relabels_and_compares_methods(page, server, tmp_path):
    original = server.analyse(page, *write_families(tmp_path), method="kmeans")
    page.get_by_role("button", name="t-SNE in 3D").click()
    expect(page.locator("#map-name")).to_have_value("tsne-3d", timeout=PATIENCE * 1000)
    eventually(lambda: {trace["type"] for trace in traces(page)}, {"scatter3d"})
    choose(page, "map-name", "PCA")
    expect(page.locator("#map .xtitle")).to_contain_text("PC1")

    search, label = page.get_by_label("Search records"), page.get_by_label("Label the selected records")
    expect(page.locator("#rerun")).to_be_disabled()

    def give(text, words, count):
        search.fill(words)
        expect(page.locator("#selected-count")).to_have_text(f"{count} of 36 selected")
        label.fill(text)

    for text in ("mistake", "=été"):
        give(text, "gamma1", 3)
        page.get_by_role("button", name="Keep and label others").click()
        expect(page.locator("#kept")).to_contain_text(f"3 as “{text}”")
        expect(page.locator("#selected-count")).to_have_text("All 36 records")
        if text == "mistake":
            page.get_by_role("button", name="Discard").click()
            expect(page.locator("#kept")).to_be_hidden()
    give("bat", "beta0", 1)
    with page.expect_navigation():
        label.press("Enter")
    wait_for_result(page)
    given = predictions(page)["given_label"]
    assert page.url != original
    assert given[["gamma1", "gamma11", "gamma2", "beta0", "beta1"]].tolist() == ["'=été", "'=été", "", "bat", "cat"]

    page.goto(original)
    assert predictions(page)["given_label"][["gamma1", "beta0"]].tolist() == ["", "cat"]
    page.get_by_role("button", name="Compare methods").click()
    others = page.locator("#side-by-side tbody tr:not(:first-child)")
    expect(others.first).to_be_visible()
    agreements = others.locator("td:last-child a")
    expect(agreements).to_have_count(others.count(), timeout=PATIENCE * 1000)
    expect(page.get_by_role("heading", name="ROC curves").first).to_be_visible()
    assert serious_findings(page) == []
    agreements.first.click()
    expect(page.get_by_role("heading", name="of 36 records are in the same group")).to_be_visible()
