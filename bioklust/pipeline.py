"""analyze(): dataset -> features -> method -> evidence -> map -> Result."""

from collections.abc import Callable
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from bioklust import __version__
from bioklust.errors import InputError, ParameterError
from bioklust.evidence.calibration import calibrated, fit_calibration, untested_calibration
from bioklust.evidence.data_notices import data_notices
from bioklust.evidence.gather import gather
from bioklust.evidence.groups import stabilities
from bioklust.evidence.held_out import run_trial
from bioklust.evidence.pieces import Queries
from bioklust.features.layout import Layout
from bioklust.features.sample import Features
from bioklust.features.study import Study
from bioklust.features.views import View
from bioklust.inputs import preview, read_dataset
from bioklust.inputs.dataset import Records
from bioklust.ordination import Canvas, draw, maps_wanted
from bioklust.predictions import call_table, neighbour_rows, predictions_table, query_calls
from bioklust.result import Result, Run
from bioklust.settings import Settings, check_settings
from bioklust.stages import Progress, Stages

_VIEW_JSON = TypeAdapter(View)
_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "biopython")


def analyze(
    inputs: Any, labels: Any, method: str, seed: int, map: str, progress: Progress | None, **settings: Any
) -> Result:
    """`bioklust.analyze` for records that are held in memory."""
    asked = _given(settings)
    chosen, stages = check_settings(method, map, asked), Stages(progress)
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise ParameterError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed}.")

    stages.begin("Reading the files", 0.05)
    dataset = read_dataset(inputs, labels, chosen.reading)
    if labels is None and dataset.label_column:  # so that the command which repeats the run says where they are
        asked.setdefault("label_column", dataset.label_column)
    summary = preview(dataset)
    if other := chosen.method.stand_in(summary, chosen.parameters):
        dataset.notices.append(other.notice)
        method, asked = other.name, _given(asked | other.settings)
        chosen = check_settings(method, map, asked)
    chosen.check_suits(summary)
    dataset = chosen.method.select(chosen.parameters, dataset)

    stages.begin("Preparing the records", 0.1)
    study = open_study(dataset.records, dataset.labels, chosen)
    if study.labels.values is None and (reason := chosen.method.unsuited(len(study.labels.names))):
        raise InputError(reason)
    kinds = maps_wanted(chosen.map, study, chosen.mapping)
    training_rows, features = training_set(study, chosen)
    known = study.labels.take(training_rows)

    stages.begin("Learning, and testing on held-out labels", 0.55)
    candidates = chosen.method.candidates(chosen.parameters, features, known)
    queries = Queries.with_reads(study, dataset.labels) if len(known.names) != 1 else None
    trial = run_trial(
        chosen.method, candidates, features, known, seed, chosen.evaluation.folds, stages.advance, queries
    )
    model = chosen.method(trial.parameters, seed)
    model.fit(features, known)
    kept = {"view": np.array(_VIEW_JSON.dump_json(model.view).decode())}
    kept["parameters"] = np.array(trial.parameters.model_dump_json())
    if held_out := trial.held_out:
        if model.needs_calibration and len(known.names) > 1:
            right = held_out.calls.predicted == known.texts[held_out.rows]
            kept["calibration"] = fit_calibration(held_out.calls.confidence, right)
            held_out.calls.confidence = calibrated(held_out.calls.confidence, kept["calibration"])
        held_out.rows = training_rows[held_out.rows]
    elif model.needs_calibration and len(known.names) > 1:
        kept["calibration"] = untested_calibration(len(known.names))

    stages.begin("Assigning every record", 0.8)
    if model.bootstraps_itself:
        layout, calls = sweep(study, model.view, stages.advance)[0], query_calls(model, study, dataset.labels)
    else:
        layout, calls = sweep(study, model.view, stages.advance, lambda chunk: call_table(model.predict(chunk)))
    if "calibration" in kept:
        calls["confidence"] = calibrated(calls.confidence.to_numpy(), kept["calibration"])
    predictions = predictions_table(dataset, study, calls, training_rows[known.known], held_out, model)

    stages.begin("Weighing the evidence", 0.9)
    found = gather(predictions, study, layout, trial, stabilities(model, features, known))
    unused_labels = len(study.labels.known) - len(known.known)
    notices = data_notices(
        dataset.ids, study, chosen.method.shortest(chosen.parameters, dataset.records), unused_labels
    )

    stages.begin("Drawing the map", 1)
    canvas = Canvas(study, layout, predictions, chosen.mapping, seed)
    maps = {kind.name: draw(kind, canvas, in_3d=model.opens_in_3d) for kind in kinds}
    stages.end()

    run = Run(
        method=method,
        parameters=model.resolved(),
        settings={name: value.item() if isinstance(value, np.generic) else value for name, value in asked.items()},
        seed=seed,
        map=map,
        inputs=dataset.sources,
        versions=versions(),
        notices=[*filter(None, [model.doubt]), *found.notices, *model.notices, *dataset.notices, *notices],
        evaluation=found.evaluation,
        timings=stages.timings,
        headline=model.doubt or (not study.labels.names and model.finding(predictions)) or found.headline,
        key_figures=found.key_figures + model.key_figures,
        description=_description(model.describe(), found.evaluation, chosen, len(dataset), seed),
        citations=[*model.citation.splitlines(), *chosen.map.citation.splitlines()],
    )
    panels = found.panels + model.panels(predictions)
    return Result(
        run, predictions, dataset.metadata, panels, maps, *neighbour_rows(study, layout), dataset.records, kept
    )


