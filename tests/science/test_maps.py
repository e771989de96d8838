import io
import zipfile
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from skbio import DistanceMatrix
from skbio.diversity import beta_diversity
from skbio.stats.ordination import pcoa
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import roc_auc_score, silhouette_score

import bioklust
from bioklust.errors import TooLargeError
from bioklust.features import distances
from bioklust.features.layout import Layout
from bioklust.features.study import Study
from bioklust.features.views import general_view
from bioklust.inputs.dataset import Sequences
from bioklust.ordination import MAPS, Canvas, MapOptions, draw, scaling
from bioklust.ordination.embedding import affinities, embed
from tests.science.simulate import PROTEIN, families, fasta, first_of_each, random_sequences, reverse_complement

pytestmark = pytest.mark.filterwarnings("ignore:.*negative eigenvalues", "ignore:EIGH")

FAMILIES, TRUTH = families([9, 7, 6, 5], length=200)
# Unrelated families, of unequal lengths, with copies.
TEXTS = [text[: 200 - 3 * row] for row, text in enumerate(FAMILIES)]
TEXTS += TEXTS[:1] * 4 + TEXTS[20:22]
METRICS = {"jaccard": "jaccard", "bray-curtis": "braycurtis", "cosine": "cosine", "euclidean": "euclidean"}


def counts(texts, k):
    return CountVectorizer(analyzer="char", ngram_range=(k, k), lowercase=False).fit_transform(texts).toarray()


def quick(records, labels=None, **settings):
    return bioklust.analyze(records, labels, "kmeans", None if labels else 2, search=False, **settings)


def table_of(drawn, ending):
    return next(panel.table for panel in drawn.panels if panel.name.endswith(ending))


def matrix_of(drawn):
    return table_of(drawn, "distance-matrix").iloc[:, 1:].to_numpy(float)


def assert_same_up_to_sign(ours, theirs, axes=3):
    ours, theirs = ours[:, :axes], np.asarray(theirs)[:, :axes]
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=2e-4 * np.abs(theirs).max())


def frame(values):
    table = pd.DataFrame(values).add_prefix("c")
    table.insert(0, "id", [f"r{row}" for row in range(len(table))])
    return table


@pytest.mark.parametrize("k", [3, 6, 14])
@pytest.mark.parametrize("distance", METRICS)
def test_distances_and_pcoa_equal_scikit_bio_with_copies_and_unrelated_families(distance, k):
    oracle = beta_diversity(METRICS[distance], counts(TEXTS, k))
    drawn, axes = quick(TEXTS, map="pcoa", distance=distance, distance_k=k).maps["pcoa"], pcoa(oracle)
    np.testing.assert_allclose(matrix_of(drawn), oracle.data, rtol=1e-6, atol=1e-7)
    assert_same_up_to_sign(drawn.coordinates, axes.samples)
    np.testing.assert_allclose(drawn.explained[:3], axes.proportion_explained[:3], rtol=1e-4)


def test_proteins_have_distances_too():
    texts = families([5, 5], length=90, letters=PROTEIN)[0]
    expected = squareform(pdist(counts(texts, 3) > 0, "jaccard"))
    np.testing.assert_allclose(matrix_of(quick(texts, map="pcoa").maps["pcoa"]), expected, atol=1e-6)


@pytest.mark.parametrize("distance", METRICS)
def test_distances_of_a_table_are_of_its_values_as_given(distance):
    values = np.random.default_rng(0).poisson(0.8, (40, 30)) * np.linspace(0.5, 9, 30)
    values[:, 10:] *= np.random.default_rng(1).random((40, 20)) < 0.15
    values[5] = values[6]
    oracle = squareform(pdist(values > 0 if distance == "jaccard" else values, METRICS[distance]))
    drawn = quick(frame(values), map="pcoa", distance=distance).maps["pcoa"]
    np.testing.assert_allclose(matrix_of(drawn), oracle, atol=1e-5)
    assert_same_up_to_sign(drawn.coordinates, pcoa(DistanceMatrix(oracle)).samples)


