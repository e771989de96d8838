"""Finds the record that an id in a table means."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from bioklust.inputs.files import stem

SEVERAL = -1


def _plain(text: str) -> str:
    return " ".join(text.lstrip(">@").split())


def _folded(text: str) -> str:
    return re.sub(r"[\s_]+", "_", _plain(text)).casefold()


def _without_version(text: str) -> str:
    """Only where a letter shows the id to be no decimal number."""
    match = re.fullmatch(r"(?=.*[^\d.-])(.+)\.[0-9]+", text := _plain(text))
    return match[1] if match else text


def _number(text: str) -> str:
    """What a spreadsheet leaves of 007 or 7.0."""
    match = re.fullmatch(r"([0-9]+)(\.0)?", text)
    return (match[1].lstrip("0") or "0") if match else ""


def _parts(id_: str) -> list[str]:
    """The accessions in sp|P12345|NAME or gi|1|gb|AB1.1|, and the name in otu1;size=9."""
    parts = [part for part in re.split(r"[|;]", id_) if part != id_]
    return [*parts, *map(_without_version, parts)]


class Rule(NamedTuple):
    words: str
    of_record: Callable[[str, str], Collection[str]]  # the keys of a record, from its id and header
    of_cell: Callable[[str], str]


# A version is dropped from one side only: AB1.1 and AB1.2 are different sequences, and so are plot.1 and plot.2.
EXACT = Rule("exact id", lambda id_, header: [id_], lambda cell: cell)
_FIRST_WORD = Rule("first word", EXACT.of_record, lambda cell: _plain(cell).partition(" ")[0])
_RULES = [
    EXACT,
    Rule("whole header", lambda id_, header: [_plain(header)], _plain),
    Rule("id without its leading >", EXACT.of_record, _plain),
    Rule("id without leading zeros", lambda id_, header: [_number(id_)], _number),
    Rule("id without version suffix", lambda id_, header: [_without_version(id_)], _plain),
    Rule("id with a version suffix added", EXACT.of_record, _without_version),
    Rule("id, ignoring case and underscores", lambda id_, header: [_folded(id_), _folded(header)], _folded),
    Rule("file name", lambda id_, header: [stem(id_)], lambda cell: stem(cell) if stem(cell) != cell else ""),
    Rule("part of the id between | or ;", lambda id_, header: _parts(id_), _plain),
    _FIRST_WORD,
]


class Match(NamedTuple):
    row: int  # of the record, or SEVERAL
    rule: Rule


class IdIndex:
    def __init__(
        self, ids: list[str], headers: list[str], files: list[str] | None = None, noun: str = "sequence"
    ) -> None:
        self.noun = noun
        self.ids = ids
        self.headers = headers
        self.files = files or [""] * len(ids)
        self._keys: dict[Callable[[str, str], Collection[str]], dict[str, int]] = {}

    def _rows_by_key(self, rule: Rule) -> dict[str, int]:
        if rule.of_record not in self._keys:
            rows = self._keys[rule.of_record] = {}
            for row, (id_, header) in enumerate(zip(self.ids, self.headers, strict=True)):
                for key in rule.of_record(id_, header):
                    if key and rows.setdefault(key, row) != row:
                        rows[key] = SEVERAL
        return self._keys[rule.of_record]

    def match(self, cells: Collection[str], rules: list[Rule] = _RULES) -> dict[str, Match]:
        """Each cell by the first rule that fits it. A looser rule never takes a record from a stricter one."""
        matches: dict[str, Match] = {}
        left = set(cells)
        taken: set[int] = set()
        for rule in rules:
            if not left or len(taken) == len(self.ids):
                break
            rows = self._rows_by_key(rule)
            found = {cell: rows[key] for cell in left if (key := rule.of_cell(cell)) in rows}
            left -= found.keys()
            matches.update({cell: Match(row, rule) for cell, row in found.items() if row not in taken})
            taken.update(row for row in found.values() if row != SEVERAL)
        return matches

    @cached_property
    def namesakes(self) -> dict[int, list[int]]:
        """The later records that had the id of a record, until they were renamed."""
        first = self._rows_by_key(EXACT)
        later: dict[int, list[int]] = {}
        for row, (id_, header) in enumerate(zip(self.ids, self.headers, strict=True)):
            original = id_.rpartition("_")[0]
            if original in first and header.split()[:1] == [original]:
                later.setdefault(first[original], []).append(row)
        return later

    def score(self, column: list[str], *, whole_cells: bool = False) -> int:
        """How many ids a column holds: none if its values repeat as labels do."""
        cells = set(column) - {""}
        if 3 * len(cells) < len(column) - column.count(""):
            return 0
        exact = len(self.match(cells, [EXACT]))
        if 2 * exact > len(cells):
            return exact
        matches = self.match(cells, [rule for rule in _RULES if not (whole_cells and rule is _FIRST_WORD)])
        return len({match.row for match in matches.values()})
