import errno
import gzip

import pytest
from django.core.files.storage import FileSystemStorage

from analyses import files
from analyses.examples import EXAMPLES
from analyses.model_forms import ModelSettingsForm
from analyses.models import Analysis, Job, Owner, Upload
from bioklust.methods import METHODS
from tests.web.steps import LABELS, fasta, file, post, stored, submit, text


def test_run_needs_only_sequences(guest):
    analysis = submit(guest)
    assert (analysis.name, analysis.method, analysis.settings, analysis.state) == ("viruses", "auto", {}, "queued")


def test_preview_shows_what_was_read_and_queues_nothing(guest):
    page = text(post(guest, labels=LABELS, preview=1))
    assert "12 nucleotide sequences" in page and "200 letters long" in page
    assert "bat: <strong>2</strong>" in page and "unlabelled: <strong>8</strong>" in page
    assert not Job.objects.exists()


def test_the_preview_points_to_the_setting_that_the_files_call_for(guest):
    two = [file("known.fasta", fasta(4)), file("others.fasta", fasta(8, "q"))]
    for hint, fields in (
        ("If one file holds known positives", {"sequences": two}),
        ("look like lineages", {"labels": LABELS.replace("at\n", "at;genus\n")}),
    ):
        assert hint in text(post(guest, preview=1, **fields))
        assert hint not in text(post(guest, preview=1)) + text(post(guest, labels=LABELS, preview=1))


def test_stored_new_and_pasted_sequences_are_combined_in_order(guest):
    post(guest, [file("reference.fasta", fasta(4))], preview=1)
    analysis = submit(
        guest, use=Upload.objects.get().pk, sequences=[file("queries.fasta", fasta(3, "q"))], pasted=fasta(2, "p")
    )
    assert [used.name for used in analysis.inputs.all()] == ["reference.fasta", "queries.fasta", "pasted sequences"]
    assert analysis.records == 9


def test_a_file_sent_twice_is_stored_and_read_once(guest, site):
    post(guest, preview=1)
    assert submit(guest, use=Upload.objects.get().pk).records == 12
    assert len(stored(site)) == 1


def test_requests_that_overlap_store_a_file_once(site):
    owner = Owner.objects.create()
    first, second = (files.receive(owner, "records", file("viruses.fasta", fasta())) for _ in range(2))
    files.keep([first])
    files.keep([second])
    assert first == second == Upload.objects.get() and len(stored(site)) == 1


def test_a_file_too_large_for_memory_is_stored_whole(guest, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    submit(guest, labels=LABELS)
    assert Upload.objects.get(role="records").file.read().decode() == fasta()


def test_an_ambiguous_file_is_asked_about_and_the_answer_is_used(guest):
    response = post(guest, labels="id,host,country\ns0,bat,Peru\ns1,cat,Chile\n")
    assert 'name="answer-label_column" value="country"' in text(response)
    assert not Job.objects.exists()
    ids = list(Upload.objects.values_list("pk", flat=True))
    analysis = submit(guest, sequences=[], use=ids, **{"answer-label_column": "country"})
    assert analysis.settings == {"label_column": "country"}


def test_the_list_of_unknown_labels_can_be_emptied(guest):
    response = post(guest, labels="id,label\ns0,NA\ns1,HA\n", preview=1, **{"read-unknown_labels": ""})
    assert response.context["preview"].classes == {"NA": 1, "HA": 1}


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"labels": "label\nbat\ncat\nbat\n"}, "hosts.csv"),
        ({"auto-clusters": "many"}, "Enter a whole number"),
        ({"auto-clusters": "40"}, "40 groups were asked for"),
        ({"method": "gmm", "gmm-k_min": 6, "gmm-k_max": 3}, "k"),
        ({"method": "nonsense"}, "Method"),
        ({"seed": -1}, "Seed"),
        ({"email": "nobody"}, "valid email"),
    ],
)
def test_a_refusal_queues_nothing_and_keeps_what_was_entered(guest, fields, fault):
    response = post(guest, pasted=">p\nACGTACGTAA", name="My run", **fields)
    assert fault in " ".join(response.context["form"].faults())
    assert not Analysis.objects.exists() and not Job.objects.exists()
    kept = Upload.objects.get(name="viruses.fasta")
    assert f'id="use-{kept.pk}" checked' in text(response)
    assert ">p\nACGTACGTAA</textarea>" in text(response) and 'value="My run"' in text(response)


