import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score, silhouette_score

import bioklust
from bioklust.features import study as sampling
from bioklust.ordination import MAPS
from bioklust.pipeline import add_map
from tests.science.simulate import families, fasta, first_of_each, random_sequences, reverse_complement

CLUSTERING = ["auto", "kmeans", "gmm", "spectral"]
SOME, TRUTH = families([3, 3])


@pytest.mark.parametrize("method", CLUSTERING)
@pytest.mark.parametrize("classes", ["", "A", "ABC"])
def test_order_strand_case_gaps_and_u_change_nothing(method, classes):
    texts, truth = families([14, 12, 10], length=120, rate=0.55)
    ids, rng = [f"s{row}" for row in range(len(texts))], np.random.default_rng(1)
    labels = dict(zip(ids, first_of_each(truth, 2, classes), strict=True)) if classes else None
    order = rng.permutation(len(texts))
    turned = [reverse_complement(text) if rng.random() < 0.7 else text for text in texts]
    rewritten = [
        f"{text[:9]}--{text[9:]}".replace("T", "U").lower() if row % 2 else text for row, text in enumerate(turned)
    ]
    before = bioklust.analyze(fasta(texts, ids), labels, method, 3)
    after = bioklust.analyze(fasta([rewritten[row] for row in order], [ids[row] for row in order]), labels, method, 3)
    pd.testing.assert_frame_equal(
        before.predictions.iloc[order].reset_index(drop=True), after.predictions, check_exact=True
    )
    assert before.run.evaluation == after.run.evaluation
    np.testing.assert_array_equal(before.maps["pca"].coordinates[order], after.maps["pca"].coordinates)


def test_no_family_is_split_over_two_strands():
    texts, truth = families([6] * 12, rate=0.2)
    mixed = [reverse_complement(text) if row % 2 else text for row, text in enumerate(texts)]
    assert adjusted_rand_score(truth, bioklust.analyze(mixed, None, "kmeans", 12, components=20).predictions.label) == 1


