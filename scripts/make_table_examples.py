"""Writes the two example tables in analyses/examples."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

FOLDER = Path(__file__).resolve().parents[1] / "analyses/examples"
SITES = 200
# For each population, its labelled and unlabelled haplotypes. No label names the last.
POPULATIONS = {"A": (250, 5), "B": (100, 3), "C": (300, 7), "D": (0, 20)}


def iris() -> pd.DataFrame:
    flowers = load_iris(as_frame=True)
    species = [f"Iris {name}" for name in flowers.target_names[flowers.target]]
    table = flowers.data.set_axis([name.removesuffix(" (cm)") for name in flowers.data], axis="columns")
    table.insert(0, "label", [name if row % 2 == 0 else "" for row, name in enumerate(species)])
    table.insert(0, "id", [f"flower_{row + 1}" for row in range(len(table))])
    return table.assign(**{"true species": species})


def haplotypes() -> pd.DataFrame:
    rng, parts = np.random.default_rng(0), []
    for name, (labelled, unlabelled) in POPULATIONS.items():
        alleles = rng.random((labelled + unlabelled, SITES)) < rng.beta(1.5, 0.2, SITES)
        about = pd.DataFrame({"label": [name] * labelled + [""] * unlabelled, "true population": name})
        parts.append(about.join(pd.DataFrame(alleles.astype(int), columns=[f"site_{n + 1}" for n in range(SITES)])))
    table = pd.concat(parts, ignore_index=True)
    return pd.concat([pd.Series([f"h{row + 1}" for row in table.index], name="id"), table], axis="columns")


if __name__ == "__main__":
    iris().to_csv(FOLDER / "iris.csv", index=False)
    haplotypes().to_csv(FOLDER / "haplotypes.csv", index=False)
