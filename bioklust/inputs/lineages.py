"""Lineages: labels whose ranks are joined by semicolons, and how reference databases write them."""

import re
from collections.abc import Iterable
from itertools import takewhile

RANK_NAMES = {
    "d": "domain",
    "k": "kingdom",
    "p": "phylum",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "t": "strain",
}

_SINTAX = re.compile(r"(?:tax=)?([dkpcofgst]:[^,;]*(?:, ?[dkpcofgst]:[^,;]*)+),?;?")
_SINTAX_FIELD = re.compile(r"(?<![^\s;])tax=([dkpcofgst]:[^;]*)")
# Greengenes, GTDB and UNITE (k__Fungi;p__Ascomycota), and SILVA as released for QIIME (D_0__Bacteria;D_1__Firmicutes).
_PREFIX = r"(?:[a-z]{1,2}|D_\d+)__"
_PREFIXED = re.compile(rf"(?<![^\s|;=]){_PREFIX}[^;|\t]*(?:; ?{_PREFIX}[^;|\t]*)+")
_ATTRIBUTES = re.compile(r"\s+\[\w+=.*")  # GTDB follows the lineage with [location=...]
# SILVA's ranks have no prefix. Descriptions hold semicolons too, so only one that starts at the tree's root counts.
_ROOTS = (
    "Root|cellular organisms|Bacteria|Archaea|Eukaryota|Eukarya|Viruses|Fungi|Metazoa|Animalia|Plantae|Viridiplantae"
)
_PLAIN = re.compile(rf"(?:\S+\s+)?((?:{_ROOTS});[^=\t]+)(?:\t.*)?")


def ranks_of(label: str) -> tuple[str, ...]:
    """An empty rank keeps its place. A closing semicolon, as mothur writes one, ends the last rank."""
    return tuple(rank.strip() for rank in label.strip().removesuffix(";").split(";"))


def cut(label: str, depth: int) -> str:
    """The first ranks, as the label spells them."""
    return label if depth >= len(ranks_of(label)) else ";".join(label.split(";")[:depth])


def common_ancestor(labels: Iterable[str]) -> str:
    """Empty if they share no named rank, as flat labels never do."""
    labels = sorted(labels)
    shared = [*takewhile(lambda ranks: len(set(ranks)) == 1, zip(*map(ranks_of, labels), strict=False))]
    return cut(labels[0], len(shared)) if any(ranks[0] for ranks in shared) else ""


def from_sintax(cells: list[str]) -> list[str]:
    """d:Bacteria,p:Bacillota becomes d:Bacteria;p:Bacillota. SINTAX leaves an empty rank out, so it is put back."""
    found = {cell: match[1] for cell in set(cells) if (match := _SINTAX.fullmatch(cell.strip()))}
    if not found:
        return cells
    named = {cell: {rank.strip()[0]: rank.strip() for rank in text.split(",")} for cell, text in found.items()}
    used = [letter for letter in RANK_NAMES if any(letter in ranks for ranks in named.values())]
    lineages = {
        cell: ";".join(ranks.get(letter, f"{letter}:") for letter in used[: max(map(used.index, ranks)) + 1])
        for cell, ranks in named.items()
    }
    return [lineages.get(cell, cell) for cell in cells]


def in_header(header: str) -> str:
    """The lineage in a FASTA header, or nothing."""
    if ";" not in header and "tax=" not in header:
        return ""
    if match := _SINTAX_FIELD.search(header):
        return match[1].strip()
    if match := _PREFIXED.search(header):
        return _ATTRIBUTES.sub("", match[0]).strip()
    return match[1].strip() if (match := _PLAIN.fullmatch(header.strip())) else ""
