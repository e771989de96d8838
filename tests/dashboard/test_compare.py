from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from bioklust.compare import adjusted_rand_index, compare, overlays
from bioklust.errors import InputError
from tests.dashboard.results import built_result


def answering(labels, given_labels=None):
    result = built_result(len(labels))
    result.predictions = result.predictions.assign(label=list(labels), given_label=given_labels or "")
    return result


def changed(comparison):
    return next(panel for panel in comparison.panels if panel.name == "changed").table["id"].tolist()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_the_rand_index_is_scikit_learns(pairs):
    first, second = np.array(pairs).T
    assert adjusted_rand_index(pd.crosstab(first, second).to_numpy()) == pytest.approx(
        adjusted_rand_score(first, second)
    )


def test_renumbered_clusters_have_not_changed():
    found = compare(answering("000111"), answering("111001"))
    assert (found.agreement, changed(found)) == (5 / 6, ["r5"])
    assert found.panels[0].table.to_numpy().tolist() == [["0", 3, 0], ["1", 1, 2]]


def test_swapped_labels_have_changed():
    known = ["0", "", "", "1", "", ""]
    found = compare(answering("000111", known), answering("011100", known))
    assert changed(found) == ["r1", "r2", "r4", "r5"]
    assert [figure.value for figure in found.key_figures[:2]] == ["33.3%", "0.0%"]


def test_a_cluster_that_gains_a_name_has_not_changed_but_one_left_unassigned_has():
    second = answering(["bat", "bat", "unassigned", "unassigned"], ["bat", "", "", ""])
    assert changed(compare(answering("0011"), second)) == ["r2", "r3"]


def test_records_are_matched_by_id():
    first, second = built_result(), built_result()
    second.predictions = second.predictions[::-1].reset_index(drop=True)
    assert changed(compare(first, second)) == []


def test_numbers_are_compared_by_their_differences():
    found = compare(answering([1.0, 2.0, 3.0]), answering([1.0, 2.5, 4.0]))
    assert found.agreement == pytest.approx(1)
    assert changed(found) == ["r2", "r1", "r0"]
    assert "0.5 on average" in found.headline


def test_unlike_analyses_are_refused():
    stranger = answering("01")
    stranger.predictions["id"] = ["x", "y"]
    with pytest.raises(InputError, match="no record in common"):
        compare(answering("01"), stranger)
    with pytest.raises(InputError, match="numbers"):
        compare(answering("01"), answering([1.0, 2.0]))


def test_only_shared_line_charts_are_overlaid():
    result = built_result()
    [roc] = overlays({"A": result, "B": result, "C": replace(result, panels=[])})
    assert roc.name == "roc"
    assert {"A: bat", "B: cat"} <= set(roc.table["Analysis"])
    assert overlays({"A": result, "C": replace(result, panels=[])}) == []


def test_many_lines_are_split_into_a_chart_for_each_group():
    panels = overlays(dict.fromkeys("ABC", built_result()))
    assert [panel.title for panel in panels][1:] == ["ROC curves: bat", "ROC curves: cat"]
    assert all(set(panel.table["Analysis"]) == set("ABC") for panel in panels)
