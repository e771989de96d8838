"""Ordinary least squares, reported as R's summary(lm) does."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bioklust.inputs.dataset import Measurements
from bioklust.panels import Chart, KeyFigure, Panel, significant

_MOST_POINTS = 2000
_ALIASED = 1e-7  # R's tolerance


class LeastSquares:
    """A column that earlier ones already account for is left out, and named in `aliased`."""

    def __init__(self, design: Measurements, response: np.ndarray) -> None:
        from statsmodels.regression.linear_model import OLS

        names, matrix = np.array(["(Intercept)", *design.names], object), _with_intercept(design)
        # Columns of like size keep powers from spoiling the precision.
        self._sizes = np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
        matrix /= self._sizes
        self._kept = _independent(matrix)
        self.names, self.aliased = names[self._kept], np.delete(names, self._kept).tolist()
        self.fit = OLS(response, matrix[:, self._kept], hasconst=True).fit(method="qr")

    def __call__(self, design: Measurements) -> np.ndarray:
        return (_with_intercept(design) / self._sizes)[:, self._kept] @ self.fit.params

    def key_figures(self) -> list[KeyFigure]:
        help = f"Adjusted R² {self.fit.rsquared_adj:.2f}. On the rows it was fitted to, so it flatters"
        return [KeyFigure(title="Fitted R²", value=f"{self.fit.rsquared:.2f}", help=help)]

    def panels(self) -> list[Panel]:
        fit, sizes = self.fit, self._sizes[self._kept]
        with np.errstate(all="ignore"):  # a perfect fit has no error to divide by
            low, high = fit.conf_int().T / sizes
            columns = {
                "estimate": significant(fit.params / sizes, 10),
                "standard error": significant(fit.bse / sizes, 10),
                "t value": significant(fit.tvalues, 10),
                "p value": significant(fit.pvalues, 10),
                "95% from": significant(low),
                "95% to": significant(high),
            }
            figures = {
                "R²": fit.rsquared,
                "Adjusted R²": fit.rsquared_adj,
                "Residual standard error": np.sqrt(fit.scale),
                "Residual degrees of freedom": fit.df_resid,
                "F statistic": fit.fvalue,
                "p value of F": fit.f_pvalue,
                **dict(zip(_QUARTILES, np.quantile(fit.resid, np.linspace(0, 1, 5)), strict=True)),
            }
        meaning = (
            "The change in the response for one unit more of a term, the others held still. A level in brackets "
            "is compared "
            "with the first level. The p values assume independent rows and terms chosen before looking at the data."
        )
        summary = pd.DataFrame({"figure": list(figures), "value": significant(np.array(list(figures.values())), 10)})
        flattery = "These describe the rows that the model was fitted to. For new rows, go by the Evaluation tab."
        return [
            Panel("coefficients", "model", "Coefficients", meaning, pd.DataFrame({"term": self.names, **columns})),
            Panel("fit", "model", "Fit", flattery, summary),
            *residual_panels(fit.fittedvalues, fit.resid),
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
