"""What tests of the site do again and again."""

import random
from html import unescape

from django.core.files.uploadedfile import SimpleUploadedFile

from analyses.jobs import child, ledger, supervisor
from analyses.models import Analysis, Job


def fasta(records=12, prefix="s", length=200):
    """Two families of sequences, in turn."""
    draw = random.Random(prefix)
    roots = ["".join(random.Random(family).choices("ACGT", k=length)) for family in (0, 1)]
    mutated = (
        "".join(draw.choice("ACGT") if draw.random() < 0.05 else base for base in roots[row % 2])
        for row in range(records)
    )
    return "".join(f">{prefix}{row}\n{sequence}\n" for row, sequence in enumerate(mutated))


LABELS = "id,label\ns0,bat\ns1,cat\ns2,bat\ns3,cat\n"


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def post(client, sequences=None, labels=None, **fields):
    fields["sequences"] = [file("viruses.fasta", fasta())] if sequences is None else sequences
    if labels:
        fields["labels"] = file("hosts.csv", labels)
    return client.post("/", fields)


def submit(client, **fields):
    response = post(client, **fields)
    assert response.status_code == 302, list(response.context["form"].faults())
    return Analysis.objects.get(pk=response.url.split("/")[2])


def work():
    """Do every job that is due, in this process."""
    for pk in Job.objects.values_list("pk", flat=True):
        if job := ledger.claim(pk):
            supervisor.record(job, child.run(job, lambda stage, fraction: None))


def finished(client, **fields):
    analysis = submit(client, **fields)
    work()
    analysis = Analysis.objects.get(pk=analysis.pk)
    assert analysis.is_done, analysis.job.message
    return analysis


def text(response):
    return unescape(response.content.decode())


def stored(folder):
    return [path for path in folder.rglob("*") if path.is_file()]
