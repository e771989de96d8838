"""A table of measurements as a rectangle of text cells, with a record in each row."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bioklust.errors import InputError
from bioklust.inputs.collect import distinct
from bioklust.inputs.files import Input
from bioklust.inputs.layout import ID_HEADING, LABEL_HEADING, TITLE_ROWS, column, is_counter
from bioklust.inputs.numbers import MISSING, number
from bioklust.inputs.options import ReadOptions
from bioklust.inputs.separators import Rows
from bioklust.inputs.table import Table, cell_text, read_table
from bioklust.inputs.wording import some

_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_COLUMNS_JUDGED = 200


@dataclass
class Grid:
    name: str
    headings: list[str]  # distinct; empty text for a first column that has none
    cells: np.ndarray  # (records, columns) of str
    lines: np.ndarray  # the row of the file that each record is in, or its column if the table was turned
    turned: bool = False
    separator: str = ""
    notices: list[str] = field(default_factory=list)

    def place(self, record: int, heading: str) -> str:
        across, down = ("column", "row") if self.turned else ("row", "column")
        return f'{across} {self.lines[record]:,}, {down} "{heading}" of {self.name}'


def read_grid(given: Input | pd.DataFrame, options: ReadOptions) -> Grid:
    table = read_table(given, _numeric_cells) if isinstance(given, Input) else _of_frame(given)
    lines = [line for line, row in enumerate(table.rows) if row and not row[0].startswith(("#q2:", "```"))]
    if not lines:
        raise InputError(f"{table.name} is empty. Fill it in, or leave it out.")
    widest = max(len(table.rows[line]) for line in lines[:TITLE_ROWS])
    is_title = [_is_title(table.rows[line], widest) for line in lines[:TITLE_ROWS]]
    lines = lines[is_title.index(False) if False in is_title else 0 :]
    rows, notices = [table.rows[line] for line in lines], list(table.notices)
    told = options.first_row if isinstance(given, Input) else "heading"
    if _is_heading(rows) if told == "auto" else told == "heading":
        heading, rows, lines = rows[0], rows[1:], lines[1:]
    else:
        heading = [f"column {place + 1}" for place in range(max(map(len, rows)))]
        notices.append(f"{table.name} has no row of headings, so its columns were named by their position.")
    if len(rows) > 2 and _is_units(rows[0], rows[1]):
        notices.append(f"Row {lines[0] + 1:,} of {table.name} was taken for units, and left out.")
        rows, lines = rows[1:], lines[1:]
    if len(rows) > 2 and _is_summary(rows[-1]):
        notices.append(f"Row {lines[-1] + 1:,} of {table.name} was taken for totals, and left out.")
        rows, lines = rows[:-1], lines[:-1]
    if not rows:
        raise InputError(f"{table.name} has headings but no rows. Add the data below them.")

    heading = _full_heading(heading, rows, lines, table)
    cells = np.full((len(rows), len(heading)), "", object)
    for place, row in enumerate(rows):
        cells[place, : len(row)] = row
    grid = Grid(table.name, heading, cells, np.array(lines) + 1, False, table.separator, notices)
    grid = _turned(grid) if options.samples_in == "columns" else grid
    return _named(grid)


def _of_frame(frame: pd.DataFrame) -> Table:
    frame = frame if isinstance(frame.index, pd.RangeIndex) else frame.reset_index(names=frame.index.name or "")
    if frame.empty:
        raise InputError("The table given is empty.")
    rows = [frame.columns, *frame.itertuples(index=False, name=None)]
    return Table("the table given", [list(map(cell_text, row)) for row in rows])


def _is_number(cell: str) -> bool:
    return not np.isnan(number(cell, "," if "," in cell and "." not in cell else "."))


def _numeric_cells(rows: Rows) -> int:
    """Rates a sheet or a separator. One that splits decimal commas leaves the heading with too few cells."""
    rows = [row for row in rows if row][:20]
    if not rows or sum(len(row) >= len(rows[-1]) - 1 for row in rows) < len(rows) / 2:
        return 0
    cells = [cell for row in rows for cell in row[:_COLUMNS_JUDGED]]
    return 0 if any(";" in cell or "\t" in cell for cell in cells) else sum(map(_is_number, cells))


def _is_title(row: list[str], widest: int) -> bool:
    filled = len(row) - row.count("")
    return (row[0].startswith(("# ", "##")) and len(row) < widest) or (filled == 1 < widest and bool(row[0]))


def _is_units(row: list[str], following: list[str]) -> bool:
    """It has no number, and no id where the next row has one. Without ids, it must be more than a row of gaps."""
    has_id = row[0].casefold() not in ("", "-", "unit", "units")
    if has_id or not following[0] or any(map(_is_number, row)) or not any(map(_is_number, following)):
        return False
    return not _is_number(following[0]) or any(cell.casefold() not in MISSING for cell in row)


def _is_summary(row: list[str]) -> bool:
    return bool(_SUMMARY.fullmatch(row[0]))


def _is_heading(rows: Rows) -> bool:
    """Headings may be numbers, such as wavelengths. A first record has numbers wherever the others have."""
    first, body = rows[0][:_COLUMNS_JUDGED], rows[1:TITLE_ROWS]
    if not first[0] or (ID_HEADING.fullmatch(first[0]) and not first[0][-1].isdigit()):
        return True
    if any(map(LABEL_HEADING.fullmatch, rows[0])) or (len(first) > 3 and is_counter(first)):
        return True
    numeric = [cell for place, cell in enumerate(first) if 2 * sum(map(_is_number, column(body, place))) > len(body)]
    return not numeric or any(not _is_number(cell) and cell.casefold() not in MISSING for cell in numeric)


def _full_heading(heading: list[str], rows: Rows, lines: list[int], table: Table) -> list[str]:
    widths = np.array(list(map(len, rows)))
    extra = int(widths.max()) - len(heading)
    firsts = column(rows, 0)
    is_usual = 2 * (widths > len(heading)).sum() > len(rows)
    if extra == 1 and is_usual and len(set(firsts)) == len(firsts) and not ID_HEADING.fullmatch(heading[0]):
        return ["", *heading]  # R's write.table gives the row names no heading
    if extra > 0 and table.separator:
        row = int((widths > len(heading)).argmax())
        raise InputError(
            f"Row {lines[row] + 1:,} of {table.name} has {widths[row]:,} cells under {len(heading):,} headings. Give "
            f'every column a heading, and put quotation marks around a cell that holds "{table.separator}".'
        )
    return heading + [""] * extra


def _turned(grid: Grid) -> Grid:
    cells = np.column_stack([np.array(grid.headings, object), grid.cells.T])
    numeric = np.array(
        [any(map(_is_number, row[1:_COLUMNS_JUDGED])) and not _is_summary(row) for row in cells[1:]], bool
    )
    kept = 1 + np.flatnonzero(numeric if numeric.any() else ~numeric)
    if not len(kept):
        raise InputError(f"{grid.name} has only one column, so its samples cannot be in columns.")
    if left_out := [name for name in np.delete(cells[:, 0], [0, *kept]) if name]:
        grid.notices.append(
            f"Columns of {grid.name} that hold totals, or no number, are not samples: {some(left_out)}."
        )
    return Grid(grid.name, ["", *cells[0, 1:]], cells[kept], kept + 1, True, grid.separator, grid.notices)


def _named(grid: Grid) -> Grid:
    """Without the columns that have neither heading nor cells."""
    kept = [place for place, title in enumerate(grid.headings) if title or any(grid.cells[:, place])]
    titles = [grid.headings[place] or f"column {place + 1}" * (place != kept[0]) for place in kept]
    grid.headings = distinct(titles)
    if repeated := [new for old, new in zip(titles, grid.headings, strict=True) if old != new]:
        grid.notices.append(f"Headings that {grid.name} repeats were renamed: {some(repeated)}.")
    grid.cells = grid.cells if len(kept) == grid.cells.shape[1] else grid.cells[:, kept]
    return grid