def test_amounts_below_zero_have_no_bray_curtis_distance():
    with pytest.raises(bioklust.ParameterError, match="negative values in c0"):
        quick(frame([[-1.5, 2], [1, 3], [2, 5.5]]), distance="bray-curtis")


@pytest.mark.parametrize("name", ["pcoa", "polar"])
def test_order_and_strand_of_relatives_change_no_map(name):
    texts, order = families([20], rate=0.1)[0], np.random.default_rng(0).permutation(20)
    mixed = [reverse_complement(texts[row]) if row % 3 else texts[row] for row in order]
    before, after = (quick(each, map=name).maps[name].coordinates for each in (texts, mixed))
    np.testing.assert_allclose(before[order], after, atol=1e-6)


def test_the_default_k_does_not_saturate():
    for length in (40, 1400, 30_000):
        strangers = Sequences.of(random_sequences(2, length), "nucleotide")
        assert distances.Distances(strangers, distances.Measure.suited(strangers, None, None)).matrix()[0, 1] > 0.9


@pytest.mark.parametrize("distance", METRICS)
def test_huge_inputs_get_distances_estimated_from_part_of_the_words(monkeypatch, distance):
    texts = families([6], length=20_000, rate=0.02)[0]
    exact = matrix_of(quick(texts, distance=distance).maps["pcoa"])
    monkeypatch.setattr(distances, "MOST_COUNTS", 40_000)
    drawn = quick(texts, distance=distance).maps["pcoa"]
    assert "estimated from" in drawn.help
    np.testing.assert_allclose(matrix_of(drawn), exact, rtol=0.08)


@pytest.mark.parametrize("whole_spectrum", [1000, 10])
def test_negative_eigenvalues_are_reported(monkeypatch, whole_spectrum):
    monkeypatch.setattr(scaling, "WHOLE_SPECTRUM", whole_spectrum)
    values = np.random.default_rng(0).gamma(0.5, 5, (80, 4))
    oracle, centring = squareform(pdist(values, "braycurtis")), np.eye(80) - 1 / 80
    lowest = np.linalg.eigvalsh(centring @ (oracle**2 / -2) @ centring)[0]
    drawn = quick(frame(values), map="pcoa", distance="bray-curtis").maps["pcoa"]
    assert f"most negative eigenvalue is {lowest:.3g}" in drawn.help
    assert_same_up_to_sign(drawn.coordinates, pcoa(DistanceMatrix(oracle)).samples)
    assert "negative" not in quick(frame(values), map="pcoa", distance="euclidean").maps["pcoa"].help


def test_past_the_matrix_limit_landmarks_are_used_and_the_matrix_is_refused(monkeypatch):
    values = np.random.default_rng(0).normal(size=(60, 3))
    monkeypatch.setenv("BIOKLUST_MAX_MATRIX_ROWS", "20")
    drawn = quick(frame(values), map="pcoa", distance="euclidean").maps["pcoa"]
    assert "20 landmarks" in drawn.help
    assert not any(panel.download for panel in drawn.panels)
    np.testing.assert_allclose(pdist(drawn.coordinates), pdist(values), atol=1e-4)
    with pytest.raises(TooLargeError, match=r"limit of 20 rows \(BIOKLUST_MAX_MATRIX_ROWS"):
        quick(frame(values), distance_matrix=True)


