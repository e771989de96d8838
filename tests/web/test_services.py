import pytest

from analyses import reruns, services
from analyses.bundles import load_result
from analyses.models import Analysis, Job, Upload
from bioklust.errors import InputError
from bioklust.methods import METHODS
from tests.web.steps import LABELS, fasta, file, finished, stored, submit, text, work


@pytest.fixture
def asker(guest):
    return guest.get("/").wsgi_request


def relabelled(asker, analysis, labels):
    new = reruns.relabel_and_rerun(asker, analysis, labels)
    work()
    new.refresh_from_db()
    return load_result(new)


def test_relabelling_makes_a_new_analysis_and_keeps_the_other_labels_and_metadata(guest, asker):
    labels = "id,segment,country\ns0,NA,Peru\ns1,HA,Chile\ns2,NA,Peru\ns3,HA,Peru\n"
    options = {"read-label_column": "segment", "read-unknown_labels": "?"}
    analysis = finished(guest, labels=labels, **options)
    result = relabelled(asker, analysis, {"s2": "?", "s3": "=PB1", "s4": " NA "})
    assert result.predictions.given_label.tolist()[:6] == ["NA", "HA", "", "=PB1", "NA", ""]
    assert result.metadata.country.tolist()[:2] == ["Peru", "Chile"]
    assert load_result(analysis).predictions.given_label[3] == "HA"


def test_labels_that_came_from_file_names_can_be_corrected(guest, asker):
    files = [file("bat.fasta", fasta(4, "b")), file("cat.fasta", fasta(4, "c"))]
    analysis = finished(guest, sequences=files, **{"read-labels_from": "file-name"})
    assert relabelled(asker, analysis, {"b3": "cat"}).predictions.given_label.tolist() == ["bat"] * 3 + ["cat"] * 5


def test_a_new_map_replaces_the_bundle_while_the_analysis_stays_viewable(guest, asker, site):
    analysis = finished(guest)
    services.request_map(asker, analysis, "tsne")
    services.request_map(asker, analysis, "tsne")
    assert analysis.jobs.filter(kind="map").count() == 1
    assert list(load_result(analysis).maps) == ["pca"]
    work()
    assert list(load_result(Analysis.objects.get()).maps) == ["pca", "tsne"]
    assert len(stored(site / "bundles")) == 1


def test_comparing_runs_each_suited_method_once_with_the_same_clusters(guest, asker):
    analysis = submit(guest, labels=LABELS, method="gmm", **{"gmm-clusters": 3, "gmm-k_min": 2})
    others = reruns.compare_methods(asker, analysis)
    suited = {name for name, each in METHODS.items() if each.needs != "numbers" and "sequences" in each.takes}
    assert {other.method for other in others} == suited - {"gmm"}
    assert next(other for other in others if other.method == "kmeans").settings == {"clusters": 3}
    assert reruns.compare_methods(asker, analysis) == others


def test_comparable_analyses_have_the_same_records_whatever_the_file(guest, asker, owner):
    analysis = submit(guest)
    same = submit(guest, sequences=[file("windows.fa", fasta().replace("\n", "\r\n"))], labels=LABELS)
    submit(guest, sequences=[file("viruses.fasta", fasta(11))])
    submit(owner)
    assert list(reruns.comparable_analyses(asker, analysis)) == [same]


def test_a_file_in_use_cannot_be_deleted(guest):
    submit(guest)
    assert "still using" in text(guest.post(f"/files/{Upload.objects.get().pk}/delete/", follow=True))
    assert Upload.objects.exists()


def test_a_result_outlives_its_files_and_deleting_leaves_nothing(guest, asker, site):
    analysis = finished(guest)
    guest.post(f"/files/{Upload.objects.get().pk}/delete/")
    assert "viruses.fasta (deleted)" in text(guest.get(analysis.get_absolute_url()))
    with pytest.raises(InputError, match=r"viruses\.fasta has been deleted"):
        reruns.relabel_and_rerun(asker, analysis, {"s0": "bat"})
    guest.post(f"/analyses/{analysis.pk}/delete/")
    assert not stored(site) and not Job.objects.exists()


def test_a_failure_says_what_was_wrong_and_offers_a_way_on(guest):
    analysis = submit(guest, sequences=[], pasted=">a\nACGNNACG\n>b\nTTGNNACC")
    work()
    page = text(guest.get(analysis.get_absolute_url()))
    assert "could not finish" in page and "unambiguous letters" in page and f"?like={analysis.pk}" in page
