"""Apply a finished analysis to new records that are held in memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bioklust.errors import InputError
from bioklust.evidence.calibration import calibrated
from bioklust.evidence.data_notices import unusable_notices
from bioklust.evidence.findings import no_evaluation
from bioklust.features.chunks import in_chunks
from bioklust.features.distinct import Distinct, distinct_records, hashes_of
from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.inputs.dataset import Records
from bioklust.inputs.read import read_like
from bioklust.inputs.summary import NOTABLE_READ_SHARE, read_share
from bioklust.inputs.wording import counted
from bioklust.methods.base import Calls, Method
from bioklust.ordination import MAPS
from bioklust.panels import KeyFigure, Map, Panel
from bioklust.pipeline import mapped_view, reopen, training_set, versions
from bioklust.predictions import by_input_row, call_table
from bioklust.result import NOVEL, UNASSIGNED, Result, Run
from bioklust.stages import Progress, Stages

NEAREST_COLUMNS = ("nearest_earlier_record", "similarity_to_it")
_MOST_IN_BACKDROP = 5000


class Restored:
    """A finished analysis, ready to call new records."""

    def __init__(self, saved: Result) -> None:
        self.saved = saved
        self.chosen, self.study = reopen(saved, saved.run.map, {})
        assert saved.records is not None
        self.shortest = self.chosen.method.shortest(self.chosen.parameters, saved.records)

    @cached_property
    def model(self) -> Method:
        """A bundle holds records, parameters and a seed, not a pickled model: the same fit is made again."""
        rows, features = training_set(self.study, self.chosen)
        parameters = self.chosen.method.Parameters.model_validate_json(str(self.saved.model["parameters"]))
        model = self.chosen.method(parameters, self.saved.run.seed)
        model.fit(features, self.study.labels.take(rows))
        return model

    def distinct(self, records: Records) -> Distinct:
        return distinct_records(records, self.shortest, self.study.distinct.anchors)

    def calls(
        self,
        new: Distinct,
        progress: Callable[[float], None],
        more: Callable[[Features], dict[str, np.ndarray]] = lambda chunk: {},
    ) -> pd.DataFrame:
        """A row for each record, with any `more` columns."""
        if not len(new):
            return call_table(Calls(np.zeros(0, object), np.zeros(0)))
        tables = []
        for part in in_chunks(new.records, np.arange(len(new))):
            chunk = Features(new.records.take(part), self.study.sample)
            tables.append(call_table(self.model.predict(chunk)).assign(**more(chunk)))
            progress((part[-1] + 1) / len(new))
        calls = pd.concat(tables, ignore_index=True)
        if "calibration" in self.saved.model:
            calls["confidence"] = calibrated(calls.confidence.to_numpy(), self.saved.model["calibration"])
        if self.model.extends_by_neighbours:
            _keep_earlier_answers(calls, new, self.saved, self.study)
        return calls


def predict(saved: Result, inputs: Any, progress: Progress | None = None) -> Result:
    """Label new records as the analysis would have, and place them on its maps. They do not change its fit."""
    stages = Stages(progress)

    stages.begin("Reading the files", 0.1)
    restored = Restored(saved)
    study, shortest = restored.study, restored.shortest
    assert saved.records is not None
    dataset = read_like(saved.records, inputs, restored.chosen.reading)
    if not len(new := restored.distinct(dataset.records)):
        raise InputError(unusable_notices(dataset.ids, new, shortest)[0])

    stages.begin("Restoring the model", 0.5)
    model, places = restored.model, []

    def place(chunk: Features) -> dict[str, np.ndarray]:
        layout = Layout.of(chunk, mapped_view(saved))
        places.append({name: MAPS[name].place(drawn, study, chunk, layout) for name, drawn in saved.maps.items()})
        return _nearest(saved, study, layout)

    stages.begin("Assigning every record", 1)
    calls = restored.calls(new, stages.advance, place)
    predictions = by_input_row(dataset, new, calls)
    maps = {
        name: _on_backdrop(drawn, new.by_row(np.concatenate([part[name] for part in places]), np.nan))
        for name, drawn in saved.maps.items()
    }
    stages.end()

    origin = ", ".join(source.name for source in saved.run.inputs if source.role == "records") or "earlier records"
    earlier = _as_it_holds_for(dataset.records, saved)
    run = earlier.model_copy(
        update={
            "based_on": origin,
            "inputs": dataset.sources,
            "versions": versions(),
            "timings": stages.timings,
            "headline": headline(group_totals(predictions), earlier, dataset.records.noun, origin),
            "key_figures": [KeyFigure(title="New records", value=f"{len(dataset):,}"), *_carried_figures(earlier)],
            "notices": [
                *earlier.notices,
                *dataset.notices,
                *unusable_notices(dataset.ids, new, shortest),
                *_notices(model, saved),
            ],
            "description": description(saved, len(dataset)),
            "streamed": 0,
        }
    )
    none = np.empty((len(dataset), 0))
    panels = _panels(predictions, saved, model)
    return Result(run, predictions, dataset.metadata, panels, maps, none.astype(np.int32), none, dataset.records)


def _as_it_holds_for(records: Records, saved: Result) -> Run:
    """The earlier run, without its notices, and without its evaluation if that was of far longer sequences."""
    run = saved.run.model_copy(update={"notices": []})
    assert saved.records is not None
    share = untested = read_share(records, saved.records.lengths[saved.predictions.given_label != ""])
    if piece := run.evaluation.get("piece_length"):
        untested = max(share - run.evaluation["piece_share"], read_share(records, np.array([piece])))
    if untested < NOTABLE_READ_SHARE:
        return run
    run.key_figures, run.evaluation = [], no_evaluation("None: the earlier analysis was tested on longer sequences.")
    run.notices = [
        f"{share:.0%} of the new sequences are much shorter than the labelled ones. The analysis was tested on fewer "
        "or longer reads, if any, so its accuracy does not hold. Run them in one analysis with the labelled sequences: "
        "that measures it for their length, and auto then chooses a method for reads."
    ]
    return run


def _nearest(saved: Result, study: Study, layout: Layout) -> dict[str, np.ndarray]:
    rows = study.distinct.first_row[study.sample_rows[layout.neighbours[:, 0]]]
    similarity = np.minimum(layout.similarities[:, 0], 1).astype(float)
    return dict(zip(NEAREST_COLUMNS, (saved.predictions.id.to_numpy(object)[rows], similarity), strict=True))


def _keep_earlier_answers(calls: pd.DataFrame, new: Distinct, saved: Result, study: Study) -> None:
    """Neighbours only approximate the fit, so a record that was in the analysis gets the answer that it got there."""
    earlier = pd.Series(study.distinct.first_row, hashes_of(study.distinct.records))
    rows = earlier[~earlier.index.duplicated()].reindex(hashes_of(new.records)).reset_index(drop=True).dropna()
    answers = saved.predictions.iloc[rows.astype(int)].set_axis(rows.index)
    calls.update(answers[answers.given_label == ""].drop(columns=answers.columns.difference(calls.columns)))
    given = answers.given_label[answers.given_label != ""]
    calls.loc[given.index, "label"] = calls.loc[given.index, "predicted_label"] = given


def _on_backdrop(drawn: Map, coordinates: np.ndarray) -> Map:
    earlier = drawn.coordinates[np.isfinite(drawn.coordinates).all(axis=1)]
    backdrop = earlier[:: len(earlier) // _MOST_IN_BACKDROP + 1]
    return replace(drawn, coordinates=coordinates, backdrop=backdrop, panels=[], rule={})


def description(saved: Result, records: int) -> str:
    return f"{saved.run.description} That fit was then applied to {records:,} new records."


def group_totals(predictions: pd.DataFrame) -> pd.DataFrame:
    """By label: what can be added up from one block of records to the next."""
    return predictions.groupby("label").confidence.agg(["size", "count", "sum"])


def groups_panel(totals: pd.DataFrame) -> Panel:
    groups = pd.DataFrame({"records": totals["size"], "mean confidence": totals["sum"] / totals["count"]})
    table = groups.sort_values("records", ascending=False, kind="stable").rename_axis("group").reset_index().round(3)
    return Panel("groups", "groups", "Groups", "How the new records divide among the groups.", table)


def headline(totals: pd.DataFrame, run: Run, noun: str, origin: str) -> str:
    sentence = f"{counted(int(totals['size'].sum()), 'new ' + noun)} put through the analysis of {origin}"
    for label in (NOVEL, UNASSIGNED):
        if count := int(totals["size"].get(label, 0)):
            sentence += f", {count:,} of them {label}"
    if run.evaluation["accuracy"] is not None:
        low, high = run.evaluation["interval"]
        sentence += f"; if they are like its labelled records, expect {low:.0%} to {high:.0%} of the calls to be right"
    return f"{sentence}."


def _carried_figures(earlier: Run) -> list[KeyFigure]:
    return [
        KeyFigure(title=figure.title, value=figure.value, help=f"In the earlier analysis. {figure.help}")
        for figure in earlier.key_figures
    ]


def _notices(model: Method, saved: Result) -> list[str]:
    notices = [MAPS[name].placing_notice for name in saved.maps]
    if model.extends_by_neighbours:
        notices.append(
            f"{model.name} learns from a network of the earlier records, which new ones are not part of. Wherever it "
            "uses that network, a new record takes the values of its nearest neighbours there."
        )
    return list(filter(None, dict.fromkeys(notices)))


def _panels(predictions: pd.DataFrame, saved: Result, model: Method) -> list[Panel]:
    markers = [panel for panel in saved.panels if panel.name == "markers"]
    if model.needs == "numbers":
        return markers
    counts = groups_panel(group_totals(predictions))
    return [counts, *(panel for panel in model.panels(predictions) if panel.section == "groups"), *markers]
