"""Assignment by kernel density, with `novel` for what fits no labelled class."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import softmax

from bioklust.errors import InputError
from bioklust.features.labels import Labels
from bioklust.features.sample import COMPONENTS, Features
from bioklust.features.views import general_view, k_range_view
from bioklust.inputs.dataset import Records
from bioklust.inputs.options import FOR_SEQUENCES
from bioklust.inputs.wording import some
from bioklust.methods.base import Calls, Method, Parameters
from bioklust.methods.parts.densities import Density, Fits
from bioklust.panels import Chart, Panel
from bioklust.result import NOVEL

LEAST_LABELS = 3
ENOUGH_LABELS = 10
_CLEAR_DROP = 1.3  # between eigenvalues; those of noise differ by far less
_MOST_LISTED = 2000
_LOWEST_SHOWN = -20


class KdeParameters(Parameters):
    threshold: float = Field(
        1e-4,
        gt=0,
        lt=0.5,
        title="Novelty threshold",
        description="A record whose best fit to a class is below this is novel. Raise it to call more records novel.",
    )
    components: int | None = Field(
        None,
        ge=1,
        le=COMPONENTS,
        title="Principal components",
        description="How many of the main directions of variation to use. Left empty, it is chosen from the data.",
    )
    k: int | None = Field(
        None,
        ge=1,
        title="k-mer length",
        description="Left empty, it suits the length of the sequences.",
        json_schema_extra=FOR_SEQUENCES,
    )
    scoring: Literal["guarded", "plain"] = Field(
        "guarded",
        title="Scoring",
        description="guarded: steadier with few labels, and also notices records that differ on the axes left out. "
        "plain: only the mean and deviation of each class's own log densities.",
    )


class Kde(Method[KdeParameters]):
    name = "kde"
    title = "Novelty by kernel density"
    summary = (
        "Assigns each record to a labelled class, or calls it novel if it fits none. For finding new subtypes or "
        "populations. Best with ten or more labels in each class."
    )
    citation = "Parzen (1962) On estimation of a probability density function and mode. Ann. Math. Stat. 33:1065-1076."
    order = 5
    needs = "one class"
    uses_unlabelled = True
    opens_in_3d = True
    Parameters = KdeParameters

    @classmethod
    def shortest(cls, parameters: KdeParameters, records: Records) -> int:
        return parameters.k or super().shortest(parameters, records)

    @classmethod
    def candidates(cls, parameters: KdeParameters, features: Features, labels: Labels) -> list[KdeParameters]:
        if labels.counts.max() < LEAST_LABELS:
            raise InputError(
                f"{cls.title} needs a class with at least {LEAST_LABELS} different labelled records, to learn how "
                "much a class varies. Add labels, or use auto."
            )
        if NOVEL in labels.names:
            raise InputError(
                f'"{NOVEL}" is what this method calls a record that fits no class, so it cannot be a label too. '
                "Give those records another name, or no label."
            )
        return [parameters]

    def fit(self, features: Features, labels: Labels) -> None:
        sample, k, guarded = features.sample, self.parameters.k, self.parameters.scoring == "guarded"
        self.view = k_range_view(sample.records, k, k, "root") if k else general_view(sample.records)
        variances = sample.principal_axes(self.view)[0]
        self._axes = min(self.parameters.components or _component_count(variances, len(labels.names)), len(variances))
        self._labels, self._classes = labels, np.flatnonzero(labels.counts)

        points, left_out = self._place(features)
        same = 1e-8 * variances.sum() / len(sample)
        self._densities = [Density.fit(points[labels.codes == code], same) for code in self._classes]
        self._fits = Fits(self._densities, guarded=guarded)
        self._usual_left_out = _most_usual(left_out[labels.known], len(sample), self._axes) if guarded else np.inf

        if few := [name for name, count in zip(labels.names, labels.counts, strict=True) if count < ENOUGH_LABELS]:
            self.notices = [
                f"With under {ENOUGH_LABELS} labels, how much a class varies is uncertain ({some(few)}). A part of it "
                "that no label covers may be called novel, and a close new relative may be missed."
            ]

    def predict(self, features: Features) -> Calls:
        points, left_out = self._place(features)
        # A lone stranger is too rare to get an axis, and may project into a class. What was left out gives it away.
        excess = np.maximum(left_out - self._usual_left_out, 0)
        remoteness = np.column_stack([density.remoteness(points) + excess for density in self._densities])
        logs = np.full((len(points), len(self._labels.names)), -np.inf)
        logs[:, self._classes] = self._fits.logs(remoteness)

        best, cut = logs.max(axis=1), np.log(self.parameters.threshold)
        predicted = np.array(self._labels.names, object)[logs.argmax(axis=1)]
        answer = np.where(best < cut, NOVEL, predicted)
        shares = softmax(np.column_stack([logs, np.full(len(logs), cut)]), axis=1)[:, :-1]
        columns = {"log10_fit": best / np.log(10)}
        if len(self._labels.names) == 1:  # the only class is no guess, so the guess is whether a record belongs to it
            return Calls(answer, shares[:, 0], answer=answer, columns={"score": columns["log10_fit"], **columns})
        return Calls(predicted, shares.max(axis=1), softmax(logs, axis=1), answer, columns)

    def _place(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """Scores on the kept axes, and each record's squared distance from them."""
        points = features.components(self.view, self._axes)
        inside = features.places is not None
        squares = features.sample.squares(self.view)[features.places] if inside else features.products(self.view)[1]
        return points, np.maximum(squares * (1 - 1e-4) - (points**2).sum(axis=1), 0)  # less what rounding leaves

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"components": self._axes}

    def describe(self) -> str:
        spread = (
            "the square root of its shortfall in log density was compared with that of the class's own references, "
            "each left out in turn, with means and variances shrunk toward those of the other classes"
            if self.parameters.scoring == "guarded"
            else "its log density was compared with those of the class's own references, each left out in turn"
        )
        return (
            f"All records were reduced to {self._axes} principal components of {self.view.title}, and a Gaussian "
            "kernel density with a cross-validated bandwidth was fitted to each class. For each record and class, "
            f"{spread}. The highest normal CDF value won, and a record whose best was under "
            f"{self.parameters.threshold:g} was called novel."
        )

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        scored = predictions.dropna(subset="log10_fit")
        labelled, unfit = scored.given_label != "", scored.log10_fit < np.log10(self.parameters.threshold)
        return [
            _novel_records(scored[~labelled & (scored.label == NOVEL)]),
            self._fit_histogram(scored, np.select([labelled, unfit], ["labelled, held out", NOVEL], "assigned")),
            self._class_table(unfit[labelled].groupby(scored.given_label).mean()),
        ]

    def _fit_histogram(self, scored: pd.DataFrame, kinds: np.ndarray) -> Panel:
        table = pd.DataFrame({"log10 of best fit": scored.log10_fit.clip(_LOWEST_SHOWN).to_numpy(), "records": kinds})
        help = (
            f"Records below {np.log10(self.parameters.threshold):.3g} are novel. Those far to the left of every "
            f"held-out label are the surest. Fits under {_LOWEST_SHOWN} are drawn there."
        )
        chart = Chart("histogram", "log10 of best fit", colour="records")
        return Panel("fits", "evaluation", "How well records fit their best class", help, table, chart, False)

    def _class_table(self, unfit: pd.Series) -> Panel:
        table = pd.DataFrame({"group": np.array(self._labels.names)[self._classes]})
        table["references"] = self._labels.counts[self._classes]
        table["bandwidth"] = [density.bandwidth if len(density.own) else np.nan for density in self._densities]
        table["called novel when held out"] = table.group.map(unfit)
        help = "The last column is the share of false alarms: expect about as many of a class's unlabelled members."
        return Panel("densities", "evaluation", "Each class's density", help, table.round(4))


