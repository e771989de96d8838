"""Tables as files that open correctly in a spreadsheet."""

import math
from io import BytesIO
from typing import Any

import pandas as pd

from bioklust.inputs.cells import escape_cell

MAX_XLSX_ROWS = 100_000


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """CSV in which no cell is a formula."""
    columns = [column if column.dtype.kind in "biuf" else _escaped_column(column) for _, column in frame.items()]
    escaped = pd.DataFrame(dict(enumerate(columns)))
    text = escaped.to_csv(index=False, header=[escape_cell(str(name)) for name in frame], lineterminator="\r\n")
    # Excel needs the byte order mark to read accents. Other programs trip on it, so it is left off when it can be.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _escaped_column(column: pd.Series) -> pd.Series:
    cells = [escape_cell(cell) if isinstance(cell, str) else cell for cell in column.tolist()]
    return pd.Series(cells, index=column.index, dtype=object)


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