def add_map(result: Result, name: str, **settings: Any) -> None:
    """Add another map to a finished analysis, without fitting its method again."""
    chosen, study = reopen(result, name, settings)
    layout, _ = sweep(study, mapped_view(result), lambda share: None)
    result.maps[name] = draw(chosen.map, Canvas(study, layout, result.predictions, chosen.mapping, result.run.seed))


def mapped_view(result: Result) -> View:
    """The one that its maps were drawn in. A later version's refit may weigh the views otherwise."""
    return _VIEW_JSON.validate_json(str(result.model["view"]))


def reopen(result: Result, map: str, settings: dict[str, Any]) -> tuple[Settings, Study]:
    if result.run.based_on:
        raise InputError(f"This result only applies another analysis. Use that one, made from {result.run.based_on}.")
    if result.records is None:
        raise InputError("This bundle has no model/ folder: an emailed zip leaves it out. Use the full download.")
    chosen = check_settings(result.run.method, map, result.run.settings | settings)
    return chosen, open_study(result.records, result.predictions.given_label.tolist(), chosen)


def versions() -> dict[str, str]:
    return {"bioklust": __version__, "python": python_version()} | {name: version(name) for name in _LIBRARIES}


def open_study(records: Records, given: list[str], chosen: Settings) -> Study:
    shortest = chosen.method.shortest(chosen.parameters, records)
    return Study.of(
        records, given, shortest, labelled_first=chosen.method.uses_unlabelled, numeric=chosen.method.needs == "numbers"
    )


def training_set(study: Study, chosen: Settings) -> tuple[np.ndarray, Features]:
    source = chosen.method.learns_from(chosen.parameters, study.distinct.records, study.labels)
    if source == "sample":
        return study.sample_rows, study.sample
    rows = study.labels.known if source == "labelled" else np.arange(len(study.distinct))
    return rows, study.sample.take(rows) if len(study.sample) == len(study.distinct) else study.features(rows)


def sweep(
    study: Study,
    view: View,
    progress: Callable[[float], None],
    call: Callable[[Features], pd.DataFrame] = lambda chunk: pd.DataFrame(index=range(len(chunk))),
) -> tuple[Layout, pd.DataFrame]:
    """One pass over all distinct records, a chunk at a time: where each lies, and what `call` says of it."""
    seen, layouts, calls = [], [], []
    for rows, features in study.chunks():
        seen.append(rows)
        calls.append(call(features))
        layouts.append(Layout.of(features, view))
        progress(sum(map(len, seen)) / len(study.distinct))
    order = pd.Index(np.concatenate(seen)).get_indexer(study.stand_ins)
    return Layout.joined(layouts, order), pd.concat(calls).iloc[order].reset_index(drop=True)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _description(method: str, evaluation: dict[str, Any], chosen: Settings, records: int, seed: int) -> str:
    sentences = [
        f"{records:,} records were analysed with BioKlust {__version__} (method {chosen.method.name}, seed {seed}).",
        method,
    ]
    if not evaluation["protocol"].startswith("None"):
        sentences.append(f"Evaluation: {evaluation['protocol']}")
    if evaluation["accuracy"] is not None:
        low, high = evaluation["interval"]
        sentences.append(
            f"Held-out accuracy was {evaluation['accuracy']:.1%} (95% Wilson interval {low:.1%} to "
            f"{high:.1%}), against "
            f"{evaluation['baseline_accuracy']:.1%} for always guessing the largest class."
        )
    if evaluation.get("r2") is not None:
        sentences.append(f"Held-out R² was {evaluation['r2']:.3f} and RMSE {evaluation['rmse']:.4g}.")
    return " ".join([*sentences, f"Records were mapped by {chosen.map.title}."])
