import pytest
from playwright.sync_api import expect

from analyses import reruns
from analyses.bundles import load_result
from analyses.models import Analysis, Upload
from tests.live import serious_findings, wait_for_result
from tests.web.steps import LABELS, fasta, file, finished, submit, text, work
from tests.web.test_browser import run, upload


def test_new_sequences_are_classified_from_the_result_page(page, server):
    page.goto(server.sign_in)
    page.set_input_files("#sequences", upload("viruses.fasta", fasta()))
    page.set_input_files("#labels", upload("hosts.csv", LABELS))
    run(page)
    wait_for_result(page)
    page.get_by_label("Classify new sequences").set_input_files(upload("fresh.fasta", fasta(4, "new")))
    page.get_by_role("button", name="Classify", exact=True).click()
    expect(page.get_by_role("heading", name="fresh, by viruses")).to_be_visible()
    wait_for_result(page)
    expect(page.locator("#finding")).to_contain_text("4 new sequences put through the analysis of viruses.fasta")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("earlier records")
    page.locator(".ag-row", has_text="new1").get_by_text("cat").first.click()
    expect(page.get_by_label("Classify new sequences")).to_have_count(0)
    assert not serious_findings(page)


@pytest.mark.django_db
def test_records_of_another_kind_are_refused_and_not_stored(client):
    analysis = finished(client, labels=LABELS)
    protein = file("protein.fasta", ">p\nMKVLAAGIVPLEEFQRSTWYHHKLMNPQ\n")
    response = client.post(f"{analysis.get_absolute_url()}classify/", {"records": protein}, follow=True)
    assert "the new ones are protein" in text(response)
    assert (Analysis.objects.count(), Upload.objects.count()) == (1, 2)


@pytest.mark.django_db
def test_the_result_outlives_the_analysis_that_made_it_but_a_waiting_job_says_why_it_cannot_run(client):
    analysis = finished(client, labels=LABELS)
    url = f"{analysis.get_absolute_url()}classify/"
    client.post(url, {"records": file("first.fasta", fasta(4, "a"))})
    work()
    client.post(url, {"records": file("second.fasta", fasta(4, "b"))})
    analysis.delete()
    work()
    second, first = Analysis.objects.all()
    assert load_result(first).predictions.label.tolist() == ["bat", "cat"] * 2
    assert "has been deleted" in second.job.message


@pytest.mark.django_db
def test_a_classification_never_passes_for_a_fit_of_its_records(client):
    earlier = finished(client, labels=LABELS, method="kmeans")
    client.post(f"{earlier.get_absolute_url()}classify/", {"records": file("new.fasta", fasta(12, "new"))})
    applied = Analysis.objects.first()
    fitted = submit(client, sequences=[file("new.fasta", fasta(12, "new"))], method="gmm")
    others = reruns.compare_methods(client.get("/history/").wsgi_request, fitted)
    assert applied not in others and "kmeans" in [other.method for other in others]

    page = text(client.post(f"{applied.get_absolute_url()}cancel/", follow=True))
    assert "was cancelled" in page and "?like=" not in page
