"""What is known of each record, as columns to list, colour and shape by."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bioklust.report.palette import LABEL_COLUMNS, MOST_GROUPS, Style, cut_lineage, group_styles, styles
from bioklust.result import Result

TITLES = {"label": "Group", "id": "Id"}
MISSING = ["", "NA", "N/A", "NaN", "nan"]
# Metadata with no more distinct numbers than this, such as a batch or a year, reads better as categories.
FEW_NUMBERS = 8


@dataclass(frozen=True)
class Categories:
    codes: np.ndarray  # for each record, its place in `names`; len(names) for a value too rare to have a style
    names: list[str]
    styles: list[Style]
    others: int  # how many such rare values there are


def record_table(result: Result) -> pd.DataFrame:
    """Predictions and metadata side by side, under distinct column names."""
    clashes = {name: f"{name} (metadata)" for name in result.metadata if name in result.predictions}
    return pd.concat([result.predictions, result.metadata.rename(columns=clashes)], axis=1)


def has_numeric_labels(result: Result) -> bool:
    return pd.api.types.is_numeric_dtype(result.predictions["label"]) or "r2" in result.run.evaluation


def known_rows(result: Result) -> np.ndarray:
    """Whether each record came with a label."""
    given = result.predictions["given_label"]
    return given.notna().to_numpy() if pd.api.types.is_numeric_dtype(given) else np.asarray(given) != ""


def rank_columns(result: Result) -> dict[str, int]:
    """The names under which lineages are offered cut back to each higher rank, and the ranks that each keeps."""
    if has_numeric_labels(result):
        return {}
    depth = max(label.count(";") for label in result.predictions["label"].unique())
    return {f"label;{ranks}": ranks for ranks in range(1, depth + 1)}


def column_title(result: Result, column: str) -> str:
    if column == "label" and has_numeric_labels(result):
        return "Value"
    if column in result.predictions:
        return TITLES.get(column, column.replace("_", " ").capitalize())
    return column if column in result.metadata else re.sub(r"^label;", "Group at rank ", column)


def colour_columns(result: Result) -> list[str]:
    rest = [column for column in record_table(result) if column not in ("id", "description", "label")]
    return ["label", *rank_columns(result), *rest]


def shape_columns(result: Result) -> list[str]:
    table = record_table(result)
    return [column for column in colour_columns(result) if column not in table or numbers(result, column) is None]


def default_colour(result: Result) -> str:
    """The groups, at the deepest rank where each can still have a style of its own."""
    labels = result.predictions["label"].unique()
    ranks: dict[str, int | None] = {**rank_columns(result), "label": None}
    fitting = [
        column
        for column, kept in ranks.items()
        if len({cut_lineage(str(label), kept) for label in labels}) <= MOST_GROUPS
    ]
    return fitting[-1] if fitting else next(iter(ranks))


def numbers(result: Result, column: str) -> np.ndarray | None:
    """A column's values (NaN where missing) if it is a quantity, or None if it holds categories."""
    values = record_table(result).get(column)
    if values is None or pd.api.types.is_bool_dtype(values):
        return None
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(float, na_value=np.nan)
    if column in ("id", "description") or (column in LABEL_COLUMNS and not has_numeric_labels(result)):
        return None
    codes, distinct = pd.factorize(values.fillna(""))
    try:
        parsed = np.where(distinct.isin(MISSING), "nan", distinct).astype(float)
    except ValueError:
        return None
    return parsed[codes] if column in LABEL_COLUMNS or np.isfinite(parsed).sum() > FEW_NUMBERS else None


def categories(result: Result, column: str) -> Categories:
    table = record_table(result)
    ranks = None if column in table else rank_columns(result)[column]
    codes, distinct = pd.factorize(table["label" if ranks else column], use_na_sentinel=False)
    values = pd.Index(["" if pd.isna(value) else cut_lineage(str(value), ranks) for value in distinct])
    if ranks or column in LABEL_COLUMNS:
        styled = group_styles(result, ranks)
    else:
        styled = styles(pd.Series(np.bincount(codes), values).groupby(level=0).sum())
    names = [name for name in styled if name in values]
    places = pd.Index(names, dtype=values.dtype).get_indexer(values)
    others = values[places < 0].nunique()
    return Categories(np.where(places < 0, len(names), places)[codes], names, [styled[name] for name in names], others)
