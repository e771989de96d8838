"""Inputs and labels -> Dataset."""

from typing import Any

import pandas as pd

from bioklust.errors import InputError
from bioklust.inputs.collect import Collected, as_items, collect, collect_plain
from bioklust.inputs.dataset import Dataset, Measurements, Records, Sequences
from bioklust.inputs.files import Input
from bioklust.inputs.kinds import holds_sequences, is_table
from bioklust.inputs.label_names import labels_from_files, labels_from_headers, labels_from_lineages
from bioklust.inputs.label_table import Labelling, read_labels
from bioklust.inputs.measurements import read_measurements
from bioklust.inputs.options import ReadOptions, how_to_set
from bioklust.inputs.wording import shorten, some


def read_dataset(inputs: Any, labels: Any = None, options: ReadOptions | None = None) -> Dataset:
    """Every record of the inputs, in order, with its label and metadata.

    `inputs` is one or a list of paths, Inputs, pasted texts, SeqRecords or bare sequences, or a mapping from id to
    sequence; or tables of measurements, as files or a DataFrame.
    `labels` is a path, Input, pasted text or DataFrame, a mapping from id to label, or a list in the order
    of the records. A fault raises InputError, and a question for the user AmbiguousInput.
    """
    options = options or ReadOptions()
    if not isinstance(found := sequences_or_tables(inputs, options), Collected):
        return read_measurements(found, labels, options)
    labelling = _label(found, labels, options)
    metadata = {**_own_metadata(found), **labelling.metadata}
    return Dataset(
        ids=found.ids,
        descriptions=found.descriptions,
        records=found.records,
        labels=labelling.labels,
        metadata=pd.DataFrame(metadata, index=range(len(found.ids)), dtype=str),
        sources=found.sources + labelling.sources,
        notices=list(filter(None, [*found.notices, labelling.matching, *labelling.notices])),
        matching=labelling.matching,
    )


def sequences_or_tables(inputs: Any, options: ReadOptions) -> Collected | list[Any]:
    """The sequences, without labels or metadata, or else the inputs that are tables, not yet read."""
    if found := collect_plain(inputs, options):
        return found
    return _tables(items := _items(inputs)) or collect(items, options)


def read_like(stored: Records, inputs: Any, options: ReadOptions | None = None) -> Dataset:
    """New records, without labels, that can be compared with those of an earlier dataset, read with its `options`.

    A table gets the same columns, levels and scaling. Anything that cannot be compared raises InputError.
    """
    kept = (options or ReadOptions()).model_dump(include={"sample_per_file", "samples_in", "decimal_mark"})
    items = _items(inputs)
    if isinstance(stored, Measurements):
        if not all(
            isinstance(item, pd.DataFrame) or (isinstance(item, Input) and not holds_sequences(item)) for item in items
        ):
            raise InputError(
                f"This analysis was made from a table. Give a table with the columns {some(stored.names)}."
            )
        return read_measurements(items, None, ReadOptions(**kept, label_column="none"), stored)
    if _tables(items):
        raise InputError("This analysis was made from sequences, so it cannot be applied to a table. Give sequences.")
    dataset = read_dataset(items, None, ReadOptions(**kept, alphabet=options.alphabet if options else "auto"))
    assert isinstance(dataset.records, Sequences)
    if dataset.records.alphabet != stored.alphabet:
        raise InputError(
            f"This analysis was made from {stored.alphabet} sequences, but the new ones are {dataset.records.alphabet}."
        )
    return dataset


def _items(inputs: Any) -> list[Any]:
    return [inputs] if isinstance(inputs, pd.DataFrame) else list(as_items(inputs))


def _tables(items: list[Any]) -> list[Any]:
    """All the items, if they are tables, or none."""
    tables = [item for item in items if isinstance(item, pd.DataFrame) or (isinstance(item, Input) and is_table(item))]
    if 0 < len(tables) < len(items):
        raise InputError(
            f"{tables[0].name} is not a sequence file but a table, and the two cannot be analysed together. "
            "If it holds labels, give it as the label file."
        )
    return tables


def _label(found: Collected, labels: Any, options: ReadOptions) -> Labelling:
    from_files = options.labels_from != "label-file" or bool(options.unlabelled_files.strip())
    from_headers = bool(options.label_field.strip())
    from_table = labels is not None and options.label_column.strip().casefold() != "none"
    if from_files + from_headers + from_table > 1:
        raise InputError(
            "Labels can come from a label file, from a header field or from file names, but from only one of them. "
            f"To use a label file for colouring only, set {how_to_set('label_column', 'none')}."
        )
    unsaid = labels is None and options.labels_from == "label-file" and not from_headers
    if unsaid and options.label_column.strip().casefold() != "none" and (own := labels_from_lineages(found, options)):
        return own
    labelling = Labelling([""] * len(found.ids)) if labels is None else read_labels(labels, found, options)
    if from_files or from_headers:
        named = (labels_from_files if from_files else labels_from_headers)(found, options)
        labelling.labels, labelling.matching = named.labels, f"{named.matching} {labelling.matching}".strip()
        labelling.notices += named.notices
    if unsaid and options.label_column.strip().casefold() not in ("", "none"):
        labelling.notices.append(
            f'No label file was given, so the label column "{shorten(options.label_column)}" had no effect. Add the '
            f"file or, for labels in the headers, set {how_to_set('label_field', 'NAME')}."
        )
    return labelling


def _own_metadata(found: Collected) -> dict[str, list[str]]:
    """What the sequence files themselves offer for colouring: their names, and the sources of GenBank records."""
    names = dict.fromkeys(name for annotations in found.annotations for name in annotations)
    columns = {name: [annotations.get(name, "") for annotations in found.annotations] for name in names}
    columns["file"] = found.files
    return {name: cells for name, cells in columns.items() if 1 < len(set(cells)) < len(cells)}
