"""A label table in which no id matches: one row per record, in the order of the records."""

import re
from collections import Counter

from bioklust.errors import InputError
from bioklust.inputs.labels import unknown_test
from bioklust.inputs.layout import ID_HEADING, LABEL_HEADING, TITLE_ROWS, Aligned, column, is_counter, named_columns
from bioklust.inputs.matching import EXACT, IdIndex
from bioklust.inputs.options import AmbiguousInput, ReadOptions, how_to_set
from bioklust.inputs.separators import Rows
from bioklust.inputs.table import Table
from bioklust.inputs.wording import counted, shorten, some

_USUAL_HEADING = re.compile(
    r"#? ?(.*[ _.])?(labels?|class(es)?|groups?|clusters?|category|host|site|species|genus|taxon|taxonomy|lineage"
    r"|(sub|geno|sero|pheno)?type|clade|segment|country|location|target|truth)|x|y|v1",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")


def align_by_order(table: Table, index: IdIndex, options: ReadOptions, sequences_name: str) -> Aligned:
    records = len(index.ids)
    rows = _one_label_a_row(table)
    start = _first_label_row(rows, records, options, table.name)
    heading, body = (rows[start - 1] if start else []), rows[start:]
    if heading and max(map(len, body), default=0) == len(heading) + 1 and is_counter(column(body, 0)):
        heading = ["", *heading]
    body = _without_padding(body, records, options)
    columns = named_columns(heading, body)
    _refuse_ids(table.name, columns, index, options, sequences_name)
    if len(body) != records or not columns:
        raise InputError(
            f"{table.name} has {counted(len(body), 'label')} but {sequences_name} has {counted(records, index.noun)}. "
            f"Give every {index.noun} a row, with ? where its label is unknown, or add an id column so that rows are "
            "matched by name."
        )
    below = f', below the heading "{some(heading, 3)}"' if len(heading) == 1 else ""
    matching = f"Rows of {table.name} were matched to {index.noun}s by row order{below}."
    return Aligned(table.name, columns, list(range(records)), matching)


def _one_label_a_row(table: Table) -> Rows:
    """Undoes a split of lineages or of "Paris, France" in what is really one column, and turns a single row."""
    filled = [row for row in table.rows if row]
    if len(filled) == 1 and len(filled[0]) > 2:
        return [[cell] if cell else [] for cell in filled[0]]
    firsts = column(filled, 0)
    has_heading = any(len(row) > 1 and any(map(_is_heading_word, row)) for row in filled[:TITLE_ROWS])
    has_ids = len(set(firsts)) == len(firsts) > 1
    if table.separator in ("", "\t", " ") or has_heading or has_ids or not firsts[0]:
        return table.rows
    if len(filled[0]) == 1 or table.separator == ";" or len(table.spaced) >= sum(len(row) > 1 for row in filled):
        return [[table.line(number)] if row else row for number, row in enumerate(table.rows)]
    return table.rows


def _is_heading_word(cell: str) -> bool:
    return bool(_USUAL_HEADING.fullmatch(cell) or ID_HEADING.fullmatch(cell))


def _filled_length(rows: Rows) -> int:
    return next((number for number in range(len(rows), 0, -1) if rows[number - 1]), 0)


def _first_label_row(rows: Rows, records: int, options: ReadOptions, name: str) -> int:
    """Mistaking a heading for a label, or the reverse, would hide a missing row and shift every label by one."""
    first = next(number for number, row in enumerate(rows) if row)
    if options.first_row != "auto":
        return first + 1 if options.first_row == "heading" else 0
    is_unknown = unknown_test(options)
    seen = Counter(cell.casefold() for row in rows for cell in row)

    def is_unique(cell: str) -> bool:
        return seen[cell.casefold()] == 1 and not is_unknown(cell)

    if len(rows[first]) > 1 and not rows[first][0] and is_counter(column(rows[first + 1 :], 0)):
        return first + 1  # as R and pandas write it
    words = {cell for row in rows[first + 1 :] for cell in row if not is_unknown(cell)}
    if rows[first] == ["0"] and words and not any(cell[0].isdigit() for cell in words):
        return first + 1  # the heading that pandas gives a column without a name
    # Titles and headings occur once, so the labels start at the first row that recurs, or earlier.
    top = []
    for number, row in enumerate(rows[:TITLE_ROWS]):
        if row and not any(is_unique(cell) and not _NUMBER.fullmatch(cell) for cell in row):
            break
        top += [number] if row else []
    if not top:
        return 0
    length = _filled_length(rows)
    for number in top:
        if any(LABEL_HEADING.fullmatch(cell) or cell == options.label_column for cell in rows[number] if cell):
            return number + 1
    worded = [number for number in top if any(is_unique(cell) and _is_heading_word(cell) for cell in rows[number])]
    excess = length - records
    if excess - 1 in top and (excess - 1 in worded or not worded) and (excess == 1 or worded or not all(rows[:excess])):
        return excess
    others = [cell for row in rows[first + 1 :] for cell in row[:1] if cell and not is_unknown(cell)]
    if excess != 0 and worded:
        return worded[0] + 1
    if others and all(map(_NUMBER.fullmatch, others)):
        return first + 1
    stands_out = others and not _is_like_one_of(rows[first][0], others)  # alone, it must be the one known label
    if excess <= 0 <= len(rows) - records and (first in worded or stands_out):
        raise AmbiguousInput(
            f'The first row of {name}, "{some(rows[first], 3)}", may be a heading or a label. As a heading it leaves '
            f"{counted(length - first - 1, 'label')} for {counted(records, 'sequence')}. Add any missing row, or an id "
            f"column. If it is the first sequence's label, set {how_to_set('first_row', 'label')}.",
            "first_row",
            ["heading", "label"],
        )
    return 0


def _is_like_one_of(cell: str, labels: list[str]) -> bool:
    """As A is like B, clade2 like clade7 and one lineage like another. A word that occurs once could be a heading."""

    def pattern(text: str) -> str:
        return ";" if ";" in text else re.sub(r"[0-9]+|(?<![^\W_])[^\W_](?![^\W_])", "0", text)

    return pattern(cell) in map(pattern, labels)


def _without_padding(body: Rows, records: int, options: ReadOptions) -> Rows:
    """A blank line is an unknown label, unless the file writes its unknowns out and the line is only spacing."""
    filled = [row for row in body if row]
    if len(filled) == records:
        return filled
    length = _filled_length(body)
    is_unknown = unknown_test(options)
    writes_unknowns = length == len(filled) and any(is_unknown(row[0]) for row in filled)
    return body[:length] if writes_unknowns else body[: max(length, records)]


def _are_ids_with_labels(cells: list[str]) -> bool:
    """Such as "x1 bat", "x2 bat": the first words all differ, and what follows repeats."""
    pairs = [re.split(r"[|\s]+", cell, maxsplit=1) for cell in cells]
    if not all(re.search("[0-9]", pair[0]) for pair in pairs):
        return False
    return len(set(column(pairs, 0))) == len(cells) > len(set(column(pairs, 1))) and any(column(pairs, 1))


def _refuse_ids(
    name: str, columns: dict[str, list[str]], index: IdIndex, options: ReadOptions, sequences_name: str
) -> None:
    """Ids that match nothing are a sign of the wrong file, so row order is no fallback for them."""
    for title, cells in columns.items():
        filled = [cell for cell in cells if cell]
        differ = len(set(filled)) == len(filled) > 1
        starts = {re.split(r"[,;:=|\s]", cell)[0] for cell in filled if not _NUMBER.fullmatch(cell)}
        if differ and 2 * len(index.match(starts, [EXACT])) > len(filled):
            raise InputError(
                f'{name} has no separate columns of ids and labels ("{shorten(filled[-1])}"). '
                "Put the ids in one column and the labels in another."
            )
        is_label = LABEL_HEADING.fullmatch(title) or title == options.label_column
        named = filled and ID_HEADING.fullmatch(title)
        is_ids = (differ or named) if len(columns) > 1 else differ and (named or _are_ids_with_labels(filled))
        if is_ids and not is_label:
            raise InputError(
                f"No id in {name} matches a {index.noun}. Its ids are {some(filled, 3)}, but those of {sequences_name} "
                f"are {some(index.ids, 3)}. Use the same ids in both files, or remove the id column to match by "
                "row order."
            )
