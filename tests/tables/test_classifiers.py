import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris, make_blobs
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import bioklust
from bioklust.features.folds import deal, rows_to_hold_out
from bioklust.features.scaling import Filler
from bioklust.features.study import Study
from bioklust.inputs import read_dataset
from tests.tables.made import CLASSIFIERS, REGRESSIONS, frame, panel, quick, two_classes
from tests.web.steps import fasta


@pytest.mark.parametrize("method", [*CLASSIFIERS, "auto"])
def test_it_finds_the_classes_and_the_features_that_tell_them(method):
    table = two_classes()
    table.iloc[::7, 1] = np.nan
    truth, table.loc[50:, "label"] = table.label.copy(), ""
    result = bioklust.analyze(table, **quick(method))
    assert result.run.evaluation["auc"] > 0.95 and len(panel(result, "roc"))
    assert (result.predictions.predicted_label == truth)[50:].mean() >= 0.9
    np.testing.assert_allclose(result.predictions.filter(like="probability_").sum(axis=1), 1, atol=1e-3)
    assert panel(result, "important-features").feature[0] in ("g0", "g1", "g2")
    assert any("9 missing values in g1" in notice for notice in result.run.notices)


@pytest.mark.parametrize("method", [*CLASSIFIERS, "auto"])
def test_noise_scores_at_chance_even_when_rows_are_repeated(method):
    noise = two_classes(columns=3000, shift=0)
    result = bioklust.analyze(pd.concat([noise, noise[:30]], ignore_index=True), **quick(method))
    assert result.run.evaluation["accuracy"] < 0.68


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_it_classifies_sequences_by_named_kmers(method):
    result = bioklust.analyze(fasta(20), ["a", "b"] * 8 + [None] * 4, **quick(method))
    assert result.predictions.predicted_label.tolist()[16:] == ["a", "b"] * 2
    assert panel(result, "important-features").feature.str.fullmatch("[ACGT]{6}").all()


def queries(table, method, **settings):
    """The probability of b for the last 20 rows, and all rows scaled by the others."""
    values, known = table.drop(columns="label").to_numpy(), len(table) - 20
    hidden = table.assign(label=table.label.where(table.index < known, ""))
    result = bioklust.analyze(hidden, **quick(method), calibrate=False, **settings)
    scaled = (values - values[:known].mean(axis=0)) / values[:known].std(axis=0)
    return result.predictions.probability_b[known:], scaled[:known], table.label[:known].to_numpy(), scaled[known:]


def test_lda_equals_scikit_learns():
    ours, x, y, new = queries(two_classes(100, 6, 1), "lda", shrinkage=0)
    np.testing.assert_allclose(
        ours, LinearDiscriminantAnalysis(solver="lsqr").fit(x, y).predict_proba(new)[:, 1], atol=1e-3
    )


def test_sparse_logistic_equals_scikit_learns():
    ours, x, y, new = queries(two_classes(100, 30, 1), "sparse-logistic", penalty=0.2)
    penalty = 0.2 * np.abs((y == "b") @ x).max()
    theirs = LogisticRegression(C=1 / penalty, l1_ratio=1, solver="saga", tol=1e-6, max_iter=5000).fit(x, y)
    np.testing.assert_allclose(ours, theirs.predict_proba(new)[:, 1], atol=0.01)


def test_lps_follows_its_definition():
    ours, x, y, new = queries(two_classes(100, 30, 1), "lps", top=5)
    t = stats.ttest_ind(x[y == "b"], x[y == "a"]).statistic
    t[np.argsort(np.abs(t))[:-5]] = 0
    a, b = (stats.norm((x[y == name] @ t).mean(), (x[y == name] @ t).std(ddof=1)).pdf(new @ t) for name in "ab")
    np.testing.assert_allclose(ours, b / (a + b), atol=1e-3)


def test_lps_leaves_doubtful_records_unassigned():
    table = two_classes(100, 30, 1)
    table.loc[60:, "label"] = ""
    calls = bioklust.analyze(table, **quick("lps")).predictions[60:]
    assert 0 < (calls.label == "unassigned").sum() == (calls.confidence < 0.9).sum() < len(calls)


def test_auto_follows_a_boundary_that_no_linear_classifier_can():
    x = np.random.default_rng(0).normal(size=(240, 4))
    assert (
        bioklust.analyze(frame(x, np.where(x[:, 0] * x[:, 1] > 0, "a", "b")), folds=3).run.evaluation["accuracy"] > 0.85
    )


