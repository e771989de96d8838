"""Which scaling suits a table. It is told from the kind of values, never from the labels."""

from dataclasses import replace
from typing import Literal

import numpy as np

from bioklust.errors import ParameterError
from bioklust.inputs.dataset import Measurements, Scaling
from bioklust.inputs.wording import some

SCALINGS = {
    "standard": "each scaled to unit variance",
    "none": "on their own scale",
    "root": "as square roots",
    "log": "as logarithms",
    "clr": "as centred log-ratios",
}
# With fewer columns than this, a likeness between them may be chance, and they are taken to have different units.
_LEAST_ALIKE = 10
_ROWS_JUDGED = 2000


def with_scaling(table: Measurements, asked: Scaling | Literal["auto"], name: str) -> Measurements:
    numeric = np.array([not levels for levels in table.levels])
    if asked == "auto":
        # The rows with the least hashes are a random draw that the order of the file cannot change.
        rows = np.argsort(table.hashes())[:_ROWS_JUDGED] if len(table) > _ROWS_JUDGED else slice(None)
        return replace(table, scaling=_suited(table.values[rows][:, numeric]), is_default=True)
    if asked in ("root", "log", "clr") and (negative := (table.values < 0).any(axis=0)).any():
        names = [table.names[place] for place in np.flatnonzero(negative)]
        raise ParameterError(
            f"Scaling by {asked} needs values of zero or more, but {name} has negative ones in {some(names)}. "
            "Choose another scaling, or leave those columns out."
        )
    if asked == "clr" and numeric.sum() < 2:
        raise ParameterError("Centred log-ratios need at least two columns of numbers. Choose another scaling.")
    return replace(table, scaling=asked, is_default=False)


def _suited(values: np.ndarray) -> Scaling:
    values = np.nan_to_num(values)
    if values.shape[1] < _LEAST_ALIKE or (values < 0).any():
        return "standard"
    if np.isin(values, (0, 1, 2)).all():  # genotypes, or presence: scaling would inflate the rarest
        return "none"
    totals = values.sum(axis=1)
    if any(0.2 * whole < np.median(totals) and totals.max() < 1.01 * whole for whole in (1, 100)) and _is_skewed(
        values
    ):
        return "root"  # shares of a whole, which Euclidean distance then compares as Hellinger's does
    return "log" if not (values % 1).any() and _is_skewed(values) and values.max() > 100 else "standard"


def _is_skewed(values: np.ndarray) -> bool:
    """Whether most columns have a long upper tail, as abundances and read counts do."""
    deviations = values - values.mean(axis=0)
    squares = deviations * deviations
    return bool(np.mean((squares * deviations).mean(axis=0) > squares.mean(axis=0) ** 1.5) > 0.5)
