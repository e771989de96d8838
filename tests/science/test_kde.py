import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.neighbors import KernelDensity

import bioklust
from benchmarks.novelty import simulated_sites
from bioklust.report.map_view import MapView
from tests.science.simulate import families, first_of_each, panel, random_sequences, reverse_complement

TEXTS, TRUTH = families([25, 25, 25, 12])


def test_exactly_the_fourth_population_is_novel_in_a_3d_plot(tmp_path):
    table, truth = simulated_sites(0)
    result = bioklust.analyze(table, method="kde")
    assert result.predictions.label.tolist() == truth.tolist()
    assert result.run.headline.startswith("20 samples fit no labelled class and are called novel. 15 samples assigned")
    assert set(panel(result, "novel").id) == set(table.id[665:])
    result.save(tmp_path / "out")
    assert MapView.default(bioklust.load(tmp_path / "out")).in_3d


def test_plain_scoring_is_the_normal_cdf_of_left_out_log_densities():
    rng, classes = np.random.default_rng(0), np.repeat([0, 1, 0, 1], [25, 25, 5, 5])
    values = rng.normal(size=(60, 5)) + 3 * classes[:, None]
    table = pd.DataFrame(values).add_prefix("c").assign(label=[*np.array(["A", "B"])[classes[:50]], *[""] * 10])
    result = bioklust.analyze(table, method="kde", scoring="plain", components=3, scaling="none")
    points, fits = PCA(3).fit_transform(values), []
    for code, bandwidth in enumerate(panel(result, "densities").bandwidth):
        known, density = points[25 * code : 25 * code + 25], KernelDensity(bandwidth=bandwidth)
        own = [density.fit(np.delete(known, row, 0)).score(known[[row]]) for row in range(25)]
        fits.append(norm.logcdf(density.fit(known).score_samples(points[50:]), np.mean(own), np.std(own, ddof=1)))
    np.testing.assert_allclose(result.predictions.log10_fit[50:], np.max(fits, axis=0) / np.log(10), atol=2e-3)


@pytest.mark.parametrize("count", [3, 15])
@pytest.mark.parametrize("classes", ["ABC", "A"])
def test_a_family_with_no_labels_is_novel_with_few_labels_or_one_class(count, classes):
    labels = first_of_each(TRUTH, count, classes)
    result = bioklust.analyze(TEXTS, labels, "kde")
    known, called = np.isin(TRUTH, list(classes)), result.predictions.label
    assert (called[~known] == "novel").all()
    assert (called[known] == TRUTH[known]).mean() > 0.9
    assert result.predictions.confidence[~known].max() < 0.5
    assert any("under 10 labels" in notice for notice in result.run.notices) == (count < 10)


def test_a_lone_stranger_is_novel_though_it_has_no_axis():
    texts, truth = families([60, 60, 60, 60], rate=0.03)
    labels = [*first_of_each(truth, 20, "AB"), ""]
    result = bioklust.analyze([*texts, *random_sequences(1, seed=9)], labels, "kde", components=1)
    assert result.predictions.label.iloc[-1] == "novel"


def test_order_and_strand_change_nothing():
    labels = first_of_each(TRUTH, 5, "ABC")
    turned = [reverse_complement(text) if row % 2 else text for row, text in enumerate(TEXTS)]
    before, after = bioklust.analyze(TEXTS, labels, "kde"), bioklust.analyze(turned[::-1], labels[::-1], "kde")
    np.testing.assert_array_equal(before.predictions.log10_fit, after.predictions.log10_fit[::-1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scoring", ["guarded", "plain"])
@pytest.mark.parametrize("labels", ["AAA___", "AAAB__", "AAABB_", "AAAAAA", "AAABBB"])
def test_the_fewest_labels_give_a_result(labels, scoring):
    given = [label.strip("_") for label in labels]
    result = bioklust.analyze(TEXTS[:3] + TEXTS[25:28], given, "kde", scoring=scoring, folds=2)
    assert np.isfinite(result.predictions.log10_fit[result.predictions.given_label == ""]).all()


def test_repeated_rows_do_not_make_a_class_look_tight():
    rng, classes = np.random.default_rng(0), np.arange(80) % 2
    table = pd.DataFrame(rng.normal(size=(80, 3)) + 9 * classes[:, None]).add_prefix("c")
    table["label"] = np.where(np.arange(80) < 40, np.array(["A", "B"])[classes], "")
    result = bioklust.analyze(pd.concat([table, table[:40]], ignore_index=True), method="kde")
    assert result.predictions.label[:80].tolist() == bioklust.analyze(table, method="kde").predictions.label.tolist()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "needs labels"),
        (first_of_each(TRUTH, 2), "at least 3 different labelled"),
        (["novel"] * len(TEXTS), "cannot be a label too"),
    ],
)
def test_unusable_labels_are_refused_with_the_cause(labels, message):
    with pytest.raises(bioklust.InputError, match=message):
        bioklust.analyze(TEXTS, labels, "kde")


@pytest.mark.parametrize("hidden", "ABCDFG")
def test_each_hidden_hiv_subtype_is_called_novel(data, hidden):
    folder = data / "sequences/hiv1"
    truth = pd.read_csv(folder / "truth.csv", dtype=str, index_col="id").label
    known = truth[truth != hidden].groupby(truth).head(25)
    called = bioklust.analyze(folder / "sequences.fasta.gz", known.to_dict(), "kde").predictions.set_index("id").label
    assert (called[truth.index[truth == hidden]] == "novel").mean() >= 0.9
    assert (called[truth.index[truth != hidden].difference(known.index)] == "novel").mean() <= 0.05
