"""The headings and columns of a table, and its rows once they are lined up with the records."""

import re
from dataclasses import dataclass, field

from bioklust.inputs.collect import distinct
from bioklust.inputs.separators import Rows

LABEL_HEADING = re.compile(r"#? ?labels?", re.IGNORECASE)
ID_HEADING = re.compile(
    r"#? ?((.*[ _.\-])?(ids?|identifier|accession|acc)([ _.\-].*)?|(seq|sequence|sample|feature|otu|asv|record)s?"
    r"[ _.\-]?(id|name)?|names?|header|isolate|strain|genome|file(name)?)",
    re.IGNORECASE,
)
TITLE_ROWS = 100
ROW_NAMES = ("", "Unnamed: 0", "...1")  # headings that R and pandas give them


@dataclass
class Aligned:
    """The rows of a table, and the record that each speaks of."""

    name: str
    columns: dict[str, list[str]]  # all but the ids
    records: list[int]
    matching: str
    notices: list[str] = field(default_factory=list)


def column(rows: Rows, position: int) -> list[str]:
    return [row[position] if position < len(row) else "" for row in rows]


def named_columns(heading: list[str], rows: Rows, skip: int = -1) -> dict[str, list[str]]:
    """Leaves out columns that are wholly empty, and the row numbers that R and pandas add."""
    width = max(map(len, [heading, *rows]))
    titles = heading + [""] * (width - len(heading))
    names = distinct([title or f"column {position + 1}" for position, title in enumerate(titles)])
    columns = {}
    for position, (title, name) in enumerate(zip(titles, names, strict=True)):
        cells = column(rows, position)
        row_names = heading and position == 0 and title in ROW_NAMES and are_numbers(cells)
        if position != skip and (title or any(cells)) and not (row_names and (skip >= 0 or is_counter(cells))):
            columns[name] = cells
    return columns


def are_numbers(cells: list[str]) -> bool:
    return all(cell.isdecimal() for cell in cells if cell)


def is_counter(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and any(all(cell == str(n) for n, cell in enumerate(filled, first)) for first in (0, 1))
