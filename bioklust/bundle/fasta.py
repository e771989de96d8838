"""Records as FASTA, and the bundle's file for each group."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

import numpy as np

from bioklust.errors import InputError
from bioklust.inputs.dataset import CONTIG_BREAK, Sequences
from bioklust.result import Result

MAX_NAME_LENGTH = 50
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def fasta_bytes(result: Result, rows: Sequence[int] | np.ndarray) -> bytes:
    return b"".join(fasta_records(result, rows))


def fasta_records(result: Result, rows: Sequence[int] | np.ndarray) -> Iterator[bytes]:
    """One entry per record, or per contig where a record has several."""
    if not isinstance(result.records, Sequences):
        raise InputError("This bundle holds no sequences. Use the whole bundle, not the emailed one.")
    rows = np.asarray(rows, dtype=np.intp)
    ids, descriptions = (result.predictions[column].array[rows].tolist() for column in ("id", "description"))
    for row, record_id, description in zip(rows, ids, descriptions, strict=True):
        contigs = result.records.record(row).tobytes().split(CONTIG_BREAK.encode())
        for number, contig in enumerate(contigs, 1):
            name = f"{record_id}_contig{number}" if len(contigs) > 1 else record_id
            header = " ".join(f"{name} {description}".rstrip().splitlines())
            yield b">%b\n%b\n" % (header.encode(), contig)


def file_names(labels: Iterable[str]) -> dict[str, str]:
    """A short file name for each label, safe on any system and distinct even where case is ignored."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for label in labels:
        words = re.sub(r"(?:[^\w-]|_)+", "_", unicodedata.normalize("NFKC", label)).strip("_")
        if len(words) > MAX_NAME_LENGTH:  # keep the last whole words, which are where lineages differ
            words = words[-MAX_NAME_LENGTH:].split("_", 1)[-1]
        plain = words and not words.startswith("-") and not WINDOWS_DEVICES.fullmatch(words)
        stem = words if plain else f"group_{words}".rstrip("_")
        choices = chain([stem], (f"{stem}_{number}" for number in count(2)))
        stem = next(choice for choice in choices if choice.casefold() not in taken)
        taken.add(stem.casefold())
        names[label] = f"{stem}.fasta"
    return names
