"""A label file, mapping or list -> a label and metadata for each record."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from bioklust.errors import InputError
from bioklust.inputs.by_id import align_by_id, find_id_column, id_score
from bioklust.inputs.collect import Collected, as_file
from bioklust.inputs.dataset import Source
from bioklust.inputs.labels import clean_labels, fold, spelt_like
from bioklust.inputs.layout import LABEL_HEADING, Aligned, are_numbers
from bioklust.inputs.matching import EXACT, IdIndex
from bioklust.inputs.options import AmbiguousInput, ReadOptions, how_to_set
from bioklust.inputs.row_order import align_by_order
from bioklust.inputs.separators import trimmed
from bioklust.inputs.table import Table, cell_text, read_table
from bioklust.inputs.wording import counted, shorten, some

_IN_MEMORY = "the labels given"
_RESULT_COLUMNS = ("description", "given_label", "predicted_label", "confidence", "score", "rank")
_NO_GROUP = ("unassigned", "novel")


@dataclass
class Labelling:
    labels: list[str]
    matching: str = ""
    notices: list[str] = field(default_factory=list)
    metadata: dict[str, list[str]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    column: str = ""  # of the label file


def read_labels(given: Any, found: Collected, options: ReadOptions) -> Labelling:
    index = IdIndex(found.ids, found.headers, found.files, found.noun)
    file = as_file(given, "pasted labels")
    if not file:
        return _labelling(_align_values(given, found, index, options), index, options)
    table = read_table(file, lambda rows: id_score(rows, index))
    aligned = _align(table, found, index, options)
    labelling = _labelling(aligned, index, options)
    labelling.sources.append(Source(file.name, file.sha256(), len(aligned.records), "labels"))
    return labelling


def _align(table: Table, found: Collected, index: IdIndex, options: ReadOptions) -> Aligned:
    start = "\n".join(row[0] for row in table.rows[:10] if row)
    if re.match(r"[>@].*\n[A-Za-z*.\-]{10,}(\n|$)|LOCUS  ", start):
        raise InputError(f"{table.name} is a sequence file, not a table of labels. Give it as sequences.")
    position = find_id_column(table.rows, index, options.label_column)
    if position is None:
        aligned = align_by_order(table, index, options, found.name)
    else:
        aligned = align_by_id(table, position, index)
    aligned.notices += table.notices
    return aligned


def _align_values(given: Any, found: Collected, index: IdIndex, options: ReadOptions) -> Aligned:
    has_ids = isinstance(given, pd.Series | pd.DataFrame) and not isinstance(given.index, pd.RangeIndex)
    if isinstance(given, pd.DataFrame) and len(given.columns):
        frame = given.reset_index() if has_ids else given
        rows = [frame.columns, *frame.itertuples(index=False)]
    elif has_ids or isinstance(given, Mapping):
        rows = [("id", "label"), *given.items()]
    elif isinstance(given, Iterable):
        cells = list(map(cell_text, given))
        if len(cells) != len(found.ids):
            raise InputError(
                f"There are {counted(len(cells), 'label')} for {counted(len(found.ids), index.noun)}. "
                "Give one for each, with None where it is unknown, or a mapping from id to label."
            )
        return Aligned(_IN_MEMORY, {"label": cells}, list(range(len(cells))), "Labels were matched by order.")
    else:
        raise InputError(f"Labels cannot be read from a {type(given).__name__}. Give a path, a mapping or a list.")
    if len(rows) == 1:
        return Aligned(_IN_MEMORY, {"label": []}, [], "")
    return _align(Table(_IN_MEMORY, [trimmed(map(cell_text, row)) for row in rows]), found, index, options)


def _labelling(aligned: Aligned, index: IdIndex, options: ReadOptions) -> Labelling:
    columns = aligned.columns
    is_result = {"given_label", "predicted_label"} & columns.keys() and "label" in columns
    is_taxonomy = "Taxon" in columns and columns.keys() <= {"Taxon", "Confidence", "Consensus"}  # from QIIME
    title = _label_column(aligned, options, "Taxon" if is_taxonomy else None)

    def by_record(cells: list[str]) -> list[str]:
        values = [""] * len(index.ids)
        for record, cell in zip(aligned.records, cells, strict=True):
            values[record] = values[record] or cell
        return values

    labelling = Labelling([""] * len(index.ids), aligned.matching, aligned.notices)
    left_out = {title, *(_RESULT_COLUMNS if is_result else ())}
    labelling.metadata = {name: by_record(cells) for name, cells in columns.items() if name not in left_out}
    if title is not None:
        no_group = _NO_GROUP if is_result or is_taxonomy else ()
        labels, notices = clean_labels(columns[title], options, aligned.name, no_group)
        _refuse_conflicts(aligned, labels, index)
        labelling.labels, labelling.column = by_record(labels), title
        labelling.notices += notices
        if len(columns) > 1 or not (LABEL_HEADING.fullmatch(title) or title.startswith("column ")):
            labelling.matching += f' The labels are its column "{title}".'
        if not any(labels):
            labelling.notices.append(f"No {index.noun} has a known label in {aligned.name}.")
    return labelling


def _label_column(aligned: Aligned, options: ReadOptions, usual: str | None) -> str | None:
    names = list(aligned.columns)
    if asked := options.label_column.strip():
        fitting = spelt_like(asked, names)
        if not fitting and fold(asked) == "none":
            return None
        problem = f'{aligned.name} has no single column of labels named "{shorten(asked)}".'
    else:
        # A second column of the same name was renamed label_2.
        fitting = [name for name in names if LABEL_HEADING.fullmatch(name)]
        fitting += [name for name in names if name.removesuffix("_2") in fitting and name not in fitting]
        fitting = fitting or ([usual] if usual else [name for name in names if any(aligned.columns[name])] or names)
        problem = f"{aligned.name} has several columns that could hold the labels."
    if len(fitting) == 1:
        return fitting[0]
    raise AmbiguousInput(
        f"{problem} Choose among {some(names, 12)} with {how_to_set('label_column', 'NAME')}.", "label_column", names
    )


def _refuse_conflicts(aligned: Aligned, labels: list[str], index: IdIndex) -> None:
    first: dict[int, str] = {}
    for record, label in zip(aligned.records, labels, strict=True):
        if label and first.setdefault(record, label) != label:
            raise InputError(
                f'{aligned.name} gives {shorten(index.ids[record])} two labels, "{shorten(first[record])}" and '
                f'"{shorten(label)}". Keep one of the rows or, if two sequences share that id, rename one.'
            )
    known = Counter(label for label in labels if label)
    if len(known) == known.total() and not are_numbers(list(known)):
        named = {match.row for match in index.match(known, [EXACT]).values()}
        if 2 * len(named - first.keys()) > len(known):
            raise InputError(
                f"{aligned.name} lists ids in several columns. Give each sequence a row, with its id in one column "
                "and its label in another."
            )
