"""From a table to a matrix with no gaps. All that it learns comes from the rows that it is fitted on."""

import numpy as np

from bioklust.inputs.dataset import Measurements, Scaling


class Filler:
    """Transforms the numbers, fills their gaps with medians, and gives a column of 0 and 1 to each level of a text."""

    def __init__(self, table: Measurements, scaling: Scaling) -> None:
        self._scaling = scaling
        self._numeric = np.flatnonzero([not levels for levels in table.levels])
        self._texts = [(place, levels) for place, levels in enumerate(table.levels) if levels]
        self.names = [table.names[place] for place in self._numeric]
        self.names += [f"{table.names[place]}: {level}" for place, levels in self._texts for level in levels]
        self._learned = self._numbers(table)
        self._medians: dict[int, float] = {}
        if scaling in ("log", "clr"):
            # A zero stands for less than could be detected: half the least that was.
            least = np.min(self._learned, axis=0, where=self._learned > 0, initial=np.inf)
            least = least.min(initial=np.inf) if scaling == "clr" else least
            self._floor = np.where(np.isfinite(least), least / 2, 1)
        self._commonest = [
            np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1).argmax()
            for codes in (table.values[:, place] for place, _ in self._texts)
        ]

    def __call__(self, table: Measurements) -> np.ndarray:
        values = self._numbers(table)
        if (gaps := np.isnan(values)).any():
            medians = np.zeros(values.shape[1])
            for column in np.flatnonzero(gaps.any(axis=0)):
                medians[column] = self._median(int(column))
            values = np.where(gaps, medians, values)
        if self._scaling == "root":
            values = np.sqrt(np.maximum(values, 0))
        elif self._scaling in ("log", "clr"):
            values = np.log(np.maximum(values, self._floor))
            values -= values.mean(axis=1, keepdims=True) if self._scaling == "clr" else 0
        dummies = [
            np.nan_to_num(table.values[:, [place]], nan=float(commonest)) == np.arange(len(levels))
            for (place, levels), commonest in zip(self._texts, self._commonest, strict=True)
        ]
        return np.hstack([values, *dummies]) if dummies else values

    def _numbers(self, table: Measurements) -> np.ndarray:
        return table.values[:, self._numeric] if self._texts else table.values

    def _median(self, column: int) -> float:
        if column not in self._medians:
            values = self._learned[:, column][~np.isnan(self._learned[:, column])]
            self._medians[column] = float(np.median(values)) if len(values) else 0.0
        return self._medians[column]


class Scaler:
    """The table's own scaling, about the mean of the rows that it is fitted on. Those rows are `own`."""

    def __init__(self, table: Measurements) -> None:
        self._filler = Filler(table, table.scaling)
        self.names = self._filler.names
        values = self._filler(table)
        self._means = values.mean(axis=0, dtype=float).astype(values.dtype)
        values = values - self._means
        deviations = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
        varies = deviations > 1e-12 * np.abs(self._means)
        overall = float(np.sqrt(np.mean(deviations[varies] ** 2))) if varies.any() else 1.0
        if table.scaling == "standard":
            # A rare level of a text would be blown up, so each is scaled as an even split would be.
            deviations[sum(not levels for levels in table.levels) :] = 0.5
        else:  # units are kept, unless squares of them would not fit in single precision
            deviations[:] = 1 if 1e-3 < overall < 1e6 else overall
        self.factors = np.divide(1, deviations, out=np.zeros_like(deviations), where=varies)
        values *= self.factors
        self.own = values.astype(np.float32, copy=False)

    def __call__(self, table: Measurements) -> np.ndarray:
        return ((self._filler(table) - self._means) * self.factors).clip(-1e12, 1e12).astype(np.float32, copy=False)


class TableProducts:
    """Centred dot products of any rows with a fixed set of them."""

    def __init__(self, scaler: Scaler) -> None:
        self._fixed = scaler.own
        self.own = self.of(self._fixed)

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return rows @ self._fixed.T, np.einsum("ij,ij->i", rows, rows)
