"""Ordinary least squares, reported as R's summary(lm) does."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

from bioklust.inputs.dataset import Measurements
from bioklust.panels import Chart, KeyFigure, Panel, significant

_MOST_POINTS = 2000
_ALIASED = 1e-7  # R's tolerance


class LeastSquares:
    """A column that earlier ones already account for is left out, and named in `aliased`."""

    def __init__(self, design: Measurements, response: np.ndarray) -> None:
        names, matrix = np.array(["(Intercept)", *design.names], object), _with_intercept(design)
        # Columns of like size keep powers from spoiling the precision.
        self._sizes = np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
        matrix /= self._sizes
        self._kept = _independent(matrix)
        self.names, self.aliased = names[self._kept], np.delete(names, self._kept).tolist()
        orthogonal, self._triangle = np.linalg.qr(matrix[:, self._kept])
        self._weights = np.linalg.solve(self._triangle, response @ orthogonal)
        self._fitted = matrix[:, self._kept] @ self._weights
        self._residuals = response - self._fitted
        self._freedom = len(response) - len(self._kept)
        self._total = np.var(response) * len(response)

    def __call__(self, design: Measurements) -> np.ndarray:
        return (_with_intercept(design) / self._sizes)[:, self._kept] @ self._weights

    def key_figures(self) -> list[KeyFigure]:
        figures = self._figures()
        help = f"Adjusted R² {figures['Adjusted R²']:.2f}. On the rows it was fitted to, so it flatters"
        return [KeyFigure(title="Fitted R²", value=f"{figures['R²']:.2f}", help=help)]

    @np.errstate(all="ignore")  # a perfect fit has no error to divide by
    def _figures(self) -> dict[str, float]:
        terms, unexplained = len(self._kept) - 1, self._residuals @ self._residuals
        variance = unexplained / self._freedom
        f = (self._total - unexplained) / terms / variance if terms else np.nan
        return {
            "R²": 1 - unexplained / self._total,
            "Adjusted R²": 1 - variance / self._total * (len(self._residuals) - 1),
            "Residual standard error": np.sqrt(variance),
            "Residual degrees of freedom": self._freedom,
            "F statistic": f,
            "p value of F": fdtrc(terms, self._freedom, np.maximum(f, 0)),
            **dict(zip(_QUARTILES, np.quantile(self._residuals, np.linspace(0, 1, 5)), strict=True)),
        }

    @np.errstate(all="ignore")
    def panels(self) -> list[Panel]:
        figures, sizes = self._figures(), self._sizes[self._kept]
        estimates = self._weights / sizes
        errors = figures["Residual standard error"] * np.linalg.norm(np.linalg.inv(self._triangle), axis=1) / sizes
        margins = stdtrit(self._freedom, 0.975) * errors
        columns = {
            "estimate": significant(estimates, 10),
            "standard error": significant(errors, 10),
            "t value": significant(estimates / errors, 10),
            "p value": significant(2 * stdtr(self._freedom, -np.abs(estimates / errors)), 10),
            "95% from": significant(estimates - margins),
            "95% to": significant(estimates + margins),
        }
        meaning = (
            "The change in the response for one unit more of a term, the others held still. A level in brackets "
            "is compared with the first level. The p values assume independent rows and terms chosen before looking "
            "at the data."
        )
        summary = pd.DataFrame({"figure": list(figures), "value": significant(np.array(list(figures.values())), 10)})
        flattery = "These describe the rows that the model was fitted to. For new rows, go by the Evaluation tab."
        return [
            Panel("coefficients", "model", "Coefficients", meaning, pd.DataFrame({"term": self.names, **columns})),
            Panel("fit", "model", "Fit", flattery, summary),
            *residual_panels(self._fitted, self._residuals),
        ]


_QUARTILES = (
    "Lowest residual",
    "First quartile of residuals",
    "Median residual",
    "Third quartile of residuals",
    "Highest residual",
)


def residual_panels(fitted: np.ndarray, residuals: np.ndarray) -> list[Panel]:
    against = pd.DataFrame(
        {"fitted": significant(fitted[:_MOST_POINTS], 6), "residual": significant(residuals[:_MOST_POINTS], 6)}
    )
    shown = np.unique(np.linspace(0, len(residuals) - 1, _MOST_POINTS).round().astype(int))
    quantiles = pd.DataFrame(
        {
            "normal quantile": ndtri((shown + 0.5) / len(residuals)),
            "standardised residual": np.sort(residuals)[shown] / (residuals.std() or 1),
        }
    )
    even = "An even band about zero is good. A curve calls for another term, and a funnel for a transformed response."
    straight = "Points close to the diagonal mean bell-shaped errors, which p values rely on when rows are few."
    return [
        Panel(
            "residuals",
            "model",
            "Residuals against fitted values",
            even,
            against,
            Chart("scatter", "fitted", "residual"),
            False,
        ),
        Panel(
            "residual-quantiles",
            "model",
            "Residuals against a normal distribution",
            straight,
            quantiles.round(4),
            Chart("scatter", "normal quantile", "standardised residual", diagonal=True),
            show_table=False,
        ),
    ]


def _with_intercept(design: Measurements) -> np.ndarray:
    return np.column_stack([np.ones(len(design)), design.values])


def _independent(matrix: np.ndarray) -> np.ndarray:
    """The columns, of unit length, that add a direction to those before them."""
    triangle = np.asarray(np.linalg.qr(matrix, mode="r"))  # the same angles, in few rows
    basis, kept = np.zeros((len(triangle), 0)), []
    for place, column in enumerate(triangle.T):
        for _ in range(2):  # the second pass removes the rounding error of the first
            column = column - basis @ (column @ basis)
        if (size := np.linalg.norm(column)) > _ALIASED:
            basis = np.column_stack([basis, column / size])
            kept.append(place)
    return np.array(kept)
