import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import bioklust
from bioklust.features.labels import Labels
from bioklust.methods.gmm import Mixture
from bioklust.methods.parts.centres import settle
from bioklust.methods.parts.naming import merge_smallest, name_clusters, new_labels
from tests.science.simulate import families, first_of_each, mutated, panel, random_sequences

CLUSTERING = ["kmeans", "gmm", "spectral"]


def test_algorithm_one_merges_all_but_the_largest_modes():
    assert merge_smallest(np.array([0, 1, 1, 1, 2, 2, 3]), 3).tolist() == [2, 0, 1, 2]


def test_algorithm_two_lets_the_commonest_label_choose_first():
    labels = Labels(np.array([1, 1, 1, 0, 0, -1, -1, -1]), ("rare", "common"), np.zeros(8, bool))
    assert name_clusters(np.array([2, 2, 2, 2, 0, 1, 1, 3]), 4, labels).tolist() == ["rare", "new-1", "common", "new-2"]


@pytest.mark.parametrize(
    ("given", "new"),
    [([], ["0", "1"]), (["0", "7"], ["8", "9"]), (["bat"], ["new-1", "new-2"]), (["New-1"], ["new-2", "new-3"])],
)
def test_new_labels_never_repeat_a_given_one(given, new):
    assert new_labels(given, 2) == new


def test_lloyds_steps_equal_scikit_learn():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(200, 4)), rng.random(200)
    oracle = KMeans(5, init=points[:5], tol=0).fit(points, sample_weight=weights)
    spread, centres, _ = settle(points, points[:5], np.full(200, -1), weights)
    np.testing.assert_allclose(centres, oracle.cluster_centers_)
    assert spread == pytest.approx(oracle.inertia_)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_a_converged_scikit_learn_mixture_is_a_fixed_point_of_ours(covariance):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(100, 3)), rng.normal(2, 1.5, size=(60, 3))])
    oracle = GaussianMixture(2, covariance_type=covariance, tol=1e-12, reg_covar=0, max_iter=5000, random_state=0).fit(
        points
    )
    densities = np.exp(Mixture(points, oracle.predict_proba(points), covariance, prior=0).log_densities(points))
    np.testing.assert_allclose(
        densities / densities.sum(axis=1, keepdims=True), oracle.predict_proba(points), atol=1e-4
    )


@pytest.mark.parametrize("assignment", ["kmeans", "discretize"])
def test_spectral_with_the_papers_settings_agrees_with_scikit_learn(assignment):
    texts = families([15, 12, 10])[0]
    frequencies = CountVectorizer(analyzer="char", ngram_range=(3, 4)).fit_transform(texts).toarray() / 300
    expected = SpectralClustering(3, gamma=1, assign_labels=assignment, random_state=0).fit_predict(frequencies)
    settings = {"k_min": 3, "k_max": 4, "weighting": "frequency", "gamma": 1, "assign_labels": assignment}
    assert (
        adjusted_rand_score(expected, bioklust.analyze(texts, None, "spectral", 3, **settings).predictions.label) == 1
    )


@pytest.mark.parametrize("method", CLUSTERING)
def test_without_labels_the_number_of_groups_is_found(method):
    texts, truth = families([14, 10, 12])
    result = bioklust.analyze(texts, method=method)
    assert adjusted_rand_score(truth, result.predictions.label) == 1
    assert result.run.evaluation["accuracy"] is None


@pytest.mark.parametrize("method", [*CLUSTERING, "auto"])
def test_labels_steer_the_fit_away_from_the_strongest_split(method):
    rng, texts, truth = np.random.default_rng(0), [], []
    for gene in random_sequences(2, 300, seed=1):
        for host, tag in zip("XY", random_sequences(2, 60, seed=2), strict=True):
            texts += [mutated(gene + tag, 0.04, rng) for _ in range(15)]
            truth += [host] * 15
    labels = [label if row % 5 == 0 else "" for row, label in enumerate(truth)]
    assert adjusted_rand_score(truth, bioklust.analyze(texts, None, method, 2).predictions.label) < 0.1
    assert (bioklust.analyze(texts, labels, method, 2).predictions.label == truth).mean() > 0.95


@pytest.mark.parametrize("method", CLUSTERING)
def test_one_observed_class_is_not_won_by_one_big_cluster(method):
    texts, truth = families([15, 25])
    result = bioklust.analyze(texts, first_of_each(truth, 6, "A"), method)
    assert result.predictions.label.tolist() == ["A"] * 15 + ["new-1"] * 25
    assert result.run.evaluation["accuracy"] is None
    assert panel(result, "search").score.iloc[0] == pytest.approx(40 / 15, abs=0.01)


def test_the_search_leaves_given_parameters_alone():
    texts, truth = families([10, 10])
    result = bioklust.analyze(texts, first_of_each(truth, 5), "gmm", k_min=2, k_max=5, components=4)
    assert (result.run.parameters["k_min"], result.run.parameters["k_max"]) == (2, 5)
    assert set(panel(result, "search").covariance) == {"full", "tied", "diag", "spherical"}


@pytest.mark.parametrize(
    ("method", "labels", "settings", "published"),
    [
        ("kmeans", "ten_percent", {}, 73.6),
        ("gmm", "ten_percent", {}, 90.4),
        ("spectral", "fifty_percent", {}, 87.1),
        ("auto", "ten_percent_only0s", {}, 85.7),
        ("kmeans", None, {"k_min": 5, "k_max": 7, "weighting": "tfidf", "start": "mean-shift"}, 71.3),
        ("spectral", None, {"k_min": 2, "k_max": 3, "weighting": "frequency", "gamma": 1}, 75.8),
    ],
)
def test_the_papers_table_is_met(data, method, labels, settings, published):
    folder = data / "sequences" / "flu_bat_cat"
    truth = pd.read_csv(folder / "truth.csv").label.map({"bat": "0", "cat": "1"})
    result = bioklust.analyze(
        folder / "sequences.fasta.gz", labels and folder / f"labels_{labels}.csv", method, 2, **settings
    )
    right = 100 * (result.predictions.label == truth).mean()
    assert right >= published if labels else max(right, 100 - right) == pytest.approx(published, abs=2)


@pytest.mark.parametrize("method", ["auto", "kmeans", "gmm", "spectral"])
def test_identical_rows_of_a_table_are_never_parted(method):
    same = "x,y\n" + "1.5,2.5\n" * 5
    assert bioklust.analyze(same, method=method).predictions.label.nunique() == 1
    with pytest.raises(bioklust.ParameterError, match="only 2 distinct"):
        bioklust.analyze(same + "7.5,9.5\n", method=method, clusters=3)
