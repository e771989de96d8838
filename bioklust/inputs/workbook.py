"""Opens an xlsx file, once it is known not to swell past the limits."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs.files import Member
from bioklust.limits import limits

# openpyxl is slow and holds several times the XML that it reads, so a workbook gets a tenth of the limit on text.
_SHARE_OF_TEXT_LIMIT = 10
# Real sheets shrink 5 to 30 times when zipped.
_MOST_SWELLING = 100
_SMALL_PART = 5_000_000
# openpyxl's streaming mode tells of neither merged cells nor formulas that were saved without their value.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})([1-9][0-9]*):[A-Z]{1,3}([0-9]+)"')
_UNSAVED = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]+[0-9]+)"(?![^>]* t="str")[^>]*><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</(?:\w+:)?f>)'
    rb"(?!<(?:\w+:)?(?:v>[^<]|is>))"
)


class Sheet(NamedTuple):
    rows: Iterator[list[Any]]
    unsaved: str  # the first cell that holds a formula but not its value, if any


@contextmanager
def sheets(member: Member) -> Iterator[dict[str, Sheet]]:
    """The rows of each visible sheet. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import, and most tables are text

    _check_size(member)
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
            closing(openpyxl.load_workbook(member.stream, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
            yield {sheet.title: _sheet(sheet) for sheet in visible}
    except InputError:
        raise
    except Exception:  # openpyxl signals a malformed workbook by many kinds of exception
        raise InputError(f"{member.name} is a damaged Excel workbook. Save it again, as xlsx or CSV.") from None


def _sheet(sheet: Any) -> Sheet:
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        xml = source.read()
    merged: dict[int, list[tuple[int, int]]] = {}
    for letters, first, last in _MERGED.findall(xml):
        merged.setdefault(int(first), []).append((column_index_from_string(letters.decode()) - 1, int(last)))
    unsaved = _UNSAVED.search(xml)
    return Sheet(_filled_down(sheet.iter_rows(values_only=True), merged), unsaved[1].decode() if unsaved else "")


def _filled_down(rows: Iterator[tuple[Any, ...]], merged: dict[int, list[tuple[int, int]]]) -> Iterator[list[Any]]:
    """A merged cell speaks for each of its rows. `merged` gives, by first row, the column and last row of each."""
    running: dict[int, tuple[Any, int]] = {}
    for number, values in enumerate(rows, 1):
        row = list(values)
        running = {place: (value, last) for place, (value, last) in running.items() if last >= number}
        if running and any(value is not None for value in row):
            row += [None] * (max(running) + 1 - len(row))
            for place, (value, _) in running.items():
                row[place] = value
        running |= {place: (row[place], last) for place, last in merged.get(number, []) if place < len(row)}
        yield row


def _check_size(member: Member) -> None:
    parts = zipfile.ZipFile(member.stream).infolist()
    most = limits().max_text_bytes // _SHARE_OF_TEXT_LIMIT
    if sum(part.file_size for part in parts) > most:
        raise TooLargeError(f"{member.name} unpacks past the limit of {most:,} bytes for a workbook. Save it as CSV.")
    if sum(part.file_size for part in parts if part.file_size > _MOST_SWELLING * part.compress_size) > _SMALL_PART:
        raise TooLargeError(f"{member.name} unpacks past the limit of {_MOST_SWELLING} times its size. Save it as CSV.")
