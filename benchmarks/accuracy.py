"""Accuracy on the public sets, beside plain baselines: python -m benchmarks.accuracy [PROTOCOL]... [--method NAME]."""

import argparse
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import bioklust
from benchmarks.public_data import labelled_set, share_of_each_class

SETS = [
    "flu_bat_cat",
    "hiv1",
    "influenza_na",
    "mt_actinopterygii",
    "mt_insects",
    "prot_swisstree",
    "its_yeast",
    "tfbs_ctcf",
]
DRAWS = 5
# The settings of the first BioKlustering's unlabelled results.
PAPER_SETTINGS = {
    "kmeans": {"k_min": 5, "k_max": 7, "weighting": "tfidf", "start": "mean-shift"},
    "spectral": {"k_min": 2, "k_max": 3, "weighting": "frequency", "gamma": 1},
}


@cache
def plain_features(name: str) -> csr_matrix:
    """L2-normalised 6-mer counts, or 3-mers for proteins."""
    k = 3 if name.startswith("prot") else 6
    return TfidfVectorizer(analyzer="char", ngram_range=(k, k), use_idf=False).fit_transform(
        labelled_set(name).sequences
    )


def matched_accuracy(truth: np.ndarray, clusters: np.ndarray) -> float:
    table = pd.crosstab(truth, np.asarray(clusters)).to_numpy()
    return 100 * table[linear_sum_assignment(-table)].sum() / len(truth)


def with_mean(rows: list[dict]) -> pd.DataFrame:
    table = pd.DataFrame(rows).groupby("set", sort=False).mean()
    return pd.concat([table, table.mean().to_frame("mean").T])


def table_one(_: str) -> pd.DataFrame:
    """Percent right over all 178 influenza records, given labels included, as the paper scores it."""
    flu, rows = labelled_set("flu_bat_cat"), {}
    truth = np.where(flu.truth == "bat", "0", "1")
    for method in ("auto", "kmeans", "gmm", "spectral"):
        rows[method] = {}
        for labels in ("fifty_percent", "ten_percent", "ten_percent_only0s"):
            result = bioklust.analyze(flu.path, flu.path.with_name(f"labels_{labels}.csv"), method, clusters=2)
            rows[method][labels] = 100 * (result.predictions.label == truth).mean()
        if method in PAPER_SETTINGS:
            result = bioklust.analyze(flu.path, None, method, clusters=2, **PAPER_SETTINGS[method])
            rows[method]["none, paper's settings"] = matched_accuracy(truth, result.predictions.label)
    return pd.DataFrame(rows).T


def tenth(method: str) -> pd.DataFrame:
    """A tenth of each class is labelled: percent right on the rest, and what the analysis itself expected."""
    rows, confident = [], []
    for data in map(labelled_set, SETS):
        features = plain_features(data.name)
        for draw in range(DRAWS):
            known = share_of_each_class(data.truth, 0.1, draw)
            rest = np.setdiff1d(np.arange(len(data.truth)), known)
            result = bioklust.analyze(data.path, data.labels_at(known), method)
            right = (result.predictions.label == data.truth).to_numpy()[rest]
            confident.append(right[result.predictions.confidence.to_numpy()[rest] >= 0.9])
            row = {"set": data.name, "ours": 100 * right.mean(), "expected": 100 * result.run.evaluation["accuracy"]}
            row |= {
                "confident": 100 * len(confident[-1]) / len(rest),
                "of them right": 100 * pd.Series(confident[-1]).mean(),
            }
            for name, peer in {"nearest neighbour": KNeighborsClassifier(1), "linear SVM": LinearSVC()}.items():
                row[name] = 100 * peer.fit(features[known], data.truth[known]).score(features[rest], data.truth[rest])
            rows.append(row)
    print(f"Calls with confidence 0.9 or more, pooled: {np.concatenate(confident).mean():.1%} right")
    return with_mean(rows)


def positives(method: str) -> pd.DataFrame:
    """Ten members of one class are labelled, for each of the three largest classes: AUC and F1 on the rest."""
    rows = []
    for data in map(labelled_set, SETS):
        features = plain_features(data.name)
        for name in pd.Series(data.truth).value_counts().index[:3]:
            for draw in range(DRAWS):
                known = np.random.default_rng(draw).choice(np.flatnonzero(data.truth == name), 10, replace=False)
                rest = np.setdiff1d(np.arange(len(data.truth)), known)
                calls = bioklust.analyze(data.path, data.labels_at(known), method).predictions.iloc[rest]
                truth, nearest = data.truth[rest] == name, (features[rest] @ features[known].T).toarray().max(axis=1)
                row = {"AUC": roc_auc_score(truth, calls.score), "F1": f1_score(truth, calls.label == name)}
                rows.append({"set": data.name, **row, "nearest neighbour AUC": roc_auc_score(truth, nearest)})
    return with_mean(rows)


def none(method: str) -> pd.DataFrame:
    """No labels, the class count given: percent right after the best matching of groups to classes."""
    rows = []
    for data in map(labelled_set, SETS[1:]):
        count = len(set(data.truth))
        ours = bioklust.analyze(data.path, None, method, clusters=count).predictions.label
        plain = KMeans(count, n_init=10, random_state=0).fit_predict(plain_features(data.name))
        rows.append(
            {
                "set": data.name,
                "ours": matched_accuracy(data.truth, ours),
                "k-means": matched_accuracy(data.truth, plain),
            }
        )
    return with_mean(rows)


def no_count(method: str) -> pd.DataFrame:
    """No labels and no count: the adjusted Rand index."""
    rows = {}
    for data in map(labelled_set, ["hbv", *SETS[1:]]):
        groups = bioklust.analyze(data.path, None, method).predictions.label
        rows[data.name] = {
            "classes": len(set(data.truth)),
            "groups": groups.nunique(),
            "ARI": adjusted_rand_score(data.truth, groups),
        }
    return pd.DataFrame(rows).T


PROTOCOLS = {protocol.__name__: protocol for protocol in (table_one, tenth, positives, none, no_count)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocols", nargs="*", metavar="PROTOCOL", help=", ".join(PROTOCOLS))
    parser.add_argument("--method", default="auto")
    arguments = parser.parse_args()
    for name in arguments.protocols or PROTOCOLS:
        print(f"\n{PROTOCOLS[name].__doc__}")
        print(PROTOCOLS[name](arguments.method).round(3).to_string(), flush=True)
