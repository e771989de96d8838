"""SNVMix1's mixture of three binomials, fitted by EM (Goya et al. 2010)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from bioklust.features.labels import UNKNOWN

GENOTYPES = ("aa", "ab", "bb")
DIPLOID = np.array([0.999, 0.5, 0.001])
# Only sequencing error takes reference reads from aa, whereas a tumour's normal cells move ab and bb. So an aa that is
# rare and far from 1 has drifted to the tail of the heterozygous sites, and would take those.
_LEAST_AA_SHARE = 0.9
_RARE = 0.2
_MOST_STEPS = 500
_TOLERANCE = 1e-7


@dataclass
class BinomialMixture:
    weights: np.ndarray  # pi
    shares: np.ndarray  # mu: of the reads, how many show the reference allele

    def logs(self, reference: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """(sites, genotypes): the log of weight times likelihood, less the binomial coefficient."""
        reads = np.column_stack([reference, depth - reference])
        return reads @ np.log([self.shares, 1 - self.shares]) + np.log(self.weights)

    def posteriors(self, reference: np.ndarray, depth: np.ndarray) -> np.ndarray:
        return softmax(self.logs(reference, depth), axis=1)


def fit_mixture(
    reference: np.ndarray, depth: np.ndarray, known: np.ndarray, prior_reads: float, guarded: bool
) -> BinomialMixture:
    """`known` is each site's genotype, or UNKNOWN. The priors are diploid, and worth `prior_reads` reads each."""
    sites = (
        pd.DataFrame({"reference": reference, "depth": depth, "known": known}).value_counts(sort=False).reset_index()
    )
    reference, depth, known, copies = (sites[name].to_numpy() for name in sites)
    held = (known[:, None] != UNKNOWN) & (known[:, None] != np.arange(3))

    def settle(pinned: np.ndarray) -> BinomialMixture:
        mixture = BinomialMixture(np.full(3, 1 / 3), DIPLOID)
        for _ in range(_MOST_STEPS):
            logs = np.where(held, -np.inf, mixture.logs(reference, depth))
            members = np.exp(logs - logsumexp(logs, axis=1, keepdims=True)) * copies[:, None]
            sizes = members.sum(axis=0) + 1
            shares = (reference @ members + prior_reads * DIPLOID) / (depth @ members + prior_reads)
            before, mixture = (
                mixture,
                BinomialMixture(sizes / sizes.sum(), np.where(pinned, DIPLOID, shares).clip(1e-9, 1 - 1e-9)),
            )
            if np.abs([mixture.shares - before.shares, mixture.weights - before.weights]).max() < _TOLERANCE:
                break
        return mixture

    mixture = settle(np.zeros(3, bool))
    drifted = mixture.shares[0] < _LEAST_AA_SHARE and mixture.weights[0] < _RARE
    return settle(np.arange(3) == 0) if guarded and drifted else mixture
