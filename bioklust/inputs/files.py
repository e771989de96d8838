"""A user's file, and the streams that it holds once compression and zips are undone."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bioklust.errors import InputError, TooLargeError
from bioklust.limits import limits

BLOCK = 1 << 20
HEAD = 1 << 16
_DEEPEST_NESTING = 4
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, UnicodeDecodeError)
_OFFICE_PARTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "xl/workbook.bin": "a binary Excel workbook (.xlsb)",
    "META-INF/manifest.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Numbers or Pages document",
}
WORKBOOK = "an Excel workbook"
_EXTENSIONS = re.compile(
    r"(\.(f[ans]?a|fas|fasta|fst|ffn|frn|mfa|afa|aln|fq|fastq|gb|gbk|gbff|gp|genbank|seq|pep|txt|gz|bgz|bz2|xz|zip))+$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Input:
    """A file under the user's own name. `source` is its path, its bytes, or a function that opens it anew."""

    name: str
    source: str | PathLike[str] | bytes | Callable[[], IO[bytes]]
    rows: range | None = None  # of its sequences, if only some are to be read

    @classmethod
    def at(cls, path: str | PathLike[str]) -> "Input":
        path = Path(os.path.expanduser(path))
        if os.path.exists(path) and path.is_fifo():  # a pipe can be read only once
            with path.open("rb") as pipe:
                content = pipe.read(limits().max_text_bytes + 1)
            Budget().spend(len(content), path.name)
            return cls(path.name, content)
        return cls(path.name or str(path), path)

    @classmethod
    def pasted(cls, text: str, name: str = "pasted text") -> "Input":
        return cls(name, text.encode(errors="replace"))

    def open(self) -> IO[bytes]:
        if isinstance(self.source, bytes):
            return io.BytesIO(self.source)
        try:
            return self.source() if callable(self.source) else open(self.source, "rb")
        except IsADirectoryError:
            raise InputError(f"{self.name} is a folder. Give the files in it, or a zip of it.") from None
        except OSError as error:
            raise InputError(f"{self.name} cannot be opened: {error.strerror}. Check its name and folder.") from None

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self.open() as stream:
            while block := stream.read(BLOCK):
                digest.update(block)
        return digest.hexdigest()


def stem(path: str) -> str:
    """The name of a file without its folder and the extensions of sequence files."""
    name = path.rpartition("/")[2]
    return _EXTENSIONS.sub("", name) or name


class Budget:
    """Counts the uncompressed bytes of one dataset against the limit.

    `look_ahead` is called once, when so much has been read that keeping the rest could exhaust memory before the
    limit is met. It should read everything without keeping it, and raise if a limit is passed.
    Records that are `streamed` are not kept, so each gives back what a read may take. Longer ones still add up.
    """

    KEPT_UNCHECKED = 200_000_000

    def __init__(self, look_ahead: Callable[[], None] | None = None, streamed: bool = False) -> None:
        self.limit = limits().max_text_bytes
        self.spent = 0
        self.look_ahead = look_ahead
        self.refund = limits().streamed_record_bytes if streamed else 0

    def end_record(self) -> None:
        self.spent = self.spent - self.refund if self.spent > self.refund else 0

    def spend(self, size: int, name: str) -> None:
        self.spent += size
        if self.spent > self.limit:
            raise TooLargeError(
                f"{name} takes the dataset past the limit of {self.limit:,} bytes of uncompressed text "
                "(BIOKLUST_MAX_TEXT_BYTES). Use fewer or smaller files."
            )
        if self.look_ahead and self.spent > self.KEPT_UNCHECKED:
            look_ahead, self.look_ahead = self.look_ahead, None
            look_ahead()


@contextmanager
def _intact(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise InputError(
            f"{name} is incomplete or damaged: it cannot be unpacked to its end. Download or compress it again."
        ) from None


@dataclass
class Member:
    """One uncompressed file: an input itself, or a file in a zip."""

    name: str  # for messages
    path: str  # within the zip, or the input's name
    head: bytes
    stream: IO[bytes]
    budget: Budget
    zipped: bool
    office_kind: str = ""  # office documents are zips, but are not unpacked

    def read(self, size: int = 0) -> bytes:
        with _intact(self.name):
            data = self.stream.read(size or BLOCK)
        self.budget.spend(len(data), self.name)
        return data


def members(file: Input, budget: Budget) -> Generator[Member]:
    """The files that an input holds, told by content. Each can be read only until the next is asked for."""
    with file.open() as stream:
        yield from _unpack(stream, file.name, file.name, budget, zipped=False, depth=0)


def _unpack(stream: IO[bytes], name: str, path: str, budget: Budget, zipped: bool, depth: int) -> Iterator[Member]:
    if depth > _DEEPEST_NESTING:
        raise InputError(f"{name} is compressed many times over. Unpack it and give the files inside.")
    with _intact(name):
        head = stream.read(HEAD)
        stream.seek(0)
    for magic, decompress in _DECOMPRESSORS.items():
        if head.startswith(magic):
            with decompress(stream) as inner:
                yield from _unpack(inner, name, path, budget, zipped, depth + 1)
            return
    member = Member(name, path, head, stream, budget, zipped)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _unzip(member, depth)
    else:
        yield member


def _unzip(outer: Member, depth: int) -> Iterator[Member]:
    if depth:  # a zip is read from its end, and each seek in a compressed stream unpacks it again
        data = outer.read(Budget.KEPT_UNCHECKED)
        if outer.read(1):
            raise TooLargeError(f"{outer.name} is a large zip inside another archive. Unpack the outer one first.")
        outer.stream = io.BytesIO(data)
    try:
        with _intact(outer.name):
            archive = zipfile.ZipFile(outer.stream)
        parts = set(archive.namelist())
        kinds = [kind for part, kind in {**_OFFICE_PARTS, "xl/workbook.xml": WORKBOOK}.items() if part in parts]
        if kinds:
            outer.office_kind = kinds[0]
            yield outer
            return
        entries = [entry for entry in archive.infolist() if not _is_clutter(entry)]
        if not outer.budget.refund:
            Budget().spend(sum(entry.file_size for entry in entries), outer.name)
        for entry in entries:
            path = entry.filename.replace("\\", "/")
            name = f"{path} in {outer.name}"
            if entry.flag_bits & 1:
                raise InputError(f"{outer.name} is protected by a password. Zip the files again without one.")
            with _intact(name):
                stream = archive.open(entry)
            with stream:
                yield from _unpack(stream, name, path, outer.budget, True, depth + 1)
    except (NotImplementedError, ValueError):
        raise InputError(f"{outer.name} is a kind of zip that cannot be read. Unzip it and give its files.") from None


def _is_clutter(entry: zipfile.ZipInfo) -> bool:
    """Folders, and what operating systems add to a zip unasked."""
    path = PurePosixPath(entry.filename)
    return (
        entry.filename.endswith(("/", "\\"))
        or "__MACOSX" in path.parts
        or path.name.startswith((".", "~$"))
        or path.name in ("Thumbs.db", "desktop.ini")
    )
