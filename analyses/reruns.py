"""New analyses that start from an earlier one: with other labels, other records or other methods."""

from collections.abc import Mapping
from dataclasses import replace

from django.core.files.base import ContentFile
from django.db.models import QuerySet
from django.http import HttpRequest

from analyses import access, files
from analyses.bundles import load_result
from analyses.models import Analysis, Upload
from analyses.plans import Plan, inspect
from analyses.services import check_is_fitted, submit
from bioklust.bundle.tables import csv_bytes
from bioklust.errors import InputError
from bioklust.inputs import ReadOptions
from bioklust.inputs.options import split_list, with_column
from bioklust.methods import METHODS

# The reading options that shape records. The others say where labels are and how they are written.
RECORD_OPTIONS = {
    "sample_per_file",
    "alphabet",
    "samples_in",
    "id_column",
    "feature_columns",
    "metadata_columns",
    "scaling",
    "decimal_mark",
}
RELABEL_BY_FILE = "This page holds only a sample of the records. To change labels, edit the label file and run again."


def may_refit(request: HttpRequest, analysis: Analysis) -> bool:
    """Whether to offer other labels and other methods. Only one method takes streamed records."""
    return access.owns(request, analysis) and not analysis.applies and not load_result(analysis).run.streamed


def relabel_and_rerun(request: HttpRequest, analysis: Analysis, labels: Mapping[str, str]) -> Analysis:
    """A new analysis with these labels given or corrected. All its labels become a file, so it can be repeated."""
    access.check_owns(request, analysis)
    check_is_fitted(analysis)
    plan, result = Plan.of(analysis, files.RECORD_ROLES), load_result(analysis)
    if result.run.streamed:
        raise InputError(RELABEL_BY_FILE)
    ids, given = result.predictions["id"], result.predictions["given_label"]
    if strangers := labels.keys() - set(ids):
        raise InputError(f"This analysis has no record called {min(strangers)}.")
    unknown = {word.casefold() for word in set(split_list(plan.read_options.unknown_labels)) - set(given)}
    edits = {id_: "" if label.strip().casefold() in unknown else label.strip() for id_, label in labels.items()}

    table = result.metadata.rename(columns={"id": "id (metadata)", "label": "label (metadata)"})
    table.insert(0, "id", ids.to_numpy())
    table.insert(1, "label", [edits.get(id_, label) for id_, label in zip(ids, given, strict=True)])
    content = ContentFile(csv_bytes(table), name="edited labels.csv")
    label_options = ReadOptions.model_fields.keys() - RECORD_OPTIONS
    settings = {name: value for name, value in plan.settings.items() if name not in label_options}
    if column := inspect(Plan.of(analysis))[0].label_column:  # it must not become a feature
        settings["metadata_columns"] = with_column(plan.read_options.metadata_columns, column)
    return submit(
        request,
        replace(
            plan,
            uploads=[*plan.uploads, files.receive(analysis.owner, Upload.Role.LABELS, content)],
            settings=settings | {"label_column": "label", "unknown_labels": "", "minus_one": "class"},
            name=f"{analysis.name.removesuffix(' (relabelled)')} (relabelled)",
        ),
    )


def classify_new(request: HttpRequest, analysis: Analysis, uploads: list[Upload]) -> Analysis:
    """A new entry in the history: these records, put through a finished analysis."""
    access.check_owns(request, analysis)
    check_is_fitted(analysis)
    if not uploads:
        raise InputError("Choose a file of new records first.")
    plan = Plan(uploads, analysis.method, analysis.map, analysis.seed, analysis.settings, applies=analysis)
    return submit(request, replace(plan, name=f"{plan.default_name}, by {analysis.name}"))


def compare_methods(request: HttpRequest, analysis: Analysis) -> list[Analysis]:
    """An analysis of the same files by each other method that suits them. One that exists is not run again."""
    access.check_owns(request, analysis)
    check_is_fitted(analysis)
    plan = Plan.of(analysis)
    summary, own = inspect(plan)[0], METHODS[plan.method]
    numeric = METHODS[(own.stand_in(summary) or own).name].needs == "numbers"
    own_parameters = own.Parameters.model_fields.keys()
    others = []
    for name, method in METHODS.items():
        if name != plan.method and method.suits(summary) and (method.needs == "numbers") == numeric:
            dropped = own_parameters - ({"clusters"} & method.Parameters.model_fields.keys())
            settings = {key: value for key, value in plan.settings.items() if key not in dropped}
            other = replace(plan, method=name, settings=settings)
            others.append(_already_run(request, analysis, other) or submit(request, other))
    return others


def _already_run(request: HttpRequest, analysis: Analysis, plan: Plan) -> Analysis | None:
    for other in comparable_analyses(request, analysis).filter(method=plan.method, seed=plan.seed):
        same_files = [used.upload_id for used in other.inputs.all()] == [upload.pk for upload in plan.uploads]
        same_fit = same_files and other.settings == plan.settings and not other.applies
        if same_fit and (other.is_done or other.job.is_active):
            return other
    return None


def comparable_analyses(request: HttpRequest, analysis: Analysis) -> QuerySet[Analysis]:
    """The other analyses of the same records, finished or not."""
    return access.visible_analyses(request).filter(records_digest=analysis.records_digest).exclude(pk=analysis.pk)
