import numpy as np
import pytest

import bioklust
from bioklust.methods.parts.genotypes import fit_mixture
from tests.tables.made import panel, sites

TUMOUR = [0.6, 0.3, 0.1], [0.99, 0.75, 0.3]


def test_it_recovers_a_tumours_parameters_and_beats_diploid_ones():
    table, truth = sites(4000, *TUMOUR)
    fitted, diploid = (bioklust.analyze(table, method="snvmix", model=model) for model in ("guarded", "diploid"))
    np.testing.assert_allclose(panel(fitted, "genotype-parameters").iloc[:, 1:].T, TUMOUR, atol=0.02)
    right, right_if_diploid = ((each.predictions.label == truth).mean() for each in (fitted, diploid))
    assert right > 0.98 > right_if_diploid + 0.03
    np.testing.assert_allclose(fitted.predictions.filter(like="probability_").sum(axis=1), 1, atol=1e-3)


def test_every_one_of_a_million_sites_is_weighed():
    table, _ = sites(1_000_000, *TUMOUR)
    mixture = fit_mixture(table.ref_reads.to_numpy(), table.depth.to_numpy(), np.full(len(table), -1), 20, True)
    np.testing.assert_allclose([mixture.weights, mixture.shares], TUMOUR, atol=0.002)


def test_known_genotypes_in_vcf_spelling_give_roc_curves_from_alternate_counts():
    table, truth = sites(600, *TUMOUR)
    table = table.assign(alt_count=table.pop("depth") - table.ref_reads)
    table.loc[0, "alt_count"] = np.nan
    labels = [None] * 300 + [{"aa": "0/0", "ab": "0|1", "bb": "1/1"}[name] for name in truth[300:]]
    result = bioklust.analyze(table, labels, method="snvmix")
    assert result.run.evaluation["auc"] > 0.99 and set(panel(result, "roc").group) == {"aa", "ab", "bb"}
    assert result.predictions.label[0] == "unassigned"
    assert bioklust.predict(result, "ref_reads,alt_count\n40,0\n30,10\n10,30\n").predictions.label.tolist() == [
        "aa",
        "ab",
        "bb",
    ]


def test_a_genotype_with_hardly_any_sites_does_not_take_its_neighbours(data):
    path = data / "tables/allele_counts_na12878/data.csv"
    result = bioklust.analyze(path, method="snvmix", label_column="none")
    assert (result.predictions.label == result.metadata.label).mean() >= 0.97


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("id,ref_reads,depth\na,5,9\nb,12,9\n", "Site b has ref_reads 12 and depth 9"),
        ("id,ref_reads,depth\na,0.5,9\nb,1,9\n", "whole numbers"),
        ("id,x,depth\na,5,9\nb,1,9\n", "needs a table with the columns"),
        ("id,label,ref_reads,depth\na,het,5,9\nb,,1,9\n", '"het" is not a genotype'),
    ],
)
def test_what_cannot_be_read_counts_is_refused(text, reason):
    with pytest.raises(bioklust.InputError, match=reason):
        bioklust.analyze(text, method="snvmix")


def test_a_site_without_reads_gets_no_genotype():
    result = bioklust.analyze("id,ref_reads,depth\na,0,0\nb,20,20\nc,10,20\nd,0,20\n", method="snvmix")
    assert result.predictions.label.tolist() == ["unassigned", "aa", "ab", "bb"]
