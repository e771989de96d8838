"""Write a result as a bundle."""

import zipfile
from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd

from bioklust.bundle.destination import copy_member, new_zip, publish
from bioklust.bundle.fasta import fasta_records, file_names
from bioklust.bundle.layout import GROUPS, MODEL, MODEL_FIELDS, RESULT, RUN
from bioklust.bundle.methods_text import methods_text, repeat_command
from bioklust.bundle.packing import pack
from bioklust.bundle.tables import MAX_XLSX_ROWS, csv_bytes, panel_file, xlsx_bytes
from bioklust.inputs.dataset import Sequences
from bioklust.report.columns import has_numeric_labels
from bioklust.report.figures import MapView
from bioklust.report.html import report_html, result_panels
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
        parts = {field.name: getattr(result, field.name) for field in fields(result) if field.name != "run"}
        model = {name: parts.pop(name) for name in MODEL_FIELDS}
        pack(parts, folder / RESULT)
        if not light and (result.records is not None or result.model):
            pack(model, folder / MODEL)
        if not light and isinstance(result.records, Sequences) and not has_numeric_labels(result):
            _write_groups(result, folder)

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
        RUN: result.run.model_dump_json(indent=2, fallback=lambda numpy_value: numpy_value.tolist()),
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
    if len(result.predictions) <= MAX_XLSX_ROWS:
        (folder / "predictions.xlsx").write_bytes(xlsx_bytes(result.predictions, "predictions"))


def _write_figures(result: Result, folder: Path) -> None:
    from bioklust.report.static_map import static_maps  # `lighten` has no need of Matplotlib

    folder.mkdir()
    for extension, content in static_maps(result, MapView.default(result)).items():
        (folder / f"map.{extension}").write_bytes(content)


def _write_groups(result: Result, folder: Path) -> None:
    members = result.predictions.groupby("label").indices
    names = file_names(members)
    (folder / GROUPS).mkdir()
    for label, rows in members.items():
        with (folder / GROUPS / names[label]).open("wb") as file:
            file.writelines(fasta_records(result, rows))
    index = [(label, len(rows), f"{GROUPS}/{names[label]}") for label, rows in members.items()]
    (folder / "tables/group-files.csv").write_bytes(
        csv_bytes(pd.DataFrame(index, columns=["group", "records", "file"]))
    )
