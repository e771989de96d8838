"""predict(): apply a finished analysis to new records."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from bioklust.bundle.read import load
from bioklust.errors import InputError
from bioklust.evidence.calibration import calibrated
from bioklust.evidence.data_notices import unusable_notices
from bioklust.evidence.findings import counted
from bioklust.features.distinct import Distinct, distinct_records, hashes_of
from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study, in_chunks
from bioklust.inputs.read import read_like
from bioklust.methods.base import Method
from bioklust.ordination import MAPS
from bioklust.panels import KeyFigure, Map, Panel
from bioklust.pipeline import reopen, training_set, versions
from bioklust.predictions import by_input_row, call_table
from bioklust.result import NOVEL, UNASSIGNED, Result
from bioklust.stages import Progress, Stages

_MOST_IN_BACKDROP = 5000


def predict(analysis: Result | str | PathLike[str], inputs: Any, progress: Progress | None = None) -> Result:
    """Label new records as a Result or a bundle would have, and place them on its maps. They do not change its fit."""
    saved, stages = analysis if isinstance(analysis, Result) else load(analysis), Stages(progress)

    stages.begin("Reading the files", 0.1)
    chosen, study = reopen(saved, saved.run.map, {})
    assert saved.records is not None
    dataset = read_like(saved.records, inputs, chosen.reading)
    shortest = chosen.method.shortest(chosen.parameters, saved.records)
    new = distinct_records(dataset.records, shortest, study.distinct.anchors)
    if not len(new):
        raise InputError(unusable_notices(dataset.ids, new, shortest)[0])

    # A bundle holds records, parameters and a seed, not a pickled model: the same fit is made again.
    stages.begin("Restoring the model", 0.5)
    rows, features = training_set(study, chosen)
    model = chosen.method(chosen.method.Parameters.model_validate_json(str(saved.model["parameters"])), saved.run.seed)
    model.fit(features, study.labels.take(rows))

    stages.begin("Assigning every record", 1)
    tables, places = [], []
    for part in in_chunks(new.records, np.arange(len(new))):
        chunk = Features(new.records.take(part), study.sample)
        layout = Layout.of(chunk, model.view)
        tables.append(call_table(model.predict(chunk)).assign(**_nearest(saved, study, layout)))
        places.append({name: MAPS[name].place(drawn, study, chunk, layout) for name, drawn in saved.maps.items()})
        stages.advance((part[-1] + 1) / len(new))
    calls = pd.concat(tables, ignore_index=True)
    if "calibration" in saved.model:
        calls["confidence"] = calibrated(calls.confidence.to_numpy(), saved.model["calibration"])
    if model.extends_by_neighbours:
        _keep_earlier_answers(calls, new, saved, study)
    predictions = by_input_row(dataset, new, calls)
    maps = {
        name: _on_backdrop(drawn, new.by_row(np.concatenate([part[name] for part in places]), np.nan))
        for name, drawn in saved.maps.items()
    }
    stages.end()

    origin = ", ".join(source.name for source in saved.run.inputs if source.role == "records") or "earlier records"
    run = saved.run.model_copy(
        update={
            "based_on": origin,
            "inputs": dataset.sources,
            "versions": versions(),
            "timings": stages.timings,
            "headline": _headline(predictions, saved, dataset.records.noun, origin),
            "key_figures": [KeyFigure(title="New records", value=f"{len(dataset):,}"), *_carried_figures(saved)],
            "notices": [*dataset.notices, *unusable_notices(dataset.ids, new, shortest), *_notices(model, saved)],
            "description": f"{saved.run.description} That fit was then applied to {len(dataset):,} new records.",
        }
    )
    none = np.empty((len(dataset), 0))
    panels = _panels(predictions, saved, model)
    return Result(run, predictions, dataset.metadata, panels, maps, none.astype(np.int32), none, dataset.records)


def _nearest(saved: Result, study: Study, layout: Layout) -> dict[str, np.ndarray]:
    rows = study.distinct.first_row[study.sample_rows[layout.neighbours[:, 0]]]
    similarity = np.minimum(layout.similarities[:, 0], 1).astype(float)
    return {"nearest_earlier_record": saved.predictions.id.to_numpy(object)[rows], "similarity_to_it": similarity}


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


def _headline(predictions: pd.DataFrame, saved: Result, noun: str, origin: str) -> str:
    sentence = f"{counted(len(predictions), 'new ' + noun)} put through the analysis of {origin}"
    for label in (NOVEL, UNASSIGNED):
        if count := int((predictions.label == label).sum()):
            sentence += f", {count:,} of them {label}"
    if saved.run.evaluation["accuracy"] is not None:
        low, high = saved.run.evaluation["interval"]
        sentence += f"; if they are like its labelled records, expect {low:.0%} to {high:.0%} of the calls to be right"
    return f"{sentence}."


def _carried_figures(saved: Result) -> list[KeyFigure]:
    return [
        KeyFigure(title=figure.title, value=figure.value, help=f"In the earlier analysis. {figure.help}")
        for figure in saved.run.key_figures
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
    groups = predictions.groupby("label").confidence.agg(["size", "mean"]).sort_values("size", ascending=False)
    table = groups.set_axis(["records", "mean confidence"], axis=1).rename_axis("group").reset_index().round(3)
    counts = Panel("groups", "groups", "Groups", "How the new records divide among the groups.", table)
    return [counts, *(panel for panel in model.panels(predictions) if panel.section == "groups"), *markers]
