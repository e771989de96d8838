"""The terms of a linear model, from text to columns. The text is matched against a small grammar, and never run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations, product
from math import prod

import numpy as np

from bioklust.errors import InputError, ParameterError
from bioklust.features.scaling import Filler
from bioklust.inputs.dataset import Measurements
from bioklust.inputs.wording import shorten

_FUNCTIONS = {"log": np.log, "log2": np.log2, "log10": np.log10, "log1p": np.log1p, "sqrt": np.sqrt}
_AS_CATEGORY = ("C", "factor")
_MOST_CROSSED = 6
_MOST_CELLS = 100_000_000
_MOST_COLUMNS = 50_000
SYNTAX = (
    "Join columns by +. Also allowed: a:b, a*b, a^2, poly(a, 3), log(a), sqrt(a), factor(a), and . for every feature."
)


@dataclass(frozen=True)
class Factor:
    column: str
    function: str = ""
    power: int = 1

    @property
    def title(self) -> str:
        name = f"{self.function}({self.column})" if self.function in _FUNCTIONS else self.column
        return name if self.power == 1 else f"{name}^{self.power}"


Term = tuple[Factor, ...]


class _Parser:
    def __init__(self, text: str, names: Sequence[str], features: Sequence[str]) -> None:
        self.rest, self._features = text.strip(), features
        self._names = sorted(names, key=len, reverse=True)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.rest):
            self.rest = self.rest[found.end() :].lstrip()
        return found

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        where = f'at "{shorten(self.rest, 30)}"' if self.rest else "at their end"
        raise ParameterError(f"The terms cannot be read {where}. {SYNTAX}")

    def crossing(self) -> list[Term]:
        """a*b stands for a, b and a:b."""
        parts = [self._interaction()]
        while self.take(r"\*"):
            parts.append(self._interaction())
        if len(parts) > _MOST_CROSSED:
            raise ParameterError(f"At most {_MOST_CROSSED} columns can be joined by *.")
        subsets = (each for size in range(len(parts)) for each in combinations(parts, size + 1))
        return [term for subset in subsets for term in _joined(subset)]

    def _interaction(self) -> list[Term]:
        parts = [self._factors()]
        while self.take(":"):
            parts.append(self._factors())
        return _joined(parts)

    def _factors(self) -> list[Term]:
        if self._column_ahead() is None:
            if self.take(r"\.(?![\w.])"):
                return [(Factor(name),) for name in self._features]
            if self.take(r"poly\s*\("):
                column, degree = self._column(), int(self.need(r",\s*(?:degree\s*=\s*)?([1-9])\s*\)")[1])
                return [(Factor(column, "", power + 1),) for power in range(degree)]
            if self.take(r"I\s*\("):
                factor = self._factor()
                self.need(r"\)")
                return [(factor,)]
        return [(self._factor(),)]

    def _factor(self) -> Factor:
        called = None if self._column_ahead() else self.take(rf"({'|'.join([*_FUNCTIONS, *_AS_CATEGORY])})\s*\(")
        column = self._column()
        if called:
            self.need(r"\)")
        power = int(self.need(r"[1-9](?![\w.])")[0]) if self.take(r"\^|\*\*") else 1
        return Factor(column, "" if not called else "factor" if called[1] in _AS_CATEGORY else called[1], power)

    def _column_ahead(self) -> str | None:
        """The longest name that fits, so that one with spaces or signs in it needs no quotation marks."""
        fitting = (name for name in self._names if name and self.rest.startswith(name))
        return next((name for name in fitting if re.match(r"\s*($|[-+*:^,)])", self.rest[len(name) :])), None)

    def _column(self) -> str:
        if name := self._column_ahead():
            self.need(re.escape(name))
            return name
        found = self.need(r"""([`"'])(.+?)\1|[^-+*:^,()]+""")
        word = found[2] or found[0].strip()
        fitting = [name for name in self._names if name.casefold() == word.casefold()]
        if word in fitting or len(fitting) == 1:
            return word if word in fitting else fitting[0]
        close = get_close_matches(word, self._names, 1)
        hint = f'Did you mean "{close[0]}"?' if close else SYNTAX
        raise ParameterError(f'The terms name "{shorten(word)}", which is not a feature or metadata column. {hint}')


def _joined(parts: Sequence[list[Term]]) -> list[Term]:
    if prod(map(len, parts)) > _MOST_COLUMNS:
        raise ParameterError(f"The terms stand for more than {_MOST_COLUMNS:,} columns. Use fewer.")
    return [tuple(dict.fromkeys(factor for term in terms for factor in term)) for terms in product(*parts)]


def parse_terms(text: str, names: Sequence[str], features: Sequence[str]) -> list[Term]:
    """`names` are the columns that may be used, and `features` those that a dot stands for."""
    parser = _Parser(text, names, features)
    terms = parser.crossing()
    while parser.rest:
        parser.need(r"[+,]")
        terms += parser.crossing()
    distinct: dict[frozenset[Factor], Term] = {}
    for term in terms:
        distinct.setdefault(frozenset(term), term)
    return sorted(distinct.values(), key=len)


class Design:
    """The columns that terms stand for. Gaps are filled, and levels found, from the rows of `table`."""

    def __init__(self, table: Measurements, terms: list[Term]) -> None:
        self._terms, self._present = terms, {frozenset(term) for term in terms}
        self._filler = Filler(table, "none" if table.is_default else table.scaling)
        self._places = {name: place for place, name in enumerate(self._filler.names)}
        self._texts = {name: levels for name, levels in zip(table.names, table.levels, strict=True) if levels}
        values = self._filler(table)
        self._levels: dict[Factor, list] = {}
        for factor in {factor for term in terms for factor in term}:
            if factor.column in self._texts and (factor.function in _FUNCTIONS or factor.power > 1):
                raise ParameterError(f"{factor.title} cannot be calculated, because {factor.column} holds text.")
            if levels := self._texts.get(factor.column):
                self._levels[factor] = [level for level in levels if self._dummy(values, factor, level).any()]
            elif factor.function == "factor":
                self._levels[factor] = np.unique(values[:, self._places[factor.column]]).tolist()
        width = sum(prod(len(self._levels.get(factor, [0])) for factor in term) for term in terms)
        if width > len(self._places) and (width > _MOST_COLUMNS or width * len(table) > _MOST_CELLS):
            raise ParameterError(f"The terms stand for {width:,} columns, which is too many. Use fewer.")

    def __call__(self, table: Measurements) -> Measurements:
        values, columns = np.asfortranarray(self._filler(table)), {}
        for term in self._terms:
            for parts in product(*(self._columns(values, factor, term) for factor in term)):
                columns[":".join(name for name, _ in parts)] = prod(column for _, column in parts)
        matrix = np.array(list(columns.values()), float).reshape(len(columns), len(table)).T
        return Measurements(matrix, list(columns), [[]] * len(columns))

    def _columns(self, values: np.ndarray, factor: Factor, term: Term) -> list[tuple[str, np.ndarray]]:
        if factor in self._levels:
            # As in R, the first level is the baseline wherever the rest of the term is in the model too.
            has_baseline = len(term) == 1 or frozenset(term) - {factor} in self._present
            levels = self._levels[factor][has_baseline:] or self._levels[factor]
            titles = [level if isinstance(level, str) else f"{level:.15g}" for level in levels]
            return [
                (f"{factor.column}[{title}]", self._dummy(values, factor, level))
                for title, level in zip(titles, levels, strict=True)
            ]
        own = column = values[:, self._places[factor.column]]
        if factor.function or factor.power > 1:
            with np.errstate(all="ignore"):
                column = _FUNCTIONS.get(factor.function, np.asarray)(own) ** factor.power
            if not (finite := np.isfinite(column)).all():
                raise InputError(
                    f"{factor.title} cannot be calculated where {factor.column} is {own[~finite][0]:g}. "
                    f"For a column with zeros, use log1p({factor.column})."
                )
        return [(factor.title, column)]

    def _dummy(self, values: np.ndarray, factor: Factor, level: str | float) -> np.ndarray:
        if isinstance(level, str):
            return values[:, self._places[f"{factor.column}: {level}"]]
        return (values[:, self._places[factor.column]] == level).astype(float)
