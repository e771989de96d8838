"""Inputs and labels -> Dataset."""

import csv
from collections.abc import Mapping
from typing import Any

import pandas as pd

from bioklust.inputs.collect import as_file, as_items, collect
from bioklust.inputs.dataset import Dataset, Source
from bioklust.inputs.options import ReadOptions, split_list


def read_dataset(inputs: Any, labels: Any = None, options: ReadOptions | None = None) -> Dataset:
    options = options or ReadOptions()
    found = collect(as_items(inputs), options)
    if file := as_file(labels, "pasted labels"):
        with file.open() as stream:
            text = stream.read().decode("utf-8-sig")
        rows = list(csv.reader(text.splitlines(), delimiter="\t" if "\t" in text else ","))
        labels = {row[0]: row[1] for row in rows} if len(rows[0]) > 1 else [row[0] for row in rows[-len(found.ids) :]]
        found.sources.append(Source(file.name, file.sha256(), len(labels), "labels"))
    if labels is None or isinstance(labels, Mapping):
        labels = [(labels or {}).get(id_, "") for id_ in found.ids]
    unknown = split_list(options.unknown_labels)
    given = ["" if label is None or str(label) in unknown else str(label) for label in labels]
    metadata = pd.DataFrame(index=range(len(given)))
    return Dataset(found.ids, found.descriptions, found.records, given, metadata, found.sources, found.notices)
