"""CSV, TSV and xlsx as rows of text cells. Nothing here knows what a cell means."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs import mistakes
from bioklust.inputs.cells import unescape_cell
from bioklust.inputs.files import WORKBOOK, Budget, Input, Member, members
from bioklust.inputs.separators import ONE_COLUMN, USUAL_SEPARATORS, Rows, Score, find_separator, split, trimmed
from bioklust.inputs.text import lines, text_blocks
from bioklust.inputs.workbook import sheets
from bioklust.limits import limits

_SAMPLE_ROWS = 300
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


@dataclass
class Table:
    """Rows as a spreadsheet would number them. Cells are trimmed, and a row ends at its last filled cell."""

    name: str
    rows: Rows
    separator: str = ""  # empty for a sheet or a single column
    notices: list[str] = field(default_factory=list)
    spaced: dict[int, str] = field(default_factory=dict)  # the lines that splitting robbed of spaces, by row

    def line(self, number: int) -> str:
        """A row as one text again, for when the separator turns out to be part of a cell."""
        return self.spaced.get(number) or self.separator.join(self.rows[number])


def cell_text(value: Any) -> str:
    """A value of a sheet or of Python as a person would type it: 1 for 1.0, and nothing for a missing one."""
    text = str(value)
    if not isinstance(value, str):
        missing = text in ("None", "nan", "<NA>", "NaT")
        text = "" if missing else text.removesuffix(".0").removesuffix(" 00:00:00")
    return text.strip()


def read_table(file: Input, score: Score = lambda rows: 0) -> Table:
    """`score` rates a way of reading the first rows, say by the ids in them. It picks the separator or sheet."""
    _check_size(file)
    tables = ((_read_workbook if each.office_kind else _read_text)(each, score) for each in members(file, Budget()))
    table = next(tables, None)
    if table is None or not any(table.rows):
        raise InputError(f"{file.name} is empty. Fill it in, or leave it out.")
    if next(tables, None):
        raise InputError(f"{file.name} holds several files. Give one table.")
    return table


def _check_size(file: Input) -> None:
    """Cells cost far more memory than their text, so they are counted before any is kept."""
    marks: Counter[str] = Counter()
    for member in members(file, Budget()):
        if (kind := mistakes.document_kind(member)) and kind != WORKBOOK:
            raise InputError(
                f"{member.name} is not a table that can be read: it is {kind}. {mistakes.remedy(kind, 'CSV or xlsx')}"
            )
        while not kind and (block := member.read()):
            marks.update({mark: block.count(mark.encode()) for mark in "\n\r\t;,| " if mark.encode() in block})
            rows = max(marks["\n"], marks["\r"])
            separators = max(marks[mark] for mark in USUAL_SEPARATORS) or max(marks["|"], marks[" "])
            _check_cells(rows, rows + separators, member.name)


def _check_cells(rows: int, cells: int, name: str) -> None:
    most = limits()
    if cells > most.max_table_cells:
        passed = f"{most.max_table_cells:,} table cells (BIOKLUST_MAX_TABLE_CELLS)"
    elif rows > most.max_queries + _SAMPLE_ROWS:
        passed = f"{most.max_queries:,} rows (BIOKLUST_MAX_QUERIES)"
    else:
        return
    raise TooLargeError(f"{name} is past the limit of {passed}. Remove the rows or columns that are not needed.")


def _counted(rows: Iterable[Any], name: str, cells: int = 0) -> Iterator[Any]:
    """`cells` is how many are held already."""
    checked = 0
    for number, row in enumerate(rows, 1):
        cells += len(row) or 1
        if cells > checked * 1.01:
            _check_cells(number, checked := cells, name)
        yield row
    _check_cells(0, cells, name)


def _read_workbook(member: Member, score: Score) -> Table:
    read: dict[str, Rows] = {}
    cells = 0
    with sheets(member) as found:
        for title, sheet in found.items():
            read[title] = list(map(_sheet_row, _counted(sheet.rows, member.name, cells)))
            cells += sum(len(row) or 1 for row in read[title])
    filled = {title: rows for title, rows in read.items() if any(rows) or found[title].unsaved}
    if not filled:
        return Table(member.name, [])
    title = max(filled, key=lambda title: score(filled[title][:_SAMPLE_ROWS]))
    if cell := found[title].unsaved:
        raise InputError(
            f"Cell {cell} of {member.name} holds a formula that was saved without its value. "
            "Open the file in Excel or LibreOffice and save it again."
        )
    notices = [f'{member.name} has several sheets. Only "{title}" was read.'] if len(filled) > 1 else []
    return Table(member.name, filled[title], notices=notices)


def _sheet_row(values: Iterable[Any]) -> list[str]:
    return trimmed(["" if value is None else cell_text(value) for value in values])


def _read_text(member: Member, score: Score) -> Table:
    source = lines(text_blocks(member), member.name)
    sample = list(islice(source, _SAMPLE_ROWS))
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])) and declared[1] != '"':
        separator, sample = declared[1], sample[1:]
    else:
        separator = find_separator(sample, score)
    rows: Rows = []
    spaced = {}

    def remembered() -> Iterator[str]:
        for line in chain(sample, source):
            if separator + " " in line and '"' not in line:
                spaced[len(rows)] = line.strip()
            yield line

    try:
        for cells in _counted(split(remembered(), separator, strict=True), member.name):
            rows.append(trimmed(map(unescape_cell, cells) if "'" in "".join(cells) else cells))
    except csv.Error:
        raise InputError(
            f'Row {len(rows) + 1:,} of {member.name} has an unmatched quotation mark (") or an overlong cell. '
            "Mend the row, or save the table again from a spreadsheet."
        ) from None
    return Table(member.name, rows, separator.strip(ONE_COLUMN), spaced=spaced)
