"""Classifiers, novelty, regression and genotype calls on the public tables.

python -m benchmarks.tables [PART ...]
"""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import bioklust
from benchmarks.public_data import DATA

TABLES = DATA / "tables"
Rows = Iterator[dict[str, Any]]


def evaluated(inputs: Any, method: str, **settings: Any) -> dict[str, Any]:
    started = time.process_time()
    evaluation = bioklust.analyze(inputs, method=method, **settings).run.evaluation
    figures = {name: evaluation[name] for name in ("accuracy", "auc", "r2", "rmse") if evaluation.get(name) is not None}
    protocol = evaluation["protocol"].partition(" cross-validation")[0]
    return {"method": method, "protocol": protocol, **figures, "CPU s": round(time.process_time() - started, 1)}


def expr_dlbcl() -> Rows:
    path = TABLES / "expr_dlbcl/data.csv"
    for method in ("lda", "svm"):
        yield evaluated(path, method, folds=77)
    for method in ("lps", "lda", "logistic", "sparse-logistic", "svm", "random-forest", "auto"):
        yield evaluated(path, method)


def snp_1000g() -> Rows:
    path = TABLES / "snp_1000g/genotypes.csv"
    for method in ("lda", "logistic", "auto"):
        yield evaluated(path, method)


def novel_population() -> Rows:
    """AFR has no labels, and neither has a fifth of the others."""
    table = pd.read_csv(TABLES / "snp_1000g/genotypes.csv")
    is_african = table.label == "AFR"
    hidden = is_african | (table.index % 5 == 0)
    novel = bioklust.analyze(table.assign(label=table.label.mask(hidden)), method="kde").predictions.label == "novel"
    yield {"AFR called novel": novel[is_african].mean(), "others called novel": novel[hidden & ~is_african].mean()}


def soil_88() -> Rows:
    """Acidobacteria against pH."""
    path, settings = TABLES / "soil_88/data.csv", {"label_column": "p__Acidobacteria", "feature_columns": "ph"}
    for terms, formula in {"ph": "ph", "ph + ph^2": "ph + I(ph**2)"}.items():
        result = bioklust.analyze(path, method="linear-regression", terms=terms, **settings)
        ours = next(panel.table.estimate for panel in result.panels if panel.name == "coefficients")
        theirs = smf.ols(f"p__Acidobacteria ~ {formula}", pd.read_csv(path)).fit().params.to_numpy()
        difference = f"{np.abs(ours / theirs - 1).max():.0e}"
        yield evaluated(path, "linear-regression", terms=terms, **settings) | {
            "terms": terms,
            "off statsmodels by": difference,
        }
    for method in ("knn-regression", "forest-regression", "neural-regression"):
        yield evaluated(path, method, **settings)


def allele_counts_na12878() -> Rows:
    """Fitted without the known genotypes."""
    for model in ("guarded", "free", "diploid"):
        result = bioklust.analyze(
            TABLES / "allele_counts_na12878/data.csv", method="snvmix", model=model, label_column="none"
        )
        yield {"model": model, "agreement": (result.predictions.label == result.metadata.label).mean()}


def main() -> None:
    parts = {part.__name__: part for part in (expr_dlbcl, snp_1000g, novel_population, soil_88, allele_counts_na12878)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        print(f"\n{name}\n{pd.DataFrame(parts[name]()).round(3).to_string(index=False, na_rep='')}", flush=True)


if __name__ == "__main__":
    main()
