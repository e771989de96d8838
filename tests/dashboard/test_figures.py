import base64
import html
import json

import numpy as np
import plotly.graph_objects as go
import pytest

from bioklust.errors import ParameterError
from bioklust.report import columns
from bioklust.report.map_figure import Emphasis, map_figure
from bioklust.report.map_view import MapView, drawing
from bioklust.report.palette import FIXED, short_names
from bioklust.report.panel_figure import KINDS, panel_figure
from tests.dashboard.results import GROUPS, MARKUP, built_result

PCA = MapView("pca")


def array(packed):
    return np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])


def points(figure):
    return [trace for trace in figure.to_dict()["data"] if "customdata" in trace]


def drawn_rows(figure):
    return np.sort(np.concatenate([array(trace["customdata"]) for trace in points(figure)]))


def looks(result, view=PCA):
    return {series.name: (series.colour, series.shape) for series in drawing(result, view).series}


def chart(result, name):
    return panel_figure(next(panel for panel in result.panels if panel.name == name), result).to_dict()


def test_every_figure_is_valid_plotly_and_holds_no_live_markup():
    result = built_result()
    panels = [panel for panel in result.panels if panel.chart]
    assert {panel.chart.kind for panel in panels} == set(KINDS)
    views = [PCA, MapView("pca", (0, 1, 2), (1,), "pH", "label")]
    figures = [map_figure(result, view, Emphasis(ringed=(1,))) for view in views]
    for figure in figures + [panel_figure(panel, result) for panel in panels]:
        spec = json.loads(figure.to_json())
        go.Figure(spec)
        for trace in spec["data"]:
            trace.pop("legendgroup", None)  # never shown
        assert "<a " not in str(spec)
    assert MARKUP in [html.unescape(trace["name"]) for trace in points(figures[0])]


def test_points_lie_on_the_chosen_axes_with_their_flips():
    result = built_result()
    figure = map_figure(result, MapView("pca", (2, 0), (1,)))
    for trace in points(figure):
        expected = result.maps["pca"].coordinates[array(trace["customdata"])]
        assert array(trace["x"]) == pytest.approx(expected[:, 2])
        assert array(trace["y"]) == pytest.approx(-expected[:, 0])
    assert figure.layout.xaxis.title.text == "PC3 (10.0%)"


def test_every_placed_record_is_drawn_once():
    result = built_result()
    result.maps["pca"].coordinates[7] = np.nan
    assert drawn_rows(map_figure(result, PCA)).tolist() == [row for row in range(60) if row != 7]


def test_only_known_records_are_outlined():
    traces = points(map_figure(built_result(), PCA))
    outlined = [row for trace in traces if trace["marker"]["line"]["width"] for row in array(trace["customdata"])]
    assert sorted(outlined) == list(range(10))


def test_forty_groups_all_look_different_and_the_reserved_ones_are_neutral():
    found = looks(built_result(420, [*map(str, range(40)), "novel", "unassigned"]))
    assert len(set(found.values())) == 42
    assert (found["novel"], found["unassigned"]) == (FIXED["novel"], FIXED["unassigned"])


def test_shapes_that_are_thin_in_3d_are_thickened_and_none_needs_an_emoji_font():
    figure = map_figure(built_result(400, [*map(str, range(40))]), MapView("pca", (0, 1, 2)))
    markers = [trace["marker"] for trace in points(figure)]
    keys = {trace.marker.symbol for trace in figure.data if trace.customdata is None}
    assert {marker["symbol"] for marker in markers} == keys == {"circle", "diamond", "square", "cross", "square-open"}
    assert all(marker["line"]["width"] for marker in markers if marker["symbol"] in ("cross", "square-open"))


def test_a_group_keeps_its_colour_in_every_view_and_panel():
    result = built_result()
    result.predictions["given_label"] = result.predictions["given_label"].replace({MARKUP: "", "bat": ""})
    colour = looks(result)["cat"][0]
    assert looks(result, MapView("pca", colour_by="given_label", shape_by="site"))["cat"][0] == colour
    assert next(trace for trace in chart(result, "roc")["data"] if trace["name"] == "cat")["line"]["color"] == colour


def test_many_lineages_open_on_a_rank_that_can_be_read():
    result = built_result(3000, [f"k;p{number % 7};g{number}" for number in range(1500)])
    view = MapView.default(result)
    assert set(looks(result, view)) == {f"k;p{number}" for number in range(7)}
    assert columns.column_title(result, view.colour_by) == "Group at rank 2"
    assert len(looks(result)) == 41
    assert "1,460 others" in looks(result)
    assert len(drawn_rows(map_figure(result, PCA))) == 3000


@pytest.mark.parametrize("kind", [float, str])
def test_a_numeric_response_gets_a_continuous_scale(kind):
    result = built_result(6)
    result.run.evaluation["r2"] = 0.5
    result.predictions["label"] = np.arange(6.0).astype(kind)
    plan = drawing(result, MapView.default(result))
    assert plan.values.tolist() == [0, 1, 2, 3, 4, 5]
    assert {series.colour for series in plan.series} == {None}


def test_numbered_clusters_are_not_a_quantity_but_measurements_are():
    result = built_result(120, [*map(str, range(20))])
    result.metadata.loc[3, "pH"] = "NA"
    assert columns.numbers(result, "label") is None
    assert np.flatnonzero(np.isnan(columns.numbers(result, "pH"))).tolist() == [3]
    assert "no value" in looks(result, MapView("pca", colour_by="pH"))


def test_metadata_may_share_a_name_with_a_prediction():
    result = built_result()
    result.metadata["label"] = "mine"
    assert set(looks(result, MapView("pca", colour_by="label (metadata)"))) == {"mine"}
    assert set(looks(result)) == set(GROUPS)


def test_a_crowded_map_keeps_outliers_and_small_groups_and_fills_in_on_zoom():
    result = built_result(30_000)
    coordinates = result.maps["pca"].coordinates
    coordinates[29_000, :2] = 5, 9
    result.predictions.loc[29_997, "label"] = "rare"
    rows = drawn_rows(map_figure(result, PCA, Emphasis(most_points=2000)))
    assert 1000 < len(rows) <= 2000
    assert {29_000, 29_997} <= set(rows)
    zoomed = drawn_rows(map_figure(result, PCA, Emphasis(most_points=2000, window=(-0.3, 0.3, -0.3, 0.3))))
    assert set(np.flatnonzero((abs(coordinates[:, :2]) < 0.3).all(axis=1))) <= set(zoomed)


def test_a_sunburst_sums_each_rank():
    [trace] = chart(built_result(), "calls")["data"]
    assert list(zip(trace["labels"], trace["values"], strict=True))[:5] == [
        ("A", 6),
        ("B", 5),
        ("C", 3),
        ("D", 1),
        ("C", 1),
    ]


def test_short_names_never_merge_two_groups():
    assert short_names(["k__A;g__B;s__", "k__A;g__C;s__x", "k__A;g__D;s__x"]) == ["g__B", "g__C; s__x", "g__D; s__x"]
    alike = [f"{'a' * 40}{number}{'b' * 40}" for number in range(2)]
    assert short_names(alike) == alike


@pytest.mark.parametrize(
    "view", [MapView("none"), MapView("pca", (0, 9)), MapView("pca", (0,)), MapView("pca", shape_by="pH")]
)
def test_a_view_that_the_result_lacks_is_refused(view):
    with pytest.raises(ParameterError):
        view.check(built_result())
