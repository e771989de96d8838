"""Opens an xlsx file, once it is known not to swell past the limits."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs.files import Member
from bioklust.limits import limits

# openpyxl is slow and holds several times the XML that it reads, so a workbook gets a tenth of the limit on text.
_SHARE_OF_TEXT_LIMIT = 10
# Real sheets shrink 5 to 30 times when zipped.
_MOST_SWELLING = 100
_SMALL_PART = 5_000_000


@contextmanager
def sheets(member: Member) -> Iterator[dict[str, Iterator[tuple[Any, ...]]]]:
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
            yield {sheet.title: sheet.iter_rows(values_only=True) for sheet in visible}
    except InputError:
        raise
    except Exception:  # openpyxl signals a malformed workbook by many kinds of exception
        raise InputError(f"{member.name} is a damaged Excel workbook. Save it again, as xlsx or CSV.") from None


def _check_size(member: Member) -> None:
    parts = zipfile.ZipFile(member.stream).infolist()
    most = limits().max_text_bytes // _SHARE_OF_TEXT_LIMIT
    if sum(part.file_size for part in parts) > most:
        raise TooLargeError(f"{member.name} unpacks past the limit of {most:,} bytes for a workbook. Save it as CSV.")
    if sum(part.file_size for part in parts if part.file_size > _MOST_SWELLING * part.compress_size) > _SMALL_PART:
        raise TooLargeError(f"{member.name} unpacks past the limit of {_MOST_SWELLING} times its size. Save it as CSV.")
