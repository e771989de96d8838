"""Tables as files that open correctly in a spreadsheet."""

import math
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

import pandas as pd

from bioklust.inputs.cells import escape_cell
from bioklust.panels import Panel

MAX_XLSX_ROWS = 100_000


def csv_bytes(frame: pd.DataFrame, heading: bool = True) -> bytes:
    """CSV in which no cell is a formula."""
    columns = [column if column.dtype.kind in "biuf" else _escaped_column(column) for _, column in frame.items()]
    escaped = pd.DataFrame(dict(enumerate(columns)))
    names = [escape_cell(str(name)) for name in frame]
    text = escaped.to_csv(index=False, header=names if heading else False, lineterminator="\r\n")
    # Excel needs the byte order mark to read accents. Other programs trip on it, so it is left off when it can be.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _escaped_column(column: pd.Series) -> pd.Series:
    cells = [escape_cell(cell) if isinstance(cell, str) else cell for cell in column.tolist()]
    return pd.Series(cells, index=column.index, dtype=object)


def panel_file(panel: Panel) -> Iterator[bytes]:
    """The file `panel.file_name`, in pieces."""
    return tsv_lines(panel.table) if panel.file_name.endswith(".tsv") else iter([csv_bytes(panel.table)])


def is_matrix(frame: pd.DataFrame) -> bool:
    """Whether it is a column of names, and then only single-precision numbers."""
    return frame.shape[1] > 1 and bool((frame.dtypes.iloc[1:] == "float32").all())


def tsv_lines(frame: pd.DataFrame) -> Iterator[bytes]:
    """For other programs: UTF-8 with no byte order mark and no quotes. A line at a time, as a matrix can be huge."""
    yield _tsv_line(frame.columns)
    if is_matrix(frame):
        numbers = "\t%.7g" * (frame.shape[1] - 1) + "\n"  # far faster than cell by cell
        for name, row in zip(frame.iloc[:, 0], frame.iloc[:, 1:].to_numpy(), strict=True):
            yield (_tsv_cell(name) + numbers % tuple(row.tolist())).encode()
    else:
        yield from map(_tsv_line, frame.itertuples(index=False, name=None))


def _tsv_line(cells: Iterable[Any]) -> bytes:
    return ("\t".join(map(_tsv_cell, cells)) + "\n").encode()


def _tsv_cell(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if pd.isna(cell) else str(cell)
    text = escape_cell(re.sub(r"[\t\r\n]", " ", cell))
    return f"'{text}" if text.startswith('"') else text  # a reader would take an opening quote away, and run on


def xlsx_bytes(frame: pd.DataFrame, sheet_name: str) -> bytes:
    """A workbook in which text is typed as text, so that 00001 and SEPT2 stay as they are, even once edited."""
    from xlsxwriter import Workbook  # the web process wants only csv_bytes

    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(sheet_name)
        heading, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for place, (name, column) in enumerate(frame.items()):
            numeric = column.dtype.kind in "iuf"
            cells: list[Any] = column.astype(object).where(column.notna(), "").tolist()
            width = max(len(str(cell)) for cell in [name, *cells[:200]])
            sheet.set_column(place, place, min(width + 4, 45), None if numeric else text)
            sheet.write_string(0, place, str(name), heading)
            for row, cell in enumerate(cells, 1):
                if numeric and cell != "" and math.isfinite(cell):
                    sheet.write_number(row, place, cell)
                elif cell != "":
                    sheet.write_string(row, place, str(cell), text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    return file.getvalue()
