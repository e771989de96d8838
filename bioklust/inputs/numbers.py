"""Text cells -> numbers, however a spreadsheet spelled them."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "<na>", "null", "none", "missing", "?", "-", "--", "."}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}([{others}][0-9]{{3}})+([{mark}][0-9]+)?") for mark, others in
            {".": ", '", ",": ". '"}.items()}  # fmt: skip
_WITH_MARK = re.compile(r"[-+−]?[0-9.,]*[0-9][.,][0-9][0-9.,]*([eE][-+]?[0-9]+)? ?%?")
_TYPOGRAPHY = str.maketrans("−–\xa0\u202f’", "--  '")
# Labels with no more distinct numbers than this are the names of classes.
_MOST_NUMBERED_CLASSES = 10


@dataclass
class Column:
    """The cells of a table's column, and what `numbers` makes of them."""

    name: str
    cells: np.ndarray
    values: np.ndarray  # NaN where a cell is no number
    is_word: np.ndarray

    @cached_property
    def is_numeric(self) -> bool:
        return bool(np.count_nonzero(~np.isnan(self.values)) > np.count_nonzero(self.is_word))


def number(cell: str, mark: str = ".") -> float:
    """NaN unless the cell is a finite number. `mark` is the decimal mark; the other may group thousands."""
    text = cell.translate(_TYPOGRAPHY).removesuffix("%").strip()
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-0-9{mark}]", "", text)
    text = text.replace(",", ".") if mark == "," else text
    return value if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)) else math.nan


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells use, or None if all their commas could as well group thousands."""
    commas = points = False
    for cell in filter(_WITH_MARK.fullmatch, cells):
        if "," in cell and not _GROUPED["."].fullmatch(cell):
            return ","
        commas |= "," in cell
        points |= cell.count(",") > 1 or ("." in cell and not _GROUPED[","].fullmatch(cell))
    return None if commas and not points else "."


def numbers(cells: np.ndarray, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """The value of each cell, NaN where it has none, and whether it holds a word other than one for "missing"."""
    # Most cells are plain, and Python reads those fastest. A point is not plain where the comma is the decimal mark.
    texts = cells.tolist() if mark == "." else [cell.replace(".", "_").replace(",", ".") for cell in cells]
    values, is_word = np.fromiter(map(_plain_number, texts), float, len(cells)), np.zeros(len(cells), bool)
    if len(others := np.flatnonzero(~np.isfinite(values))):
        codes, spellings = pd.factorize(cells[others])
        spelt = np.array([number(cell, mark) for cell in spellings])
        values[others] = spelt[codes]
        is_word[others] = (np.isnan(spelt) & [cell.casefold() not in MISSING for cell in spellings])[codes]
    return values, is_word


def _plain_number(cell: str) -> float:
    try:
        return float(cell) if cell and "_" not in cell else math.nan  # Python would read 1_2 as 12
    except ValueError:
        return math.nan


def label_values(labels: Collection[str]) -> np.ndarray:
    """Labels as numbers, NaN where one is not."""
    cells = np.array(list(labels), object)
    return numbers(cells, decimal_mark(pd.unique(cells)) or ".")[0]


def are_quantities(counts: dict[str, int]) -> bool:
    """Whether labels, given with how often each occurs, are measured values and not the numbers of classes."""
    if len(counts) <= 2 or np.isnan(values := label_values(counts)).any():
        return False
    rare = sum(counts.values()) < 3 * len(counts)
    if (values % 1).any():
        all_differ = sum(counts.values()) == len(counts) > _MOST_NUMBERED_CLASSES / 2  # unlike the clades 1.1 and 2.3
        return all_differ or len(counts) > _MOST_NUMBERED_CLASSES * (1 if rare else 3)
    if len(counts) <= _MOST_NUMBERED_CLASSES or (values.min() in (0, 1) and np.ptp(values) <= 1.2 * len(counts)):
        return False  # numbered classes run on from the start, without gaps
    # Measured whole numbers repeat only where they are crowded, as ages are. Codes, such as taxon ids, repeat anyway.
    crowded = len(counts) > 2 * _MOST_NUMBERED_CLASSES and np.ptp(values) < 3 * len(counts)
    return bool(crowded or sum(counts.values()) < 1.3 * len(counts))