def test_the_matrix_is_a_file_that_scikit_bio_reads_and_survives_loading(tmp_path):
    ids = ["é1", "id", *(f"s{row}" for row in range(2, len(TEXTS)))]
    result = quick(fasta([*TEXTS, "NNN"], [*ids, "unusable"]), distance="jaccard", distance_k=5)
    result.save(tmp_path / "first")
    bioklust.load(tmp_path / "first").save(tmp_path / "again.zip")
    written = zipfile.ZipFile(tmp_path / "again.zip").read("tables/pcoa-distance-matrix.tsv")
    assert written == (tmp_path / "first/tables/pcoa-distance-matrix.tsv").read_bytes()
    matrix = DistanceMatrix.read(io.StringIO(written.decode("utf-8")))
    assert list(matrix.ids) == ids
    np.testing.assert_allclose(matrix.data, beta_diversity("jaccard", counts(TEXTS, 5)).data, atol=1e-6)
    assert "tables/pcoa-distance-matrix.tsv" in (tmp_path / "first/report.html").read_text()


def test_the_heat_map_is_bounded_keeps_small_groups_and_puts_relatives_together():
    texts, truth = families([150, 100, 2], length=120)
    table = table_of(quick(texts, truth.tolist(), map="pcoa").maps["pcoa"], "heat-map")
    groups = [name[0] for name in table.iloc[:, 0]]
    assert table.shape == (120, 121)
    assert groups.count("C") == 2
    assert sum(one != other for one, other in pairwise(groups)) == 2


def test_polar_axes_follow_their_definition():
    between = beta_diversity("braycurtis", counts(TEXTS, 4)).data

    def along(start, end):
        return (between[start, end] ** 2 + between[start] ** 2 - between[end] ** 2) / (2 * between[start, end])

    drawn = quick(fasta(TEXTS), map="polar", distance="bray-curtis", distance_k=4).maps["polar"]
    poles = table_of(drawn, "axes")[["from", "to"]].to_numpy().astype(int)
    assert between[*poles[0]] == between.max()
    for axis in range(3):
        np.testing.assert_allclose(drawn.coordinates[:, axis], along(*poles[axis]), atol=1e-5)
    pairs = [pair[::way] for pair in combinations(range(len(TEXTS)), 2) for way in (1, -1) if between[pair]]
    for axis in (1, 2):
        earlier = [along(*pair) for pair in poles[:axis]]
        ratios = [along(*pair).max() / max(abs(spearmanr(along(*pair), e)[0]) for e in earlier) for pair in pairs]
        assert set(pairs[np.argmax(ratios)]) == set(poles[axis])


def test_with_many_records_polar_still_finds_unrelated_axes():
    values = np.random.default_rng(0).normal(size=(600, 3)) * [3, 2, 1]
    axes = table_of(quick(frame(values), map="polar", distance="euclidean").maps["polar"], "axes")
    assert axes.distance[0] == pytest.approx(pdist(values).max(), abs=1e-3)
    assert axes.correlation.max() < 0.2


@pytest.mark.parametrize("turned", [False, True])
def test_pca_counts_copies_and_its_loadings_name_k_mers_as_they_came(turned):
    texts = families([20], rate=0.2)[0]
    texts = [reverse_complement(text) if turned else text for text in texts + texts[:1] * 6]
    words = CountVectorizer(analyzer="char", ngram_range=(2, 3), lowercase=False)
    frequencies = words.fit_transform(texts).toarray() / 300
    oracle = PCA(3).fit(frequencies)
    drawn = quick(texts, k_min=2, k_max=3, weighting="frequency").maps["pca"]
    assert_same_up_to_sign(drawn.coordinates, oracle.transform(frequencies))
    np.testing.assert_allclose(drawn.explained[:3], oracle.explained_variance_ratio_, rtol=1e-4)
    signs = np.sign((drawn.coordinates[:, :3] * oracle.transform(frequencies)).sum(axis=0))
    expected = pd.DataFrame(oracle.components_.T * signs, words.get_feature_names_out())
    loadings = table_of(drawn, "loadings").set_index("k-mer")
    np.testing.assert_allclose(loadings, expected.loc[loadings.index], atol=2e-4)
    assert loadings.index[0] == expected[0].abs().idxmax()


