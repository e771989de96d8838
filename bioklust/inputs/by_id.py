"""A label table with a column of ids: finds that column and the heading, and the record of each row."""

import re
from collections import Counter
from itertools import islice

from bioklust.errors import InputError
from bioklust.inputs.layout import (
    ID_HEADING,
    LABEL_HEADING,
    ROW_NAMES,
    TITLE_ROWS,
    Aligned,
    are_numbers,
    column,
    is_counter,
    named_columns,
)
from bioklust.inputs.matching import SEVERAL, IdIndex
from bioklust.inputs.separators import Rows
from bioklust.inputs.table import Table
from bioklust.inputs.wording import counted, shorten, some

_ID_COLUMNS_SOUGHT = 50
_SAMPLE_ROWS = 1000


def id_score(rows: Rows, index: IdIndex) -> int:
    """How well a reading of a file brings out the ids."""
    return max(_column_scores(rows, index, whole_cells=True), default=0)


def _column_scores(rows: Rows, index: IdIndex, whole_cells: bool = False) -> list[int]:
    width = min(max(map(len, rows), default=0), _ID_COLUMNS_SOUGHT)
    return [index.score(column(rows, position), whole_cells=whole_cells) for position in range(width)]


def find_id_column(rows: Rows, index: IdIndex, label_column: str) -> int | None:
    """The column that names the most records. Numbers can do so by chance, so its heading has a say."""
    rows = [row for row in rows if row]
    sample = rows[:: max(len(rows) // _SAMPLE_ROWS, 1)]
    scores = _column_scores(sample, index)
    if not any(scores) and len(sample) < len(rows):
        scores = _column_scores(rows, index)
    alone = len(scores) == 1
    heading = next((row for row in rows[:TITLE_ROWS] if (alone or len(row) > 1) and _has_heading_word(row)), rows[0])
    heading = [""] * _lacks_corner(heading, rows[-TITLE_ROWS:]) + heading + [""] * len(scores)
    has_id_heading = any(map(ID_HEADING.fullmatch, heading))
    candidates = {}
    for position, (score, title) in enumerate(zip(scores, heading, strict=False)):
        named = bool(ID_HEADING.fullmatch(title))
        cells = [cell for cell in column(sample, position) if cell][bool(title) :]
        few_fit = 2 * score <= min(len(cells), len(index.ids)) and (is_counter(cells) or len(set(cells)) < len(cells))
        numeric = all(re.fullmatch(r"-?[0-9.]+", cell) for cell in cells)
        by_chance = not named and (
            (numeric and (has_id_heading or alone or few_fit)) or (alone and 2 * score <= len(cells))
        )
        by_chance = by_chance or (title in ROW_NAMES and _counts_from_zero(column(rows[1:], position), index))
        is_label = LABEL_HEADING.fullmatch(title) or (label_column and title == label_column)
        if score and not by_chance and not (is_label and (are_numbers(cells) or has_id_heading or alone)):
            candidates[position] = (score, named)
    return max(candidates, key=candidates.__getitem__, default=None)


def _counts_from_zero(cells: list[str], index: IdIndex) -> bool:
    """The row numbers of pandas. Taken for the ids 1, 2, 3..., they would shift every label by one."""
    return cells[:1] == ["0"] and is_counter(cells) and not index.match(["0"])


def _has_heading_word(row: list[str]) -> bool:
    return any(LABEL_HEADING.fullmatch(cell) or (ID_HEADING.fullmatch(cell) and not _has_digit(cell)) for cell in row)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _lacks_corner(heading: list[str], rows: Rows) -> bool:
    """R's write.table gives the column of row names no heading, so the headings sit one column too far left."""
    return max(map(len, rows), default=0) == len(heading) + 1 and (
        not ID_HEADING.fullmatch(heading[0]) or (len(heading) > 1 and are_numbers(column(rows[1:], 0)))
    )


def _shape(id_: str) -> str:
    return re.sub(r"\d+", "0", id_)


def _find_heading(above: Rows, body: Rows, position: int) -> int | None:
    """Among the rows above the first id that matched, which may also be titles or ids of other records."""
    sample = body[:_SAMPLE_ROWS]
    shapes = {_shape(id_) for id_ in column(sample, position) if _has_digit(id_)}
    values = {(place, cell) for row in sample for place, cell in enumerate(row) if cell and place != position}
    width = max(map(len, sample))
    candidates = {}
    for number, (row, id_) in enumerate(zip(above, column(above, position), strict=True)):
        filled = len(row) - row.count("")
        if not row or row[0].startswith("#q2:") or _shape(id_) in shapes:
            continue
        worded = _has_heading_word(row) and (filled > 1 or width <= 2)
        if worded or (filled >= width - 1 and not values.intersection(enumerate(row))):
            candidates[number] = (worded and filled > 1, min(filled, width), worded, number if worded else -number)
    return max(candidates, key=candidates.__getitem__, default=None)


def align_by_id(table: Table, position: int, index: IdIndex) -> Aligned:
    ids = column(table.rows, position)
    matches = index.match(set(ids))
    first = next(number for number, id_ in enumerate(ids) if id_ in matches)
    at = _find_heading(table.rows[: min(first, TITLE_ROWS)], table.rows[first:], position)
    heading, start = ([], 0) if at is None else (table.rows[at], at + 1)
    numbers = [number for number in range(start, len(ids)) if ids[number] in matches]
    rows = [table.rows[number] for number in numbers]
    if len(heading) == 1 and not LABEL_HEADING.fullmatch(heading[0]) and heading[0] != "x":
        heading = []  # a title
    if heading and _lacks_corner(heading, rows) and (position == 0 or is_counter(column(rows, 0))):
        heading = ["", *heading]
    rows = _without_overflow(table, heading, rows, numbers, position)
    for number in numbers:
        if matches[ids[number]].row == SEVERAL:
            raise InputError(
                f'The id "{shorten(ids[number])}" in row {number + 1:,} of {table.name} fits several {index.noun}s '
                f"(as {matches[ids[number]].rule.words}). Write it in full, as in the sequence file."
            )
    columns = named_columns(heading, rows, skip=position)
    if not columns:
        raise InputError(f"{table.name} holds ids but no labels. Add a column named label beside the ids.")
    rules = Counter(matches[ids[number]].rule.words for number in numbers)
    matching = f"Rows of {table.name} were matched to {index.noun}s by " + ", ".join(
        f"{words} ({number:,})" for words, number in rules.items()
    )
    records = _with_namesakes([matches[ids[number]].row for number in numbers], rows, index)
    aligned = Aligned(table.name, columns, records, f"{matching}.")
    others = [(row, id_) for row, id_ in islice(zip(table.rows, ids, strict=True), start, None) if id_ not in matches]
    if extra := {id_ or f"none beside {some(row, 2)}": 0 for row, id_ in others if row and not row[0].startswith("#")}:
        aligned.notices.append(
            f"{counted(len(extra), 'id')} in {table.name} matched no {index.noun} and had no effect: {some(extra)}."
        )
    if missing := set(range(len(index.ids))).difference(aligned.records):
        aligned.notices.append(
            f"{table.name} has no row for {counted(len(missing), index.noun)}, left unlabelled: "
            f"{some([index.ids[row] for row in sorted(missing)], 3)}."
        )
    return aligned


def _by_coverage(records: list[int], index: IdIndex) -> dict[int, list[int]]:
    """The records of each shared id, first those of the file that the table covers best: the reference."""
    sharing = {record: [record, *later] for record, later in index.namesakes.items()}
    named = Counter(index.files[each] for record in set(records) for each in sharing.get(record, [record]))
    coverage = {file: (-named[file] / size, -named[file]) for file, size in Counter(index.files).items()}
    return {record: sorted(rows, key=lambda row: coverage[index.files[row]]) for record, rows in sharing.items()}


def _with_namesakes(records: list[int], rows: Rows, index: IdIndex) -> list[int]:
    """Where records share an id, a repeated row speaks of the next of them. Rows that differ cannot be told apart."""
    sharing = _by_coverage(records, index)
    waiting = {record: iter(ordered[1:]) for record, ordered in sharing.items()}
    first: dict[int, list[str]] = {}
    result = []
    for record, row in zip(records, rows, strict=True):
        chosen = sharing.get(record, [record])[0]
        result.append(next(waiting[record], chosen) if first.get(record) == row else chosen)
        if record in waiting:
            first.setdefault(record, row)
    return result


def _without_overflow(table: Table, heading: list[str], rows: Rows, numbers: list[int], position: int) -> Rows:
    """A label that holds the separator, unquoted, spills into further cells. Where that is certain, it is mended."""
    width = len(heading) or (2 if table.separator == " " else 0)
    if table.separator in ("", "\t") or not width:
        return rows
    for number, row in zip(numbers, rows, strict=True):
        if len(row) > width and (width, position) != (2, 0):
            raise InputError(
                f"Row {number + 1:,} of {table.name} has {len(row)} cells under {width} headings. Give every column "
                f'a heading, and put quotation marks around a cell that holds "{table.separator}".'
            )
    # The row's own line keeps the spaces that followed each separator.
    return [
        [row[0], table.line(number).partition(table.separator)[2].strip()] if len(row) > width else row
        for number, row in zip(numbers, rows, strict=True)
    ]
