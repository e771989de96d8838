"""Every method, map and reader on simulated data, at a size and at ten times it, as a whole command.

python -m benchmarks.wide [methods|maps|readers|tables]... [--size 1000]
"""

import argparse
import bz2
import gzip
import lzma
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.scale import simulated
from benchmarks.timing import command_cost
from bioklust.methods import METHODS
from bioklust.ordination import MAPS

BIOKLUST = Path(sys.executable).with_name("bioklust")
Work = Iterator[tuple[str, list[object]]]


def write_sequences(folder: Path, size: int) -> Path:
    """Two families of 500 bases. Beside them go classes.csv and numbers.csv, which label a tenth."""
    records = simulated(size, 500, "ACGT", 2, 0.4)
    (folder / "in.fasta").write_text("".join(f">{name}\n{text}\n" for name, text in records.sequence.items()))
    given = records.label.head(size // 10)
    given.to_csv(folder / "classes.csv", index_label="id")
    (given.str[-1].astype(int) + np.random.default_rng(0).normal(0, 0.2, len(given))).to_csv(
        folder / "numbers.csv", index_label="id"
    )
    return folder / "in.fasta"


def method_inputs(folder: Path, size: int) -> Iterator[tuple[str, Path, Path | None]]:
    """Each method, with records and labels that suit it."""
    fasta, rng = write_sequences(folder, size), np.random.default_rng(0)
    depth = rng.integers(10, 80, size)
    reads = pd.DataFrame({"ref_reads": rng.binomial(depth, rng.choice([0.99, 0.5, 0.01], size)), "depth": depth})
    reads.rename("site{}".format).to_csv(folder / "sites.csv", index_label="id")
    for name, method in METHODS.items():
        labels = folder / ("numbers.csv" if method.needs == "numbers" else "classes.csv")
        yield (name, fasta, labels) if "sequences" in method.takes else (name, folder / "sites.csv", None)


def run(records: Path, labels: Path | None, *arguments: str) -> list[object]:
    return [
        BIOKLUST,
        "run",
        records,
        *(["--labels", labels] if labels else []),
        *arguments,
        "--out",
        records.with_name("out"),
    ]


def methods(folder: Path, size: int) -> Work:
    for name, records, labels in method_inputs(folder, size):
        yield name, run(records, labels, "--method", name)


def maps(folder: Path, size: int) -> Work:
    fasta = write_sequences(folder, size)
    for name in MAPS:
        yield f"{name} map", run(fasta, folder / "classes.csv", "--method=kmeans", "--set=search=false", "--map", name)


def tables(folder: Path, size: int) -> Work:
    """A tenth as many rows as `size`, of 20,000 columns."""
    rows, rng = size // 10, np.random.default_rng(0)
    values = rng.normal(size=(rows, 20_000)) + np.outer(np.arange(rows) % 2, np.arange(20_000) < 200)
    table = pd.DataFrame(values.round(3)).add_prefix("g").rename("s{}".format)
    table.assign(label=np.where(np.arange(rows) % 2, "a", "b")).to_csv(folder / "table.csv", index_label="id")
    yield "auto, table of 20,000 columns", run(folder / "table.csv", None)


def readers(folder: Path, size: int) -> Work:
    """Ten times as many records as `size`, only read."""
    records = simulated(10 * size, 500, "ACGT", 2, 0.4)
    items = list(records.sequence.items())
    fasta = "".join(f">{name}\n{text}\n" for name, text in items).encode()
    genbank = "LOCUS       {:<16}         500 bp    DNA     linear   UNK 01-JAN-2000\nORIGIN\n        1 {}\n//\n"
    contents = {
        "fasta": fasta,
        "fastq": "".join(f"@{name}\n{text}\n+\n{'I' * len(text)}\n" for name, text in items).encode(),
        "gb": "".join(genbank.format(*item) for item in items).encode(),
        "gz": gzip.compress(fasta, 1),
        "bz2": bz2.compress(fasta, 1),
        "xz": lzma.compress(fasta, preset=0),
    }
    for suffix, content in contents.items():
        (folder / f"in.{suffix}").write_bytes(content)
    with zipfile.ZipFile(folder / "in.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("in.fasta", fasta)
    records.label.to_csv(folder / "in.csv", index_label="id")
    records.label.to_excel(folder / "in.xlsx", index_label="id")
    read = [sys.executable, "-c", "import sys; from bioklust.inputs import read_dataset; read_dataset(*sys.argv[1:])"]
    for suffix in (*contents, "zip"):
        yield f"read {suffix}", [*read, folder / f"in.{suffix}"]
    for suffix in ("csv", "xlsx"):
        yield f"read fasta with {suffix} labels", [*read, folder / "in.fasta", folder / f"in.{suffix}"]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (methods, maps, readers, tables)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--size", type=int, default=1000)
    arguments = parser.parse_args()
    print("work | CPU s | at ten times: CPU s | wall s | MB | growth")
    with tempfile.TemporaryDirectory() as small_folder, tempfile.TemporaryDirectory() as large_folder:
        subprocess.run(
            list(map(str, run(write_sequences(Path(small_folder), 40), None))), capture_output=True
        )  # compiles
        for part in map(parts.__getitem__, arguments.parts):
            sizes = part(Path(small_folder), arguments.size), part(Path(large_folder), 10 * arguments.size)
            for (name, small_command), (_, large_command) in zip(*sizes, strict=True):
                small, large = command_cost(small_command), command_cost(large_command)
                figures = small.cpu, large.cpu, large.wall, large.megabytes, large.cpu / small.cpu
                print(name, *(f"{figure:,.1f}" for figure in figures), sep=" | ", flush=True)
