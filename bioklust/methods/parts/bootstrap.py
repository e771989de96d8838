"""Choosing each read's strand and taxon, and counting the resamples of its words that agree."""

from typing import NamedTuple

import numpy as np

from bioklust.compiled import kernel, over_rows
from bioklust.methods.parts.word_table import UNIT, Table, WordLists, add_rows, floor_of, gains_of, scores_of, words_of

# Resamples are first scored against this many of the best taxa, and again against four times as many for as long as
# the worse half of them wins any.
_FIRST_SHORTLIST = 16
_LAST_SHORTLIST = 256
# A strand whose words are this much rarer in the reference, in natural logarithms a word, is not scored.
_CLEAR_STRAND = 1.0


class Resampling(NamedTuple):
    times: int
    share: float  # of a read's words, in each
    exact: bool  # score every taxon, with no shortlist


class Verdicts(NamedTuple):
    reverse: np.ndarray  # whether the second strand fitted better
    taxa: np.ndarray  # the best, or the first of those tied
    depths: np.ndarray  # how many ranks all the tied taxa share
    words: np.ndarray  # how many were scored
    log_likelihoods: np.ndarray
    votes: np.ndarray  # (reads, ranks) resamples that agree down to each rank


def classify(
    table: Table, nodes: np.ndarray, strands: list[WordLists], seeds: np.ndarray, resampling: Resampling
) -> Verdicts:
    """`nodes` is (taxa, ranks): a number for each lineage down to each rank, and -1 below its last."""
    reads = len(seeds)
    (taxa, depths, words), votes = np.zeros((3, reads), np.int64), np.zeros((reads, nodes.shape[1]), np.int64)
    verdicts = Verdicts(np.zeros(reads, bool), taxa, depths, words, np.zeros(reads), votes)
    arguments = table, nodes, strands[0], strands[-1], len(strands) > 1, seeds, resampling, verdicts
    over_rows(lambda first, last: _classify(first, last, *arguments), strands[0].starts)
    return verdicts


@kernel
def next_random(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The new state, and 64 random bits (SplitMix64). It costs nothing to seed anew for every read."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> np.uint64(31))


@kernel
def below(bits: np.uint64, limit: int) -> np.uint64:
    """A number under `limit`, from the low 32 bits."""
    return ((bits & np.uint64(0xFFFFFFFF)) * np.uint64(limit)) >> np.uint64(32)


@kernel
def _classify(
    first: int,
    last: int,
    table: Table,
    nodes: np.ndarray,
    forward: WordLists,
    backward: WordLists,
    two_strands: bool,
    seeds: np.ndarray,
    resampling: Resampling,
    out: Verdicts,
) -> None:
    for read in range(first, last):
        words, other = words_of(forward, read), words_of(backward, read)
        if not len(words) or not len(other):
            continue
        floor, other_floor = floor_of(table, words) / len(words), floor_of(table, other) / len(other)
        if other_floor > floor:
            words, other, floor, other_floor, out.reverse[read] = other, words, other_floor, floor, True
        scores = scores_of(table, words)
        if two_strands and floor - other_floor < _CLEAR_STRAND * UNIT:
            other_scores = scores_of(table, other)
            if other_floor + other_scores.max() / len(other) > floor + scores.max() / len(words):
                words, scores, floor, out.reverse[read] = other, other_scores, other_floor, not out.reverse[read]

        best = int(scores.argmax())
        depth = nodes.shape[1]
        for taxon in range(len(scores)):
            if scores[taxon] == scores[best]:
                depth = min(depth, _shared_ranks(nodes, best, taxon))
        out.taxa[read], out.depths[read] = best, depth
        out.words[read], out.log_likelihoods[read] = len(words), (floor * len(words) + scores[best]) / UNIT
        size = len(scores) if resampling.exact else _FIRST_SHORTLIST
        while not _vote(table, nodes, words, scores, best, size, seeds[read], resampling, out.votes[read]):
            size *= 4


@kernel
def _shared_ranks(nodes: np.ndarray, one: int, other: int) -> int:
    depth = 0
    while depth < nodes.shape[1] and nodes[one, depth] == nodes[other, depth] >= 0:
        depth += 1
    return depth


@kernel
def _cut(scores: np.ndarray, size: int) -> int:
    """A score that so many taxa reach, or more where they tie. Counting is far quicker than sorting."""
    low = high = scores[0]
    for taxon in range(len(scores)):
        low, high = min(low, scores[taxon]), max(high, scores[taxon])
    while low < high and size < len(scores):
        middle, reaching = (low + high + 1) >> 1, 0
        for taxon in range(len(scores)):
            reaching += scores[taxon] >= middle
        if reaching == size:
            return middle
        low, high = (middle, high) if reaching > size else (low, middle - 1)
    return low


@kernel
def _vote(
    table: Table,
    nodes: np.ndarray,
    words: np.ndarray,
    scores: np.ndarray,
    best: int,
    wanted: int,
    state: np.uint64,
    resampling: Resampling,
    votes: np.ndarray,
) -> bool:
    """Fill in the votes for the best taxon, or give up if a shortlist of the `wanted` size proves too short."""
    shortlist = np.flatnonzero(scores >= _cut(scores, wanted))
    size, draws = len(shortlist), max(1, int(resampling.share * len(words)))
    better_half = _cut(scores, wanted if size >= min(_LAST_SHORTLIST, len(nodes)) else wanted // 2)
    gains, drawn = gains_of(table, words, shortlist), np.empty(draws + 1, np.uint32)
    penalties, shared, sums = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    for place, taxon in enumerate(shortlist):
        penalties[place] = int(draws * table.penalties[taxon])
        shared[place] = _shared_ranks(nodes, best, int(taxon)) if scores[taxon] >= better_half else -1
    votes[:] = 0
    for _ in range(resampling.times):
        for place in range(0, draws, 2):
            state, bits = next_random(state)
            drawn[place], drawn[place + 1] = below(bits, len(words)), below(bits >> np.uint64(32), len(words))
        for place in range(size):
            sums[place] = -penalties[place]
        add_rows(gains, drawn[:draws], sums)
        top = sums[0]
        for place in range(size):
            top = max(top, sums[place])
        # A tie is a vote for the common ancestor of the tied taxa.
        depth = deepest = np.int32(nodes.shape[1])
        for place in range(size):
            ranks = shared[place]
            depth = min(depth, ranks if sums[place] == top else deepest)
        if depth < 0:
            return False
        for rank in range(depth):
            votes[rank] += 1
    return True
