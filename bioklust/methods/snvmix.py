"""Genotypes from read counts, by SNVMix1."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import logsumexp, softmax

from bioklust.errors import InputError
from bioklust.features.labels import UNKNOWN, Labels
from bioklust.features.sample import Features
from bioklust.features.views import TABLE_VIEW
from bioklust.inputs.dataset import Dataset, Measurements, Records
from bioklust.inputs.measurements import with_features
from bioklust.inputs.summary import Preview
from bioklust.inputs.wording import shorten
from bioklust.methods.base import Calls, Method, Parameters
from bioklust.methods.parts.genotypes import DIPLOID, GENOTYPES, BinomialMixture, fit_mixture
from bioklust.panels import Chart, Panel

_COUNT = r"[ _.\-]?(allele[ _.\-]?)?(reads?|counts?|depth)"
_REFERENCE = re.compile(rf"(t_)?ref(erence)?({_COUNT})?|ro|ad[ _.]ref", re.IGNORECASE)
_ALTERNATE = re.compile(rf"(t_)?(alt(ernate|ernative)?|var(iant)?)({_COUNT})?|ao|ad[ _.]alt", re.IGNORECASE)
_DEPTH = re.compile(rf"(t_|read[ _.]?)?depth|dp|coverage|total({_COUNT})?", re.IGNORECASE)
_SPELLINGS = {"aa": "aa 0/0 0|0 0", "ab": "ab ba 0/1 1/0 0|1 1|0 1", "bb": "bb 1/1 1|1 2"}
_GENOTYPE_OF = {"": "", "./.": "", ".": ""} | {each: name for name, text in _SPELLINGS.items() for each in text.split()}
_MOST_POINTS = 2000


class SnvmixParameters(Parameters):
    model: Literal["guarded", "free", "diploid"] = Field(
        "guarded",
        title="Shares of reference reads",
        description="free: fitted to the data. guarded: fitted too, but aa stays at 0.999 if it has too few sites to "
        "keep its place. diploid: fixed at 0.999, 0.5 and 0.001.",
    )
    prior_reads: float = Field(
        20,
        gt=0,
        title="Weight of the prior",
        description="The diploid shares count as this many reads of each genotype.",
    )


class Snvmix(Method[SnvmixParameters]):
    name = "snvmix"
    title = "SNVMix"
    summary = "Calls the genotype aa, ab or bb of each site from its read counts, also in tumours with skewed shares."
    citation = (
        "Goya et al. (2010) SNVMix: predicting single nucleotide variants from next-generation sequencing of tumors. "
        "Bioinformatics 26:730-736."
    )
    order = 40
    needs = "nothing"
    takes = ("table",)
    refits = 0
    Parameters = SnvmixParameters

    @classmethod
    def refusal(cls, summary: Preview) -> str | None:
        if not _count_columns([name for name, role in summary.roles.items() if role == "feature"]):
            return "SNVMix needs a table with the columns ref_reads and depth, or ref_reads and alt_reads."
        if strange := [label for label in summary.classes if label.casefold() not in _GENOTYPE_OF]:
            return (
                f'"{shorten(strange[0])}" is not a genotype. Write aa, ab or bb (or 0/0, 0/1, 1/1), or leave it empty.'
            )
        return None

    @classmethod
    def select(cls, parameters: SnvmixParameters, dataset: Dataset) -> Dataset:
        assert isinstance(dataset.records, Measurements)
        table = with_features(dataset, _count_columns(dataset.records.names)).records
        assert isinstance(table, Measurements)
        depth = _counts(table, dataset.ids)[1]
        values = np.where(depth[:, None] == 0, np.nan, table.values)  # without reads there is nothing to call
        return replace(
            dataset,
            records=replace(table, values=values, scaling="log"),
            labels=[_GENOTYPE_OF[label.casefold()] for label in dataset.labels],
        )

    @classmethod
    def learns_from(cls, parameters: SnvmixParameters, records: Records, labels: Labels) -> Literal["all"]:
        return "all"

    def fit(self, features: Features, labels: Labels) -> None:
        self.view, self._names, settings = TABLE_VIEW, labels.names, self.parameters
        self._sites = _counts(features.columns())
        known = np.array([*map(GENOTYPES.index, labels.names), UNKNOWN])[labels.codes]
        self._mixture = BinomialMixture(np.full(3, 1 / 3), DIPLOID)
        if settings.model != "diploid":
            self._mixture = fit_mixture(*self._sites, known, settings.prior_reads, settings.model == "guarded")
        if settings.model == "guarded" and self._mixture.shares[0] == DIPLOID[0]:
            self.notices.append("Hardly any site is aa, so its share of reference reads was held at 0.999, not fitted.")

    def predict(self, features: Features) -> Calls:
        logs = self._mixture.logs(*_counts(features.columns()))
        posteriors, places = softmax(logs, axis=1), [GENOTYPES.index(name) for name in self._names]
        columns = {f"probability_{name}": column for name, column in zip(GENOTYPES, posteriors.T, strict=True)}
        if len(places) == 1:
            columns = {"score": logs[:, places[0]] - logsumexp(np.delete(logs, places, axis=1), axis=1)} | columns
        predicted = np.array(GENOTYPES, object)[logs.argmax(axis=1)]
        return Calls(predicted, posteriors.max(axis=1), posteriors[:, places], columns=columns)

    def finding(self, predictions: pd.DataFrame) -> str:
        aa, ab, bb = predictions.label.value_counts().reindex(GENOTYPES, fill_value=0)
        return (
            f"Of {len(predictions):,} sites, {aa:,} are aa (reference), {ab:,} ab (heterozygous) and {bb:,} bb "
            "(alternate)."
        )

    def describe(self) -> str:
        shares = ", ".join(f"{share:.3f}" for share in self._mixture.shares)
        how = "fixed" if self.parameters.model == "diploid" else "fitted by EM"
        return (
            "Genotypes were called by a mixture of three binomials (SNVMix1), with the reference shares "
            f"{shares} {how}."
        )

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        mixture = self._mixture
        fitted = pd.DataFrame(
            {"group": GENOTYPES, "weight (pi)": mixture.weights, "share of reference reads (mu)": mixture.shares}
        )
        reference, depth = (each[:_MOST_POINTS][self._sites[1][:_MOST_POINTS] > 0] for each in self._sites)
        groups = np.array(GENOTYPES)[mixture.logs(reference, depth).argmax(axis=1)]
        sites = pd.DataFrame(
            {"share of reference reads": reference / depth, "log10 depth": np.log10(depth), "group": groups}
        )
        diploid = "In a diploid sample mu is about 1, 0.5 and 0. Normal cells in a tumour raise those of ab and bb."
        bands = f"Up to {_MOST_POINTS:,} sites. Each genotype should form a band that narrows as depth grows."
        chart = Chart("scatter", "share of reference reads", "log10 depth", "group")
        return [
            Panel("genotype-parameters", "model", "Fitted parameters", diploid, fitted.round(6)),
            Panel(
                "allele-shares", "model", "Reference reads and depth", bands, sites.round(4), chart, show_table=False
            ),
        ]


def _count_columns(names: list[str]) -> list[str]:
    """The reference reads, and the alternate ones or else the depth; or none."""
    reference, alternate, depth = (list(filter(kind.fullmatch, names)) for kind in (_REFERENCE, _ALTERNATE, _DEPTH))
    return [reference[0], [*alternate, *depth][0]] if reference and (alternate or depth) else []


def _counts(table: Measurements, ids: list[str] | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Reference reads and depth. A site that lacks either has no reads."""
    values = np.where(np.isnan(table.values).any(axis=1, keepdims=True), 0, table.values)
    reference, depth = values[:, 0], values.sum(axis=1) if _ALTERNATE.fullmatch(table.names[1]) else values[:, 1]
    wrong = (values < 0).any(axis=1) | (values != values.round()).any(axis=1) | (reference > depth)
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{f'Site {ids[row]}' if ids else 'A site'} has {table.names[0]} {values[row, 0]:g} and {table.names[1]} "
            f"{values[row, 1]:g}. "
            "Read counts must be whole numbers of zero or more, and reference reads cannot exceed the depth."
        )
    return reference, depth
