"""References as their databases give them out."""

import numpy as np
import pytest

import bioklust
from benchmarks import naive_bayes as greengenes
from benchmarks.public_data import labelled_set
from bioklust.features.sample import Features
from bioklust.inputs import Input, ReadOptions, read_dataset
from bioklust.inputs.dataset import Sequences
from tests.science.simulate import families, fasta

TEXTS, _ = families([3, 3])


@pytest.mark.parametrize(
    ("header", "lineage"),
    [
        ("4 k__Archaea; p__Eury; g__{}; s__", "k__Archaea; p__Eury; g__{}; s__"),
        ("4 U55237.1 M. thaueri str. CW k__Archaea; p__; g__{}; otu_127", "k__Archaea; p__; g__{}"),
        ("RS_1~NZ_2 d__Bacteria;g__{};s__E coli [location=1..9] [ssu_len=9]", "d__Bacteria;g__{};s__E coli"),
        ("AB1.1.1500 Bacteria;Bacillota;{};uncultured bacterium", "Bacteria;Bacillota;{};uncultured bacterium"),
        ("AB1.1.1500 D_0__Bacteria;D_1__{}", "D_0__Bacteria;D_1__{}"),
        ("Bacteria;Bacillota;{};", "Bacteria;Bacillota;{};"),
        ("S001\tRoot;Bacteria;{}", "Root;Bacteria;{}"),
        ("Name_sp|KY1|SH1.08FU|refs|k__Fungi;p__Ascomycota;s__{}_sp", "k__Fungi;p__Ascomycota;s__{}_sp"),
        ("KY1|k__Fungi;p__Ascomycota;s__{}_sp|SH1.08FU", "k__Fungi;p__Ascomycota;s__{}_sp"),
        ("X8;tax=d:Bacteria,p:Bacillota,g:{};size=3;", "d:Bacteria;p:Bacillota;g:{}"),
    ],
)
def test_a_reference_and_queries_need_no_option(header, lineage):
    reference = fasta(TEXTS[1:5], [header.format(genus) for genus in "AABB"])
    queries = fasta([TEXTS[0], TEXTS[5]], ["otu1;size=9;", "otu2 18S gene, partial; ITS1, complete; and 28S"])
    found = bioklust.analyze([queries, reference], method="naive-bayes").predictions
    assert found.given_label.tolist() == ["", "", *map(lineage.format, "AABB")]
    assert found.label[:2].tolist() == [lineage.format("A"), lineage.format("B")]


def test_a_rank_that_sintax_leaves_out_keeps_its_place():
    written = ["d:Bacteria,p:P,g:G", "d:Bacteria,g:H", "d:Bacteria,p:P"]
    in_headers = read_dataset(fasta(TEXTS[:3], [f"r{row};tax={text};" for row, text in enumerate(written)]))
    in_table = read_dataset(fasta(TEXTS[:3], "abc"), "".join(map("{}\t{}\n".format, "abc", written)))
    assert in_headers.labels == in_table.labels == ["d:Bacteria;p:P;g:G", "d:Bacteria;p:;g:H", "d:Bacteria;p:P"]


@pytest.mark.parametrize("heading", ["", "Feature ID\tTaxon\n"])
@pytest.mark.parametrize("lineage", ["k__B; p__; g__{}", "Bacteria;;{};", "k__Fungi;p__A;s__{}_sp"])
def test_lineages_in_a_table(heading, lineage):
    table = heading + "".join(f"r{row}\t{lineage.format(genus)}\n" for row, genus in enumerate("AAAB"))
    dataset = read_dataset(fasta(TEXTS, [f"r{row}" for row in range(6)]), table)
    assert dataset.labels == [*map(lineage.format, "AAAB"), "", ""]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("query_ids", ["12", "19"])
def test_a_query_that_shares_an_id_with_the_reference_does_not_take_its_label(step, query_ids):
    files = [
        Input("queries.fa", fasta(TEXTS[4:], query_ids).encode()),
        Input("ref.fa", fasta(TEXTS[:3], "123").encode()),
    ]
    labels = read_dataset(files[::step], "id,label\n1,A\n2,B\n3,C\n").labels
    assert labels == (["", "", *"ABC"] if step == 1 else [*"ABC", "", ""])


def test_spaces_and_a_closing_semicolon_make_no_new_taxon():
    assert read_dataset(TEXTS[:3], ["A; B", "A;B", "A;B;"]).labels == ["A; B"] * 3


def test_lineages_in_headers_can_be_left_unused():
    files = [Input(name, fasta(TEXTS[:1], [f"{name} k__B;g__A"]).encode()) for name in ("known.fa", "test.fa")]
    assert read_dataset(files, None, ReadOptions(label_column="none")).labels == ["", ""]
    assert read_dataset(files, None, ReadOptions(unlabelled_files="test.fa")).labels == ["k__B;g__A", ""]
    assert read_dataset(files, ["x", ""]).labels == ["x", ""]


@pytest.fixture(scope="module")
def classify(data):
    model, study = greengenes.train(*greengenes.labelled(greengenes.REFERENCE))
    usual = model.parameters

    def classify(reads, **settings):
        model.parameters = usual.model_copy(update=settings)
        return model.predict(Features(Sequences.of(reads, "nucleotide"), study.sample))

    return classify


@pytest.mark.parametrize(("queries", "genus", "confident"), [("full", 0.965, 0.98), ("250 bases", 0.905, 0.97)])
def test_accuracy_on_greengenes(classify, queries, genus, confident):
    reads, truth = greengenes.labelled(greengenes.QUERIES[queries])
    found = classify(reads)
    assert (found.predicted == truth).mean() >= genus
    assert (found.answer == truth)[found.confidence >= 0.8].mean() >= confident
    assert (found.answer == "unassigned").mean() < 0.002


@pytest.mark.parametrize("queries", ["full", "250 bases"])
def test_the_shortlist_agrees_with_the_exact_bootstrap(classify, queries):
    reads = greengenes.labelled(greengenes.QUERIES[queries])[0][:500]
    quick, exact = classify(reads), classify(reads, exact_bootstrap=True)
    assert (quick.predicted == exact.predicted).all()
    assert (quick.answer == exact.answer).mean() >= 0.99
    for name in [name for name in exact.columns if name.startswith("confidence")]:
        assert np.nanmean(np.abs(quick.columns[name] - exact.columns[name])) < 0.003


def test_other_genes_are_unassigned(classify):
    flu = labelled_set("influenza_na").sequences[:200]
    reads = [text.upper()[start : start + 250] for text in flu for start in (0, 600)]
    assert set(classify(reads).answer) == {"unassigned"}


def test_the_pseudocount_is_chosen_on_the_reference(data):
    """Binding sites share no ancestry, so a rare word is no evidence there, and strong smoothing does best."""
    sites = labelled_set("tfbs_ctcf")
    chosen, fixed = (
        bioklust.analyze(sites.sequences[::3], sites.truth[::3].tolist(), "naive-bayes", pseudocount=value, folds=2).run
        for value in (None, 0.01)
    )
    assert chosen.parameters["pseudocount"] == 1
    assert chosen.evaluation["accuracy"] > fixed.evaluation["accuracy"]
