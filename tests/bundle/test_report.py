import re
import zlib

import numpy as np
from matplotlib.colors import to_rgb

from bioklust.report.html import report_html
from bioklust.report.palette import COLOURS
from tests.live import serious_findings


def open_report(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-drawn]")


def test_the_report_draws_offline_and_text_stays_text(page, folder, awkward):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    open_report(page, folder / "report.html")
    assert requests == [(folder / "report.html").as_uri()]
    assert page.locator(".plot.js-plotly-plot").count() == 3
    buttons = page.locator(".modebar-btn").evaluate_all("buttons => buttons.map(button => button.dataset.title)")
    assert "Zoom" in buttons
    assert not [title for title in buttons if re.search("share|cloud", title, re.IGNORECASE)]

    assert page.inner_text("h1") == awkward.run.headline
    assert page.locator("#predictions td:first-child").all_inner_texts() == awkward.predictions["id"].tolist()
    assert any(text.startswith("</script><img") for text in page.locator("#map .legendtext").all_text_contents())
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None
    assert serious_findings(page) == []

    page.set_viewport_size({"width": 380, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 380")


def printed_colours(page):
    """The palette's colours that the images in the page's PDF show plenty of."""
    pattern = rb"/Subtype /Image[^>]*/ColorSpace (?:\[|/DeviceRGB)[^>]*>> stream\n(.*?)\nendstream"
    streams = re.findall(pattern, page.pdf(format="A4"), re.DOTALL)
    pixels = np.frombuffer(b"".join(map(zlib.decompress, streams)), np.uint8).reshape(-1, 3)
    pixels = pixels[pixels[:, 0] != pixels[:, 2]].astype(int)
    return {colour for colour in COLOURS if (np.abs(pixels - np.array(to_rgb(colour)) * 255).max(1) < 8).sum() > 200}


def test_print_has_the_webgl_points_and_the_whole_legend(page, make_result, tmp_path):
    result = make_result([f"A genus with a long name {number}" for number in range(40)], count=600)
    (tmp_path / "report.html").write_text(report_html(result, "", ""), "utf-8")
    open_report(page, tmp_path / "report.html")
    plot = page.locator(".plot").first
    frame, legend, last = (
        plot.locator(part).last.bounding_box() for part in (".main-svg", ".legend .bg", ".legendtext")
    )
    assert last["y"] + last["height"] <= legend["y"] + legend["height"] <= frame["y"] + frame["height"] + 1
    assert printed_colours(page) == set(COLOURS)


def test_a_3d_map_prints(page, make_result, tmp_path):
    result = make_result(count=200)
    result.maps["pca"].opens_in_3d = True
    (tmp_path / "report.html").write_text(report_html(result, "", ""), "utf-8")
    open_report(page, tmp_path / "report.html")
    assert printed_colours(page) == set(COLOURS[:2])


def test_the_report_stays_small_with_100_000_records(make_result):
    small, large = (report_html(make_result(count=count, length=1), "", "") for count in (100, 100_000))
    assert len(large) - len(small) < 1_000_000
    assert "first 500 of 100,000 rows" in large
    assert "Points that others cover are left out" in large
    assert "are left out" not in small