def test_gaps_are_filled_from_the_training_rows_alone():
    table = read_dataset(frame([[1], [2], [6], [1000], [np.nan]]).assign(other=1)).records
    assert Filler(table.take(np.arange(3)), "none")(table)[-1, 0] == 2


def test_identical_rows_stay_separate_records_in_one_fold():
    dataset = read_dataset(pd.concat([two_classes(30)] * 3, ignore_index=True))
    study = Study.of(dataset.records, dataset.labels, 0, labelled_first=True)
    folds = deal(rows_to_hold_out(study.labels, 0, 100), 5, study.labels)
    assert sum(map(len, folds)) == 90
    assert sum(len(set(study.distinct.first_row[fold] % 30)) for fold in folds) == 30


def test_the_order_of_the_rows_changes_nothing():
    table = two_classes(shift=1).assign(id=[f"s{row}" for row in range(60)])
    first, second = (bioklust.analyze(each.reset_index(drop=True), method="svm") for each in (table, table[::-1]))
    pd.testing.assert_frame_equal(first.predictions, second.predictions[::-1].reset_index(drop=True))


@pytest.mark.parametrize("method", ["auto", "kmeans", "gmm", "spectral"])
def test_clustering_finds_groups_that_lie_in_a_row(method):
    x, truth = make_blobs(150, centers=[(-8, -8), (0, 0), (8, 8)], random_state=0)
    assert adjusted_rand_score(truth, bioklust.analyze(frame(x), method=method).predictions.label) > 0.95


@pytest.mark.parametrize(("kind", "columns"), [("normal", 2), ("normal", 300), ("uniform", 3), ("lognormal", 4)])
def test_auto_finds_no_groups_in_noise(kind, columns):
    result = bioklust.analyze(frame(getattr(np.random.default_rng(0), kind)(size=(200, columns))))
    assert result.run.headline.startswith("No real structure") and result.predictions.label.nunique() == 1


@pytest.mark.parametrize("scaling", ["standard", "clr"])
def test_the_map_is_the_pca_of_the_scaled_table_and_survives_the_bundle(scaling, tmp_path):
    x = load_iris().data
    bioklust.analyze(frame(x), method="kmeans", clusters=3, scaling=scaling).save(tmp_path / "out.zip")
    result = bioklust.load(tmp_path / "out.zip")
    expected = PCA(2).fit_transform(scale(x) if scaling == "standard" else np.log(x / stats.gmean(x, axis=1)[:, None]))
    np.testing.assert_allclose(np.abs(result.maps["pca"].coordinates[:, :2]), np.abs(expected), atol=1e-3)
    np.testing.assert_array_equal(result.records.values, x)


@pytest.mark.parametrize(("map", "columns"), [("tsne", 20), ("pcoa", 20), ("polar", 6), ("lda", 20)])
def test_every_map_places_the_rows_of_a_table(map, columns):
    coordinates = bioklust.analyze(two_classes(columns=columns, shift=6), map=map, **quick("lda")).maps[map].coordinates
    assert (
        LinearDiscriminantAnalysis().fit(coordinates[:, :2], [0, 1] * 30).score(coordinates[:, :2], [0, 1] * 30) > 0.9
    )


DEGENERATE = [
    frame([[1], [2], [3]], ["1", "2", ""]),
    frame(np.ones((6, 300)), list("121212")),
    frame(np.random.default_rng(0).normal(size=(8, 2)) * [1e30, 1e-30], list("11122223")),
    frame([[1, np.nan], [2, np.nan], [3, 1], [4, np.nan], [np.nan, np.nan]], ["1", "1", "2", "2", ""]),
]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", [*CLASSIFIERS, *REGRESSIONS, "auto"])
def test_tiny_and_degenerate_tables_give_a_result_or_a_reason(method):
    for table in DEGENERATE:
        if method == "lps" and table.label.eq("3").any():
            with pytest.raises(bioklust.InputError, match="exactly two classes"):
                bioklust.analyze(table, method=method)
        else:
            assert (bioklust.analyze(table, **quick(method)).predictions.label != "").sum() == len(table)


def test_what_suits_only_sequences_is_refused_for_a_table():
    with pytest.raises(bioklust.InputError, match="not on a table"):
        bioklust.analyze(two_classes(), method="naive-bayes")
    with pytest.raises(bioklust.ParameterError, match="does not apply to a table"):
        bioklust.analyze(two_classes(), method="kmeans", k_min=3)
