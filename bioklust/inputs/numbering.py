"""Tells sample numbers and dates from measurements. They often run by class, which a feature would leak."""

import re

import numpy as np

from bioklust.inputs.numbers import Column
from bioklust.inputs.options import AmbiguousInput, how_to_set, with_column

# Designed series run on as sample numbers do, so only the heading can tell them.
_MEASURED = re.compile(
    r"(?<![a-z])(age|year|month|week|day|hour|min(ute)?|time|dose|conc(entration)?|temp(erature)?|ph|depth|length"
    r"|height|width|weight|mass|size|count|read|score|cycle|generation)s?(?![a-z])|^(?-i:[txyz][0-9]*)$"
    r"|[(\[](%|[µunmck]?[glms])(/.+)?[)\]]",  # biomass (g)
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"#|(?<![a-z])(no|nr|index|row|code|barcode|tag|sample|specimen|subject|patient|participant|donor|case|individual"
    r"|animal|mouse|plant|plot|tube|well|run|isolate|strain|accession|record)(?![a-z])",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?<![a-z])date(?![a-z])|(?<![a-z/])(?<!per )day( of .*)?$", re.IGNORECASE)
_LEAST_NUMBERED = 4
# In fewer rows, measurements may well rise, differ or lie next to each other by chance.
_LEAST_IN_PATTERN = 8


def _heading(column: Column) -> str:
    """As separate words, and without the plural of "Animal(s)", which is not seconds."""
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_|(?<=\w)\(s\)", " ", column.name).strip()


def _is_count(heading: str, values: np.ndarray) -> bool:
    """As under "No. of seeds". "No. of sample" is none, nor is a column that holds each number of a run once."""
    things, different = heading.lower().partition(" of ")[2], np.unique(values)
    return bool(things) and not _NUMBERED.search(things) and not (len(different) == len(values) and _run_on(different))


def _whole_numbers(column: Column) -> np.ndarray:
    """None of them, unless the column could be sample numbers."""
    values = column.values[~np.isnan(column.values)]
    gaps = len(column.values) - len(values) - np.count_nonzero(column.is_word)
    fits = column.is_numeric and 10 * gaps <= len(values) and values.min() >= 0 and (values == np.floor(values)).all()
    heading = _heading(column)
    return values if fits and not _MEASURED.search(heading) and not _is_count(heading, values) else values[:0]


def _run_on(values: np.ndarray) -> bool:
    """With room for lost samples, and for a jump from 110 to 201 between classes."""
    return len(values) >= _LEAST_IN_PATTERN and bool(np.mean(np.diff(values) == 1) >= 2 / 3)


def numbers_samples(column: Column, leads: bool) -> bool:
    """A column that `leads` stands where ids do: before any other numbers, and after no id."""
    if len(values := _whole_numbers(column)) < _LEAST_NUMBERED or not (leads or _run_on(values)):
        return False
    different, steps = np.unique(values), np.diff(values)
    all_differ = len(different) == len(values)
    if not leads:
        return all_differ
    named = bool(_NUMBERED.search(column.name)) or any(re.match("0[0-9]", cell) for cell in column.cells)
    if all_differ:
        rise = (steps > 0).all() and np.mean(steps == 1) > (1 / 4 if len(values) >= _LEAST_IN_PATTERN else 1 / 2)
        return named or bool(rise) or _run_on(different)
    # Samples that were measured several times, or numbers that start again in each class.
    return _run_on(values) or (_run_on(different) and (named or bool((steps >= 0).all())))


def holds_dates(column: Column) -> bool:
    """As a spreadsheet shows them when their format is lost (45362), or as 20240311."""
    if not (_DATE.search(_heading(column)) and column.is_numeric):
        return False
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    return bool(20_000 < low <= high < 60_000 or 19_000_000 < low <= high < 21_000_000)


def left_out_notice(column: Column) -> str:
    name, kind = column.name, "dates" if holds_dates(column) else "sample numbers"
    return (
        f'The column "{name}" looks like {kind}, so it is not a feature. If it is a measurement, set '
        f"{how_to_set('feature_columns', with_column('auto', name).replace(', ', ',', 1))}."
    )


def doubt_about(column: Column, labels: list[str]) -> str:
    """A notice of the first feature of a table without ids, if it may be sample numbers. Asks if much hangs on it."""
    values = _whole_numbers(column)
    if not len(np.unique(values)) == len(values) >= _LEAST_IN_PATTERN:
        return ""
    doubt = f'The column "{column.name}" holds a different whole number for each sample'
    remedy = f"If it numbers the samples, set {how_to_set('id_column', column.name)}."
    ordered = np.array([labels[row] for row in np.argsort(column.values) if labels[row]], object)
    classes = len(set(ordered))
    if 1 < classes <= len(ordered) / 4 and np.count_nonzero(ordered[1:] != ordered[:-1]) < classes:
        raise AmbiguousInput(
            f"{doubt}, and alone tells the classes apart. {remedy} If it is a measurement, set that to none.",
            "id_column",
            [column.name, "none"],
        )
    return f"{doubt}, and was taken for a measurement. {remedy}"
