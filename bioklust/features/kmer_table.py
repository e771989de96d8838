"""`kmer_table`: plain k-mer counts for people who want to do their own statistics."""

from typing import Any, NamedTuple

from scipy.sparse import csr_matrix

from bioklust.errors import InputError
from bioklust.features.counts import count_exactly
from bioklust.features.words import Words
from bioklust.inputs import ReadOptions
from bioklust.inputs.read import sequences_or_tables


class KmerTable(NamedTuple):
    counts: csr_matrix  # (records, k-mers)
    ids: list[str]
    kmers: list[str]  # those that occur, in alphabetical order


def kmer_table(sequences: Any, k: int = 6, *, canonical: bool = False, **options: Any) -> KmerTable:
    """Count overlapping k-mers in paths, strings or SeqRecords, on the strand that they are given on.

    With `canonical`, a nucleotide k-mer and its reverse complement count as one. `options` are those of ReadOptions.
    """
    found = sequences_or_tables(sequences, ReadOptions(**options))
    if isinstance(found, list):
        raise InputError("k-mers are counted in sequences, but this is a table.")
    words = Words(found.records.alphabet, k, canonical)
    counts, vocabulary = count_exactly(found.records, words)
    return KmerTable(counts, found.ids, words.spell(vocabulary))
