"""What each column of a table is for: id, label, feature or metadata."""

import csv
import re
from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase

from bioklust.errors import InputError
from bioklust.inputs.dataset import Role
from bioklust.inputs.labels import fold, spelt_like
from bioklust.inputs.layout import ID_HEADING, LABEL_HEADING, ROW_NAMES
from bioklust.inputs.numbering import holds_dates, numbers_samples
from bioklust.inputs.numbers import Column
from bioklust.inputs.options import AmbiguousInput, ReadOptions, how_to_set
from bioklust.inputs.wording import shorten, some

_ALSO_LABELS = ("class", "target", "response")
# A heading such as "id" names an id. One such as "acc_rate" or "genome" may as well name a measurement.
_SURELY_ID = re.compile(r"(.*[ _.\-])?id|(sample|subject|patient)(id|[ _.\-]?(name|no|number))?", re.IGNORECASE)
_MOST_LEVELS = 100


def find_column(asked: str, names: Collection[str], table: str) -> str:
    if len(fitting := spelt_like(asked, names)) == 1:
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
) -> tuple[dict[str, Role], list[str]]:
    """The role of each column, and the columns that only their values show to be sample numbers or dates.

    `needed` are the features of an earlier table, if this one must have the same.
    """
    names = [column.name for column in columns]
    features = set(needed) or listed_columns(options.feature_columns, names, table) or {"auto"}
    metadata = listed_columns(options.metadata_columns, names, table)
    spoken_for = metadata | (features if "auto" in features or needed else set())
    label = _label_column([name for name in names if name not in spoken_for], names, options, table, has_label_file)
    taken = {label, *features, *metadata}
    free = [column for column in columns if column.name not in taken]
    id_ = _id_column(free, names, options, table)
    usable = [column for column in free if column.name != id_ and not _is_bookkeeping(column)]

    leading = (column for column in columns if column.name == id_ or (column.is_numeric and column.name != label))
    leader = next(leading, None)
    numbered = {each.name: each for each in usable if numbers_samples(each, leads=each is leader) or holds_dates(each)}
    if "auto" in features:
        found = _found_features([column for column in usable if column.name not in numbered])
        if not found and features == {"auto"}:  # a lone series is what the table is about
            found, numbered = _found_features(usable), {}
        features |= found
    wants_id = id_ is None and not options.id_column.strip()
    if wants_id and leader and leader.name in numbered and _mostly_differ(leader) and not holds_dates(leader):
        id_ = leader.name

    features -= metadata
    roles: dict[str, Role] = {name: "feature" if name in features else "metadata" for name in names}
    if label is not None:
        roles[label] = "metadata" if has_label_file else "label"
    if id_ is not None:
        roles[id_] = "id"
    return roles, list(numbered) if "auto" in features else []


def _found_features(columns: list[Column]) -> set[str]:
    """Text describes the records, unless there is nothing else, as in a table of genotypes."""
    if numeric := {column.name for column in columns if column.is_numeric}:
        return numeric
    levels = {column.name: len(set(column.cells[column.is_word])) for column in columns}
    categories = {name for name, count in levels.items() if 1 < count <= min(_MOST_LEVELS, len(columns[0].cells) / 2)}
    return categories if len(categories) > 2 else set()


def _label_column(free: list[str], names: list[str], options: ReadOptions, table: str, has_file: bool) -> str | None:
    """With a label file, it is the column that would give the labels away."""
    asked = options.label_column.strip()
    if asked and (fitting := spelt_like(asked, names)):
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
        if column.is_numeric and not (column.name in ROW_NAMES or _SURELY_ID.fullmatch(column.name)):
            return 0
        named = column.name in ROW_NAMES or ID_HEADING.fullmatch(column.name)
        if not (named or column.name == names[0]) or not _mostly_differ(column):
            return 0
        return 1 if column.name in ROW_NAMES and column.is_numeric else 2 + bool(named)

    best = max(free, key=rating, default=None)
    return best.name if best and rating(best) else None


def _mostly_differ(column: Column) -> bool:
    return 2 * len(set(column.cells)) > len(column.cells)


def _is_bookkeeping(column: Column) -> bool:
    """Row numbers, ids and labels are never features unasked, though they may be numbers."""
    return (
        column.name in ROW_NAMES
        or fold(column.name) in _ALSO_LABELS
        or bool(_SURELY_ID.fullmatch(column.name) or LABEL_HEADING.fullmatch(column.name))
    )
