"""Reads against a reference, in flat memory and over workers: python -m benchmarks.streaming [memory|workers] [READS]

Each process has one thread. The reads are 250-base pieces of Greengenes sequences, with 1% of their bases redrawn.
"""

import argparse
import gzip
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import requests

from benchmarks.cases import BIOKLUST
from benchmarks.naive_bayes import QUERIES, REFERENCE, TAXONOMY
from benchmarks.timing import ONE_THREAD, command_cost
from bioklust.inputs import read_dataset
from bioklust.inputs.dataset import Sequences
from tests.live import Server, wait_for

LENGTH = 250
REFERENCES = 10_000
BATCH = 10_000


def write_reads(path: Path, count: int) -> Path:
    sources, rng = read_dataset(QUERIES["full"]).records, np.random.default_rng(0)
    assert isinstance(sources, Sequences)
    with gzip.open(path, "wb", compresslevel=1) as file:
        for first in range(0, count, BATCH):
            rows = rng.integers(len(sources), size=min(BATCH, count - first))
            starts = sources.offsets[rows] + rng.integers(sources.lengths[rows] - LENGTH)
            reads = sources.letters[starts[:, None] + np.arange(LENGTH)]
            errors = rng.integers(reads.size, size=reads.size // 100)
            reads.flat[errors] = rng.choice(list(b"ACGT"), len(errors))
            entries = (b"@r%d\n%b\n+\n%b\n" % (row, read, b"I" * LENGTH) for row, read in enumerate(reads, first))
            file.write(b"".join(entries))
    return path


def memory(folder: Path, reads: int = 1_000_000) -> Iterator[dict]:
    for count in (reads // 10, reads):
        files = [REFERENCE, write_reads(folder / "reads.fastq.gz", count), "--labels", TAXONOMY]
        cost = command_cost([BIOKLUST, "run", *files, "--method", "naive-bayes", "--out", folder / "out"])
        with (folder / "out/tables/taxonomy.tsv").open("rb") as table:
            assert sum(1 for _ in table) == count + 1
        yield {"work": f"bioklust run, {count:,} reads"} | asdict(cost)


def workers(folder: Path, reads: int = 200_000) -> Iterator[dict]:
    """From the form's acceptance to the stored bundle, with the reads in four blocks."""
    settings = {
        "BIOKLUST_MAX_SEQUENCES": str(reads),
        "BIOKLUST_BLOCK_RECORDS": str((reads + REFERENCES) // 4),
        **ONE_THREAD,
    }
    files = {"sequences": REFERENCE, "queries": write_reads(folder / "reads.fastq.gz", reads), "labels": TAXONOMY}
    for count in (1, 2):
        (own := folder / f"server-{count}").mkdir()
        with Server(own, BIOKLUST_LARGE_JOBS=str(count), **settings) as server, requests.Session() as session:
            session.trust_env = False
            session.get(server.sign_in).raise_for_status()
            fields = {"method": "naive-bayes", "csrfmiddlewaretoken": session.cookies["bioklust_csrf"]}
            sent = {box: (path.name, path.read_bytes()) for box, path in files.items()}
            assert session.post(server.url, fields, files=sent, allow_redirects=False).status_code == 302
            times = [time.perf_counter()]
            for reached in (
                "kind = 'block'",
                "kind = 'analysis' and attempts > 1",
                "kind = 'analysis' and state = 'done'",
            ):
                sql = f"select state, message from analyses_job where state = 'failed' or {reached}"
                found = wait_for(partial(server.query, sql), 1800)
                assert found[0][0] != "failed", found
                times.append(time.perf_counter())
        parts = dict(zip(("dividing", "blocks", "joining"), np.diff(times), strict=True))
        yield {"work": f"{count} at once, {reads:,} reads", "wall": times[-1] - times[0]} | parts


if __name__ == "__main__":
    works = {work.__name__: work for work in (memory, workers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=works)
    parser.add_argument("reads", nargs="?", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [arguments.part] if arguments.part else works:
            for row in works[name](Path(scratch), *filter(None, [arguments.reads])):
                print(row.pop("work"), *(f"{key} {value:,.1f}" for key, value in row.items()), sep=" | ", flush=True)
