import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import bioklust
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences
from bioklust.methods.parts.word_lists import Vocabulary
from bioklust.methods.parts.word_table import Tally, log_probabilities
from tests.science.simulate import PROTEIN, families, fasta, mutated, panel, random_sequences, reverse_complement

GENERA = [f"k__Bacteria; f__{family}; g__{family}{genus}" for family in "AB" for genus in (1, 2)]


def lineages_and_ancestors():
    rng = np.random.default_rng(0)
    root = random_sequences(1, 400)[0]
    parents = [mutated(root, 0.3, rng) for _ in "AB"]
    ancestors = [mutated(parent, 0.12, rng) for parent in parents for _ in (1, 2)]
    return [mutated(each, 0.03, rng) for each in ancestors for _ in range(5)], ancestors, parents


REFERENCE, ANCESTORS, PARENTS = lineages_and_ancestors()
LINEAGES = np.repeat(GENERA, 5).tolist()


def analysis(queries, reference=REFERENCE, labels=LINEAGES, **settings):
    return bioklust.analyze([*reference, *queries], [*labels, *[""] * len(queries)], "naive-bayes", **settings)


def calls(queries, *arguments, **settings):
    table = analysis(queries, *arguments, **settings).predictions
    return table.tail(len(queries)).drop(columns="id").reset_index(drop=True)


def words_of(text, k):
    return {text[start : start + k] for start in range(len(text) - k + 1)}


def by_definition(query, reference, labels, k, pseudocount):
    """log P(w | taxon), for each taxon and each word of the query."""
    held = [words_of(text, k) for text in reference]
    everywhere, logs = Counter(word for words in held for word in words), {}
    for taxon, size in Counter(labels).items():
        within = Counter(word for words, label in zip(held, labels, strict=True) if label == taxon for word in words)
        logs[taxon] = [
            math.log((within[word] + pseudocount * (everywhere[word] + 0.5) / (len(held) + 1)) / (size + pseudocount))
            for word in sorted(words_of(query, k))
        ]
    return pd.DataFrame(logs)


def test_a_word_in_all_35_references_has_the_books_probability():
    vocabulary = Vocabulary(Words("nucleotide", 4), 1)
    references = vocabulary.lists(Sequences.of(["AAAA" + text for text in random_sequences(35, 20)], "nucleotide"))
    table = Tally(references, np.arange(35), np.repeat(np.arange(7), 5), 256).table(1)
    assert np.exp(log_probabilities(table, np.zeros(1, np.uint32), 0)[0]) == pytest.approx(0.997685, abs=2.5e-4)


