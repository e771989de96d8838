"""Splits lines into cells, and finds the separator that does so best."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

Rows = list[list[str]]
Score = Callable[[Rows], int]

_SAMPLE_LETTERS = 20_000
_WIDE = 200  # cells; wider rows may have been cut off at _SAMPLE_LETTERS, and count as equally wide
USUAL_SEPARATORS = "\t;,"
ONE_COLUMN = "\0"  # in no text file, so it splits nothing
_LINEAGE = re.compile(r"__[^;]*; ?\w+__")
_BLANK: list[str] = []


def trimmed(cells: Iterable[str]) -> list[str]:
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row or _BLANK


def split(source: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if strict:  # which would refuse spaces after a closing quote
        padding = re.compile(rf'" +(?={re.escape(separator)}|\n)')
        source = (padding.sub('"', line) if '" ' in line and separator != " " else line for line in source)
    return csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(sample: list[str], score: Score) -> str:
    sample = [line[:_SAMPLE_LETTERS] for line in sample if line.strip()]
    readings: dict[str, Rows] = {}
    for separator in USUAL_SEPARATORS + ONE_COLUMN + "| ":
        if separator == ONE_COLUMN or any(separator in line for line in sample):
            try:
                readings[separator] = list(split(sample, separator))
            except csv.Error:
                readings[separator] = []
    regularity = {separator: _regularity(readings.get(separator, [])) for separator in USUAL_SEPARATORS}
    if sample and _LINEAGE.search(sample[0]):
        regularity[";"] = 0
    if 2 * sum('" "' in line for line in sample) >= len(sample) > 0:  # as R's write.table quotes and separates
        regularity[" "] = 1
    # Tabs are never part of a label, so they need not be the most regular.
    likely = "\t" if regularity["\t"] > 0.5 else max(regularity, key=regularity.__getitem__)
    clear = regularity[likely] > 0.8
    likely = likely if regularity[likely] >= 0.5 else ONE_COLUMN
    scores = {likely: 0}  # first, so that it wins a tie
    for separator, rows in readings.items():
        rating = score([trimmed(row) for row in rows])
        # Spaces and bars are common inside ids and labels, so they must earn their place.
        if separator not in "| " or separator == likely or (not clear and 2 * rating >= len(rows)):
            scores[separator] = rating
    return max(scores, key=scores.__getitem__)


def is_delimited(sample: list[str]) -> bool:
    """Whether most of these lines split into the same number of cells."""
    return sum(bool(line.strip()) for line in sample) > 1 and find_separator(sample, lambda rows: 0) != ONE_COLUMN


def _regularity(rows: Rows) -> float:
    """The share of rows that split into the commonest number of cells, above one."""
    widths = Counter(min(len(row), _WIDE) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0
