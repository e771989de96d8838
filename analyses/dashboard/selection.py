"""What the user has picked. The browser sends outlines and words, never rows, so a request stays small at any size."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from analyses.bundles import load_result
from analyses.models import Analysis
from bioklust.errors import ParameterError
from bioklust.report.columns import numbers, record_table
from bioklust.report.map_view import MapView, drawing

TEXT_TESTS: dict[str, Callable[[pd.Index, str], Any]] = {
    "contains": lambda cells, text: cells.str.contains(text, regex=False),
    "equals": lambda cells, text: cells == text,
    "notEqual": lambda cells, text: cells != text,
    "blank": lambda cells, text: cells == "",
    "notBlank": lambda cells, text: cells != "",
}
NUMBER_TESTS = {"greaterThanOrEqual": np.greater_equal, "lessThanOrEqual": np.less_equal}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Outline(Frozen):
    """A lasso or a box, in the view where it was drawn."""

    view: MapView
    corners: tuple[tuple[float, float], ...] = Field(min_length=3)
    hidden: tuple[str, ...] = ()  # series that were switched off in the legend


class TextFilter(Frozen):
    column: NonNegativeInt
    type: Literal["contains", "equals", "notEqual", "blank", "notBlank"]
    filter: str = ""


class NumberFilter(Frozen):
    column: NonNegativeInt
    type: Literal["greaterThanOrEqual", "lessThanOrEqual"]
    filter: float


class Selection(Frozen):
    outlines: tuple[Outline, ...] = ()
    search: str = ""
    filters: tuple[TextFilter | NumberFilter, ...] = ()
    ticked: tuple[NonNegativeInt, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.outlines or self.search.strip() or self.filters or self.ticked)

    def listed(self, analysis: Analysis) -> np.ndarray:
        """Whether each record is in the table: inside an outline, and matching the search and the filters."""
        listed: np.ndarray = np.ones(len(load_result(analysis).predictions), bool)
        if self.outlines:
            listed &= np.any([_inside(analysis, outline) for outline in self.outlines], axis=0)
        for word in self.search.casefold().split():
            listed &= _mentioning(analysis, word)
        for test in self.filters:
            listed &= _passing(analysis, test)
        return listed

    def chosen(self, analysis: Analysis) -> np.ndarray:
        """Whether each record is one to download or label: those ticked or, with no ticks, all that are listed."""
        listed = self.listed(analysis)
        return np.isin(np.arange(len(listed)), self.ticked) if self.ticked else listed


# The map, the table and each further page of it all ask the same thing, and a finished analysis does not change.
@lru_cache(32)
def _inside(analysis: Analysis, outline: Outline) -> np.ndarray:
    result = load_result(analysis)
    outline.view.check(result)
    x, y = np.ascontiguousarray(outline.view.coordinates(result).T[:2])
    corners = np.array(outline.corners)
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    near = near[np.argsort(y[near])]
    heights = y[near].astype(float)
    inside = np.zeros(len(x), bool)
    # A point is inside if an odd number of edges pass to its right. Each edge meets only the points level with it.
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        level = near[slice(*np.searchsorted(heights, sorted([y0, y1])))]
        inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0 or 1)
    for series in drawing(result, outline.view).series if outline.hidden else []:
        if series.name in outline.hidden:
            inside[series.rows] = False
    return inside


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each record's place among a column's distinct cells, and those as text without case."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    return codes, cells.astype(str).fillna("").str.casefold()


@lru_cache(32)
def _mentioning(analysis: Analysis, word: str) -> np.ndarray:
    table = record_table(load_result(analysis))
    columns = [distinct_cells(column) for _, column in table.select_dtypes(exclude="number").items()]
    return np.any([TEXT_TESTS["contains"](cells, word)[codes] for codes, cells in columns], axis=0)


@lru_cache(32)
def _passing(analysis: Analysis, test: TextFilter | NumberFilter) -> np.ndarray:
    result = load_result(analysis)
    column = column_at(record_table(result), test.column)
    if isinstance(test, TextFilter):
        codes, cells = distinct_cells(column)
        return TEXT_TESTS[test.type](cells, test.filter.strip().casefold())[codes]
    values = numbers(result, str(column.name))
    return np.zeros(len(column), bool) if values is None else NUMBER_TESTS[test.type](values, test.filter)


def column_at(table: pd.DataFrame, place: int) -> pd.Series:
    if place >= table.shape[1]:
        raise ParameterError("The table has no such column. Reload the page.")
    return table.iloc[:, place]
