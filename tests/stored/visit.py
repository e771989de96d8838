"""Upgrades the data folder in BIOKLUST_DATA_DIR, a copy of the named one, and opens all that it holds."""

import json
import sys
from pathlib import Path

import django
from django.core.management import call_command
from django.test import Client


def visit(kept):
    from analyses.access import sign_in_path

    facts = json.loads((kept / "facts.json").read_text())
    owner, holder = Client(HTTP_HOST="localhost"), Client(HTTP_HOST="localhost")
    script = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Bearer {facts['token']}")
    owner.get(sign_in_path())
    assert facts["page"] in owner.get("/history/").text
    assert "Download the zip" in holder.get(facts["share_link"], follow=True).text

    datasets = script.get("/api/v1/datasets").json()["items"]
    assert {each["name"] for each in datasets} == {"simulated.fasta", "labels.csv"}
    paths = [facts["page"] + "bundle/", *(f"/files/{each['id']}/" for each in datasets)]
    stored = {path.read_bytes() for path in kept.glob("data/files/*/*")}
    assert {owner.get(path).getvalue() for path in paths} == stored

    pk = facts["page"].split("/")[-2]
    page = {"id": "page", "property": "data", "value": {"analysis": pk}}
    body = {"output": "content.children", "inputs": [page], "state": [page]}
    dashboard = owner.post("/django_plotly_dash/app/dashboard/_dash-update-component", body, "application/json")
    assert "Held-out accuracy" in dashboard.text and "t-SNE" in dashboard.text
    assert "simulated.fasta" in owner.get("/", {"like": pk}).text


if __name__ == "__main__":
    django.setup()
    call_command("migrate", verbosity=0)
    visit(Path(sys.argv[1]))