@pytest.mark.parametrize("method", CLUSTERING)
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (SOME[:1], None),
        (SOME[:2], None),
        (SOME[1:4], None),
        (SOME[:1] * 5, None),
        (SOME[:5], None),
        (SOME[:1], ["A"]),
        (SOME[:1] * 3, ["A", "", ""]),
        (SOME[:1] * 3, ["A", "B", ""]),
        (SOME[2:4], ["A", ""]),
        (SOME[2:4], ["A", "B"]),
        (SOME, ["A", "", "", "", "", ""]),
        (SOME, ["A", "A", "", "", "", ""]),
        (SOME, ["A"] * 6),
        (SOME, ["A"] * 5 + [""]),
        (SOME, list("ABCDEF")),
        (SOME, ["A", "A", "A", "B", "", ""]),
        (["ACGTACG", "TTGACCA", "GGGGGGG", "ACGTACC"], ["A", "B", "", ""]),
        (["A" * 30, "A" * 40, "A" * 50, "A" * 60], None),
        (["A" * 30, "A" * 40, "A" * 50, "A" * 60], ["A", "B", "", ""]),
        (["A" * 30, "A" * 40, "A" * 50, "A" * 60], ["A", "A", "", ""]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_tiny_and_degenerate_data_get_a_result_with_no_accuracy(method, texts, labels):
    result = bioklust.analyze(texts, labels, method)
    assert len(result.predictions) == len(texts)
    assert not result.predictions.label.isin(["", "unassigned"]).any()
    assert result.predictions.confidence[result.predictions.given_label == ""].between(0, 1).all()
    assert result.run.evaluation["accuracy"] is None
    assert np.isfinite(result.maps["pca"].coordinates).all()


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("texts", [SOME[:1], SOME[:3], SOME[:1] * 5, SOME[:4]])
def test_every_map_takes_degenerate_data_or_says_why_not(name, texts):
    try:
        coordinates = bioklust.analyze(texts, map=name).maps[name].coordinates
    except bioklust.InputError as refusal:
        assert "needs" in str(refusal)
    else:
        assert len(coordinates) == len(texts)
        assert np.isfinite(coordinates).all()


@pytest.mark.parametrize("method", CLUSTERING)
def test_one_label_a_class_or_every_label_is_enough(method):
    assert bioklust.analyze(SOME, first_of_each(TRUTH, 1), method).predictions.label.tolist() == TRUTH.tolist()
    assert bioklust.analyze(SOME, TRUTH.tolist(), method).run.evaluation["accuracy"] == 1


@pytest.mark.parametrize("method", CLUSTERING)
def test_impossible_requests_are_refused_with_the_cause(method):
    with pytest.raises(bioklust.ParameterError, match="only 2 distinct"):
        bioklust.analyze(SOME[:2] * 3, None, method, 3)
    with pytest.raises(bioklust.ParameterError, match="need at least 3"):
        bioklust.analyze(SOME, list("AABBCC"), method, 2)
    with pytest.raises(bioklust.InputError, match="unambiguous letters in a row"):
        bioklust.analyze(["ACG", "TTG"], None, method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "magic"}, "Choose from auto"),
        ({"map": "umap"}, "Choose from pca"),
        ({"method": "gmm", "covarience": "full"}, "Did you mean covariance"),
        ({"gamma": 1}, "belongs to spectral"),
        ({"method": "kmeans", "k_min": 5, "k_max": 3}, "must not be above"),
        ({"method": "kmeans", "k_min": 3, "k_max": 40}, "from 1 to 31"),
        ({"clusters": 0}, "clusters cannot be 0"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_a_wrong_setting_is_named(arguments, message):
    with pytest.raises(bioklust.ParameterError, match=message):
        bioklust.analyze(SOME, **arguments)


def test_unusable_records_keep_their_rows():
    result = bioklust.analyze(fasta([*SOME, "", "N" * 50, "ACG"]), [*first_of_each(TRUTH, 2), "", "", "B"])
    assert result.predictions.label.tolist() == [*TRUTH, "unassigned", "unassigned", "B"]
    assert any("6, 7, 8" in notice for notice in result.run.notices)
    assert np.isnan(result.maps["pca"].coordinates[6:]).all()


def test_a_copy_of_a_labelled_record_takes_its_label_and_is_its_nearest_neighbour():
    result = bioklust.analyze([*SOME, SOME[0]], ["B", "A", "A", "B", "B", "B", ""])
    assert result.predictions.label[6] == "B"
    assert result.neighbours[[0, 6], 0].tolist() == [6, 0]


def test_pca_and_its_axis_titles_equal_scikit_learn():
    texts = families([20], rate=0.2)[0]
    frequencies = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(texts).toarray() / 300
    oracle = PCA(3).fit(frequencies)
    drawn = bioklust.analyze(texts, None, "kmeans", 2, k_min=3, weighting="frequency").maps["pca"]
    np.testing.assert_allclose(np.abs(drawn.coordinates[:, :3]), np.abs(oracle.transform(frequencies)), atol=1e-5)
    assert drawn.axis_title(1) == f"PC2 ({oracle.explained_variance_ratio_[1]:.1%})"


@pytest.mark.parametrize(("name", "axes"), [("tsne", 2), ("tsne-3d", 3)])
def test_a_map_added_to_a_saved_result_equals_one_drawn_at_once(tmp_path, monkeypatch, name, axes):
    monkeypatch.setattr(sampling, "SAMPLE_SIZE", 100)
    monkeypatch.setattr(sampling, "LEAST_UNLABELLED", 50)
    texts, truth = families([50, 50, 50])
    result = bioklust.analyze(texts, first_of_each(truth, 3), map=name)
    at_once = result.maps.pop(name)
    result.run.map = "pca"
    result.save(tmp_path / "out")
    add_map(loaded := bioklust.load(tmp_path / "out"), name)
    np.testing.assert_array_equal(loaded.maps[name].coordinates, at_once.coordinates)
    assert at_once.axes == [f"t-SNE {axis + 1}" for axis in range(axes)]
    assert silhouette_score(at_once.coordinates, truth) > 0.4


def test_progress_only_rises():
    seen = []
    bioklust.analyze(random_sequences(8), list("AABB") + [""] * 4, progress=lambda stage, share: seen.append(share))
    assert seen == sorted(seen)
    assert seen[0] == 0 < 0.8 < seen[-1] <= 1
