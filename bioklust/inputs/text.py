"""A file as a stream of text, with Unix line ends."""

import codecs
import io
import math
from collections.abc import Iterable, Iterator

import charset_normalizer

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs.files import Member

_LONGEST_LINE = 50_000_000


def text_blocks(member: Member) -> Iterator[str]:
    """About a megabyte at a time, cut at a line end where there is one."""
    # Each block is decoded alone, because the first accent may come late in a file. UTF-16 needs its mark for that.
    mark = member.head[:2] if member.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else b""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in _byte_blocks(member, unit=2 if mark else 1):
        # Sequences are not prose, so how natural the text looks is given no say.
        match = charset_normalizer.from_bytes(
            mark + block,
            cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"],
            steps=1,
            chunk_size=1,
            threshold=math.inf,
            preemptive_behaviour=False,
        ).best()
        if match is None or "\0" in (text := str(match)):
            raise InputError(f"{member.name} is not plain text, or is damaged. Save it again as text (UTF-8).")
        yield newlines.decode(text.replace("\ufeff", ""))
    yield newlines.decode("", final=True)


def _byte_blocks(member: Member, unit: int) -> Iterator[bytes]:
    block = member.read()
    while block:
        following = member.read()
        end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        end = end + end % unit if end and following else len(block)
        yield block[:end]
        block = block[end:] + following


def lines(blocks: Iterable[str], name: str) -> Iterator[str]:
    """Whole lines, each with its line end."""
    pending: list[str] = []
    for block in blocks:
        *whole, rest = block.split("\n")
        if whole:
            whole[0] = "".join([*pending, whole[0]])
            pending.clear()
            yield from (line + "\n" for line in whole)
        pending.append(rest)
        if sum(map(len, pending)) > _LONGEST_LINE:
            raise TooLargeError(
                f"{name} has a line past the limit of {_LONGEST_LINE:,} characters. Check that it is the right file."
            )
    if last := "".join(pending):
        yield last + "\n"
