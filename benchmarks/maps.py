"""CPU seconds for maps of 16S sequences, from text to coordinates: python -m benchmarks.maps [--peers].

The peers take minutes, so they run only on request.
"""

import argparse
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

import bioklust
from benchmarks.public_data import DATA, read_fasta
from benchmarks.timing import timed
from bioklust.features.study import Study
from bioklust.features.views import k_range_view
from bioklust.inputs.dataset import Sequences
from bioklust.ordination import MAPS, Canvas, MapOptions, draw
from bioklust.pipeline import sweep

K = 6
FOLDER = DATA / "sequences" / "greengenes"


def ours(name: str, texts: list[str]) -> np.ndarray:
    """With the finding of copies and strands, and the map's own panels."""
    study = Study.of(Sequences.of(texts, "nucleotide"), [""] * len(texts), K, labelled_first=False)
    view = k_range_view(study.sample.records, K, K, "root")
    layout: Any = sweep(study, view, lambda share: None)[0] if name == "tsne" else None  # PCoA does not use one
    records = pd.DataFrame({"id": np.arange(len(texts)).astype(str), "label": ""})
    return draw(MAPS[name], Canvas(study, layout, records, MapOptions(distance_k=K), 0)).coordinates


def scikit_bio(texts: list[str]) -> np.ndarray:
    from skbio.diversity import beta_diversity
    from skbio.stats.ordination import pcoa

    distances = beta_diversity("jaccard", bioklust.kmer_table(texts, K).counts.toarray())
    return pcoa(distances, method="fsvd", dimensions=10, seed=0).samples.to_numpy()


def scikit_learn(texts: list[str]) -> np.ndarray:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    roots = normalize(np.sqrt(bioklust.kmer_table(texts, K).counts.toarray(), dtype=np.float32))
    return TSNE(random_state=0).fit_transform(PCA(50, random_state=0).fit_transform(roots))


def shown(title: str, work: Callable[[], np.ndarray]) -> np.ndarray:
    coordinates, seconds = timed(work)
    print(f"{title}: {seconds:.2f} s", flush=True)
    return coordinates


def same_genus(coordinates: np.ndarray, genera: np.ndarray) -> str:
    neighbours = NearestNeighbors(n_neighbors=5).fit(coordinates).kneighbors(return_distance=False)
    return (
        f"  of each record's 5 nearest on the map, {(genera[neighbours] == genera[:, None]).mean():.1%} share its genus"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", action="store_true")
    peers = parser.parse_args().peers
    records = read_fasta(FOLDER / "reference.fasta.gz")
    lineages = dict(line.split("\t")[:2] for line in (FOLDER / "reference_taxonomy.tsv").read_text().splitlines())
    texts, genera = list(records.values()), np.array([lineages[name] for name in records])
    half = list(islice(texts, 5000))
    for name in ("pcoa", "tsne"):  # loads the compiled kernels
        ours(name, texts[:50])

    coordinates = shown("Jaccard and PCoA of 5,000", lambda: ours("pcoa", half))
    if peers:
        theirs = shown("  scikit-bio", lambda: scikit_bio(half))
        agreement = [abs(np.corrcoef(coordinates[:, axis], theirs[:, axis])[0, 1]) for axis in range(3)]
        print(f"  correlation of the first three axes: {np.round(agreement, 5)}")
    print(same_genus(shown("t-SNE of 10,000", lambda: ours("tsne", texts)), genera))
    if peers:
        print(same_genus(shown("  scikit-learn", lambda: scikit_learn(texts)), genera))


if __name__ == "__main__":
    main()
