"""The calls of all blocks as one result: the sample's, with the files and the counts of every record."""

import codecs
import shutil
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from bioklust import apply
from bioklust.bundle.layout import PREDICTIONS
from bioklust.bundle.tables import csv_bytes, tsv_lines
from bioklust.bundle.write import GroupFiles
from bioklust.inputs.stream import Block
from bioklust.inputs.wording import counted
from bioklust.panels import KeyFigure, Panel
from bioklust.report.columns import has_numeric_labels
from bioklust.result import UNASSIGNED, Result
from bioklust.streaming.ids import DistinctIds
from bioklust.streaming.shelf import SAMPLE, block_name, calls_name
from bioklust.streaming.steps import Caller

_OF_THE_REFERENCE = ("Held-out accuracy", "Baseline")  # the key figures that do not count the sample


def join(caller: Caller, blocks: int, progress: Callable[[float], None]) -> Result:
    result, more = caller.shelf.get_result(SAMPLE)
    result.whole = folder = Path(mkdtemp(prefix="bioklust-"))
    weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    (folder / "tables").mkdir()

    shelved = (caller.shelf.get(block_name(number)) for number in range(blocks))
    ids = DistinctIds((block["start"], block["ids"]) for block in shelved)
    totals, groups = _Totals(result, caller, folder), GroupFiles(folder)
    sample = result.predictions.set_axis(more["rows"])
    sample_rows, is_ascii, unusable = [], True, 0
    for number, (block, table) in enumerate(_tables(caller, blocks, sample, ids)):
        is_ascii &= _append_csv(folder / PREDICTIONS, table)
        if not has_numeric_labels(result):
            groups.add(replace(result, predictions=table, records=block.records))
        totals.add(table[table.given_label == ""])
        unusable += int(((table.given_label == "") & (table.predicted_label == "")).sum())
        sample_rows.append(table.loc[table.index.isin(sample.index), table.columns.intersection(["id", "rank"])])
        result.run.streamed += len(table)
        progress((number + 1) / blocks)
    groups.write_index()
    if not is_ascii:
        _mark_as_unicode(folder / PREDICTIONS)

    _agree_with(result, pd.concat(sample_rows, ignore_index=True))
    result.panels = totals.panels()
    _describe(result, caller.restored.saved, totals.groups, more["references"])
    if unusable:
        result.run.notices.insert(1, f"In all, {counted(unusable, 'record')} could not be analysed: {UNASSIGNED}.")
    if ids.changed:
        result.run.notices.insert(1, f"In all, {counted(ids.changed, 'missing or repeated id')} had to be renamed.")
    return result


def _tables(
    caller: Caller, blocks: int, sample: pd.DataFrame, ids: DistinctIds
) -> Iterator[tuple[Block, pd.DataFrame]]:
    """Each block and its predictions, indexed by input row."""
    sample = sample.drop(columns=list(apply.NEAREST_COLUMNS), errors="ignore")
    if "rank" in sample:
        others = (caller.shelf.get(calls_name(number))["scores"] for number in range(blocks))
        ranked = -np.concatenate([sample.score.to_numpy(float), *others])
        ranked.sort()
    for number in range(blocks):
        block, called = Block(**caller.shelf.get(block_name(number))), caller.shelf.get(calls_name(number))
        parts = [sample[sample.index.isin(block.rows)], called["calls"].set_axis(called["rows"])]
        table = pd.concat([part for part in parts if len(part)]).sort_index().reindex(columns=sample.columns)
        table["id"], table["description"] = ids.of_block(block.start, block.ids), block.descriptions
        if "rank" in sample:
            ranks = pd.Series(ranked.searchsorted(-table.score.to_numpy(float)) + 1, table.index, "Int64")
            table["rank"] = ranks.where(table.score.notna())
        yield block, table


def _append_csv(path: Path, table: pd.DataFrame) -> bool:
    """Whether the new rows are all ASCII."""
    content = csv_bytes(table, heading=not path.exists())
    with path.open("ab") as file:
        file.write(content.removeprefix(codecs.BOM_UTF8))
    return content.isascii()


def _mark_as_unicode(path: Path) -> None:
    with path.open("rb") as plain, path.with_suffix(".marked").open("wb") as marked:
        marked.write(codecs.BOM_UTF8)
        shutil.copyfileobj(plain, marked)
    path.with_suffix(".marked").replace(path)


class _Totals:
    """The panels that count or list the queries, made of all of them."""

    def __init__(self, result: Result, caller: Caller, folder: Path) -> None:
        self._panels, self._restored, self._folder = result.panels, caller.restored, folder
        self.groups = pd.DataFrame()
        self._sunbursts: dict[str, pd.DataFrame] = {}
        self._names = {panel.name for panel in result.panels if panel.covers_queries}

    def add(self, queries: pd.DataFrame) -> None:
        if not len(queries):
            return
        if self._restored.chosen.method.needs == "numbers":  # nearly every label differs
            queries = queries.assign(label=queries.label.where(queries.label == UNASSIGNED, ""))
        self.groups = pd.concat([self.groups, apply.group_totals(queries)]).groupby(level=0).sum()
        for panel in self._restored.model.panels(queries) if self._names else []:
            if panel.covers_queries and panel.chart:
                both = pd.concat([self._sunbursts.get(panel.name), panel.table])
                self._sunbursts[panel.name] = both.groupby(panel.chart.x, as_index=False).sum()
            elif panel.covers_queries:
                with (self._folder / "tables" / panel.file_name).open("ab") as file:
                    file.writelines(islice(tsv_lines(panel.table), int(file.tell() > 0), None))

    def panels(self) -> list[Panel]:
        return [
            apply.groups_panel(self.groups)
            if panel.name == "groups"
            else replace(panel, table=self._sunbursts.get(panel.name, panel.table))
            for panel in self._panels
        ]


def _agree_with(result: Result, settled: pd.DataFrame) -> None:
    """Ids and ranks depend on the records outside the sample too."""
    names = dict(zip(result.predictions.id, settled.id, strict=True))
    for panel in result.panels:
        for column in panel.table.columns.intersection(["id", "Feature ID"]):
            panel.table[column] = [names.get(name, name) for name in panel.table[column]]
    result.predictions[settled.columns] = settled


def _describe(result: Result, fit: Result, groups: pd.DataFrame, references: int) -> None:
    run, sampled = result.run, len(result.predictions) - references
    queries = run.streamed - references
    origin = run.based_on or f"the {references:,} reference sequences"
    run.headline = apply.headline(groups, run, "sequence", origin)
    kept = (
        run.key_figures[1:] if run.based_on else [each for each in run.key_figures if each.title in _OF_THE_REFERENCE]
    )
    run.key_figures = [KeyFigure(title="New records" if run.based_on else "Queries", value=f"{queries:,}"), *kept]
    run.description = apply.description(fit, queries)
    if not run.based_on:
        run.description += f" They include the {sampled:,} queries in the analysis above, an evenly spaced sample."
    run.notices.insert(
        0,
        f"All {queries:,} queries were classified, and the headline, the counts of the groups and predictions.csv "
        f"cover them all. The map, the table of records and the other findings and notices are of an evenly spaced "
        f"sample of {sampled:,} of them{', with the reference' if references else ''}.",
    )