@pytest.mark.parametrize(("k", "pseudocount"), [(2, 1), (3, 0.01)])
def test_calls_and_confidence_equal_the_definition(k, pseudocount):
    """On proteins, which have one strand. Forty taxa are enough for rare words and the shortlist to come into play."""
    rng = np.random.default_rng(0)
    root = random_sequences(1, 200, letters=PROTEIN)[0]
    ancestors = [mutated(root, 0.15, rng, PROTEIN) for _ in range(40)]
    taxa = rng.integers(0, 40, 90)
    reference, labels = [mutated(ancestors[taxon], 0.1, rng, PROTEIN) for taxon in taxa], [f"t{n}" for n in taxa]
    queries = [mutated(ancestors[taxon], 0.2, rng, PROTEIN) for taxon in taxa[:12]]
    found = calls(queries, reference, labels, k=k, pseudocount=pseudocount, bootstraps=4000)
    for query, call in zip(queries, found.itertuples(), strict=True):
        logs = by_definition(query, reference, labels, k, pseudocount)
        assert call.predicted_label == logs.sum().idxmax()
        assert call.log_likelihood == pytest.approx(logs.sum().max(), abs=0.05)
        winners = logs.to_numpy()[rng.integers(0, len(logs), (4000, len(logs) // 10))].sum(axis=1).argmax(axis=1)
        assert call.confidence == pytest.approx((logs.columns[winners] == call.predicted_label).mean(), abs=0.04)
    assert found.confidence.between(0.1, 0.9).any()


def test_a_call_is_cut_back_to_the_deepest_confident_rank():
    chimera = ANCESTORS[0][:200] + ANCESTORS[1][200:]
    found = calls([ANCESTORS[3], chimera])
    assert found.label.tolist() == [GENERA[3], "k__Bacteria; f__A"]
    assert found.predicted_label[1] in GENERA[:2]
    assert found.confidence[1] == found.confidence_genus[1] < 0.8 <= found.confidence_family[1]
    assert calls([chimera], threshold=0).label[0] == found.predicted_label[1]


def test_a_read_gets_one_answer_on_either_strand_and_in_any_company():
    rng = np.random.default_rng(1)
    reads = [mutated(parent, 0.1, rng)[start : start + 150] for parent in PARENTS for start in (0, 100, 200)]
    alone = calls(reads)
    assert alone.confidence.between(0.05, 0.95).any()
    company = [*families([250, 250], seed=3)[0], *map(reverse_complement, ANCESTORS)]
    mixed = [reverse_complement(text) if row % 3 else text for row, text in enumerate(REFERENCE)]
    crowded = calls([*company, *map(reverse_complement, reads)], mixed[::-1], LINEAGES[::-1])
    pd.testing.assert_frame_equal(alone, crowded.tail(len(reads)).reset_index(drop=True), check_exact=True)
    assert not alone.confidence.equals(calls(reads, seed=1).confidence)


@pytest.mark.parametrize("tails", [("", ""), ("ACGTTGCATTAGGCATCA", "ACGTGGATCCTTAACGGT")])
def test_a_tie_goes_to_the_common_ancestor(tails):
    reference = [ANCESTORS[0] + tails[0], ANCESTORS[0] + tails[1], ANCESTORS[2]]
    found = calls([ANCESTORS[0][20:300], reference[0] if not tails[0] else ANCESTORS[0]], reference, GENERA[:3])
    assert found.label.tolist() == found.predicted_label.tolist() == ["k__Bacteria; f__A"] * 2
    assert found.confidence.tolist() == found.confidence_family.tolist() == [1, 1]


def test_a_tie_of_flat_labels_is_unassigned():
    reference = [ANCESTORS[0] + "ACGTTGCATT", ANCESTORS[0] + "GGATCCTTAA"]
    assert calls([ANCESTORS[0][:300]], reference, ["x", "y"]).label[0] == "unassigned"


@pytest.mark.parametrize("k", [None, 4, 10])
@pytest.mark.parametrize("size", [1, 5, 20])
def test_a_read_unlike_the_reference_is_unassigned_even_with_one_taxon(size, k):
    strangers = [
        *random_sequences(40, 250, seed=7),
        *random_sequences(40, 60, seed=8),
        *random_sequences(20, 250, seed=9, shares=[0.1, 0.4, 0.4, 0.1]),
        "A" * 200,
        "AC" * 100,
    ]
    found = calls([ANCESTORS[0], *strangers], REFERENCE[:size], LINEAGES[:size], k=k, folds=2)
    assert found.label[0].startswith("k__Bacteria")
    assert set(found.label[1:]) == {"unassigned"}
    assert set(found.confidence[1:]) == {0}


def test_an_empty_rank_keeps_its_place_and_namesakes_stay_apart():
    labels = np.repeat(["Bacteria;A;;x", "Bacteria;A;G;y", "Bacteria;B;;x", "Bacteria;B"], 5).tolist()
    found = calls([*ANCESTORS, ANCESTORS[0][:200] + ANCESTORS[2][200:]], REFERENCE, labels)
    assert found.label.tolist() == [*labels[::5], "Bacteria"]
    assert found.confidence_rank_4.isna().tolist()[:4] == [False, False, False, True]


def test_a_copy_of_a_reference_is_called_like_any_other_read():
    found = calls([REFERENCE[0]], REFERENCE, [GENERA[3], *LINEAGES[1:]], pseudocount=1)
    assert found.label[0] == GENERA[0]
    assert found.confidence[0] == found.confidence_genus[0] >= 0.8


def test_repeated_words_count_only_when_asked():
    reference = random_sequences(2, 100, letters=PROTEIN)
    reference[1] += "QQQQ"
    read = reference[0][:40] + "Q" * 100
    best = [calls([read], reference, "AB", count_repeats=repeats).predicted_label[0] for repeats in (False, True)]
    assert best == ["A", "B"]


def test_flat_labels_of_proteins():
    texts, truth = families([8, 8, 8], 200, 0.2, letters=PROTEIN)
    queries = [*texts[::8], *random_sequences(5, 200, seed=5, letters=PROTEIN)]
    rest = [row for row in range(24) if row % 8]
    found = calls(queries, [texts[row] for row in rest], truth[rest].tolist())
    assert found.label.tolist() == ["A", "B", "C", *["unassigned"] * 5]


def test_genomes_get_longer_words_and_reads_of_them_are_placed():
    genomes = random_sequences(2, 250_000)
    result = analysis([genomes[0][1000:1300], genomes[1][:200_000], *random_sequences(1, seed=4)], genomes, "AB")
    assert result.predictions.label.tolist() == ["A", "B", "A", "B", "unassigned"]
    assert result.run.parameters["k"] == 12


def test_the_panels_count_each_sequence_once_and_export_for_qiime(tmp_path):
    queries = [ANCESTORS[3], ANCESTORS[0][:200] + ANCESTORS[1][200:], *random_sequences(1, seed=9), "NNNN"]
    ids = [*(f"r{row}" for row in range(23)), *"abcd"]
    labels = [*LINEAGES[:10], GENERA[3], *LINEAGES[11:], *[GENERA[3]] * 3, *[""] * 4]  # one mislabel, with three copies
    result = bioklust.analyze(fasta([*REFERENCE, *[REFERENCE[10]] * 3, *queries], ids), labels, "naive-bayes")
    assert result.run.headline.startswith("2 sequences assigned")
    ranks = panel(result, "ranks")
    assert ranks["rank"].tolist() == ["kingdom", "family", "genus"]
    assert ranks.accuracy.tolist() == [1, 1, 0.95] == [1, 1, result.run.evaluation["accuracy"]]
    assert panel(result, "right-and-wrong").groupby("call").calls.sum().to_dict() == {"right": 19, "wrong": 1}
    assert dict(panel(result, "taxa").values) == {"k__Bacteria;f__A": 1, "k__Bacteria;f__B;g__B2": 1, "unassigned": 2}
    result.save(tmp_path / "out")
    assert next((tmp_path / "out").rglob("taxonomy.tsv")).read_bytes().decode().splitlines() == [
        "Feature ID\tTaxon\tConfidence",
        f"a\t{GENERA[3]}\t1.0",
        "b\tk__Bacteria; f__A\t1.0",
        "c\tUnassigned\t0.0",
        "d\tUnassigned\t0.0",
    ]


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (REFERENCE[:1], ["A"]),
        (REFERENCE[:1] * 3, ["A", "", ""]),
        (REFERENCE[:1] * 3, ["k;A", "k;B", ""]),
        (REFERENCE[:3], ["A", "A", ""]),
        (REFERENCE[4:6], ["A", "B"]),
        (REFERENCE[:6], list("ABCDEF")),
        (REFERENCE[:6], ["k;A", "k;A", "k;A;", "k", "k", ""]),
        (REFERENCE[:5], [";;", ";;", ";a", ";a", ""]),
        (REFERENCE[:5], ["k__;p__", "k__;p__", "k__", "k__", ""]),
        (["ACGTACGT", "TTGACCAT", "GGGGGGGG", "ACGTACCA", "NN"], ["A", "B", "", "", ""]),
        (["A" * 30, "A" * 40, "A" * 50, "A" * 60, "A" * 70], ["A", "A", "B", "B", ""]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_tiny_and_degenerate_data_get_a_result(texts, labels):
    found = bioklust.analyze(texts, labels, "naive-bayes").predictions
    assert len(found) == len(texts)
    assert (found.label != "").all()
    assert found.confidence[found.given_label == ""].between(0, 1).all()


def test_what_cannot_be_done_is_refused_with_the_cause():
    with pytest.raises(bioklust.InputError, match="needs labels"):
        bioklust.analyze(REFERENCE, None, "naive-bayes")
    with pytest.raises(bioklust.InputError, match="8 unambiguous letters"):
        bioklust.analyze(["ACGTA", "TTGAC"], ["A", ""], "naive-bayes")
    with pytest.raises(bioklust.ParameterError, match="from 1 to 12"):
        bioklust.analyze(random_sequences(2, letters=PROTEIN), ["A", ""], "naive-bayes", k=13)
