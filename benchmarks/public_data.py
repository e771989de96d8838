"""The public sets in ../shared/data."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from Bio.SeqIO.FastaIO import SimpleFastaParser

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass
class Labelled:
    name: str
    path: Path
    sequences: list[str]
    truth: np.ndarray

    def labels_at(self, rows: np.ndarray) -> list[str]:
        return np.where(np.isin(np.arange(len(self.truth)), rows), self.truth, "").tolist()


def read_fasta(path: Path) -> dict[str, str]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as text:
        return {header.split()[0]: sequence for header, sequence in SimpleFastaParser(text)}


def labelled_set(name: str) -> Labelled:
    path = DATA / "sequences" / name / "sequences.fasta.gz"
    records = read_fasta(path)
    truth = pd.read_csv(path.with_name("truth.csv"), dtype=str, index_col="id").label
    return Labelled(name, path, list(records.values()), truth[list(records)].to_numpy(object))


def share_of_each_class(truth: np.ndarray, share: float, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    classes = [np.flatnonzero(truth == name) for name in np.unique(truth)]
    return np.concatenate([rng.choice(rows, max(1, round(share * len(rows))), replace=False) for rows in classes])
