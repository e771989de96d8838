import numpy as np
import pandas as pd
import pytest

from bioklust.inputs.dataset import Sequences, Source
from bioklust.panels import Chart, Map, Panel
from bioklust.result import KeyFigure, Result, Run

AWKWARD_IDS = ["00001", "1e5", "NA", "Bégonia_β", "=1+1", "'=1+1", "'quoted", "SEPT2", 'a,"b"', "@SUM(A1)", "-1", "菌"]
MARKUP = "</script><img src=x onerror=window.ran=1><!--<script>"
AWKWARD_LABELS = ["-1", "Chauve-souris é", "chauve-souris É", "=cmd|x", "../up", "$\\bad$", MARKUP]


def build_result(labels=("bat", "cat"), count=60, ids=(), length=30):
    """A small result with every kind of part, made without running an analysis."""
    random = np.random.default_rng(0)
    groups = np.arange(count) % len(labels)
    names = [labels[group] for group in groups]
    known = random.random(count) < 0.15
    ids = [*ids, *(f"record{row}" for row in range(len(ids), count))]
    predictions = pd.DataFrame(
        {
            "id": ids,
            "description": [f"isolate {name}" if row % 3 else "" for row, name in enumerate(names)],
            "given_label": np.where(known, names, "").tolist(),
            "label": names,
            "predicted_label": names,
            "confidence": random.random(count),
            "score": random.normal(size=count),
        }
    )
    coordinates = random.normal(size=(len(labels), 10))[groups] * 5 + random.normal(size=(count, 10))
    coordinates[-1] = np.nan
    sizes = pd.DataFrame({"group": list(labels), "records": np.bincount(groups)})
    kinds = pd.DataFrame(
        {
            "=name": ["a\nb", None, "NA"],
            "small": np.array([1, -2, 3], np.int8),
            "single": np.array([0.1, np.nan, -np.inf], np.float32),
            "rank": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            "mixed": ["+x", -2.5, None],
            "kind": pd.Categorical(["b", "a", None], ["b", "a"], ordered=True),
            7: [1.0, 2.0, 3.0],
        }
    )
    scree = pd.DataFrame({"axis": [1, 2], "share": [0.4, 0.2]})
    axes = [f"PC{axis}" for axis in range(1, 11)]
    pca = Map("pca", "Principal components", coordinates, axes, [0.4 / axis for axis in range(1, 11)], "Near is alike.")
    pca.panels.append(Panel("scree", "map", "Scree", "Share by axis.", scree, Chart("line", "axis", "share"), False))
    letters = random.choice(np.frombuffer(b"ACGT", np.uint8), count * length)
    run = Run(
        method="kmeans",
        parameters={"k": 4},
        settings={"clusters": len(labels)},
        seed=0,
        map="pca",
        inputs=[Source("viruses.fasta", "a" * 64, count), Source("hosts.csv", "b" * 64, 9, "labels")],
        versions={"bioklust": "0.1.0"},
        notices=[f"The last label is {labels[-1]}."],
        evaluation={"protocol": "held out", "accuracy": 0.9, "interval": [0.7, 1.0], "baseline_accuracy": 0.5},
        timings={"fit": 0.25},
        headline=f"{count} sequences fall into groups such as {labels[-1]}.",
        key_figures=[KeyFigure(title="Accuracy", value="90%", help="On held-out labels.")],
        description="Sequences were clustered by k-means.",
        citations=["Lloyd (1982). Least squares quantization in PCM."],
    )
    return Result(
        run,
        predictions,
        pd.DataFrame({"year": [f"{row % 3:04}" for row in range(count)]}),
        [
            Panel("sizes", "groups", "Sizes", "Records in each group.", sizes, Chart("bar", "group", "records")),
            Panel("kinds", "model", "Kinds", "Every type of column.", kinds),
            Panel("disputed", "evaluation", "Disputed", "None here.", predictions.iloc[:0]),
        ],
        {"pca": pca},
        random.integers(-1, count, (count, 5), np.int32),
        random.random((count, 5), np.float32),
        Sequences(letters, np.arange(count + 1) * length, "nucleotide"),
        {"centres": random.random((2, 3)), "classes": np.array(labels), "k": np.array(4)},
    )


@pytest.fixture(scope="session")
def make_result():
    return build_result


@pytest.fixture(scope="session")
def awkward():
    return build_result(AWKWARD_LABELS, ids=AWKWARD_IDS)


@pytest.fixture(scope="session")
def folder(awkward, tmp_path_factory):
    """The awkward result's bundle. Tests that change it take a copy."""
    path = tmp_path_factory.mktemp("bundle") / "out"
    awkward.save(path)
    return path


@pytest.fixture(scope="session")
def zipped(awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "out.zip"
    awkward.save(path)
    return path
