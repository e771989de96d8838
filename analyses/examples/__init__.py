"""The data behind "Try an example". To add one, put its files in this folder and list it here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile

from analyses import files
from analyses.models import Owner, Upload
from analyses.plans import Plan

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    summary: str
    credit: str
    records: list[str]
    labels: str = ""
    method: str = Plan.method
    settings: dict[str, Any] = field(default_factory=dict)

    def plan(self, owner: Owner) -> Plan:
        roles = dict.fromkeys(self.records, Upload.Role.RECORDS) | {self.labels: Upload.Role.LABELS}
        uploads = [
            files.receive(owner, role, ContentFile((FOLDER / name).read_bytes(), name), self.credit)
            for name, role in roles.items()
            if name
        ]
        return Plan(uploads, self.method, settings=self.settings, name=self.title)


_examples = [
    Example(
        name="seven-species",
        title="Seven bacterial species",
        summary="70 pieces of the 16S gene. Half are labelled with their species; BioKlust names the rest.",
        credit="Greengenes 13_8 (McDonald et al. 2012), CC BY-SA 3.0, labelled by the Greengenes curators. "
        "The choice of species follows Caporaso's An Introduction to Applied Bioinformatics.",
        records=["seven-species.fasta"],
        labels="seven-species-labels.csv",
    ),
    Example(
        name="iris",
        title="Iris flowers",
        summary="A table of four measurements of 150 flowers. Half are labelled with their species.",
        credit="Measured by Edgar Anderson, and published by R. A. Fisher (1936), Annals of Eugenics 7:179-188.",
        records=["iris.csv"],
    ),
    Example(
        name="haplotypes",
        title="Simulated haplotypes",
        summary="200 sites in three known populations. Of 35 unlabelled haplotypes, 20 are from a fourth.",
        credit="Simulated, with each population's allele frequencies drawn from Beta(1.5, 0.2).",
        records=["haplotypes.csv"],
        method="kde",
    ),
]
EXAMPLES = {example.name: example for example in _examples}
