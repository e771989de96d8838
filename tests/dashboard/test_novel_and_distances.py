"""A novelty analysis and its distances, made by a real worker."""

import io

from playwright.sync_api import expect
from skbio import DistanceMatrix

from tests.dashboard.driving import downloaded, eventually, traces
from tests.dashboard.test_running_again import write_families
from tests.live import PATIENCE


def test_novel_records_open_in_3d_and_the_distance_matrix_downloads(page, server, tmp_path):
    server.analyse(page, *write_families(tmp_path), method="kde")
    eventually(lambda: {trace["type"] for trace in traces(page)}, {"scatter3d"})
    expect(page.locator("#panel-novel")).to_contain_text("gamma")
    expect(page.locator("#panel-pca-loadings")).to_be_visible()

    page.get_by_role("button", name="PCoA").click()
    expect(page.locator("#map-name")).to_have_value("pcoa", timeout=PATIENCE * 1000)
    expect(page.locator("#panel-pcoa-heat-map .hm")).to_be_attached()
    file = downloaded(page, page.get_by_role("link", name="Download pcoa-distance-matrix.tsv"))
    matrix = DistanceMatrix.read(io.StringIO(file.decode()))
    assert matrix.shape == (36, 36)
    assert matrix["alpha0", "alpha1"] < matrix["alpha0", "gamma0"]
