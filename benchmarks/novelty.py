"""How much of a class that has no labels `kde` calls novel, and how much of the others.

python -m benchmarks.novelty [SET ...] [--draws N]
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import bioklust
from benchmarks.public_data import DATA, labelled_set

LABELS_PER_CLASS = {"hiv1": (3, 5, 10, 25, 40), "hbv": (5, 25), "influenza_na": (5, 25), "snp_1000g": (10, 100, 300)}


def simulated_sites(seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """References of three populations, 15 more of them unlabelled and 20 of a fourth, and each row's population."""
    rng = np.random.default_rng(seed)
    frequencies = rng.beta(1.5, 0.2, (4, 200))
    populations = np.repeat([0, 1, 2, 0, 1, 2, 3], [250, 100, 300, 5, 3, 7, 20])
    table = pd.DataFrame((rng.random((685, 200)) < frequencies[populations]).astype(int)).add_prefix("site")
    truth = np.array(["A", "B", "C", "novel"])[populations]
    table.insert(0, "label", np.where(np.arange(685) < 650, truth, ""))
    table.insert(0, "id", [f"row{row}" for row in range(685)])
    return table, truth


def hidden_in_turn(name: str, draws: int) -> Iterator[dict[str, Any]]:
    if name == "snp_1000g":
        records = pd.read_csv(DATA / "tables" / name / "genotypes.csv").drop(columns="population")
        truth, hidden = records.pop("label").to_numpy(object), ["AFR"]
    else:
        known = labelled_set(name)
        records, truth, hidden = known.path, known.truth, sorted(set(known.truth))
    for count in LABELS_PER_CLASS[name]:
        for draw, left_out in enumerate(hidden * draws):
            rng, labels = np.random.default_rng(draw), np.full(len(truth), "", object)
            for label in sorted(set(truth) - {left_out}):
                labels[rng.choice(np.flatnonzero(truth == label), count, replace=False)] = label
            called = bioklust.analyze(records, labels.tolist(), "kde").predictions.label.to_numpy()
            others = (labels == "") & (truth != left_out)
            yield {
                "set": name,
                "labels per class": count,
                "hidden called novel": (called[truth == left_out] == "novel").mean(),
                "others called novel": (called[others] == "novel").mean(),
                "others right": (called == truth)[others].mean(),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["simulation", *LABELS_PER_CLASS])
    parser.add_argument("--draws", type=int, default=1, help="of the labels, for each hidden class")
    arguments = parser.parse_args()
    for name in arguments.sets:
        if name == "simulation":
            runs = [simulated_sites(seed) for seed in range(20 * arguments.draws)]
            exact = [(bioklust.analyze(table, method="kde").predictions.label == truth).all() for table, truth in runs]
            print(f"simulation: exactly the 20 novel, and the 15 assigned right, in {sum(exact)} of {len(exact)}\n")
            continue
        results = pd.DataFrame(hidden_in_turn(name, arguments.draws)).groupby(["set", "labels per class"])
        summaries = {"hidden called novel": ["mean", "min"], "others called novel": ["mean", "max"]}
        print((100 * results.agg(summaries | {"others right": ["mean"]})).round(1).to_string(), "\n", flush=True)


if __name__ == "__main__":
    main()
