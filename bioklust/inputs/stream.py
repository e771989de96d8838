"""More sequences than are held at once: which of them are the reference, a sample of the rest, and all in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from bioklust.errors import InputError, TooLargeError
from bioklust.inputs.collect import check_size, collect, id_and_description, records_of
from bioklust.inputs.dataset import Dataset, Sequences
from bioklust.inputs.files import Budget, Input
from bioklust.inputs.kinds import is_table
from bioklust.inputs.options import AmbiguousInput, ReadOptions
from bioklust.inputs.read import read_dataset
from bioklust.inputs.records import Record
from bioklust.inputs.summary import Preview, preview
from bioklust.inputs.wording import some
from bioklust.limits import limits

MOST_SAMPLED = 10_000
_BLOCK_LETTERS = 50_000_000


@dataclass
class Block:
    """Consecutive records of the input."""

    start: int  # the row of the first
    ids: list[str]  # as written: perhaps empty, or repeated
    descriptions: list[str]
    records: Sequences

    @property
    def rows(self) -> np.ndarray:
        return self.start + np.arange(len(self.ids))


@dataclass(frozen=True)
class Stream:
    items: list[Input | Record]
    counts: list[int]  # of the records in each item
    options: ReadOptions
    reference: frozenset[int] = frozenset()  # the places of the items that hold labels; the others are queries

    def __len__(self) -> int:
        return sum(self.counts)

    @property
    def references(self) -> int:
        return sum(self.counts[place] for place in self.reference)

    def sample(self) -> tuple[list[Input | Record], np.ndarray]:
        """The whole reference and evenly spaced queries, and the row of each of their records."""
        most = min(MOST_SAMPLED, limits().block_records, (limits().max_sequences - self.references) // 2)
        step = -(-(len(self) - self.references) // max(most, 1))
        items: list[Input | Record] = []
        rows: list[int] = []
        start = 0
        for place, (item, count) in enumerate(zip(self.items, self.counts, strict=True)):
            if isinstance(item, Input):
                own = range(0, count + 1, 1 if place in self.reference else step)  # past its end, where its notices are
                items.append(replace(item, rows=own))
                rows += range(start, start + count, own.step)
            elif start % step == 0:
                items.append(item)
                rows.append(start)
            start += count
        return items, np.array(rows)

    def preview(self, sample: Dataset) -> Preview:
        summary = preview(sample)
        notice = f"They are too many to hold at once, so the lengths and these notes are of {len(sample):,} of them."
        unlabelled = len(self) - sum(summary.classes.values())
        return replace(
            summary, records=len(self), unlabelled=unlabelled, notices=[notice, *summary.notices], streamed=True
        )

    def blocks(self) -> Iterator[Block]:
        most, budget = min(limits().block_records, limits().max_sequences - 1), Budget(streamed=True)
        held: list[Record] = []
        start = letters = 0
        longest = Record("", b"")
        for record in chain.from_iterable(records_of(item, budget, []) for item in self.items):
            held.append(record)
            letters += len(record.residues)
            longest = record if len(record.residues) > len(longest.residues) else longest
            if len(held) >= most or letters >= _BLOCK_LETTERS or start + len(held) == len(self):
                yield self._block(start, held, longest)
                start, held, letters = start + len(held), [], 0

    def _block(self, start: int, records: list[Record], longest: Record) -> Block:
        """Read beside the longest record so far, so that a block of another alphabet is refused as a mixture."""
        found = collect([*records, longest], self.options)
        ids = [id_and_description(record.header)[0] for record in records]
        return Block(start, ids, found.descriptions[:-1], found.records.span(0, len(records)))


def stream_of(items: list[Any], options: ReadOptions, most_held: int) -> Stream | None:
    """All as queries, if they are more than `most_held` sequences."""
    files = [item for item in items if isinstance(item, Input)]
    if options.sample_per_file or any(map(is_table, files)):
        return None
    budget = Budget(look_ahead=lambda: check_size(files), streamed=True)
    counts, total, most = [], 0, limits().max_queries
    for item in items:
        before = total
        for record in records_of(item, budget, []):
            if (total := total + 1) > most:
                raise TooLargeError(
                    f"{record.file} takes the dataset past the limit of {most:,} streamed sequences "
                    "(BIOKLUST_MAX_QUERIES). Classify them in several runs."
                )
        counts.append(total - before)
    return Stream(items, counts, options) if total > min(most_held, limits().max_sequences) else None


def stream_against_reference(items: list[Any], labels: Any, options: ReadOptions) -> Stream | None:
    """For files past the limit of sequences, of which some hold labels and some do not."""
    if len(items) < 2 or not all(isinstance(item, Input) for item in items):
        return None
    if not (stream := stream_of(items, options, limits().max_sequences)):
        return None
    most = limits().max_sequences
    heads = [range(min(count, max(most // len(items), 1))) for count in stream.counts]
    past = f"{some([item.name for item in items], 3)} hold {len(stream):,} sequences, past the limit of {most:,}"
    advice = (
        f"{past} (BIOKLUST_MAX_SEQUENCES). Use a sample of them. Or, to classify reads with naive-bayes, give a "
        "reference within the limit, labelled by id or in its headers, and the unlabelled reads in other files."
    )
    try:
        first = read_dataset([replace(item, rows=own) for item, own in zip(items, heads, strict=True)], labels, options)
    except AmbiguousInput:
        raise
    except InputError as error:
        raise TooLargeError(f"{advice} Of the first records of each file: {error}") from None
    places = np.repeat(np.arange(len(items)), [len(own) for own in heads])
    stream = replace(stream, reference=frozenset(places[np.array(first.labels, object) != ""].tolist()))
    if not 0 < stream.references <= most - len(items):
        raise TooLargeError(advice)
    return stream
