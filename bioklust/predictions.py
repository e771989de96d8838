"""From calls on the distinct records to a row for each input record."""

import numpy as np
import pandas as pd

from bioklust.evidence.held_out import HeldOut
from bioklust.features.chunks import in_chunks
from bioklust.features.distinct import Distinct
from bioklust.features.layout import Layout
from bioklust.features.study import Study
from bioklust.inputs.dataset import Dataset
from bioklust.methods.base import Calls, Method
from bioklust.result import UNASSIGNED

_NEIGHBOURS = 5


def call_table(calls: Calls) -> pd.DataFrame:
    answer = calls.predicted if calls.answer is None else calls.answer
    return pd.DataFrame(
        {"label": answer, "predicted_label": calls.predicted, "confidence": calls.confidence, **calls.columns}
    )


def query_calls(model: Method, study: Study, given: list[str]) -> pd.DataFrame:
    """A row for each distinct record, left empty where no unlabelled input row, and no ranking, needs its call."""
    asked = study.distinct.of_row[(np.array(given, object) == "") | (len(study.labels.names) == 1)]
    rows = np.union1d(asked[asked >= 0], [0])  # never none, so that the columns are known
    chunks = [call_table(model.predict(study.features(part))) for part in in_chunks(study.distinct.records, rows)]
    return pd.concat(chunks).set_axis(rows).reindex(range(len(study.distinct)))


def predictions_table(
    dataset: Dataset,
    study: Study,
    calls: pd.DataFrame,
    learned_from: np.ndarray,
    held_out: HeldOut | None,
    model: Method,
) -> pd.DataFrame:
    """`calls` come from a fit that saw the labels of `learned_from`, so those records get held-out calls, or none."""
    own = calls.drop(index=learned_from)
    if held_out:
        own = pd.concat([own, call_table(held_out.calls).set_axis(held_out.rows)])
    table = own.reindex(calls.index)
    if "score" in table:  # the only positive cannot be left out, but must still have its place in the ranking
        table["score"] = table.score.fillna(calls.score)
    table = by_input_row(dataset, study.distinct, table)

    # A copy of a labelled sequence takes that label, as surely as such a label has proved right.
    copies = (table.given_label == "") & ((twins := study.distinct.by_row(study.labels.texts, "")) != "")
    if model.bootstraps_itself:
        columns = calls.columns.drop("score", errors="ignore")
        table.loc[copies, columns] = by_input_row(dataset, study.distinct, calls).loc[copies, columns]
        return table
    table.loc[copies, ["label", "predicted_label"]] = np.repeat(twins[copies, None], 2, axis=1)
    fitted = calls.iloc[study.distinct.of_row[copies]]
    table.loc[copies, "confidence"] = np.where(fitted.predicted_label == twins[copies], fitted.confidence, 0.5).round(4)
    return table


def by_input_row(dataset: Dataset, distinct: Distinct, calls: pd.DataFrame) -> pd.DataFrame:
    table = calls.reindex(distinct.of_row).reset_index(drop=True).round(4)
    texts = table.columns[[not pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]]
    table[texts] = table[texts].fillna("").astype(str)
    table.loc[distinct.of_row < 0, ["label", "confidence"]] = UNASSIGNED, 0.0
    given = pd.Series(dataset.labels, dtype=str)
    table["label"] = given.where(given != "", table.label)
    if "score" in table:
        ranks = table.score.rank(method="min", ascending=False).astype("Int64")
        table.insert(table.columns.get_loc("score") + 1, "rank", ranks)
    front = pd.DataFrame({"id": dataset.ids, "description": dataset.descriptions, "given_label": given}, dtype=str)
    return pd.concat([front, table], axis=1)


def neighbour_rows(study: Study, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Each input row's most alike others and their similarities. A copy of it, if there is one, comes first."""
    distinct, rows = study.distinct, np.arange(len(study.distinct.of_row))
    neighbours = distinct.by_row(distinct.first_row[study.sample_rows[layout.neighbours]], -1)
    similarities = distinct.by_row(np.minimum(layout.similarities, 1), np.nan)
    last_row = np.zeros(len(distinct), int)
    np.maximum.at(last_row, distinct.of_row[distinct.of_row >= 0], rows[distinct.of_row >= 0])
    first, last = distinct.by_row(distinct.first_row, -1), distinct.by_row(last_row, -1)
    copied = first != last
    neighbours = np.column_stack([neighbours, np.where(copied, np.where(first == rows, last, first), -1)])
    similarities = np.column_stack([similarities, np.where(copied, 1, np.nan)])
    for table in (neighbours, similarities):
        table[copied] = np.roll(table[copied], 1, axis=1)
    return neighbours[:, :_NEIGHBOURS].astype(np.int32), similarities[:, :_NEIGHBOURS].astype(np.float32)
