"""Large inputs on one thread: python -m benchmarks.scale [two_phyla|all_16s|genomes|proteins|table|tsne]..."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

import bioklust
from benchmarks.cases import Case, simulated, two_families, write_case
from benchmarks.greengenes import greengenes
from benchmarks.timing import command_cost

FIXED = {"k_min": 3, "k_max": 4, "search": False}
MOST_FOR_RECIPE = 120  # seconds
Rows = Iterator[tuple[object, ...]]


def labelled_share(records: pd.DataFrame, share: float) -> pd.Series:
    return records.label.sample(frac=share, random_state=0)


def run(folder: Path, records: pd.DataFrame, share: float, method: str = "auto", *more: str) -> tuple[object, str]:
    """The whole command's cost, and its accuracy on the records whose label was not given."""
    given = labelled_share(records, share)
    cost = command_cost(write_case(folder, records, given, method).command(*more))
    calls = pd.read_csv(folder / "out" / "predictions.csv", dtype=str, index_col="id").label.drop(given.index)
    return cost, f"{(calls == records.label[calls.index]).mean():.2%} right"


def by_phylum() -> pd.DataFrame:
    records = greengenes()
    return records.assign(label=records.lineage.str.split("; ").str[1]).sample(frac=1, random_state=0)


def two_phyla(folder: Path) -> Rows:
    records = by_phylum()
    records = records[records.label.isin(records.label.value_counts().index[:2])].head(10_000)
    yield "auto", *run(folder, records, 0.1)
    for method in ("kmeans", "gmm", "spectral"):
        yield method, *run(folder, records, 0.1, method, *(f"--set={name}={value}" for name, value in FIXED.items()))
        case = write_case(folder, records, labelled_share(records, 0.1), method)
        yield f"{method}, analyze()", command_cost(case.script(**FIXED))
        recipe = [sys.executable, "-m", "benchmarks.recipes", method, case.records, FIXED["k_min"], FIXED["k_max"]]
        cost = command_cost(recipe, MOST_FOR_RECIPE)
        yield f"{method}, the paper's recipe", cost, *["stopped"] * (cost.wall >= MOST_FOR_RECIPE)


def all_16s(folder: Path) -> Rows:
    records = by_phylum()
    for size in (len(records) // 10, len(records)):
        yield f"auto, {size:,} 16S", *run(folder, records.head(size), 0.02)
    known = records.index.isin(labelled_share(records, 0.02).index)
    words = normalize(bioklust.kmer_table(records.sequence.tolist(), 6).counts.astype(np.float32).toarray(), copy=False)
    nearest = KNeighborsClassifier(1).fit(words[known], records.label[known].tolist())
    yield "nearest neighbour on 6-mers", f"{nearest.score(words[~known], records.label[~known].tolist()):.2%} right"


def genomes(folder: Path) -> Rows:
    for count in (20, 200):
        yield f"auto, {count} genomes of 5 Mbp", *run(folder, simulated(count, 5_000_000, "ACGT", 4, 0.05), 0.5)


def proteins(folder: Path) -> Rows:
    for count in (2_000, 20_000):
        yield f"auto, {count:,} proteins", *run(folder, simulated(count, 400, "ACDEFGHIKLMNPQRSTVWY", 20, 0.7), 0.1)


def table(folder: Path) -> Rows:
    for rows in (100, 1000):
        values = np.random.default_rng(0).normal(size=(rows, 20_000))
        values[1::2, :200] += 1
        frame = pd.DataFrame(values.round(3)).add_prefix("g").rename("s{}".format)
        frame.assign(label=np.where(np.arange(rows) % 2, "a", "b")).to_csv(folder / "table.csv", index_label="id")
        yield f"auto, {rows:,} by 20,000", command_cost(Case("table", folder / "table.csv", None, "auto").command())


def tsne(folder: Path) -> Rows:
    yield "t-SNE map of 100,000", command_cost(replace(two_families(folder, 100_000)[0], map="tsne").command())


if __name__ == "__main__":
    works = {work.__name__: work for work in (two_phyla, all_16s, genomes, proteins, table, tsne)}
    print("work | CPU s, wall s, MB")
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or works:
            for row in works[chosen](Path(scratch)):
                print(*row, sep=" | ", flush=True)
