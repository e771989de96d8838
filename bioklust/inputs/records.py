"""FASTA, FASTQ and GenBank, told by content, as a stream of records."""

import io
import re
import string
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs import mistakes
from bioklust.inputs.files import HEAD, Budget, Input, Member, members
from bioklust.inputs.text import lines, text_blocks
from bioklust.inputs.wording import shorten, some

GAPS = b"-.~"
_LONGEST_HEADER = 1_000_000
_RESIDUES = (string.ascii_letters + "*?").encode() + GAPS
# Upper case for a residue and zero for anything else, so that one pass both cleans and checks.
_CLEAN = bytes(byte if byte in _RESIDUES else 0 for byte in range(256)).upper()
_SPACE = string.whitespace.encode() + b"\x1a"
_COMMENTS = re.compile(r"^[;#].*", re.MULTILINE)
_POSITIONS = re.compile(r"^[^\S\n]*\d+|(?<=\s)\d+[^\S\n]*$|^//[^\S\n]*$", re.MULTILINE)
_WORD_PROCESSED = str.maketrans("–—−…", "---.", "\xa0\u2009\u200b\u202f\u2028\u3000\xad")
GENBANK_START = re.compile(r"^LOCUS[ \xa0]{2,}\S", re.MULTILINE)
_SEQUENCE_EXTENSION = re.compile(r"\.(f[an]?a|fas|fasta|fq|fastq|gb|gbk|gbff|seq)(\.(gz|bz2|xz))?$", re.IGNORECASE)


class Record(NamedTuple):
    header: str
    residues: bytes  # upper case, with gaps
    file: str = ""  # its path in a zip, or the input's name
    annotations: Mapping[str, str] = {}  # what a GenBank record says of its source
    glued: bool = False  # its header began on the last line of the record before


class NotSequences(InputError):
    """The file is not in a sequence format at all."""


def stream_records(file: Input, budget: Budget, notices: list[str]) -> Iterator[Record]:
    """The records of one input, in order. Memory holds one block of text and one record."""
    skipped = []
    glued = []
    found = False
    for member in members(file, budget):
        try:
            for record in _parse(member):
                found = True
                if record.glued:
                    glued.append(record.header[:100])
                budget.end_record()
                yield record
        except NotSequences:
            # Downloads come zipped with a README and checksums. A file named as sequences must hold some.
            if not member.zipped or (member.head and _SEQUENCE_EXTENSION.search(member.path)):
                raise
            skipped.append(member.path)
    if not found:
        holding = f", only {some(skipped)}" if skipped else ""
        raise InputError(f"{file.name} holds no sequence file{holding}. Give FASTA, FASTQ or GenBank files.")
    if glued:
        notices.append(
            f"In {file.name}, a header on the same line as the sequence before it, as when files are joined, "
            f"was read as the start of a record: {some(glued, 3)}."
        )
    if skipped:
        notices.append(f"Files in {file.name} that hold no FASTA, FASTQ or GenBank were left out: {some(skipped)}.")


def _parse(member: Member) -> Iterator[Record]:
    if kind := mistakes.document_kind(member):
        raise _not_sequences(member.name, kind)
    blocks = text_blocks(member)
    try:
        first = ""
        while len(first) < HEAD and (block := next(blocks, None)) is not None:
            first = (first + block).lstrip()
    except TooLargeError:
        raise
    except InputError as error:
        if member.head.startswith((b">", b"@")):
            raise
        raise NotSequences(f"{member.name} is not a sequence file. {error}") from None
    if not first:
        raise NotSequences(f"{member.name} is empty. Save or download it again.")
    start = _COMMENTS.sub("", first[:HEAD]).lstrip()
    if kind := mistakes.other_format(first[:HEAD]):
        raise _not_sequences(member.name, kind)
    parser: Callable[[Iterable[str], Member], Iterator[Record]]
    if start.startswith(">"):
        parser = _fasta
    elif start.startswith("@"):
        parser = _fastq
    elif GENBANK_START.search(start):
        parser = _genbank
    else:
        line, _, rest = start.strip().partition("\n")
        verb = "starts with" if rest or len(first) >= HEAD else "holds only the line"
        raise NotSequences(
            f'{member.name} is not a sequence file: it {verb} "{shorten(line, 40)}". '
            "Give FASTA, FASTQ or GenBank. In FASTA, a line with > and a name comes before each sequence, "
            "and nothing comes before the first."
        )
    yield from parser(chain([first], blocks), member)


def _not_sequences(name: str, kind: str) -> NotSequences:
    return NotSequences(
        f"{name} is not a sequence file that can be read: it is {kind}. {mistakes.remedy(kind, 'FASTA')}"
    )


def clean_residues(text: str, header: str, name: str) -> bytes:
    """Upper-case letters and gaps, without spaces or position numbers. Anything else is refused."""
    residues = text.encode(errors="replace").translate(_CLEAN, _SPACE) if text.isascii() else b"\0"
    if b"\0" not in residues:
        return residues
    tidy = _POSITIONS.sub("", text.translate(_WORD_PROCESSED))
    if stray := re.search(r"[^A-Za-z*?.~\-\s\x1a]", tidy, re.ASCII):
        line = tidy[max(tidy.rfind("\n", 0, stray.start()) + 1, stray.start() - 20) :].partition("\n")[0]
        raise InputError(
            f'In {name}, the sequence of "{shorten(header)}" holds {stray[0]!r}, which is no base or amino acid, '
            f'at "{shorten(line, 40)}". Remove it or, if that line names a sequence, start the line with >.'
        )
    return tidy.encode().translate(_CLEAN, _SPACE)


