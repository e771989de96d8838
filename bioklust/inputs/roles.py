"""What each column of a table is for: id, label, feature or metadata."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

import numpy as np

from bioklust.errors import InputError
from bioklust.inputs.dataset import Role
from bioklust.inputs.labels import fold
from bioklust.inputs.layout import ID_HEADING, LABEL_HEADING, is_counter
from bioklust.inputs.options import AmbiguousInput, ReadOptions, how_to_set
from bioklust.inputs.wording import shorten, some

_ROW_NAMES = ("", "Unnamed: 0", "...1")
_ALSO_LABELS = ("class", "target", "response")
# A heading such as "id" names an id. One such as "acc_rate" or "genome" may as well name a measurement.
_SURELY_ID = re.compile(r"(.*[ _.\-])?id|(sample|subject|patient)(id|[ _.\-]?(name|no|number))?", re.IGNORECASE)
_MOST_LEVELS = 100


@dataclass
class Column:
    name: str
    cells: np.ndarray
    values: np.ndarray  # NaN where a cell is no number
    is_word: np.ndarray

    @property
    def is_numeric(self) -> bool:
        return bool(np.count_nonzero(~np.isnan(self.values)) > np.count_nonzero(self.is_word))

    @property
    def is_category(self) -> bool:
        return 1 < len(set(self.cells[self.is_word])) <= min(_MOST_LEVELS, len(self.cells) / 2)


def find_column(asked: str, names: Sequence[str], table: str) -> str:
    fitting = [asked] if asked in names else [name for name in names if fold(name) == fold(asked)]
    if len(fitting) == 1:
        return fitting[0]
    close = get_close_matches(asked, names, 1)
    hint = f'Did you mean "{close[0]}"?' if close else f"Its columns are {some(names, 12)}."
    raise InputError(f'{table} has no column named "{shorten(asked)}". {hint}')


def listed_columns(text: str, names: list[str], table: str) -> set[str]:
    """From names separated by commas, in which * stands for any text. The word auto stands for itself."""
    if text.strip() and text.strip() in names:
        return {text.strip()}
    found, known = set(), {*names, "auto"}
    for part in filter(
        None, map(str.strip, next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), []))
    ):
        if part in known:
            found.add(part)
        else:
            found.update(_fitting(part, names) or [find_column(part, names, table)])
    return found


def _fitting(pattern: str, names: list[str]) -> list[str]:

    return [name for name in names if fnmatchcase(name, pattern.replace("[", "[[]"))] if "*" in pattern else []


def assign_roles(
    columns: list[Column], options: ReadOptions, table: str, has_label_file: bool, needed: Collection[str] = ()
) -> dict[str, Role]:
    """`needed` are the features of an earlier table, if this one must have the same."""
    names = [column.name for column in columns]
    features = set(needed) or listed_columns(options.feature_columns, names, table) or {"auto"}
    metadata = listed_columns(options.metadata_columns, names, table)
    explicit = features if "auto" in features or needed else set()
    label = _label_column(
        [name for name in names if name not in explicit | metadata], names, options, table, has_label_file
    )
    id_ = _id_column(
        [column for column in columns if column.name not in {label, *features, *metadata}], names, options, table
    )
    free = [column for column in columns if column.name not in {label, id_, *metadata}]
    if "auto" in features:
        usable = [column for column in free if not _is_bookkeeping(column)]
        categories = [column for column in usable if column.is_category]
        # Text describes the records, unless there is nothing else, as in a table of genotypes.
        found = [column for column in usable if column.is_numeric] or categories * (len(categories) > 2)
        features |= {column.name for column in found}
    roles: dict[str, Role] = dict.fromkeys(names, "metadata")
    roles |= {column.name: "feature" for column in free if column.name in features}
    roles |= {name: role for name, role in ((label, "label"), (id_, "id")) if name is not None}  # type: ignore[misc]
    if has_label_file and label is not None:
        roles[label] = "metadata"
    return roles


def _label_column(free: list[str], names: list[str], options: ReadOptions, table: str, has_file: bool) -> str | None:
    """With a label file, it is the column that would give the labels away."""
    asked = options.label_column.strip()
    if fitting := [name for name in names if name == asked != ""] or [
        name for name in names if fold(name) == fold(asked) != ""
    ]:
        return fitting[0]
    if asked and not has_file and fold(asked) != "none":
        raise AmbiguousInput(
            f'{table} has no column named "{shorten(asked)}". Choose among {some(names, 12)} with '
            f"{how_to_set('label_column', 'NAME')}.",
            "label_column",
            names[:_MOST_LEVELS],
        )
    usual = [*filter(LABEL_HEADING.fullmatch, free), *(name for name in free if fold(name) in _ALSO_LABELS)]
    return usual[0] if usual and fold(asked) != "none" else None


def _id_column(free: list[Column], names: list[str], options: ReadOptions, table: str) -> str | None:
    if asked := options.id_column.strip():
        return None if fold(asked) == "none" and asked not in names else find_column(asked, names, table)

    def rating(column: Column) -> int:
        is_first, named = column.name == names[0], column.name in _ROW_NAMES or ID_HEADING.fullmatch(column.name)
        if column.is_numeric and not (column.name in _ROW_NAMES or _SURELY_ID.fullmatch(column.name)):
            return int(is_first and len(column.cells) > 20 and len(names) > 3 and is_counter(list(column.cells)))
        if not (named or is_first) or 2 * len(set(column.cells)) <= len(column.cells):
            return 0
        return 1 if column.name in _ROW_NAMES and column.is_numeric else 2 + bool(named)

    best = max(free, key=rating, default=None)
    return best.name if best and rating(best) else None


def _is_bookkeeping(column: Column) -> bool:
    """Row numbers, ids and labels are never features unasked, though they may be numbers."""
    return (
        column.name in _ROW_NAMES
        or fold(column.name) in _ALSO_LABELS
        or bool(_SURELY_ID.fullmatch(column.name) or LABEL_HEADING.fullmatch(column.name))
    )
