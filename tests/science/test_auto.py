import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_rand_score

import bioklust
from bioklust.features import chunks
from bioklust.features import study as sampling
from bioklust.features.study import Study
from bioklust.inputs.dataset import Sequences
from bioklust.methods.parts import stacking
from bioklust.methods.parts.kernels import all_kernels, labelled_rows
from tests.science.simulate import DNA, PROTEIN, families, first_of_each, mutated, panel, random_sequences


@pytest.mark.parametrize("letters", [DNA, PROTEIN])
def test_several_classes_are_assigned(letters):
    texts, truth = families([20, 12, 8], rate=0.3, letters=letters)
    result = bioklust.analyze(texts, first_of_each(truth, 4))
    assert result.predictions.label.tolist() == truth.tolist()
    assert result.run.headline.startswith("28 sequences assigned; expect nearly all to be right (from 12 known labels")
    assert result.predictions.confidence.max() < 1


def test_a_family_that_nobody_labelled_gets_no_confident_call():
    texts, truth = families([12, 12, 6])
    result = bioklust.analyze(texts, first_of_each(truth, 5, "AB"))
    assert (result.predictions.confidence[24:] <= 0.5).all()
    assert (result.predictions.confidence[:24] > 0.7).all()
    assert any("Unlike every labelled sequence: 6 of the 30" in notice for notice in result.run.notices)


def test_closed_form_ridge_equals_refitting_without_each_label():
    texts, truth = families([8, 8], rate=0.5)
    study = Study.of(Sequences.of(texts, "nucleotide"), first_of_each(truth, 6), 6, labelled_first=True)
    kernel, labels = all_kernels(study.sample)[2], study.labels.hiding(study.labels.known[:3])
    likeness = (
        kernel.to_labelled(study.sample, labels)[labels.known][:, np.isin(labelled_rows(labels), labels.known)] + 1
    )
    wanted, left_out = np.eye(2)[labels.codes[labels.known]], stacking._ridge(kernel, study.sample, labels)[1]
    for row in range(len(wanted)):
        rest = np.delete(np.arange(len(wanted)), row)
        oracle = KernelRidge(stacking._PENALTY, kernel="precomputed").fit(likeness[np.ix_(rest, rest)], wanted[rest])
        np.testing.assert_allclose(left_out[row], oracle.predict(likeness[[row]][:, rest])[0], atol=1e-3)


@pytest.mark.parametrize("observed", ["A", "AB"])
def test_more_clusters_than_classes_finds_the_unobserved(observed):
    texts, truth = families([15, 14, 13, 12])
    labels = bioklust.analyze(texts, first_of_each(truth, 4, observed), clusters=4).predictions.label
    assert adjusted_rand_score(truth, labels) == 1
    assert set(labels) == {*observed, "new-1", "new-2", *(["new-3"] if observed == "A" else [])}


def test_one_class_is_ranked_cut_and_shortlisted():
    texts, truth = families([16, 30, 30], rate=0.2)
    result = bioklust.analyze(texts, first_of_each(truth, 6, "A"))
    calls = result.predictions
    assert calls.label.tolist() == ["A"] * 16 + ["new-1"] * 60
    assert sorted(calls["rank"][:16]) == list(range(1, 17))
    assert result.run.evaluation["accuracy"] is None
    assert result.run.evaluation["left_out_ranks"] == sorted(calls["rank"][:6])
    likely, controls = panel(result, "most-likely-positive"), panel(result, "best-negative-controls")
    assert set(likely.id[:10]) == set(calls.id[6:16])
    assert set(likely["nearest known positive"]) <= set(calls.id[:6])
    assert controls["rank"].iloc[0] == 76


def test_unrelated_positives_are_not_said_to_be_found_again():
    result = bioklust.analyze(random_sequences(60), ["hit"] * 8 + [""] * 52)
    assert "not clearly more like each other" in result.run.headline


def test_the_number_of_groups_is_chosen():
    texts, truth = families([20, 9, 14, 6, 11], rate=0.2)
    assert adjusted_rand_score(truth, bioklust.analyze(texts).predictions.label) == 1


@pytest.mark.parametrize("sizes", [[4, 2], [3, 3], [80, 6, 4]])
def test_a_dominant_family_is_not_halved_to_spare_small_ones(sizes):
    texts, truth = families(sizes)
    for clusters in (None, len(sizes)):
        assert adjusted_rand_score(truth, bioklust.analyze(texts, clusters=clusters).predictions.label) == 1


@pytest.mark.parametrize("count", [12, 40, 200])
@pytest.mark.parametrize("related", [False, True])
def test_no_structure_is_said_so(count, related):
    rng, texts = np.random.default_rng(count), random_sequences(count, 600, seed=count)
    result = bioklust.analyze([mutated(texts[0], 0.05, rng) for _ in texts] if related else texts)
    assert result.run.headline.startswith("No real structure")
    assert result.predictions.label.nunique() == 1


@pytest.mark.parametrize("method", ["auto", "kmeans", "gmm", "spectral"])
@pytest.mark.parametrize("classes", ["", "A", "ABC"])
def test_records_outside_the_sample_get_the_same_answer(monkeypatch, method, classes):
    texts, truth = families([60, 50, 40] if classes != "A" else [60, 90])
    for name, size in {"SAMPLE_SIZE": 60, "MOST_LABELLED": 21, "LEAST_UNLABELLED": 30}.items():
        monkeypatch.setattr(sampling, name, size)
    monkeypatch.setattr(chunks, "_MOST_RECORDS", 32)
    labels = first_of_each(truth, 12, classes) if classes else None
    result = bioklust.analyze(texts, labels, method, len(set(truth)), **({} if method == "auto" else {"search": False}))
    assert adjusted_rand_score(truth, result.predictions.label) == 1
    assert any("a sample of 60" in notice for notice in result.run.notices)
    assert (truth[result.neighbours[:, 0]] == truth).all()


@pytest.mark.parametrize(("rate", "one_is_enough"), [(0.05, True), (0.7, False)])
def test_with_many_records_only_views_that_change_a_call_are_kept(monkeypatch, rate, one_is_enough):
    texts, truth = families([40, 40, 40], rate=rate)
    whole = bioklust.analyze(texts, first_of_each(truth, 10))
    monkeypatch.setattr(stacking, "LEAST_UNLABELLED", 50)
    fewer = bioklust.analyze(texts, first_of_each(truth, 10))
    assert fewer.predictions.label.tolist() == whole.predictions.label.tolist()
    assert len(whole.run.parameters["views"]) > 2
    assert (len(fewer.run.parameters["views"]) == 1) == one_is_enough


def test_new_records_are_mapped_in_the_saved_view_even_if_the_refit_keeps_fewer(monkeypatch):
    texts, truth = families([40, 40, 40], rate=0.05)
    saved = bioklust.analyze(texts, first_of_each(truth, 10))
    monkeypatch.setattr(stacking, "LEAST_UNLABELLED", 50)
    placed = bioklust.predict(saved, texts).maps["pca"].coordinates
    assert placed == pytest.approx(saved.maps["pca"].coordinates, abs=1e-3)
