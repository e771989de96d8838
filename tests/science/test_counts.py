import re
from collections import Counter

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import bioklust
from bioklust.features import counts as counting
from bioklust.features.sample import Features, Sample
from bioklust.features.views import k_range_view
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences
from tests.science.simulate import PROTEIN, families, fasta, mutated, random_sequences, reverse_complement


def as_counters(table):
    return [
        Counter({table.kmers[column]: row[column] for column in np.flatnonzero(row)}) for row in table.counts.toarray()
    ]


def sample_of(texts):
    return Sample(Sequences.of(texts, "nucleotide"), np.ones(len(texts), int))


@pytest.mark.parametrize(
    ("letters", "k"), [("ACGT", 1), ("ACGT", 6), ("ACGT", 12), ("ACGT", 31), (PROTEIN, 3), (PROTEIN, 12)]
)
def test_counts_equal_count_vectorizer(letters, k):
    texts = families([3, 3], letters=letters)[0]
    oracle = CountVectorizer(analyzer="char", ngram_range=(k, k), lowercase=False)
    expected, table = oracle.fit_transform(texts), bioklust.kmer_table(texts, k)
    assert table.kmers == oracle.get_feature_names_out().tolist()
    assert (table.counts != expected).nnz == 0


@given(
    st.lists(st.text("ACGTUacgtN-", min_size=1, max_size=40), min_size=1, max_size=4), st.integers(1, 13), st.booleans()
)
def test_case_gaps_and_u_do_not_count_and_ambiguous_letters_end_a_word(texts, k, canonical):
    texts, expected = [f"A{text}" for text in texts], []
    for text in texts:
        words = re.findall(f"(?=([ACGT]{{{k}}}))", text.upper().replace("-", "").replace("U", "T"))
        expected.append(Counter(min(word, reverse_complement(word)) if canonical else word for word in words))
    assert as_counters(bioklust.kmer_table(fasta(texts), k, canonical=canonical, alphabet="nucleotide")) == expected


def test_seq_records_keep_their_ids():
    table = bioklust.kmer_table([SeqRecord(Seq("ACGTAC"), id="001")], k=2)
    assert table.ids == ["001"]
    assert as_counters(table) == [{"AC": 2, "CG": 1, "GT": 1, "TA": 1}]


@pytest.mark.parametrize(("text", "k"), [("ACGT" * 20, 0), ("ACGT" * 20, 32), (PROTEIN * 3, 13)])
def test_k_past_its_limit_is_refused(text, k):
    with pytest.raises(bioklust.ParameterError, match="k must be from 1 to"):
        bioklust.kmer_table([text], k)


def test_threads_and_batches_give_the_same_counts(monkeypatch):
    records = Sequences.of([*random_sequences(9, 80_000), "", "AC"], "nucleotide")
    monkeypatch.setenv("BIOKLUST_THREADS", "1")
    alone = counting.count_columns(records, Words("nucleotide", 14), 0.25)
    monkeypatch.setenv("BIOKLUST_THREADS", "3")
    assert (counting.count_columns(records, Words("nucleotide", 14), 0.25) != alone).nnz == 0
    monkeypatch.setattr(counting, "_MOST_ROOM", 100_000)
    assert (counting.count_columns(records, Words("nucleotide", 14), 0.25) != alone).nnz == 0
    assert alone.sum() / len(records.letters) == pytest.approx(0.25, abs=0.01)


def test_components_of_old_and_new_records_equal_pca_of_tfidf():
    texts = families([8, 6, 7])[0]
    old, new = texts[:18], texts[18:]
    weigher = TfidfVectorizer(analyzer="char", ngram_range=(2, 3)).fit(old)
    oracle = PCA(3, svd_solver="full").fit(weigher.transform(old).toarray())
    sample = sample_of(old)
    view = k_range_view(sample.records, 2, 3, "tfidf")
    ours = np.vstack(
        [sample.components(view, 3), Features(Sequences.of(new, "nucleotide"), sample).components(view, 3)]
    )
    expected = oracle.transform(weigher.transform(texts).toarray())
    np.testing.assert_allclose(ours * np.sign(ours[0] * expected[0]), expected, atol=1e-4)


def test_near_identical_genomes_keep_their_differences():
    rng, [genome] = np.random.default_rng(0), random_sequences(1, 30_000)
    texts = [mutated(genome, 0.0003, rng) for _ in range(12)]
    roots = np.sqrt(CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit_transform(texts).toarray())
    roots /= np.linalg.norm(roots, axis=1, keepdims=True)
    sample = sample_of(texts)
    centred = roots - roots.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    np.testing.assert_allclose(
        sample.similarity(k_range_view(sample.records, 2, 2, "root")), centred @ centred.T, atol=0.01
    )


def test_many_batches_on_threads_give_the_counts_of_one(monkeypatch):
    texts = [*random_sequences(60, 9_000), "", "AC", "ACGTNNACGTAN" * 9]
    monkeypatch.setattr(counting, "_BATCH", 20_000)
    monkeypatch.setenv("BIOKLUST_THREADS", "1")
    alone = bioklust.kmer_table(texts, 7)
    monkeypatch.setenv("BIOKLUST_THREADS", "2")
    assert as_counters(bioklust.kmer_table(texts, 7)) == as_counters(alone)


def test_a_word_can_be_spelled_on_the_other_strand():
    words, codes = Words("nucleotide", 3), np.arange(64)
    assert words.spell(codes, other_strand=True) == list(map(reverse_complement, words.spell(codes)))
