"""The colours and shapes of groups, for Plotly and Matplotlib alike."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from bioklust.result import NOVEL, UNASSIGNED, Result

# Okabe and Ito's colour-blind-safe set, with Paul Tol's indigo and wine for its black and its faint yellow.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#882255")
# Plotly's name for each shape, and Matplotlib's.
SHAPES = {"circle": "o", "diamond": "D", "square": "s", "cross": "P", "x": "X"}
SCALE = "viridis"
INK = "#212529"
MOST_GROUPS = len(COLOURS) * len(SHAPES)
LABEL_COLUMNS = ("label", "given_label", "predicted_label")


class Style(NamedTuple):
    colour: str
    shape: str = "circle"


FIXED = {NOVEL: Style("#000000", "diamond"), UNASSIGNED: Style("#8C8C8C"), "": Style("#C8C8C8")}
OTHER = Style("#B5A995")


def natural_order(text: str) -> list[str | float]:
    """A sort key that puts "group 2" before "group 10"."""
    return [float(part) if odd % 2 else part for odd, part in enumerate(re.split(r"([0-9]+)", text.casefold()))]


def styles(counts: pd.Series) -> dict[str, Style]:
    """A distinct style for each of the commonest values, in legend order. Any value left out is drawn as OTHER."""
    commonest = counts.drop(list(FIXED), errors="ignore").sort_index().nlargest(MOST_GROUPS).index
    shapes = list(SHAPES)
    return {
        name: Style(COLOURS[place % len(COLOURS)], shapes[place // len(COLOURS)])
        for place, name in enumerate(sorted(commonest, key=natural_order))
    } | FIXED


def cut_lineage(label: str, ranks: int | None) -> str:
    return ";".join(label.split(";")[:ranks])


def group_styles(result: Result, ranks: int | None = None) -> dict[str, Style]:
    """The style of each group, the same in every figure of a result. `ranks` cuts lineages back first."""
    counts = pd.concat([result.predictions[column].value_counts() for column in LABEL_COLUMNS])
    return styles(counts.groupby(lambda label: cut_lineage(str(label), ranks)).sum())


def short_names(names: Iterable[str], width: int = 32) -> list[str]:
    """Names that fit a legend or an axis: a lineage by its last ranks. They stay whole where that would merge two."""
    names = list(names)

    def shorten(name: str, ranks: int) -> str:
        # "g__" is a rank that the reference leaves empty.
        named = [rank.strip() for rank in name.split(";") if not re.fullmatch(r"\s*(\w__)?\s*", rank)]
        end = "; ".join(named[-ranks:]) or name
        return end if len(end) <= width else f"{end[: width // 2 - 1]}…{end[-(width // 2) :]}"

    short = pd.Series([shorten(name, 1) for name in names], dtype=object)
    short = short.mask(short.duplicated(keep=False), pd.Series([shorten(name, 2) for name in names], dtype=object))
    return short.mask(short.duplicated(keep=False), pd.Series(names, dtype=object)).tolist()
