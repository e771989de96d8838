"""Naive Bayes on Greengenes, beside RDP and QIIME 2's recipe: python -m benchmarks.naive_bayes [PART]...

Times are CPU seconds on one thread. RDP is Debian's rdp-classifier.
"""

import argparse
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.cases import BIOKLUST
from benchmarks.greengenes import greengenes_files
from benchmarks.public_data import DATA, read_fasta
from benchmarks.timing import ONE_THREAD, command_cost, timed
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.inputs.dataset import Sequences
from bioklust.inputs.lineages import ranks_of
from bioklust.methods.naive_bayes import NaiveBayes, NaiveBayesParameters

GREENGENES = DATA / "sequences" / "greengenes"
REFERENCE, TAXONOMY = GREENGENES / "reference.fasta.gz", GREENGENES / "reference_taxonomy.tsv"
QUERIES = {"full": GREENGENES / "queries_full.fasta.gz", "250 bases": GREENGENES / "queries_v4.fasta.gz"}
RDP = Path("/usr/share/java/rdp_classifier.jar")
RANKS = ("domain", "phylum", "class", "order", "family", "genus")


@cache
def labelled(path: Path) -> tuple[list[str], np.ndarray]:
    records, table = read_fasta(path), TAXONOMY if path == REFERENCE else GREENGENES / "queries_truth.tsv"
    lineages = pd.read_csv(table, sep="\t", header=None, dtype=str, index_col=0)[1]
    return list(records.values()), lineages[list(records)].to_numpy(object)


def row(classifier: str, queries: str, right: np.ndarray, seconds: float, training: float, confidence: Any) -> dict:
    kept = np.asarray(confidence) >= 0.8
    return {
        "classifier": classifier,
        "queries": queries,
        "genus %": 100 * right.mean(),
        "% at 0.8": 100 * kept.mean(),
        "of them right": 100 * right[kept].mean(),
        "reads a second": len(right) / seconds,
        "training s": training,
        "with classifying s": training + seconds,
    }


def train(texts: list[str], lineages: np.ndarray) -> tuple[NaiveBayes, Study]:
    study = Study.of(Sequences.of(texts, "nucleotide"), lineages.tolist(), 8, labelled_first=False)
    model = NaiveBayes(NaiveBayesParameters(), 0)
    model.fit(study.features(study.labels.known), study.labels.take(study.labels.known))
    return model, study


def ours() -> list[dict]:
    def classify(texts: list[str]) -> Any:
        return model.predict(Features(Sequences.of(texts, "nucleotide"), study.sample))

    texts, lineages = labelled(REFERENCE)
    model, study = train(texts[:300], lineages[:300])  # loads the compiled kernels
    classify(texts[:300])
    (model, study), training = timed(train, texts, lineages)
    rows = []
    for name, path in QUERIES.items():
        reads, truth = labelled(path)
        calls, seconds = timed(classify, reads)
        rows.append(row("BioKlust", name, calls.predicted == truth, seconds, training, calls.confidence))
    return rows


def qiime() -> list[dict]:
    words = HashingVectorizer(analyzer="char_wb", ngram_range=(7, 7), n_features=8192, alternate_sign=False)
    model, training = timed(make_pipeline(words, MultinomialNB(alpha=0.001, fit_prior=False)).fit, *labelled(REFERENCE))
    rows = []
    for name, path in QUERIES.items():
        reads, truth = labelled(path)
        shares, seconds = timed(model.predict_proba, reads)
        right = model.classes_[shares.argmax(axis=1)] == truth
        rows.append(row("QIIME 2's recipe", name, right, seconds, training, shares.max(axis=1)))
    return rows


def rdp(folder: Path) -> list[dict]:
    """Taxa go by number, since RDP refuses namesakes. A run on one read gives the loading time, which is left out."""
    texts, lineages = labelled(REFERENCE)
    numbers: dict[tuple[str, ...], int] = {(): 0}
    with (folder / "reference.fasta").open("w") as fasta:
        for place, (text, ranks) in enumerate(zip(texts, map(ranks_of, lineages), strict=True)):
            path = [numbers.setdefault(ranks[:depth], len(numbers)) for depth in range(len(ranks) + 1)]
            fasta.write(f">r{place}\t{';'.join(f't{number}' for number in path)}\n{text}\n")
    tree = [f"{n}*t{n}*{numbers[path[:-1]]}*{len(path)}*{RANKS[len(path) - 1]}" for path, n in numbers.items() if path]
    (folder / "tree.txt").write_text("\n".join(["0*t0*-1*0*rootrank", *tree, ""]))
    java = "java", "-Xmx2g", "-cp", RDP, "edu.msu.cme.rdp.classifier.cli.ClassifierMain"
    reference = "-s", folder / "reference.fasta", "-t", folder / "tree.txt"
    training = command_cost([*java, "train", "-o", folder, *reference]).cpu
    (folder / "model.properties").write_text(
        "bergeyTree=bergeyTrainingTree.xml\nprobabilityList=genus_wordConditionalProbList.txt\n"
        "probabilityIndex=wordConditionalProbIndexArr.txt\nwordPrior=logWordPrior.txt\nclassifierVersion=benchmark\n"
    )

    def classify(reads: list[str]) -> float:
        (folder / "reads.fasta").write_text("".join(f">q{place}\n{text}\n" for place, text in enumerate(reads)))
        files = "-t", folder / "model.properties", "-o", folder / "calls.tsv", folder / "reads.fasta"
        return command_cost([*java[:-1], "edu.msu.cme.rdp.classifier.ClassifierCmd", *files]).cpu

    loading, rows = classify(texts[:1]), []
    for name, path in QUERIES.items():
        reads, truth = labelled(path)
        seconds = classify(reads) - loading
        calls = pd.read_csv(folder / "calls.tsv", sep="\t", header=None)
        right = calls.iloc[:, -3].to_numpy() == [f"t{numbers[ranks_of(lineage)]}" for lineage in truth]
        rows.append(row("RDP", name, right, seconds, training, calls.iloc[:, -1]))
    return rows


def whole_run(reference: Path, taxonomy: Path, queries: Path, out: Path) -> str:
    files = reference, queries, "--labels", taxonomy, "--out", out
    cost = command_cost([BIOKLUST, "run", *files, "--method=naive-bayes"])
    return f"{cost.cpu:.1f} s and {cost.megabytes:,.0f} MB"


def renamed(queries: Path, folder: Path) -> Path:
    """Their own ids are in the whole taxonomy, which would label them."""
    (path := folder / "queries.fasta").write_text(
        "".join(f">q{n}\n{text}\n" for n, text in read_fasta(queries).items())
    )
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="ours, qiime, rdp, run, all-greengenes")
    arguments = parser.parse_args()
    parts = arguments.parts or ["ours", "qiime", "rdp", "run", "all-greengenes"]
    os.environ.update(ONE_THREAD)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        folder = Path(scratch)
        if "run" in parts:
            print("bioklust run:", whole_run(REFERENCE, TAXONOMY, QUERIES["full"], folder / "run"), flush=True)
        if "all-greengenes" in parts:
            files = *greengenes_files(), renamed(QUERIES["250 bases"], folder)
            print("With all 99,322 references:", whole_run(*files, folder / "all"), flush=True)
        classifiers = {"ours": ours, "qiime": qiime, "rdp": lambda: rdp(folder)}
        if rows := [each for name, measure in classifiers.items() if name in parts for each in measure()]:
            print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