def _fasta(blocks: Iterable[str], member: Member) -> Iterator[Record]:
    """Biopython's parser would keep position numbers, comments and a header glued on by `cat` as sequence."""
    header: str | None = None
    pieces: list[bytes] = []
    in_header = glued = False
    for block in blocks:
        if any(block.startswith(mark) or (mark in block and "\n" + mark in block) for mark in ";#"):
            block = _COMMENTS.sub("", block)
        at = 0
        while at < len(block):
            end = block.find("\n" if in_header else ">", at)
            text = block[at:] if end < 0 else block[at:end]
            if in_header:
                header = f"{header}{text}"
                if len(header) > _LONGEST_HEADER:
                    raise TooLargeError(
                        f"{member.name} has a header past the limit of {_LONGEST_HEADER:,} characters. "
                        "Put each sequence on a new line after its header."
                    )
            elif header is not None:
                pieces.append(clean_residues(text, header, member.name))
            if end < 0:
                break
            if not in_header:
                if header is not None:
                    yield Record(header.strip(), b"".join(pieces), member.path, glued=glued)
                header, pieces, glued = "", [], bool(text[-1:].strip())
            in_header, at = not in_header, end + 1
    if header is not None:
        yield Record(header.strip(), b"".join(pieces), member.path, glued=glued)


def _fastq(blocks: Iterable[str], member: Member) -> Iterator[Record]:
    """Lines may be wrapped and qualities may start with @, so a record ends when it has a quality for each base."""
    source = (text for line in lines(blocks, member.name) if (text := line.strip()))
    previous = ""
    for title in source:
        if not previous and title.startswith((";", "#")):
            continue
        pieces, qualities, separated = [], 0, False
        for line in source:
            if separated := line.startswith("+"):
                break
            if line.startswith("@"):
                break
            pieces.append(line)
        bases = "".join(pieces)
        while separated and qualities < len(bases) and (line := next(source, "")):
            qualities += len(line)
        if not title.startswith("@") or not separated or qualities != len(bases):
            raise InputError(
                f'{member.name} is incomplete or damaged at "{shorten(title)}": a FASTQ record needs an @ line, '
                "bases, a + line and a quality for each base. Download or export it again."
            )
        previous = title
        yield Record(title[1:].strip(), clean_residues(bases, title[1:], member.name), member.path)


def _genbank(blocks: Iterable[str], member: Member) -> Iterator[Record]:
    entry: io.StringIO | None = None
    locus = ""
    for line in lines((block.replace("\xa0", " ") for block in blocks), member.name):
        if line.startswith(("LOCUS ", "//LOCUS ")):
            if entry and line.startswith("LOCUS"):
                break
            if entry:  # `cat` glued two files together
                yield _genbank_record(entry, locus, member)
            line = line.removeprefix("//")
            entry, locus = io.StringIO(), "".join(line.split()[1:2])
        if entry and line.startswith("//"):
            yield _genbank_record(entry, locus, member)
            entry = None
        elif entry:
            entry.write(line if line.strip() else "")
        elif line.startswith((">", "ORIGIN", "FEATURES")):
            place = f"after {shorten(locus)}" if locus else "before the first LOCUS line that can be read"
            raise InputError(
                f'{member.name} has "{shorten(line, 40)}" outside any GenBank record, {place}. '
                "Export it again, with one format to a file."
            )
    if entry:
        raise InputError(
            f"{member.name} is incomplete: the GenBank record {shorten(locus)} does not end with //. Download it again."
        )


def _genbank_record(entry: io.StringIO, locus: str, member: Member) -> Record:
    from Bio import SeqIO  # slow to import, and most files are FASTA

    entry.write("//\n")
    entry.seek(0)
    try:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            parsed = SeqIO.read(entry, "genbank")
    except Exception as error:  # Biopython signals a malformed record by many kinds of exception
        raise InputError(
            f"In {member.name}, the GenBank record {shorten(locus)} cannot be read ({shorten(str(error))}). "
            "Download it again, or export it as FASTA."
        ) from None
    if not parsed.seq.defined:
        raise InputError(
            f"In {member.name}, the GenBank record {shorten(locus)} holds no sequence. "
            'Download it as "GenBank (full)" or as FASTA.'
        )
    for complaint in complaints:
        if str(complaint.message).startswith("Expected sequence length"):
            raise InputError(
                f"In {member.name}, the GenBank record {shorten(locus)} is incomplete or was edited: its sequence is "
                "not as long as its LOCUS line says. Download it again, or export it as FASTA."
            )
    return from_seqrecord(parsed, member.path)


def from_seqrecord(record: Any, file: str) -> Record:
    id_ = "" if record.id in (None, "<unknown id>", ".") else str(record.id)
    description = "" if record.description in (None, "<unknown description>", ".") else record.description
    header = description if description.split()[:1] == [id_] else f"{id_} {description}".strip()
    source: dict[str, list[str]] = next(
        (feature.qualifiers for feature in record.features if feature.type == "source"), {}
    )
    annotations = {name: "; ".join(values) for name, values in source.items()}
    if taxonomy := record.annotations.get("taxonomy"):
        annotations["taxonomy"] = ";".join(taxonomy)
    text = str(record.seq) if record.seq is not None and record.seq.defined else ""
    return Record(header, clean_residues(text, header, file), file, annotations)
