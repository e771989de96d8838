"""What classifiers and regressions share: named columns, tuning inside the training rows, and important features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field

from bioklust.features.kmer_columns import USUAL_K
from bioklust.features.labels import Labels, rare_first
from bioklust.features.sample import Features
from bioklust.features.views import general_view
from bioklust.inputs.dataset import Measurements, Records
from bioklust.inputs.options import FOR_SEQUENCES
from bioklust.inputs.scalings import SCALINGS
from bioklust.methods.base import Method, Parameters
from bioklust.methods.parts.training import Training, most_telling
from bioklust.panels import Chart, Panel, significant

Model = Callable[[np.ndarray], np.ndarray]

_MOST_CELLS = 20_000_000
_SHOWN = 20
_SHUFFLED_COLUMNS = 40
_SHUFFLED_ROWS = 150


@dataclass
class Linear:
    weights: np.ndarray  # (columns, classes), or (columns,) for a response
    intercept: np.ndarray | float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.intercept


class ColumnParameters(Parameters):
    k: int | None = Field(
        None,
        ge=1,
        title="k-mer length",
        description="Each word of this length is a feature. Left empty, it is 6 for nucleotides and 3 for proteins.",
        json_schema_extra=FOR_SEQUENCES,
    )


S = TypeVar("S", bound=ColumnParameters)


class Supervised(Method[S]):
    """A subclass gives `train`, and the `options` to try."""

    refits = 3
    # The values tried for each parameter that is left empty. The first is used if there are too few labels to tell.
    options: ClassVar[dict[str, list[Any]]] = {}
    most_rows: ClassVar[int] = 20_000
    # On how many principal axes a wide table is learned. With none, the model needs the columns themselves.
    most_axes: ClassVar[int] = 0

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[S]) -> list[Model]:
        """A model for each of the settings. It returns the response, or a score for each class."""
        raise NotImplementedError

    def loss(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        raise NotImplementedError

    @classmethod
    def shortest(cls, parameters: S, records: Records) -> int:
        return parameters.k or super().shortest(parameters, records)

    def fit(self, features: Features, labels: Labels) -> None:
        rows = self.begin(features, labels)
        self.learn(Training(features.columns(self.parameters.k, rows), labels.take(rows), self.seed))

    def begin(self, features: Features, labels: Labels) -> np.ndarray:
        """The rows to learn from."""
        self.view, self._records = general_view(features.sample.records), features.sample.records
        width = len(features.columns(self.parameters.k, labels.known[:1]).names)
        rows = rare_first(labels.codes)[: min(self.most_rows, max(2500, _MOST_CELLS // width))]
        if len(rows) < len(labels.known):
            self.notices.append(
                f"To bound the time, {self.name} learned from a random {len(rows):,} of the "
                f"{len(labels.known):,} labels."
            )
        return rows

    def learn(self, training: Training) -> None:
        self.training = training
        self._axes = training.axes[:, : self.most_axes] if self.most_axes and training.axes is not None else None
        x = training.x if self._axes is None else training.x @ self._axes
        empty = {name: values for name, values in self.options.items() if getattr(self.parameters, name) is None}
        settings = [
            self.parameters.model_copy(update=dict(zip(empty, values, strict=True)))
            for values in product(*empty.values())
        ]
        self._tried, self.left_out, best = settings, None, 0
        if folds := self.folds(settings):
            rows = np.arange(len(x))
            parts = [[model(x[fold]) for model in self._models(x, np.delete(rows, fold), settings)] for fold in folds]
            outputs = [np.concatenate(each) for each in zip(*parts, strict=True)]
            self._losses = [self.loss(each, training.targets[np.concatenate(folds)]) for each in outputs]
            best = int(np.argmin(self._losses))
            self.left_out = outputs[best]
        self.chosen = settings[best]
        (self.model,) = self._models(x, np.arange(len(x)), [self.chosen])
        if self._axes is not None and isinstance(self.model, Linear):  # then no later row need be rotated
            self.model, self._axes = Linear(self._axes @ self.model.weights, self.model.intercept), None

    def folds(self, settings: list[S]) -> list[np.ndarray]:
        return self.training.folds if len(settings) > 1 else []

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """For rows that are scaled as the training rows are."""
        return self.model(x if self._axes is None else x @ self._axes)

    def scaled(self, features: Features) -> np.ndarray:
        return self.training.scale(features.columns(self.parameters.k))

    def resolved(self) -> dict[str, Any]:
        return self.chosen.model_dump()

    def describe(self) -> str:
        records = self._records
        if isinstance(records, Measurements):
            features = f"{len(records.names):,} features ({SCALINGS[records.scaling]})"
        else:
            features = f"the square-rooted frequencies of their {self.parameters.k or USUAL_K[records.alphabet]}-mers"
        values = ", ".join(f"{name} {getattr(self.chosen, name)}" for name in self.options)
        tuned = ", chosen by cross-validation" * (len(self._tried) > 1 and self.left_out is not None)
        return (
            f"Records were described by {features}, and a model was fitted: "
            f"{self.title}{f' ({values}{tuned})' * bool(values)}."
        )

    def importances(self) -> tuple[pd.DataFrame, str]:
        """A row for each feature, the first column being its importance, and what that means."""
        if isinstance(self.model, Linear):
            meaning = (
                "Importance is the size of the feature's weight in the model, for a step of one standard deviation."
            )
            return self.weight_table((self.model.weights.T * self.training.x.std(axis=0)).T), meaning
        x, rng = self.training.x[:_SHUFFLED_ROWS].copy(), np.random.default_rng(self.seed)
        before, changes = self.outputs(x), np.zeros(x.shape[1])
        for column in most_telling(self.training.x, self.training.targets, _SHUFFLED_COLUMNS):
            own, x[:, column] = x[:, column].copy(), rng.permutation(x[:, column])
            changes[column], x[:, column] = np.abs(self.outputs(x) - before).mean(), own
        meaning = "Importance is how far the model's output moves when the feature's values are shuffled."
        return pd.DataFrame({"importance": changes}), meaning

    def weight_table(self, weights: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"importance": np.abs(weights), "effect": np.where(weights > 0, "raises", "lowers")})

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        panels = importance_panels(self.training.names, *self.importances())
        if len(self._tried) > 1 and self.left_out is not None:
            table = pd.DataFrame([each.model_dump(include=set(self.options)) for each in self._tried])
            table = table.assign(error=significant(np.array(self._losses))).sort_values(
                "error", kind="stable", ignore_index=True
            )
            help = (
                "The first row was used: it had the least error in a cross-validation that each fold "
                "repeated by itself."
            )
            panels.append(Panel("tuning", "search", "Settings tried", help, table))
        return panels

    def _models(self, x: np.ndarray, rows: np.ndarray, settings: list[S]) -> list[Model]:
        import sklearn
        from sklearn.exceptions import ConvergenceWarning

        rows = rows[: self.most_rows]
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # steps are bounded, and the held-out error tells
            warnings.filterwarnings("ignore", "The number of unique classes")
            return self.models(x[rows], self.training.targets[rows], settings)

    def models(self, x: np.ndarray, targets: np.ndarray, settings: list[S]) -> list[Model]:
        return self.train(x, targets, settings)


def importance_panels(names: list[str], table: pd.DataFrame, meaning: str) -> list[Panel]:
    table = table.set_axis(pd.Index(names, name="feature")).reset_index()
    table = table[table.importance > 0].nlargest(_SHOWN, "importance").reset_index(drop=True)
    if table.empty:
        return []
    table["importance"] = significant(table.importance.to_numpy(), 3)
    help = f"{meaning} Features that go together share their importance, and none of this shows a cause."
    chart = Chart("bar", "importance", "feature", *table.columns[2:3])
    return [Panel("important-features", "model", "Important features", help, table, chart, show_table=False)]
