"""The first BioKlustering's three methods, written plainly in scikit-learn: recipes.py METHOD FASTA K_MIN K_MAX."""

import sys
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans, MeanShift, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.mixture import GaussianMixture

from benchmarks.public_data import read_fasta


def recipe(method: str, sequences: list[str], k_min: int, k_max: int) -> np.ndarray:
    counts = CountVectorizer(analyzer="char", ngram_range=(k_min, k_max)).fit_transform(sequences)
    if method == "kmeans":
        points = PCA(10, random_state=0).fit_transform(TfidfTransformer().fit_transform(counts))
        modes = MeanShift().fit(points).cluster_centers_
        return KMeans(len(modes), init=modes).fit_predict(points)
    frequencies = counts.toarray() / np.array([len(sequence) for sequence in sequences])[:, None]
    if method == "gmm":
        return GaussianMixture(2, random_state=0).fit_predict(frequencies)
    return SpectralClustering(2, gamma=1, random_state=0).fit_predict(frequencies)


if __name__ == "__main__":
    recipe(sys.argv[1], list(read_fasta(Path(sys.argv[2])).values()), int(sys.argv[3]), int(sys.argv[4]))
