"""Exact storage of a result's parts as JSON and NPZ. Never pickle, which runs code on load.

A package is a folder that holds parts.json and arrays.npz. In the JSON, {"type": ..., ...} stands for a table, an
array or one of STORED_TYPES.
"""

import json
import zipfile
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bioklust.bundle.tables import is_matrix
from bioklust.inputs.dataset import Measurements, Sequences
from bioklust.panels import Chart, Map, Panel

# The dataclasses that a bundle may hold. A new kind of records needs only a place here.
STORED_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (Sequences, Measurements, Chart, Map, Panel)}


def pack(parts: dict[str, Any], folder: Path) -> None:
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, pd.DataFrame) and is_matrix(value):  # as one array, not thousands of columns
            names, cells = value.columns.tolist(), value.iloc[:, 1:].to_numpy()
            return {"type": "matrix", "names": names, "first": _column(value.iloc[:, 0]), "cells": cells}
        if isinstance(value, pd.DataFrame):
            columns = [_column(column) for _, column in value.items()]
            return {"type": "table", "rows": len(value), "names": value.columns.tolist(), "columns": columns}
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"type": "objects", "values": value.tolist()}
        if isinstance(value, np.ndarray):
            key = str(len(arrays))
            arrays[key] = value
            return {"type": "array", "key": key}
        if isinstance(value, np.generic):
            return value.item()
        if type(value).__name__ in STORED_TYPES:
            stored = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"type": type(value).__name__, "fields": stored}
        raise TypeError(f"A bundle cannot hold a {type(value).__name__}.")

    folder.mkdir()
    (folder / "parts.json").write_text(json.dumps(parts, default=encode, separators=(",", ":")), "ascii")
    np.savez(folder / "arrays.npz", **arrays)


def unpack(folder: Path | zipfile.Path) -> dict[str, Any]:
    # Read whole, because seeking inside a compressed member starts it again.
    arrays = np.load(BytesIO((folder / "arrays.npz").read_bytes()), allow_pickle=False)

    def decode(value: dict[str, Any]) -> Any:
        match value.get("type"):
            case "table":
                columns = dict(enumerate(map(_series, value["columns"])))
                table = pd.DataFrame(columns, index=pd.RangeIndex(value["rows"]))
                return table.set_axis(value["names"], axis="columns") if columns else table
            case "matrix":
                table = pd.DataFrame(value["cells"], columns=value["names"][1:], copy=False)
                table.insert(0, value["names"][0], _series(value["first"]), allow_duplicates=True)
                return table
            case "objects":
                return np.array(value["values"], dtype=object)
            case "array":
                return arrays[value["key"]]
            case str(name):
                return STORED_TYPES[name](**value["fields"])
        return value

    return json.loads((folder / "parts.json").read_bytes(), object_hook=decode)


def _column(column: pd.Series) -> dict[str, Any]:
    stored: dict[str, Any] = {"dtype": str(column.dtype)}
    if isinstance(column.dtype, pd.CategoricalDtype):
        stored |= {"categories": column.cat.categories.tolist(), "ordered": column.cat.ordered}
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return stored | {"values": column.to_numpy()}
    return stored | {"values": column.astype(object).where(column.notna(), None).tolist()}


def _series(stored: dict[str, Any]) -> pd.Series:
    dtype = pd.CategoricalDtype(stored["categories"], stored["ordered"]) if "categories" in stored else stored["dtype"]
    return pd.Series(stored["values"], dtype=dtype)
