import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import bioklust
from bioklust.evidence.accuracy import roc_curve, wilson_interval
from bioklust.features.separation import silhouettes
from tests.science.simulate import families, first_of_each, mutated, panel, random_sequences, reverse_complement


@pytest.mark.parametrize(("right", "total"), [(0, 5), (15, 17), (200, 200)])
def test_the_interval_is_wilsons(right, total):
    assert wilson_interval(right, total) == pytest.approx(
        tuple(binomtest(right, total).proportion_ci(method="wilson")), abs=1e-6
    )


def test_roc_and_silhouette_equal_scikit_learn():
    rng = np.random.default_rng(0)
    members, scores = rng.random(50) < 0.4, rng.integers(0, 8, 50).astype(float)
    np.testing.assert_allclose(
        roc_curve(members, scores), metrics.roc_curve(members, scores, drop_intermediate=False)[:2]
    )
    points, groups = rng.normal(size=(30, 4)), np.append(rng.integers(0, 3, 29), 7)
    expected = metrics.silhouette_samples(points, groups, metric="cosine")
    np.testing.assert_allclose(silhouettes(metrics.pairwise.cosine_similarity(points), groups), expected, atol=1e-6)


def test_reported_figures_are_those_of_the_held_out_predictions():
    texts, truth = families([30, 20, 14], length=80, rate=0.62)
    result = bioklust.analyze(texts, first_of_each(truth, 20))
    known = result.predictions[result.predictions.given_label != ""]
    assert (known.label == known.given_label).all()
    assert result.run.evaluation["accuracy"] == (known.predicted_label == known.given_label).mean() < 1
    assert result.run.evaluation["baseline_accuracy"] == pytest.approx(20 / 54)
    precision, recall, *_ = metrics.precision_recall_fscore_support(known.given_label, known.predicted_label)
    classes = panel(result, "classes").sort_values("group")
    np.testing.assert_allclose(classes[["precision", "recall"]].T, [precision, recall], atol=1e-3)
    assert (
        panel(result, "confusion").iloc[:, 1:].to_numpy()
        == metrics.confusion_matrix(known.given_label, known.predicted_label)
    ).all()


@pytest.mark.parametrize("method", ["auto", "kmeans", "spectral"])
def test_random_labels_score_at_chance_even_on_copies(method):
    texts, accuracies, confident = families([20, 20, 20])[0], [], []
    for seed in range(4):
        labels = np.random.default_rng(seed).permutation(["x", "y"] * 30).tolist()
        result = bioklust.analyze(texts + [reverse_complement(text) for text in texts], labels * 2, method)
        accuracies.append(result.run.evaluation["accuracy"])
        confident.append((result.predictions.confidence >= 0.9).mean())
    assert 0.38 < np.mean(accuracies) < 0.58
    assert np.mean(confident) < 0.02


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_a_rows_own_label_never_reaches_its_prediction(method):
    texts, truth = families([12, 12], length=80, rate=0.6)
    labels = first_of_each(truth, 6)
    flipped = ["B", *labels[1:]]
    first, second = (bioklust.analyze(texts, given, method, folds=100).predictions for given in (labels, flipped))
    assert first.predicted_label[0] == second.predicted_label[0]
    if method == "auto":
        assert first.confidence[0] == pytest.approx(second.confidence[0], abs=1e-3)


def test_a_wrong_label_is_disputed_but_kept():
    texts, truth = families([20, 20])
    labels = first_of_each(truth, 12)
    labels[3] = "B"
    result = bioklust.analyze(texts, labels)
    assert panel(result, "possible-mislabels").id.tolist() == [result.predictions.id[3]]
    assert result.predictions.label[3] == "B"


def test_a_chimera_is_the_record_most_worth_testing():
    texts, truth = families([15, 15])
    result = bioklust.analyze([*texts, texts[7][:150] + texts[22][150:]], [*first_of_each(truth, 5), ""])
    assert panel(result, "worth-testing").id[0] == result.predictions.id[30]


@pytest.mark.parametrize("turn", [str, reverse_complement])
def test_a_planted_motif_is_the_top_marker_on_the_strand_it_was_given_on(turn):
    rng, [gene], motif = np.random.default_rng(0), random_sequences(1), "GGATTACAGGC"
    texts = [turn(mutated(gene, 0.03, rng) + (motif if row < 15 else "")) for row in range(30)]
    result = bioklust.analyze(texts, ["with"] * 15 + ["without"] * 15, "kmeans", k_min=8, k_max=8)
    top = panel(result, "markers").query("group == 'with'").iloc[0]
    assert top.marker in turn(motif)
    assert (top["share of group with it"], top["share of others with it"]) == (1, 0)


def test_groups_that_follow_gc_content_or_length_get_a_notice():
    def notices(texts):
        return " ".join(bioklust.analyze(texts, clusters=2).run.notices)

    assert "follow GC content" in notices(
        random_sequences(20, 2000, 0, shares=[0.35, 0.15, 0.15, 0.35]) + random_sequences(20, 2000, 1)
    )
    texts = families([40])[0]
    assert "follow length" in notices(texts[:20] + [text[:120] for text in texts[20:]])
    rng = np.random.default_rng(0)
    shuffled = "".join(rng.permutation(list(texts[0])))
    assert "follow" not in notices([mutated(text, 0.1, rng) for text in [texts[0], shuffled] * 20])


def test_real_groups_are_stable_and_forced_ones_are_not():
    assert bioklust.analyze(families([15, 15, 15])[0], clusters=3).run.evaluation["stability"] == 1
    assert bioklust.analyze(random_sequences(45), clusters=3).run.evaluation["stability"] < 0.75


def test_the_headline_counts_records_that_got_no_answer():
    texts, truth = families([4, 4])
    labelled = bioklust.analyze([*texts, "ACG"], [*truth, None]).run.headline
    assert labelled.startswith("0 sequences assigned and 1 left unassigned;")
    unlabelled = bioklust.analyze([*texts, "ACG"], method="kmeans", clusters=2).run.headline
    assert unlabelled.startswith("The 8 sequences fall into 2 groups")


@pytest.mark.parametrize("method", ["kmeans", "gmm", "spectral"])
def test_calls_that_could_not_be_tested_are_never_certain(method):
    texts, truth = families([4, 4])
    confidence = bioklust.analyze(texts, first_of_each(truth, 1), method=method).predictions.confidence.dropna()
    assert len(confidence) == 6
    assert confidence.between(0.5, 0.67).all()
