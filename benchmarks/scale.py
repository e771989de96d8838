"""Whole commands on large inputs, on one thread: python -m benchmarks.scale [two_phyla|all_16s|genomes|proteins]..."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.greengenes import greengenes
from benchmarks.timing import command_cost

K_RANGE = 3, 4
FIXED = [f"--set={setting}" for setting in (f"k_min={K_RANGE[0]}", f"k_max={K_RANGE[1]}", "search=false")]


def run(folder: Path, records: pd.DataFrame, share: float, *arguments: str) -> dict[str, float]:
    """`records` has `sequence` and `label`, of which a random share is given. Accuracy is on the others."""
    given = records.label.sample(frac=share, random_state=0)
    with (folder / "in.fasta").open("w") as fasta:
        fasta.writelines(f">{name}\n{sequence}\n" for name, sequence in records.sequence.items())
    given.to_csv(folder / "labels.csv", index_label="id")
    files = [folder / "in.fasta", "--labels", folder / "labels.csv", "--out", folder / "out"]
    cost = command_cost([Path(sys.executable).with_name("bioklust"), "run", *files, *arguments])
    calls = pd.read_csv(folder / "out" / "predictions.csv", dtype=str, index_col="id").label.drop(given.index)
    return asdict(cost) | {"right": 100 * (calls == records.label[calls.index]).mean()}


def by_phylum() -> pd.DataFrame:
    records = greengenes()
    return records.assign(label=records.lineage.str.split("; ").str[1]).sample(frac=1, random_state=0)


def two_phyla(folder: Path) -> Iterator[dict]:
    records = by_phylum()
    records = records[records.label.isin(records.label.value_counts().index[:2])].head(10_000)
    yield {"work": "auto"} | run(folder, records, 0.1)
    for method in ("kmeans", "gmm", "spectral"):
        yield {"work": method} | run(folder, records, 0.1, "--method", method, *FIXED)
    for method in ("kmeans", "gmm", "spectral"):
        command = [sys.executable, "-m", "benchmarks.recipes", method, folder / "in.fasta", *K_RANGE]
        yield {"work": f"{method}, the paper's recipe"} | asdict(command_cost(command))


def all_16s(folder: Path) -> Iterator[dict]:
    records = by_phylum()
    for size in (len(records) // 10, len(records)):
        yield {"work": f"auto, {size:,} 16S"} | run(folder, records.head(size), 0.02)


def simulated(count: int, length: int, letters: str, families: int, divergence: float) -> pd.DataFrame:
    rng, alphabet = np.random.default_rng(0), np.frombuffer(letters.encode(), np.uint8)
    ancestors, sequences = rng.choice(alphabet, (families, length)), []
    for row in range(count):
        residues, changed = ancestors[row % families].copy(), rng.integers(0, length, int(divergence * length))
        residues[changed] = rng.choice(alphabet, len(changed))
        sequences.append(residues.tobytes().decode())
    labels = [f"family {row % families}" for row in range(count)]
    return pd.DataFrame({"sequence": sequences, "label": labels}, index=[f"s{row}" for row in range(count)])


def genomes(folder: Path) -> Iterator[dict]:
    for count in (20, 200):
        yield {"work": f"auto, {count} genomes of 5 Mbp"} | run(
            folder, simulated(count, 5_000_000, "ACGT", 4, 0.05), 0.5
        )


def proteins(folder: Path) -> Iterator[dict]:
    for count in (2_000, 20_000):
        yield {"work": f"auto, {count:,} proteins"} | run(
            folder, simulated(count, 400, "ACDEFGHIKLMNPQRSTVWY", 20, 0.7), 0.1
        )


if __name__ == "__main__":
    works = {work.__name__: work for work in (two_phyla, all_16s, genomes, proteins)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or works:
            for row in works[name](Path(scratch)):
                print(row.pop("work"), *(f"{key} {value:,.1f}" for key, value in row.items()), sep=" | ", flush=True)
