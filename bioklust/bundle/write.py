"""Write a result as a bundle."""

import shutil
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from bioklust.bundle.destination import copy_member, new_zip, publish
from bioklust.bundle.fasta import fasta_records, file_names
from bioklust.bundle.layout import GROUP_INDEX, GROUPS, MODEL, MODEL_FIELDS, PREDICTIONS, RESULT, RUN
from bioklust.bundle.methods_text import methods_text, repeat_command
from bioklust.bundle.packing import pack
from bioklust.bundle.read import open_whole
from bioklust.bundle.tables import MAX_XLSX_ROWS, csv_bytes, panel_file, xlsx_bytes
from bioklust.inputs.dataset import Sequences
from bioklust.report.columns import has_numeric_labels
from bioklust.report.html import report_html, result_panels
from bioklust.report.map_view import MapView
from bioklust.result import Result


def write_bundle(
    result: Result, path: str | PathLike[str], light: bool = False, input_paths: Sequence[str] | None = None
) -> dict[str, str]:
    """Write to a folder or a .zip, which may hold an earlier bundle. A light one leaves out groups/ and model/.

    `input_paths` go into the command of methods.txt. Returns the old and new names of any of the user's files in an
    earlier bundle that had to make way.
    """

    def write_files(folder: Path) -> None:
        _write_summary(result, folder, input_paths)
        _write_tables(result, folder)
        _write_figures(result, folder / "figures")
        parts = {
            field.name: getattr(result, field.name) for field in fields(result) if field.name not in ("run", "whole")
        }
        model = {name: parts.pop(name) for name in MODEL_FIELDS}
        pack(parts, folder / RESULT)
        if not light and (result.records is not None or result.model):
            pack(model, folder / MODEL)
        if result.run.streamed:
            _copy_whole(result, folder, light)
        elif not light and isinstance(result.records, Sequences) and not has_numeric_labels(result):
            groups = GroupFiles(folder)
            groups.add(result)
            groups.write_index()

    return publish(Path(path).expanduser(), write_files)


def lighten(zip_file: Path | IO[bytes], out_file: Path | IO[bytes]) -> None:
    """Copy a zipped bundle without groups/ and model/."""
    with zipfile.ZipFile(zip_file) as whole, new_zip(out_file) as light:
        for name in whole.namelist():
            if not name.startswith((f"{GROUPS}/", f"{MODEL}/")):
                copy_member(whole, name, light, name)


def _write_summary(result: Result, folder: Path, input_paths: Sequence[str] | None) -> None:
    command, caveat = repeat_command(result, input_paths)
    texts = {
        RUN: result.run.as_json(),
        "methods.txt": methods_text(result.run, command, caveat),
        "report.html": report_html(result, command, caveat),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def _write_tables(result: Result, folder: Path) -> None:
    tables = {"predictions": result.predictions}
    for name, ordination in result.maps.items():
        # Seven digits are more than any plot shows, and half as much to write.
        coordinates = pd.DataFrame(ordination.coordinates.astype("float32"), columns=ordination.axes)
        coordinates.insert(0, "id", result.predictions["id"].to_numpy())
        tables["tables/coordinates" if name == result.run.map else f"tables/coordinates-{name}"] = coordinates
    (folder / "tables").mkdir()
    for name, table in tables.items():
        (folder / f"{name}.csv").write_bytes(csv_bytes(table))
    for panel in result_panels(result):
        with (folder / "tables" / panel.file_name).open("wb") as file:
            file.writelines(panel_file(panel))
    if len(result.predictions) <= MAX_XLSX_ROWS and not result.run.streamed:
        (folder / "predictions.xlsx").write_bytes(xlsx_bytes(result.predictions, "predictions"))


def _write_figures(result: Result, folder: Path) -> None:
    from bioklust.report.static_map import static_maps  # `lighten` has no need of Matplotlib

    folder.mkdir()
    for extension, content in static_maps(result, MapView.default(result)).items():
        (folder / f"map.{extension}").write_bytes(content)


class GroupFiles:
    """groups/ and its index, from the records of one result after another."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        members = result.predictions.groupby("label").indices
        self._sizes.update({str(label): len(rows) for label, rows in members.items()})
        names = file_names(self._sizes)  # a later label never changes the name of an earlier one
        (self._folder / GROUPS).mkdir(exist_ok=True)
        for label, rows in members.items():
            with (self._folder / GROUPS / names[str(label)]).open("ab") as file:
                file.writelines(fasta_records(result, rows))

    def write_index(self) -> None:
        index = sorted(
            (label, self._sizes[label], f"{GROUPS}/{name}") for label, name in file_names(self._sizes).items()
        )
        if index:
            table = pd.DataFrame(index, columns=["group", "records", "file"])
            (self._folder / GROUP_INDEX).write_bytes(csv_bytes(table))


def _copy_whole(result: Result, folder: Path, light: bool) -> None:
    """The files of a streamed result that cover every record, in place of its sample's."""
    names = [
        PREDICTIONS,
        *(f"tables/{each.download}" for each in result.panels if each.covers_queries and each.download),
    ]
    source: Any
    with open_whole(result) as root:
        if not light and (root / GROUPS).exists():
            (folder / GROUPS).mkdir()
            names += [GROUP_INDEX, *(f"{GROUPS}/{file.name}" for file in (root / GROUPS).iterdir())]
        for name in names:
            with (root / name).open("rb") as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)
