"""Unlabelled sequences that are much shorter than the labelled ones."""

import numpy as np
import pytest

import bioklust
from bioklust.methods import auto
from tests.science.simulate import families, first_of_each, panel, random_sequences


def analysed(method, start, **settings):
    """The first half of every sequence is the same in all classes, so a read of it cannot be placed."""
    texts, truth = families([30, 30, 30], rate=0.05)
    shared = families([90], rate=0.05, seed=1)[0]
    texts = [first + second for first, second in zip(shared, texts, strict=True)]
    records = [text if row % 2 else text[start : start + 120] for row, text in enumerate(texts)]
    result = bioklust.analyze(records, np.where(np.arange(90) % 2, truth, "").tolist(), method, **settings)
    return result, (result.predictions.predicted_label == truth)[::2].mean()


@pytest.mark.parametrize("start", [100, 400])
@pytest.mark.parametrize(("method", "settings"), [("auto", {}), ("lda", {}), ("spectral", {"search": False})])
def test_the_accuracy_is_that_of_reads_of_the_same_region(method, settings, start):
    result, right = analysed(method, start, **settings)
    assert (right > 0.9) == (start == 400)
    assert result.run.evaluation["accuracy"] == pytest.approx(right, abs=0.2)
    assert "cut to about 120 letters" in result.run.evaluation["protocol"]
    assert panel(result, "possible-mislabels") is None


def test_auto_gives_reads_to_naive_bayes_and_every_one_gets_a_group():
    result, _ = analysed("auto", 100, clusters=3)
    assert result.run.method == "naive-bayes"
    assert any("auto ran naive-bayes" in notice for notice in result.run.notices)
    assert set(result.predictions.label) == {"A", "B", "C"}
    assert set(bioklust.predict(result, random_sequences(3)).predictions.label) <= {"A", "B", "C"}


@pytest.mark.parametrize(("most_classes", "method"), [(2, "naive-bayes"), (3, "auto")])
def test_auto_gives_a_reference_too_large_for_its_sample_to_naive_bayes(monkeypatch, most_classes, method):
    monkeypatch.setattr(auto, "MOST_LABELLED", 10)
    monkeypatch.setattr(auto, "_MOST_SAMPLED_CLASSES", most_classes)
    texts, truth = families([6, 6, 6])
    assert bioklust.analyze(texts, ["", *truth[1:]]).run.method == method


def test_a_class_of_short_sequences_is_not_taken_for_reads():
    long, short = families([5, 5], length=900)[0], families([30], length=200, seed=1)[0]
    truth = np.repeat(["A", "B", "C"], [5, 5, 30])
    result = bioklust.analyze(long + short, first_of_each(truth, 3))
    assert result.run.method == "auto" and "piece_length" not in result.run.evaluation


def test_with_a_few_reads_the_same_share_of_held_out_sequences_is_cut():
    texts, truth = families([40, 40])
    records = [text[:60] if row % 10 == 0 else text for row, text in enumerate(texts)]
    result = bioklust.analyze(records, np.where(np.arange(80) % 2, truth, "").tolist())
    assert result.run.method == "auto"
    assert "20% of them were cut to about 60 letters" in result.run.evaluation["protocol"]


@pytest.mark.parametrize("classes", ["AB", "ABC"])
def test_reads_of_a_class_that_nobody_labelled_get_a_notice(classes):
    texts, truth = families([40, 40, 40], rate=0.03)
    labels = first_of_each(truth, 20, classes)
    result = bioklust.analyze(
        [text if label else text[:120] for text, label in zip(texts, labels, strict=True)], labels
    )
    assert any("may not hold" in notice for notice in result.run.notices) == (classes == "AB")


def test_predict_promises_an_accuracy_only_for_the_length_that_was_tested():
    texts, truth = families([20, 20])
    reads = [text[:100] for text in texts]
    on_wholes, on_pieces = (bioklust.analyze(texts + more, [*truth, *[""] * len(more)]) for more in ([], reads))
    assert "expect" in bioklust.predict(on_wholes, texts).run.headline
    assert "expect" in bioklust.predict(on_pieces, reads).run.headline
    untested = bioklust.predict(on_wholes, reads).run
    assert "expect" not in untested.headline and untested.evaluation["accuracy"] is None
    assert "much shorter" in untested.notices[0]


def test_a_few_reads_in_the_analysis_promise_nothing_for_a_file_of_reads():
    texts, truth = families([20, 20])
    reads = [text[:100] for text in texts]
    saved = bioklust.analyze(texts + texts[4:] + reads[:4], [*truth, *[""] * 40])
    assert saved.run.evaluation["piece_share"] == 0.1
    assert "expect" in bioklust.predict(saved, texts[4:] + reads[:4]).run.headline
    assert "expect" not in bioklust.predict(saved, reads).run.headline


def test_failed_sequences_are_not_reads():
    texts, truth = families([20, 20])
    result = bioklust.analyze([*texts, "NNNN", "N" * 60, "ACG"], [*first_of_each(truth, 18), "", "", ""])
    assert result.run.method == "auto"