def test_loadings_of_a_table_equal_scikit_learn():
    values = np.random.default_rng(0).normal(size=(50, 5)) @ np.random.default_rng(1).normal(size=(5, 5))
    loadings = table_of(quick(frame(values)).maps["pca"], "loadings").set_index("feature").sort_index()
    assert_same_up_to_sign(loadings.to_numpy(), PCA(3).fit(values / values.std(axis=0)).components_.T)


def test_unshrunk_lda_places_unlabelled_rows_as_scikit_learn_does():
    rng, classes = np.random.default_rng(0), np.arange(120) % 3
    values = (rng.normal(size=(120, 5)) + 2 * rng.normal(size=(3, 5))[classes]) @ rng.normal(size=(5, 5))
    labels = ["ABC"[each] for each in classes[:100]] + [""] * 20
    drawn = quick(frame(values), labels, map="lda", lda_shrinkage=0).maps["lda"]
    expected = LinearDiscriminantAnalysis().fit(values[:100], classes[:100]).transform(values)
    scale = drawn.coordinates[100:, 0].std() / expected[100:, 0].std()  # n or n - classes in the variance
    assert scale == pytest.approx(1, abs=0.02)
    assert_same_up_to_sign(drawn.coordinates[100:], scale * expected[100:], 2)
    assert abs(np.corrcoef(drawn.coordinates[:100, 0], expected[:100, 0])[0, 1]) > 0.99
    assert drawn.axes == ["LD1", "LD2", "Other 1"]


def test_the_lda_map_separates_real_classes_but_not_random_labels():
    real = quick(FAMILIES, first_of_each(TRUTH, 2), map="lda").maps["lda"]
    assert silhouette_score(real.coordinates, TRUTH) > 0.7
    labels, areas = ["A", "B"] * 20, []
    for seed in range(5):
        values = np.random.default_rng(seed).normal(size=(40, 300))
        first = quick(frame(np.tile(values, (2, 1))), labels * 2, map="lda").maps["lda"].coordinates[:40, 0]
        areas.append(abs(roc_auc_score(labels, first) - 0.5))
    assert np.mean(areas) < 0.2


def test_the_lda_map_asks_for_labels():
    with pytest.raises(bioklust.InputError, match="needs at least two classes"):
        quick(FAMILIES, map="lda")


@pytest.mark.parametrize("name", ["pca", "pcoa", "polar", "lda"])
@pytest.mark.parametrize("copies", [0, 3])
def test_a_record_placed_on_a_saved_map_lands_where_it_was_drawn(name, copies):
    texts, labels = FAMILIES + FAMILIES[:copies], first_of_each(TRUTH, 3) + [""] * copies
    study = Study.of(Sequences.of(texts, "nucleotide"), labels, 6, labelled_first=True)
    view, records = general_view(study.sample.records), pd.DataFrame({"id": texts, "label": labels})
    saved = draw(MAPS[name], Canvas(study, Layout.of(study.sample, view), records, MapOptions(), 0))
    new = study.features(rows := np.flatnonzero(study.labels.codes < 0))
    placed = MAPS[name].place(saved, study, new, Layout.of(new, view))
    np.testing.assert_allclose(placed, saved.coordinates[study.distinct.first_row[rows]], atol=2e-4)


def test_t_sne_keeps_neighbours_as_well_as_scikit_learn():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(240, 8)) + 3 * rng.normal(size=(6, 8))[np.arange(240) % 6]
    ours = embed(affinities(points, 30), PCA(2).fit_transform(points) * 1e-4)
    assert trustworthiness(points, ours) > trustworthiness(points, TSNE(random_state=0).fit_transform(points)) - 0.005


@pytest.mark.parametrize("name", ["tsne", "tsne-3d"])
@pytest.mark.parametrize("size", [8, 50])
def test_t_sne_parts_clear_families_in_two_dimensions_and_three(name, size):
    texts, truth = families([size] * 3)
    assert silhouette_score(quick(texts, map=name).maps[name].coordinates, truth) > 0.7