@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.4 \x00\x01", gzip.compress(fasta().encode())[:90]], ids=["empty", "pdf", "cut gzip"]
)
def test_an_unreadable_file_is_named_and_not_stored(guest, site, content):
    assert "broken.fasta" in " ".join(post(guest, [file("broken.fasta", content)]).context["form"].faults())
    assert not Upload.objects.exists() and not stored(site)


def test_an_empty_form_says_what_is_missing(guest):
    assert "Choose a sequence file" in text(post(guest, []))


@pytest.mark.parametrize("limit", ["BIOKLUST_MAX_TEXT_BYTES", "BIOKLUST_MAX_SEQUENCES", "BIOKLUST_MAX_QUERIES"])
def test_past_a_limit_nothing_is_stored(guest, site, monkeypatch, limit):
    monkeypatch.setenv(limit, "1000")
    sent = [file("small.fasta", fasta(2)), file("big.fasta.gz", gzip.compress(fasta(1001, "b", 20).encode()))]
    labels = None if limit == "BIOKLUST_MAX_SEQUENCES" else LABELS  # with a reference, the rest could be streamed
    assert limit in text(post(guest, sent, labels=labels))
    assert not Upload.objects.exists() and not stored(site)


def test_a_full_disk_leaves_nothing_half_stored(guest, site, monkeypatch):
    save = FileSystemStorage._save

    def fill_up(storage, name, content):
        save(storage, name, content)
        if len(stored(site)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return name

    monkeypatch.setattr(FileSystemStorage, "_save", fill_up)
    assert "The disk is full" in text(post(guest, labels=LABELS))
    assert not Upload.objects.exists() and not stored(site)


def test_only_the_chosen_methods_settings_count(guest):
    assert submit(guest, method="gmm", **{"gmm-clusters": 2, "kmeans-clusters": "junk"}).settings == {"clusters": 2}


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_form_sent_back_untouched_changes_no_setting(method):
    blank = ModelSettingsForm(method.Parameters)
    assert list(blank.fields) == list(method.Parameters.model_fields)
    assert all(field.help_text for field in blank)
    sent = ModelSettingsForm(method.Parameters, {f.name: "" if f.value() is None else str(f.value()) for f in blank})
    assert sent.is_valid() and sent.settings == {}


def test_running_again_starts_from_the_same_files_and_settings(guest):
    analysis = submit(guest, labels=LABELS, method="gmm", seed=7, **{"gmm-clusters": 3})
    form = guest.get("/", {"like": analysis.pk}).context["form"]
    assert [upload.name for upload in form.uploads] == ["viruses.fasta", "hosts.csv"]
    assert (form["method"].value(), form["seed"].value(), form.parts[1]["clusters"].value()) == ("gmm", 7, 3)


def test_names_and_labels_stay_text(guest):
    tag = "<img src=x onerror=alert(1)>"
    pages = [post(guest, [file(f"{tag}.fa", fasta())], labels=f"id,label\ns0,{tag}\n", preview=1)]
    analysis = submit(guest, name=tag)
    pages += [guest.get(url) for url in ("/files/", "/history/", analysis.get_absolute_url())]
    for page in pages:
        assert tag in text(page) and tag.encode() not in page.content


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_queued_with_its_credit(guest, name):
    assert EXAMPLES[name].credit in text(guest.post(f"/examples/{name}/", follow=True))
    assert Analysis.objects.get().state == "queued"


def test_the_method_reference_holds_every_method_and_setting(guest):
    page = text(guest.get("/help/methods/"))
    for method in METHODS.values():
        assert method.summary in page and method.citation in page
        assert all(field.description in page for field in method.Parameters.model_fields.values())
