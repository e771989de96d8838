"""A linear model: least squares, or ridge regression where there are too many terms for that."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit, logit

from bioklust.errors import InputError, ParameterError
from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.inputs.dataset import Dataset, Measurements
from bioklust.inputs.measurements import with_features
from bioklust.inputs.options import FOR_TABLES
from bioklust.inputs.wording import counted, shorten, some
from bioklust.methods.base import Calls
from bioklust.methods.parts.least_squares import LeastSquares, residual_panels
from bioklust.methods.parts.regressor import Regressor, calls_of
from bioklust.methods.parts.supervised import ColumnParameters, Linear, Model
from bioklust.methods.parts.terms import SYNTAX, Design, Factor, Term, parse_terms
from bioklust.methods.parts.training import Training, total_variance
from bioklust.panels import Panel

_RESPONSES = {
    "as-is": (np.asarray, np.asarray),
    "log": (np.log, lambda logs: np.exp(np.minimum(logs, 300))),
    "logit": (logit, expit),
}
_FEW_TERMS = 20
_MOST_PLAIN_TERMS = 500


class LinearRegressionParameters(ColumnParameters):
    terms: str = Field(
        "",
        max_length=20_000,
        title="Terms",
        description=f"Such as ph + ph^2 + site. {SYNTAX} Left empty, each feature is a term.",
        json_schema_extra=FOR_TABLES,
    )
    response: Literal["as-is", "log", "logit"] = Field(
        "as-is",
        title="Scale of the response",
        description="log suits positive amounts, and logit shares between 0 and 1. Predictions are turned back.",
    )
    penalty: float | None = Field(
        None,
        ge=0,
        title="Ridge penalty",
        description="Shrinks the coefficients, which then have no p values. Left empty, there is one only if the "
        "terms are too many.",
    )


class LinearRegression(Regressor[LinearRegressionParameters]):
    name = "linear-regression"
    title = "Linear regression"
    summary = "Predicts a number as a weighted sum of terms, and tells how large and how sure each effect is."
    citation = (
        "Hoerl and Kennard (1970) Ridge regression: biased estimation for nonorthogonal problems. "
        "Technometrics 12:55-67."
    )
    order = 29
    Parameters = LinearRegressionParameters
    options = {"penalty": [0.1, 0.001, 0.01, 1.0, 10.0, 100.0, 1000.0]}
    most_axes = 1200

    @classmethod
    def select(cls, parameters: LinearRegressionParameters, dataset: Dataset) -> Dataset:
        if not parameters.terms.strip() or not isinstance(table := dataset.records, Measurements):
            return dataset
        response, tilde, text = (part.strip() for part in parameters.terms.rpartition("~"))
        if tilde and response and f'"{response}"' not in dataset.matching:
            raise ParameterError(
                f'The response is the label column, not "{shorten(response)}". Leave out the ~ and what precedes it.'
            )
        terms = parse_terms(text, [*table.names, *dataset.metadata], table.names)
        used = list(dict.fromkeys(factor.column for term in terms for factor in term))
        if not table.is_default and table.scaling == "clr":  # a log-ratio is relative to all the parts
            used = list(dict.fromkeys([*table.names, *used]))
        return with_features(dataset, used)

    def fit(self, features: Features, labels: Labels) -> None:
        assert labels.values is not None
        labels = replace(labels, values=self._transformed(labels.values))
        self._design: Design | None = None
        rows, table = self.begin(features, labels), features.columns(self.parameters.k, labels.known[:1])
        if isinstance(features.records, Measurements):
            text = self.parameters.terms.rpartition("~")[2].strip()
            each_alone: list[Term] = [(Factor(name),) for name in table.names]
            terms = parse_terms(text, table.names, table.names) if text else each_alone
            if text or any(table.levels) or len(table.names) < len(labels.codes):  # else ridge fills the gaps itself
                self._design = Design(features.columns(None, labels.known), terms)
        width = len(self._columns(features, labels.known[:1]).names)
        # Held-out rows count, so that every fold tests the kind of model that is reported.
        total = len(labels.known) + int(labels.hidden.sum())
        self._plain: LeastSquares | None = None
        reason = self._why_ridge(width, total)
        if reason or self.parameters.penalty:
            self.parameters = self.parameters.model_copy(update={"penalty": self.parameters.penalty or None})
            self.learn(Training(self._columns(features, rows), labels.take(rows), self.seed))
            if reason:
                self.notices.append(
                    f"There are {reason}, so the model was regularised by a ridge penalty. It has no p values."
                )
        else:
            self._fit_plainly(self._columns(features, labels.known), labels.take(labels.known))

    def train(self, x: np.ndarray, targets: np.ndarray, settings: list[LinearRegressionParameters]) -> list[Model]:
        means = x.mean(axis=0)
        centred = (x - means).astype(float)
        values, vectors = np.linalg.eigh(centred.T @ centred)
        along = (targets - targets.mean()) @ centred @ vectors
        weights = [vectors @ (along / (values + (each.penalty or 1) * total_variance(x))) for each in settings]
        return [Linear(each, targets.mean() - means @ each) for each in weights]

    def predict(self, features: Features) -> Calls:
        design = self._columns(features)
        values = self._plain(design) if self._plain else self.outputs(self.training.scale(design))
        return calls_of(_RESPONSES[self.parameters.response][1](values))

    def describe(self) -> str:
        scale = "" if self.parameters.response == "as-is" else f"{self.parameters.response} of the "
        if not self._plain:
            return f"{super().describe()} The {scale}response was fitted with a ridge penalty."
        return (
            f"The {scale}response was fitted by ordinary least squares on "
            f"{some(self._plain.names[1:].tolist(), 12) or 'no term'}."
        )

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        if self._plain:
            return self._plain.panels()
        fitted = self.outputs(self.training.x)
        return super().panels(predictions) + residual_panels(fitted, self.training.targets - fitted)

    def _why_ridge(self, width: int, rows: int) -> str:
        if width + 1 >= rows:
            return (
                f"more features than rows ({width:,} and an intercept, for {rows:,})"
                if width >= rows
                else "as many coefficients as rows"
            )
        if self.parameters.penalty is not None or (self.parameters.terms and width <= _MOST_PLAIN_TERMS):
            return ""
        too_many = width > min(_MOST_PLAIN_TERMS, max(rows / 2, _FEW_TERMS))
        return f"many features for the rows ({width:,} for {rows:,}; a penalty of 0 forces least squares)" * too_many

    def _columns(self, features: Features, rows: np.ndarray | None = None) -> Measurements:
        table = features.columns(self.parameters.k, rows)
        return self._design(table) if self._design else table

    def _fit_plainly(self, design: Measurements, labels: Labels) -> None:
        assert labels.values is not None
        self.notices, self.chosen = [], self.parameters  # every row is used
        self._plain = LeastSquares(design, labels.values)
        if np.ptp(labels.values) and len(self._plain.names) < len(design):
            self.key_figures = self._plain.key_figures()
        if aliased := self._plain.aliased:
            self.notices.append(f"Terms that are constant, or follow from the others, were left out: {some(aliased)}.")
        if 3 * len(self._plain.names) > len(design) > 10:
            self.notices.append(
                f"{counted(len(self._plain.names) - 1, 'term')} are many for {len(design):,} rows, so the fit is "
                "partly noise. "
                "Name fewer terms, or set a ridge penalty such as 0.1."
            )

    def _transformed(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            transformed = _RESPONSES[self.parameters.response][0](values)
        if len(outside := values[~np.isnan(values) & ~np.isfinite(transformed)]):
            allowed = "above 0" if self.parameters.response == "log" else "strictly between 0 and 1"
            raise InputError(
                f"The {self.parameters.response} needs a response {allowed}, but one is {outside[0]:g}. Use "
                "it as it is."
            )
        return transformed
