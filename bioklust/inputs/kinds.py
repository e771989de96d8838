"""Whether a file holds sequences or a table, told from its start."""

import re
from collections.abc import Generator
from contextlib import closing
from itertools import islice

from bioklust.errors import InputError
from bioklust.inputs import mistakes
from bioklust.inputs.files import WORKBOOK, Budget, Input, Member, members
from bioklust.inputs.layout import TITLE_ROWS
from bioklust.inputs.records import GENBANK_START
from bioklust.inputs.separators import is_delimited
from bioklust.inputs.text import text_blocks

_SEQUENCES = re.compile(rf"\s*([;#].*\n\s*)*[>@]|(?s:.*)(?m:{GENBANK_START.pattern})")


def is_table(file: Input) -> bool:
    """Told by content. Whatever is not clearly a table is left to the sequence reader, which explains its refusals."""
    with _peek(file) as found:
        first = next(found, None)
        return first is not None and _holds_table(first) and next(found, None) is None


def holds_sequences(file: Input) -> bool:
    with _peek(file) as found:
        return any(_SEQUENCES.match(member.head.decode("latin-1")) for member in islice(found, 1))


def _holds_table(member: Member) -> bool:
    if kind := mistakes.document_kind(member):
        return kind == WORKBOOK
    if member.head.startswith((b">", b"@")):
        return False
    try:
        start = "".join(islice(text_blocks(member), 2))
    except InputError:
        return False
    head = start[:65_536]
    if _SEQUENCES.match(head) or mistakes.other_format(head):
        return False
    return is_delimited(start.splitlines(keepends=True)[:TITLE_ROWS])


def _peek(file: Input) -> "closing[Generator[Member]]":
    """A zip past the limit on text is not refused here, because it may hold reads to stream."""
    return closing(members(file, Budget(streamed=True)))
