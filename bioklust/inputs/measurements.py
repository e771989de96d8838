"""Tables of measurements -> Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bioklust.errors import InputError
from bioklust.inputs.collect import Collected, make_ids_distinct
from bioklust.inputs.columns import read_columns
from bioklust.inputs.dataset import Dataset, Measurements, Source
from bioklust.inputs.files import Input
from bioklust.inputs.grid import Grid, read_grid
from bioklust.inputs.label_table import Labelling, read_labels
from bioklust.inputs.labels import clean_labels, fold
from bioklust.inputs.numbering import doubt_about, left_out_notice
from bioklust.inputs.numbers import MISSING, Column, decimal_mark, label_values, numbers
from bioklust.inputs.options import ReadOptions, how_to_set
from bioklust.inputs.roles import assign_roles, find_column
from bioklust.inputs.scalings import with_scaling
from bioklust.inputs.wording import counted, shorten, some

# Columns that are not used can colour the map, but a thousand genes would swamp every menu.
_MOST_METADATA = 100
_MOST_NOTICED = 3
_MOST_LEVELS = 1000


def read_measurements(
    tables: Sequence[Input | pd.DataFrame], labels: Any, options: ReadOptions, like: Measurements | None = None
) -> Dataset:
    """Several tables are joined end to end. With `like`, they must hold its features, which are all that is used."""
    grids = [read_grid(table, options) for table in tables]
    name, columns = some([grid.name for grid in grids], 3), read_columns(grids, options)
    needed = [find_column(each, columns, name) for each in like.names] if like else []
    roles, numbered = assign_roles(list(columns.values()), options, name, labels is not None, needed)
    named = {role: title for title, role in roles.items()}
    size = sum(len(grid.cells) for grid in grids)
    ids = columns[named["id"]].cells.tolist() if "id" in named else list(map(str, range(1, size + 1)))
    found = Collected(
        name, ids=ids, headers=ids, noun="sample", notices=[each for grid in grids for each in grid.notices]
    )
    make_ids_distinct(found)

    labelling = Labelling([""] * size) if labels is None else read_labels(labels, found, options)
    if "label" in named:
        labelling.labels, labelling.notices = clean_labels(columns[named["label"]].cells.tolist(), options, name)
        labelling.matching = f'The labels are the column "{named["label"]}" of {name}.'
    features = [columns[title] for title in needed or [title for title, role in roles.items() if role == "feature"]]
    if labelling.column and (same := [each for each in features if fold(each.name) == fold(labelling.column)]):
        roles[same[0].name] = "metadata"
        features = [each for each in features if each is not same[0]]
    _check_features(features, grids, name, like)
    found.notices += [left_out_notice(columns[title]) for title in numbered[:_MOST_NOTICED]]
    if not ("id" in named or like or options.id_column.strip() or options.feature_columns.strip()):
        found.notices.append(doubt_about(features[0], labelling.labels))
    records = _measurements(features, like)
    records = replace(like, values=records.values) if like else with_scaling(records, options.scaling, name)

    metadata = {title: columns[title].cells for title, role in roles.items() if role == "metadata" or title in numbered}
    kept = sorted(metadata, key=lambda title: columns[title].is_numeric)[:_MOST_METADATA]
    sources = [
        Source(file.name, file.sha256(), len(grid.cells))
        for file, grid in zip(tables, grids, strict=True)
        if isinstance(file, Input)
    ]
    notices = [*found.notices, labelling.matching, *labelling.notices, *_notices(records, features, labelling, like)]
    return Dataset(
        ids=found.ids,
        descriptions=[""] * size,
        records=records,
        labels=labelling.labels,
        metadata=pd.DataFrame(
            {title or "row": metadata[title] for title in kept} | labelling.metadata, index=range(size), dtype=str
        ),
        sources=sources + labelling.sources,
        notices=list(filter(None, notices)),
        matching=labelling.matching,
        roles=roles,
        label_column=named.get("label")
        or next((title for title in roles if fold(title) == fold(labelling.column)), ""),
    )


def with_features(dataset: Dataset, names: list[str]) -> Dataset:
    """The dataset with only these features, which may be taken from its metadata."""
    table = dataset.records
    assert isinstance(table, Measurements)
    parts = []
    for name in names:
        if name in table.names:
            parts.append(table.only([table.names.index(name)]))
        else:
            cells = dataset.metadata[name].to_numpy(object)
            column = Column(name, cells, *numbers(cells, decimal_mark(pd.unique(cells)) or ","))
            if column.is_numeric and column.is_word.any():
                row = int(column.is_word.argmax())
                raise InputError(
                    f'"{shorten(cells[row])}", the {name} of {dataset.ids[row]}, is not a number. '
                    "Mend it, or leave the cell empty."
                )
            parts.append(_measurements([column], None))
    records = Measurements(np.hstack([part.values for part in parts]), names, [part.levels[0] for part in parts])
    return replace(dataset, records=with_scaling(records, "auto" if table.is_default else table.scaling, "The table"))


def _check_features(features: list[Column], grids: list[Grid], name: str, like: Measurements | None) -> None:
    if not features:
        raise InputError(
            f"{name} is not a sequence file, nor a table with a column of measurements. If it holds labels, give it as "
            f"the label file. To use columns of text, name them as {how_to_set('feature_columns', 'A,B')}."
        )
    for grid in grids:
        if absent := sorted({column.name for column in features} - set(grid.headings)):
            raise InputError(
                f"{grid.name} lacks the columns {some(absent)}. Tables given together need the same features."
            )
    for place, column in enumerate(features):
        if column.is_word.any() and (not like.levels[place] if like else column.is_numeric):
            first, others = int(column.is_word.argmax()), int(column.is_word.sum()) - 1
            grid, row = [(grid, row) for grid in grids for row in range(len(grid.cells))][first]
            raise InputError(
                f'"{shorten(column.cells[first])}" in {grid.place(row, column.name)} is not a number'
                + (f", nor are {counted(others, 'more cell')} there. " if others else ". ")
                + "Mend it, or leave the cell empty if the value is missing. If the column is no measurement, "
                f"name it among {how_to_set('metadata_columns', shorten(column.name))}."
            )


def _measurements(features: list[Column], like: Measurements | None) -> Measurements:
    """A column of text holds the place of each cell among its levels."""
    levels = like.levels if like else [_levels(column) for column in features]
    values = np.empty((len(features[0].cells), len(features)))
    for place, (column, names) in enumerate(zip(features, levels, strict=True)):
        if names:
            codes = pd.Index(list(map(fold, names))).get_indexer(list(map(fold, column.cells)))
            values[:, place] = np.where(codes < 0, np.nan, codes)
        else:
            values[:, place] = column.values
    return Measurements(values, [column.name for column in features], levels)


def _levels(column: Column) -> list[str]:
    if not column.is_word.any():
        return []
    spellings = pd.Series(column.cells).value_counts().sort_index().sort_values(kind="stable").index
    levels = {fold(cell): cell for cell in spellings if fold(cell) not in MISSING}  # the commonest spelling comes last
    if len(levels) > _MOST_LEVELS:
        raise InputError(f'The column "{column.name}" has {len(levels):,} different texts, too many to be a feature.')
    return [levels[key] for key in sorted(levels)]


def missing_notice(records: Measurements) -> str:
    gaps = np.isnan(records.values)
    names = [records.names[place] for place in np.flatnonzero(gaps.any(axis=0))]
    return (
        f"Imputed {counted(int(gaps.sum()), 'missing value')} in {some(names)} by the column's median (or "
        "commonest text), which each fold found from its own training rows."
    ) * bool(names)


def _notices(
    records: Measurements, features: list[Column], labelling: Labelling, like: Measurements | None
) -> list[str]:
    notices = [missing_notice(records)] if like else []
    texts = [(column, records.values[:, place]) for place, column in enumerate(features) if records.levels[place]]
    if unseen := {
        cell for column, codes in texts for cell in column.cells[np.isnan(codes)] if fold(cell) not in MISSING
    }:
        notices.append(f"Texts that the analysis had not seen count as missing: {some(sorted(unseen))}.")
    known = np.flatnonzero(np.array(labelling.labels, object) != "")[:1000]
    truth = label_values([labelling.labels[row] for row in known])
    if (
        len(set(truth)) > 1
        and len(known) > 10
        and (same := (records.values[known] == truth[:, None]).all(axis=0)).any()
    ):
        notices.append(
            f'The feature "{features[int(same.argmax())].name}" equals the labels, so it gives the answer away. '
            f"Unless it will be known for new samples, name it among {how_to_set('metadata_columns', 'NAME')}."
        )
    return notices
