"""`kmer_table` beside scikit-learn's CountVectorizer and, if it is installed, kmertools (pykmertools)."""

import os
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

import bioklust
from benchmarks.public_data import DATA, read_fasta
from benchmarks.timing import best_of

FILES = {"16S, 10,000": "greengenes/reference.fasta.gz", "mitogenomes, 898": "mt_insects/sequences.fasta.gz"}


def compare(sequences: list[str], k: int) -> dict[str, float]:
    megabases, ours = sum(map(len, sequences)) / 1e6, partial(bioklust.kmer_table, sequences, k)
    os.environ["BIOKLUST_THREADS"] = "2"
    two_threads = best_of(7, ours)
    os.environ["BIOKLUST_THREADS"] = "1"
    one_thread = best_of(7, ours)
    vectorizer = CountVectorizer(analyzer="char", ngram_range=(k, k), lowercase=False, dtype=np.int32)
    row = {"Mbp per CPU second": megabases / one_thread.cpu, "gain on two threads": one_thread.wall / two_threads.wall}
    row["times CountVectorizer"] = best_of(1, partial(vectorizer.fit_transform, sequences)).cpu / one_thread.cpu
    if find_spec("pykmertools"):
        from pykmertools import OligoComputer

        part, computer = sequences[: len(sequences) // 5], OligoComputer(k)
        ways = [
            lambda: computer.vectorise_batch(part, False),
            lambda: [computer.vectorise_one(one, False) for one in part],
        ]
        rate = sum(map(len, part)) / 1e6 / min(best_of(1, way).cpu for way in ways)
        row["times kmertools"] = row["Mbp per CPU second"] / rate
    return row


if __name__ == "__main__":
    sets = {name: list(read_fasta(DATA / "sequences" / path).values()) for name, path in FILES.items()}
    rows = {(name, k): compare(sequences, k) for name, sequences in sets.items() for k in (4, 6, 7)}
    print(pd.DataFrame(rows).T.round(1).to_string())
