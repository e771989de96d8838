"""Tables with a known truth."""

import numpy as np
import pandas as pd

CLASSIFIERS = ["lps", "lda", "logistic", "sparse-logistic", "svm", "random-forest"]
REGRESSIONS = ["linear-regression", "knn-regression", "forest-regression", "neural-regression"]


def frame(values, labels=None):
    table = pd.DataFrame(np.asarray(values, float)).add_prefix("g")
    return table if labels is None else table.assign(label=labels)


def two_classes(rows=60, columns=20, shift=2.5, seed=0):
    """Only the first three columns differ, and they are higher in b."""
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    values[1::2, :3] += shift
    return frame(values, ["a", "b"] * (rows // 2))


def sites(count, weights, shares, seed=0):
    rng = np.random.default_rng(seed)
    truth, depth = rng.choice(3, count, p=weights), rng.poisson(40, count)
    table = pd.DataFrame({"ref_reads": rng.binomial(depth, np.array(shares)[truth]), "depth": depth})
    return table, np.array(["aa", "ab", "bb"])[truth]


def quick(method):
    return {"method": method, "folds": 3} | ({"trees": 30} if "forest" in method else {})


def panel(result, name):
    return next(each.table for each in result.panels if each.name == name)
