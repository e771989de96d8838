import io
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import bioklust
from bioklust.bundle.tables import csv_bytes
from bioklust.methods import METHODS
from tests.hosted.stack import Person
from tests.web.steps import LABELS, fasta, file, finished, work

BIN = Path(sys.executable).parent


def test_browser_api_command_line_and_python_give_identical_predictions(stack, person, page, tmp_path):
    sequences, labels = tmp_path / "in.fasta", tmp_path / "labels.csv"
    sequences.write_text(fasta(40))
    labels.write_text(LABELS)

    analysis = person.submit(fasta(40), labels=person.upload(labels.name, LABELS, "labels"))
    subprocess.run([BIN / "bioklust", "run", sequences, "--labels", labels, "--out", tmp_path / "out"], check=True)
    python = bioklust.analyze(sequences, labels).predictions
    browser = page.request.get(stack.analyse(page, sequences, labels) + "bundle/").body()
    assert person.outcome(analysis)["state"] == "done"

    def from_zip(content):
        return ZipFile(io.BytesIO(content)).read("predictions.csv")

    assert python.label.tolist() == ["bat", "cat"] * 20
    expected = csv_bytes(python)
    assert from_zip(browser) == expected
    assert from_zip(person.api("GET", f"analyses/{analysis}/bundle").content) == expected
    assert person.api("GET", f"analyses/{analysis}/predictions.csv").content == expected
    assert (tmp_path / "out" / "predictions.csv").read_bytes() == expected
    as_json = pd.DataFrame(person.api("GET", f"analyses/{analysis}/predictions").json())
    pd.testing.assert_frame_equal(as_json, python, check_dtype=False)


def test_schemathesis_finds_no_fault(stack, tmp_path):
    person = Person(stack)
    analysis, dataset = person.submit(fasta()), person.upload("in.fasta", fasta())
    person.outcome(analysis)
    # Real ids for what only reads, so that full answers are checked against the schema too.
    known = {"analyses": analysis, "datasets": dataset}
    (tmp_path / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-method = "GET"\ninclude-path-regex = "/{name}/"\nparameters = {{ id = "{id}" }}\n'
            for name, id in known.items()
        )
    )
    options = "--max-examples 8 --seed 0 --phases coverage,fuzzing --generation-database none --no-shrink --no-color"
    # A schema cannot say which bytes are a readable file, so refusing a well-formed request is no fault.
    command = [BIN / "schemathesis", "run", f"{stack.url}/api/v1/openapi.json", *options.split()]
    command += ["--exclude-checks", "positive_data_acceptance", "--header", f"Authorization: Bearer {person.token}"]
    done = subprocess.run(command, cwd=tmp_path, env=stack.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def upload(client, content, role="records"):
    return client.post("/api/v1/datasets", {"file": file("in.txt", content), "role": role})


@pytest.fixture
def submit(member):
    body = {"datasets": [upload(member, fasta()).json()["id"]]}
    return lambda **more: member.post("/api/v1/analyses", body | more, content_type="application/json")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"method": "k-means"}, "no method called k-means"),
        ({"methd": "kmeans"}, "methd"),
        ({"method": "kmeans", "clusters": 500}, "500"),
        ({"method": "kmeans", "settings": {"k_mni": 3}}, "Did you mean k_min"),
        ({"settings": {"alphabet": "morse"}}, "alphabet cannot be morse"),
        ({"settings": {"seed": 3}}, "no setting called seed"),
        ({"name": "a\0b"}, "name"),
        ({"name": "\ud800"}, "name"),
        ({"email": "someone"}, "whole email address"),
    ],
)
def test_a_bad_submission_names_its_fault_and_queues_nothing(member, submit, body, cause):
    response = submit(**body)
    assert response.status_code == 422 and cause in response.json()["detail"]
    assert member.get("/api/v1/analyses").json() == {"items": [], "count": 0}


def test_an_unreadable_file_is_not_stored(member):
    assert upload(member, "<html><body>Not found</body></html>").status_code == 422
    assert member.get("/api/v1/datasets").json()["count"] == 0


def test_a_question_about_a_file_comes_with_its_choices(member, submit):
    table = "id,animal,country\ns0,bat,Peru\ns1,cat,Peru\ns2,bat,Chile\ns3,cat,Chile\n"
    labels = upload(member, table, "labels").json()["id"]
    question = submit(labels=labels).json()
    assert (question["setting"], question["choices"]) == ("label_column", ["animal", "country"])
    assert submit(labels=labels, settings={"label_column": "animal"}).status_code == 201


def test_an_unfinished_analysis_has_no_result_and_holds_its_dataset(member, submit):
    analysis = f"/api/v1/analyses/{submit().json()['id']}"
    dataset = f"/api/v1/datasets/{member.get('/api/v1/datasets').json()['items'][0]['id']}"
    assert member.get(f"{analysis}/predictions").status_code == 409 and member.delete(dataset).status_code == 422
    assert member.delete(analysis).status_code == member.delete(dataset).status_code == 204
    assert member.get(analysis).status_code == member.get(dataset).status_code == 404


def test_methods_come_with_their_settings(member):
    assert [method["name"] for method in member.get("/api/v1/methods").json()] == list(METHODS)
    kmeans = member.get("/api/v1/methods/kmeans").json()
    assert "clusters" in kmeans["parameters"] and "label_column" in kmeans["general_settings"]


@pytest.mark.parametrize(("role", "field"), [("records", "datasets"), ("queries", "queries")])
def test_new_records_are_classified_by_a_finished_analysis(member, role, field):
    def classify(analysis, **body):
        return member.post(f"/api/v1/analyses/{analysis}/classify", body, content_type="application/json")

    fit, body = finished(member, labels=LABELS).pk, {field: [upload(member, fasta(4, "new"), role).json()["id"]]}
    assert classify(fit).status_code == 422
    new = classify(fit, **body).json()["id"]
    assert classify(new, **body).status_code == 409
    work()
    rows = member.get(f"/api/v1/analyses/{new}/predictions").json()
    assert {row["id"]: row["label"] for row in rows} == {"new0": "bat", "new1": "cat", "new2": "bat", "new3": "cat"}
