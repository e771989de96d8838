"""How any stage describes a finding, so that the dashboard and report can show it without knowing its origin."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

# In the order shown. "shortlists" stand above the map and "map" beside it; each other section is a tab.
Section = Literal["shortlists", "map", "evaluation", "groups", "markers", "model", "search"]


class KeyFigure(BaseModel):
    title: str
    value: str
    help: str = ""


@dataclass(frozen=True)
class Chart:
    """A figure over a panel's table. Fields name columns, and column names are the axis titles.

    bar, line, scatter: `y` against `x`, a series for each value of `colour`.
    histogram: the distribution of `x`, a series for each value of `colour`.
    heatmap: the table is a matrix whose first column holds the row names; `x`, `y` and `colour` are only titles.
    sunburst: `x` holds lineages joined by ";" and `y` their counts.
    """

    kind: Literal["bar", "line", "scatter", "histogram", "heatmap", "sunburst"]
    x: str
    y: str = ""
    colour: str = ""
    diagonal: bool = False  # draw y = x


@dataclass
class Panel:
    """A table, perhaps with a chart. A column named `id` holds record ids, and one named `group` holds labels."""

    name: str  # a slug, distinct within a result: the bundle holds tables/<name>.csv
    section: Section
    title: str
    help: str  # a line on how to read it
    table: pd.DataFrame
    chart: Chart | None = None
    show_table: bool = True  # False where the table is only the chart's data
    download: str = ""  # a file name (.tsv or .csv): the table is then offered as that file, and not shown
    covers_queries: bool = False  # a chart of counts or a .tsv of rows, which can be added up from blocks of queries

    @property
    def file_name(self) -> str:
        return self.download or f"{self.name}.csv"


@dataclass
class Map:
    """An ordination of every record."""

    name: str
    title: str
    coordinates: np.ndarray  # (records, axes), at least two axes; NaN for a record that could not be placed
    axes: list[str]  # short names, such as "PC1"
    explained: list[float] | None = None  # share of the variation, 0 to 1, on each axis, where that has a meaning
    help: str = ""
    opens_in_3d: bool = False
    panels: list[Panel] = field(default_factory=list)
    rule: dict[str, np.ndarray] = field(default_factory=dict)  # what its kind needs to place new records on it
    backdrop: np.ndarray | None = None  # (points, axes): where an earlier analysis's records lie, behind new ones

    def axis_title(self, axis: int) -> str:
        return f"{self.axes[axis]} ({self.explained[axis]:.1%})" if self.explained else self.axes[axis]


def significant(values: np.ndarray, digits: int = 4) -> np.ndarray:
    """Rounded for a table, whatever their scale."""
    return np.array([float(f"{value:.{digits}g}") for value in values])
