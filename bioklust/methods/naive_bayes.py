"""The naive Bayes classifier of the Ribosomal Database Project: word presence, with bootstrap confidence."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.features.views import general_view
from bioklust.inputs.dataset import Records, Sequences
from bioklust.methods.base import Calls, Method, Parameters
from bioklust.methods.parts.bootstrap import Resampling, Verdicts, classify
from bioklust.methods.parts.likeness import resembling
from bioklust.methods.parts.taxonomy import taxonomy_of
from bioklust.methods.parts.taxonomy_panels import taxonomy_panels
from bioklust.methods.parts.word_lists import USUAL_K, Vocabulary, on_one_strand, on_own_strand, turned
from bioklust.methods.parts.word_table import Tally, WordLists
from bioklust.panels import Panel
from bioklust.result import UNASSIGNED

_PSEUDOCOUNTS = (0.01, 1.0, 0.0001)  # the first wins ties
_MOST_LEFT_OUT = 600
_PIECES = 5
_NO_WORDS = -100.0  # below the log probability of any word


class NaiveBayesParameters(Parameters):
    k: int | None = Field(
        None,
        ge=1,
        le=31,
        title="Word length",
        description="Left empty, it is 8 bases or 4 amino acids, and more for references much longer than a gene.",
    )
    threshold: float = Field(
        0.8,
        ge=0,
        le=1,
        title="Confidence threshold",
        description="A call is cut back to the deepest rank with at least this confidence, or else is unassigned.",
    )
    pseudocount: float | None = Field(
        None,
        ge=1e-6,
        le=100,
        title="Pseudocount",
        description="The lower it is, the more a word that a taxon lacks counts against it. The RDP classifier uses "
        "1. Left empty, it is chosen by leaving references out one at a time.",
    )
    count_repeats: bool = Field(
        False,
        title="Count a read's repeated words",
        description="As the RDP classifier does. Otherwise each word counts once, so that a run of one letter cannot "
        "outweigh the rest of the read.",
    )
    bootstraps: int = Field(
        100,
        ge=1,
        le=10_000,
        title="Resamples",
        description="Confidence is the share of these random draws from a read's words that agree with its call.",
    )
    bootstrap_share: float = Field(
        0.1, gt=0, le=1, title="Share of the words in a resample", description="The RDP classifier draws 0.125."
    )
    exact_bootstrap: bool = Field(
        False,
        title="Score every taxon in every resample",
        description="Many times slower. Otherwise only the taxa that come near to winning are scored.",
    )
    least_likeness: float = Field(
        6,
        ge=0,
        le=100,
        title="Least likeness to the reference",
        description="A read is unassigned unless it fits its taxon better than a scrambled copy of it does, by this "
        "many standard errors. 0 turns the check off, as suits classes that differ only in composition.",
    )


class NaiveBayes(Method[NaiveBayesParameters]):
    name = "naive-bayes"
    title = "Naive Bayes"
    summary = "Classifies reads against a labelled reference, such as 16S or ITS, with a confidence at each rank."
    citation = (
        "Wang Q, Garrity GM, Tiedje JM, Cole JR (2007). Naive Bayesian classifier for rapid assignment of rRNA "
        "sequences into the new bacterial taxonomy. Applied and Environmental Microbiology 73:5261-5267."
    )
    order = 10
    needs = "one class"
    takes = ("sequences",)
    bootstraps_itself = True
    streams = True
    refits = 0  # each call has its own resampling
    Parameters = NaiveBayesParameters

    @classmethod
    def shortest(cls, parameters: NaiveBayesParameters, records: Records) -> int:
        assert isinstance(records, Sequences)
        return parameters.k or USUAL_K[records.alphabet]

    def fit(self, features: Features, labels: Labels) -> None:
        self.view = general_view(features.sample.records)
        self._taxonomy = taxonomy_of(labels.names)
        self._codes, taxa = np.unique(labels.codes[labels.known], return_inverse=True)
        self._nodes = self._taxonomy.nodes[self._codes]

        def tally(vocabulary: Vocabulary) -> tuple[Tally, WordLists]:
            words = features.remember(
                vocabulary, lambda: vocabulary.lists(on_one_strand(features.sequences), compact=True)
            )
            return Tally(words, labels.known, taxa, vocabulary.width()), words

        self._vocabulary = Vocabulary.suiting(features.sequences, self.parameters.k)
        counts, words = tally(self._vocabulary)
        self._pseudocount = self.parameters.pseudocount or _best_pseudocount(counts, words, labels.known, taxa)
        self._table = counts.table(self._pseudocount)

        # Any record holds most short words, so they cannot show whether a read is related to the reference.
        self._telling = self._vocabulary, self._table
        usual = Vocabulary.suiting(features.sequences, None)
        if self.parameters.least_likeness and self._vocabulary.words.k < usual.words.k:
            self._telling = usual, tally(usual)[0].table(self._pseudocount)

    def predict(self, features: Features) -> Calls:
        reads, hashes = on_own_strand(features.sequences)
        seeds = hashes ^ np.uint64(self.seed)
        strands = [reads, turned(reads, np.ones(len(reads), bool))] if reads.alphabet == "nucleotide" else [reads]
        parameters = self.parameters
        lists = [self._vocabulary.lists(strand, repeats=parameters.count_repeats) for strand in strands]
        resampling = Resampling(parameters.bootstraps, parameters.bootstrap_share, parameters.exact_bootstrap)
        verdicts = classify(self._table, self._nodes, lists, seeds, resampling)
        alike = verdicts.depths > 0
        if parameters.least_likeness:
            vocabulary, table = self._telling
            oriented = turned(reads, verdicts.reverse)
            alike &= resembling(table, vocabulary, oriented, verdicts.taxa, seeds, parameters.least_likeness)
        return self._calls(verdicts, alike)

    def _calls(self, verdicts: Verdicts, alike: np.ndarray) -> Calls:
        taxonomy, codes, depths = self._taxonomy, self._codes[verdicts.taxa], verdicts.depths
        by_rank = verdicts.votes * alike[:, None] / self.parameters.bootstraps
        confidence = np.where(depths > 0, by_rank[np.arange(len(depths)), depths - 1], 0)
        by_rank[np.arange(by_rank.shape[1]) >= np.maximum(depths, 1)[:, None]] = np.nan
        answer = taxonomy.spell(codes, alike * (by_rank >= self.parameters.threshold).sum(axis=1))
        predicted = taxonomy.spell(codes, depths)
        columns = {} if taxonomy.is_flat else dict(zip(taxonomy.columns, by_rank.T, strict=True))
        columns["log_likelihood"] = verdicts.log_likelihoods
        if len(taxonomy.nodes) == 1:  # the only other guess is that the read is not of this taxon
            predicted = np.where(alike, predicted, UNASSIGNED)
            mean = verdicts.log_likelihoods / np.maximum(verdicts.words, 1)
            columns = {"score": np.where(verdicts.words > 0, mean, _NO_WORDS), **columns}
        return Calls(predicted, confidence, answer=answer, columns=columns)

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"k": self._vocabulary.words.k, "pseudocount": self._pseudocount}

    def describe(self) -> str:
        parameters = self.parameters
        chosen = "" if parameters.pseudocount else ", chosen by leave-one-out on the reference"
        return (
            f"Records were classified by naive Bayes on the presence of {self._vocabulary.words.title} (pseudocount "
            f"{self._pseudocount:g}{chosen}). Confidence was the share of {parameters.bootstraps} bootstrap resamples, "
            f"each of {parameters.bootstrap_share:.1%} of a record's words, that agreed, and calls were cut back to "
            f"the deepest rank with a confidence of at least {parameters.threshold:g}."
        )

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        return taxonomy_panels(predictions, self._taxonomy, self.parameters.threshold)


def _best_pseudocount(counts: Tally, words: WordLists, rows: np.ndarray, taxa: np.ndarray) -> float:
    """The one that recovers most left-out references, both as a piece and whole, since a query may be either.

    A whole reference is tried only if its piece was ever lost: the others rarely tell pseudocounts apart. Records are
    in the order of their hashes, so the first ones are a random draw.
    """

    def recovered(parts: list[np.ndarray], own: np.ndarray) -> np.ndarray:
        lists = WordLists(np.cumsum([0, *map(len, parts)]), np.concatenate(parts, dtype=np.uint32))
        return np.array([counts.recovered(pseudocount, lists, own) for pseudocount in _PSEUDOCOUNTS])

    tried = np.flatnonzero(counts.sizes[taxa] > 1)[:_MOST_LEFT_OUT]
    if not len(tried) or len(counts.sizes) == 1:
        return _PSEUDOCOUNTS[0]
    whole = [words.words[words.starts[row] : words.starts[row + 1]] for row in rows[tried]]
    found = recovered([np.array_split(each, _PIECES)[place % _PIECES] for place, each in enumerate(whole)], taxa[tried])
    if len(hard := np.flatnonzero(~found.all(axis=0))):
        found = np.hstack([found, recovered([whole[place] for place in hard], taxa[tried[hard]])])
    return _PSEUDOCOUNTS[found.sum(axis=1).argmax()]
