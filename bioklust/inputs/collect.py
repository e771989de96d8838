"""Gathers the records of every input into one array."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs.alphabet import check_letters
from bioklust.inputs.dataset import CONTIG_BREAK, Sequences, Source
from bioklust.inputs.files import Budget, Input, members, stem
from bioklust.inputs.options import ReadOptions
from bioklust.inputs.records import GAPS, Record, clean_residues, from_seqrecord, stream_records
from bioklust.inputs.wording import counted, some
from bioklust.limits import limits

_IN_MEMORY = "the sequences given"
# A short lower-case word is more likely the name of a missing file than a peptide.
_BARE_SEQUENCE = re.compile(r"[A-Z*?\-]*|[ACGTUNacgtun.\-]+|[A-Za-z*?\- ]{30,}")
# Ensembl's BioMart writes this where a gene has no sequence of the kind asked for.
_PLACEHOLDER = b"SEQUENCEUNAVAILABLE"


@dataclass
class Collected:
    """A dataset before its labels. Each list has an item per record."""

    name: str
    records: Sequences = field(default_factory=lambda: Sequences.of([], "nucleotide"))
    ids: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # differs from `files` for the members of a zip
    annotations: list[Mapping[str, str]] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    noun: str = "sequence"


def as_items(inputs: Any) -> list[Input | Record]:
    """Files, and records that are already in memory, from whatever the caller has."""
    if isinstance(inputs, Mapping):
        return [_as_record(getattr(value, "seq", value), str(id_)) for id_, value in inputs.items()]
    single = isinstance(inputs, str | bytes) or hasattr(inputs, "seq") or hasattr(inputs, "read")
    return [_as_item(item) for item in ([inputs] if single or not isinstance(inputs, Iterable) else inputs)]


def as_file(item: Any, unnamed: str) -> Input | None:
    """A path, an open file, bytes or pasted lines as an Input."""
    if isinstance(item, Input):
        return item
    if hasattr(item, "read"):
        unnamed, item = os.path.basename(str(getattr(item, "name", unnamed))), item.read()
        item = item.encode(errors="replace") if isinstance(item, str) else item
    if isinstance(item, bytes):
        return Input(unnamed, item)
    if isinstance(item, str) and (re.search(r"[\r\n\0]", item) or item.startswith(">")):
        return Input.pasted(item, unnamed)
    return Input.at(item) if isinstance(item, str | os.PathLike) else None


def _as_item(item: Any) -> Input | Record:
    if isinstance(item, Record):
        return item
    if hasattr(item, "seq"):
        return from_seqrecord(item, _IN_MEMORY)
    is_bare = isinstance(item, str) and _BARE_SEQUENCE.fullmatch(item) and not os.path.exists(item)
    if is_bare or hasattr(item, "reverse_complement"):
        return _as_record(item, "")
    if file := as_file(item, "pasted text"):
        return file
    raise InputError(f"Sequences cannot be read from a {type(item).__name__}. Give paths, text or SeqRecords.")


def _as_record(sequence: Any, header: str) -> Record:
    return Record(header, clean_residues(str(sequence), header, _IN_MEMORY), _IN_MEMORY)


def collect(items: list[Input | Record], options: ReadOptions) -> Collected:
    if not items:
        raise InputError("No sequences were given. Choose a FASTA, FASTQ or GenBank file, or paste sequences.")
    files = [item for item in items if isinstance(item, Input)]
    found = Collected(some([file.name for file in files], 3) or _IN_MEMORY)
    letters, offsets = bytearray(), [0]
    budget = Budget(look_ahead=lambda: _check_limits([file for file in files if not file.rows], options))
    most = limits().max_sequences
    for item in items:
        before = len(found.ids)
        name = item.name if isinstance(item, Input) else _IN_MEMORY
        for record, continues in _records(item, budget, options, found.notices):
            # A closing stop codon is a convention of some exports; one inside stays, so that no k-mer spans it.
            residues = record.residues.translate(None, GAPS).rstrip(b"*")
            if continues:
                letters += CONTIG_BREAK.encode()
                offsets.pop()
            else:
                _describe(found, record, name, as_sample=options.sample_per_file and isinstance(item, Input))
                _check_count(len(found.ids), most, name)
            letters += b"" if residues == _PLACEHOLDER else residues
            offsets.append(len(letters))
        if isinstance(item, Input):
            found.sources.append(Source(item.name, item.sha256(), len(found.ids) - before))
    return _finish(
        found, Sequences(np.frombuffer(letters, np.uint8), np.array(offsets, np.int64), "nucleotide"), options
    )


def collect_plain(inputs: Any, options: ReadOptions) -> Collected | None:
    """A list of strings that hold only capital letters, taken whole: one by one, they take longer than counting."""
    if not isinstance(inputs, list | tuple) or set(map(type, inputs)) != {str} or os.path.exists(inputs[0]):
        return None
    if len(inputs) > limits().max_sequences or not all(map(str.isascii, inputs)):
        return None
    records = Sequences.of(inputs, "nucleotide")
    if records.letters.min(initial=ord("A")) < ord("A") or records.letters.max(initial=0) > ord("Z"):
        return None
    if _PLACEHOLDER.decode() in inputs:
        return None
    blank, names = [""] * len(inputs), [_IN_MEMORY] * len(inputs)
    return _finish(
        Collected(_IN_MEMORY, records, blank, blank, blank, names, names, [{}] * len(inputs)), records, options
    )


def _finish(found: Collected, records: Sequences, options: ReadOptions) -> Collected:
    make_ids_distinct(found)
    alphabet, notices = check_letters(records, found.ids, found.name, options.alphabet)
    found.records = replace(records, alphabet=alphabet)
    found.notices += notices
    return found


def _records(
    item: Input | Record, budget: Budget, options: ReadOptions, notices: list[str]
) -> Iterator[tuple[Record, bool]]:
    """Each record, and whether it is a further contig of the sample before it."""
    file = None
    for record in records_of(item, budget, notices):
        yield record, options.sample_per_file and record.file == file
        file = record.file


def records_of(item: Input | Record, budget: Budget, notices: list[str]) -> Iterator[Record]:
    if isinstance(item, Record):
        yield item
    elif rows := item.rows:  # of a streamed file, only those that are kept count
        for record in islice(stream_records(item, Budget(streamed=True), notices), rows.start, rows.stop, rows.step):
            budget.spend(len(record.header) + len(record.residues), item.name)
            yield record
    else:
        yield from stream_records(item, budget, notices)


def id_and_description(header: str) -> list[str]:
    return [*header.split(maxsplit=1), "", ""][:2]


def _describe(found: Collected, record: Record, input_name: str, as_sample: bool) -> None:
    id_, description = [stem(record.file), ""] if as_sample else id_and_description(record.header)
    found.ids.append(id_)
    found.descriptions.append(description)
    found.headers.append(record.header)
    found.files.append(record.file)
    found.inputs.append(input_name)
    found.annotations.append(record.annotations)


def _check_count(records: int, most: int, name: str) -> None:
    if records > most:
        raise TooLargeError(
            f"{name} takes the dataset past the limit of {most:,} sequences (BIOKLUST_MAX_SEQUENCES). "
            "Use a sample of them, or remove duplicates first. Only naive-bayes takes more: unlabelled reads, in "
            "other files than their reference."
        )


def check_size(files: list[Input]) -> None:
    budget = Budget()
    for file in files:
        for member in members(file, budget):
            while member.read():
                pass


def _check_limits(files: list[Input], options: ReadOptions) -> None:
    """Reads everything and keeps nothing: first the size, which is quick, then the number of records."""
    check_size(files)
    records, most = 0, limits().max_sequences
    for file in files:
        for _, continues in _records(file, Budget(), options, []):
            records += not continues
            _check_count(records, most, file.name)


def distinct(names: list[str]) -> list[str]:
    """The first of each name keeps it; the others become name_2, name_3 and so on."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    copies: dict[str, int] = {}
    result = []
    for name in names:
        copies[name], new = renamed(name, copies.get(name, 0), taken)
        result.append(new)
    return result


def renamed(name: str, last: int, taken: Container[str]) -> tuple[int, str]:
    """The number and the name of the next copy of a name, whose `last` copy had that number."""
    number = last + 1
    while number > 1 and f"{name}_{number}" in taken:
        number += 1
    return number, name if number == 1 else f"{name}_{number}"


def by_position(ids: list[str], start: int = 0) -> list[str]:
    return [id_ or f"record_{row}" for row, id_ in enumerate(ids, start + 1)]


def make_ids_distinct(found: Collected) -> None:
    named = by_position(found.ids)
    if nameless := [new for old, new in zip(found.ids, named, strict=True) if not old]:
        found.notices.append(f"Records without a name were named by their position: {some(nameless, 3)}.")
    found.ids = distinct(named)
    if changed := [f"{old} as {new}" for old, new in zip(named, found.ids, strict=True) if old != new]:
        found.notices.append(
            f"Found {counted(len(changed), 'duplicate id')}. Every record was kept, and the later ones were renamed: "
            f"{some(changed)}. A label for such an id goes to its first record in the file with most labels."
        )
