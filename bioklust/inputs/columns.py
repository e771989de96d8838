"""Grids of text -> their columns, joined end to end and read as numbers."""

from itertools import islice

import numpy as np

from bioklust.inputs.grid import Grid
from bioklust.inputs.numbers import Column, decimal_mark, numbers
from bioklust.inputs.options import AmbiguousInput, ReadOptions, how_to_set
from bioklust.inputs.wording import shorten

_CELLS_JUDGED = 200_000
_CELLS_AT_ONCE = 200_000


def read_columns(grids: list[Grid], options: ReadOptions) -> dict[str, Column]:
    """A column that one of the grids lacks is empty there."""
    parts: dict[str, list[tuple[np.ndarray, ...]]] = {title: [] for grid in grids for title in grid.headings}
    for grid in grids:
        values, is_word = _numbers_by_column(grid.cells, _decimal_mark(grid, options))
        own = dict(zip(grid.headings, zip(grid.cells.T, values, is_word, strict=True), strict=True))
        size = len(grid.cells)
        empty = np.full(size, "", object), np.full(size, np.nan), np.zeros(size, bool)
        for title, pieces in parts.items():
            pieces.append(own.get(title, empty))
    return {
        title: Column(title, *(map(np.concatenate, zip(*pieces, strict=True)) if len(pieces) > 1 else pieces[0]))
        for title, pieces in parts.items()
    }


def _numbers_by_column(cells: np.ndarray, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """Read along the rows, as the texts lie in memory, which is several times faster than down the columns."""
    rows, width = cells.shape
    values, is_word = np.empty((width, rows)), np.empty((width, rows), bool)
    step = _CELLS_AT_ONCE // width + 1
    for first in range(0, rows, step):
        part = slice(first, first + step)
        values[:, part], is_word[:, part] = (each.reshape(-1, width).T for each in numbers(cells[part].ravel(), mark))
    return values, is_word


def _decimal_mark(grid: Grid, options: ReadOptions) -> str:
    if options.decimal_mark != "auto":
        return "," if options.decimal_mark == "comma" else "."
    if not any("," in "".join(row.tolist()) for row in grid.cells):
        return "."
    with_commas = (cell for column in grid.cells.T if "," in "".join(column) for cell in column)
    judged = list(islice(with_commas, _CELLS_JUDGED))
    if mark := decimal_mark(judged) or decimal_mark([*judged, *grid.cells[:100].flat[:_CELLS_JUDGED]]):
        return mark
    if grid.separator in (";", ","):  # a spreadsheet separates by semicolons where the comma is its decimal mark
        return "," if grid.separator == ";" else "."
    example = shorten(next(cell for cell in judged if "," in cell))
    raise AmbiguousInput(
        f'In {grid.name}, the comma of "{example}" may be a decimal mark, or may group thousands. Say which is the '
        f"decimal mark with {how_to_set('decimal_mark', 'comma')}, or set it to point.",
        "decimal_mark",
        ["comma", "point"],
    )
