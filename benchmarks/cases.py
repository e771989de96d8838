"""Simulated inputs, which nothing was tuned to, for every method, map and reader."""

import bz2
import gzip
import lzma
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bioklust.methods import METHODS
from bioklust.ordination import MAPS

BIOKLUST = Path(sys.executable).with_name("bioklust")
_QUICK_METHOD = "lda"


@dataclass
class Case:
    name: str
    records: Path
    labels: Path | None
    method: str = _QUICK_METHOD
    map: str = "pca"

    def command(self, *more: str) -> list[object]:
        labels = ["--labels", self.labels] if self.labels else []
        choices = ["--method", self.method, "--map", self.map, *more]
        return [BIOKLUST, "run", self.records, *labels, *choices, "--out", self.records.with_name("out")]

    def script(self, **settings: object) -> list[object]:
        """A Python program that calls `analyze()`, and writes no bundle."""
        files = f"{str(self.records)!r}, {self.labels and str(self.labels)!r}"
        call = f"bioklust.analyze({files}, {self.method!r}, map={self.map!r}, **{settings})"
        return [sys.executable, "-c", f"import bioklust; {call}"]


def simulated(count: int, length: int, letters: str, families: int, divergence: float) -> pd.DataFrame:
    """`sequence` and `label` by id."""
    rng, alphabet = np.random.default_rng(0), np.frombuffer(letters.encode(), np.uint8)
    ancestors, sequences = rng.choice(alphabet, (families, length)), []
    for row in range(count):
        residues, changed = ancestors[row % families].copy(), rng.integers(0, length, int(divergence * length))
        residues[changed] = rng.choice(alphabet, len(changed))
        sequences.append(residues.tobytes().decode())
    labels = [f"family {row % families}" for row in range(count)]
    return pd.DataFrame({"sequence": sequences, "label": labels}, index=[f"s{row}" for row in range(count)])


def write_case(folder: Path, records: pd.DataFrame, given: pd.Series, method: str = _QUICK_METHOD) -> Case:
    with (folder / "in.fasta").open("w") as fasta:
        fasta.writelines(f">{name}\n{text}\n" for name, text in records.sequence.items())
    given.to_csv(folder / "labels.csv", index_label="id")
    return Case(method, folder / "in.fasta", folder / "labels.csv", method)


def two_families(folder: Path, size: int) -> tuple[Case, pd.DataFrame]:
    """Of 500 bases, with a tenth labelled."""
    records = simulated(size, 500, "ACGT", 2, 0.4)
    return write_case(folder, records, records.label.head(size // 10)), records


def methods(folder: Path, size: int) -> Iterator[Case]:
    (plain, records), rng = two_families(folder, size), np.random.default_rng(0)
    numbers = records.label.head(size // 10).str[-1].astype(int) + rng.normal(0, 0.2, size // 10)
    numbers.to_csv(folder / "numbers.csv", index_label="id")
    depth = rng.integers(10, 80, size)
    reads = pd.DataFrame({"ref_reads": rng.binomial(depth, rng.choice([0.99, 0.5, 0.01], size)), "depth": depth})
    reads.rename("site{}".format).to_csv(folder / "sites.csv", index_label="id")
    for name, method in METHODS.items():
        labels = folder / "numbers.csv" if method.needs == "numbers" else plain.labels
        files = (plain.records, labels) if "sequences" in method.takes else (folder / "sites.csv", None)
        yield Case(name, *files, name)


def maps(folder: Path, size: int) -> Iterator[Case]:
    """Every analysis draws PCA, so that needs no case of its own."""
    plain = two_families(folder, size)[0]
    return (Case(f"{name} map", plain.records, plain.labels, map=name) for name in MAPS if name != "pca")


def readers(folder: Path, size: int) -> Iterator[Case]:
    """Besides plain FASTA and CSV, which the methods read."""
    plain, records = two_families(folder, size)
    items, fasta = list(records.sequence.items()), plain.records.read_bytes()
    genbank = "LOCUS       {:<16}         500 bp    DNA     linear   UNK 01-JAN-2000\nORIGIN\n        1 {}\n//\n"
    contents = {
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
    records.label.head(size // 10).to_excel(folder / "labels.xlsx", index_label="id")
    yield from (Case(f"{suffix} records", folder / f"in.{suffix}", plain.labels) for suffix in (*contents, "zip"))
    yield Case("xlsx labels", plain.records, folder / "labels.xlsx")
