import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from bioklust.report.map_view import MapView
from bioklust.report.palette import INK
from bioklust.report.static_map import static_map, static_maps

VIEW = MapView("pca")


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_labels_and_axis_titles_are_editable_text(folder):
    found = texts((folder / "figures/map.svg").read_bytes())
    assert {"PC1 (40.0%)", "PC2 (20.0%)", "$\\bad$ (8)", "Chauve-souris é (9)", "known", "predicted"} <= set(found)


def test_the_pdf_embeds_truetype_and_the_png_is_print_size(folder):
    pdf = (folder / "figures/map.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    image = Image.open(folder / "figures/map.png")
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert min(image.size) > 1200


def test_only_known_points_are_outlined(make_result):
    result = make_result()
    known = (result.predictions["given_label"][:-1] != "").sum()  # the last record has no place on the map
    layers = ElementTree.fromstring(static_map(result, VIEW, "svg")).iterfind(".//{*}g[@id]")
    points = [point for layer in layers if "PathCollection" in layer.get("id") for point in layer.iterfind(".//{*}use")]
    assert len(points) == 59
    assert sum(f"stroke: {INK}" in point.get("style") for point in points) == known > 0


def test_forty_groups_all_fit_in_the_picture(make_result):
    result = make_result([f"A genus with a long name {number}" for number in range(40)], count=400)
    files = static_maps(result, VIEW, ["svg", "png"])
    assert {f"{label} (10)" for label in result.predictions["label"]} <= set(texts(files["svg"]))
    pixels = np.asarray(Image.open(io.BytesIO(files["png"])).convert("RGB"))
    for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]):
        assert (edge == 255).all()


def test_a_quantity_gets_a_colour_bar_and_3d_a_third_axis(make_result):
    found = texts(static_map(make_result(), MapView("pca", (0, 1, 2), colour_by="confidence"), "svg"))
    assert {"Confidence", "0.2", "0.8", "PC3 (13.3%)"} <= set(found)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_degenerate_map_and_odd_labels_draw_without_warnings(make_result, value):
    result = make_result(["_first", "bell\x07", "菌"], count=3)
    result.maps["pca"] = replace(result.maps["pca"], coordinates=np.full((3, 10), value))
    assert {"_first (1)", "bell  (1)", "菌 (1)"} <= set(texts(static_maps(result, VIEW)["svg"]))


def test_the_same_result_gives_the_same_files(folder, awkward):
    for name, content in static_maps(awkward, VIEW).items():
        assert content == (folder / f"figures/map.{name}").read_bytes()