def _novel_records(novel: pd.DataFrame) -> Panel:
    table = novel.sort_values("log10_fit", kind="stable", ignore_index=True)[:_MOST_LISTED]
    table = table[["id", "description", "predicted_label", "log10_fit"]]
    help = (
        "These fit no labelled class, the worst fit first. Each may be a new kind, a mixture of known ones, or a "
        "partial or faulty record."
    )
    if len(novel) > len(table):
        help += f" These are the first {len(table):,} of {len(novel):,}."
    table = table.loc[:, ~table.isin(["", NOVEL]).all() | (table.columns == "id")]
    return Panel("novel", "shortlists", "Novel records", help, table.rename(columns={"predicted_label": "best class"}))


def _most_usual(left_out: np.ndarray, records: int, axes: int) -> float:
    """Well beyond the references' squared distances from the kept axes, which fit them better than new records."""
    low, high = np.quantile(left_out, [0.05, 0.95])
    if records - 1 <= axes:
        return np.inf
    return float(max(1.25 * high, high + 2 * (high - low)) * (records + 1) / (records - 1 - axes))


def _component_count(variances: np.ndarray, classes: int) -> int:
    """Enough to part the classes and one more, then on to the steepest drop in variance, if it is clear."""
    least = min(max(3, classes), len(variances))
    following = variances[least - 1 : least + 10]
    drops = following[:-1] / following[1:]
    return least + (int(drops.argmax()) if drops.max(initial=0) > _CLEAR_DROP else 0)
