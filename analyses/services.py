"""What a person can do. Pages and the dashboard go through here; each refusal is a BioKlustError."""

import hashlib
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from django.core.cache import caches
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile, File
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from analyses import access, files, quotas
from analyses.access import visible_analyses
from analyses.jobs import ledger
from analyses.models import Analysis, AnalysisInput, Job, ShareLink, Upload
from bioklust.bundle.tables import csv_bytes
from bioklust.errors import InputError, ParameterError
from bioklust.inputs import Preview, ReadOptions, preview, read_dataset
from bioklust.inputs.files import stem
from bioklust.inputs.options import split_list, with_column
from bioklust.inputs.read import read_like
from bioklust.inputs.stream import stream_against_reference, stream_of
from bioklust.limits import limits
from bioklust.methods import METHODS
from bioklust.methods.parts.cluster_count import check_clusters
from bioklust.ordination import MAPS
from bioklust.result import Result
from bioklust.settings import check_settings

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


@dataclass(frozen=True)
class Plan:
    """An analysis that has not been accepted yet."""

    uploads: list[Upload]
    method: str = "auto"
    map: str = "pca"
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    applies: Analysis | None = None  # a finished analysis to put the records through, in place of a new fit

    @classmethod
    def of(cls, analysis: Analysis, roles: Iterable[str] = Upload.Role.values) -> "Plan":
        uploads = files.uploads_of(analysis, roles)
        return cls(uploads, analysis.method, analysis.map, analysis.seed, analysis.settings, analysis.name)

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{name: value for name, value in self.settings.items() if name in ReadOptions.model_fields})


def inspect(plan: Plan) -> tuple[Preview, str]:
    """What the files hold, and a digest of their records. Kept for a while, so a run after a preview reads nothing."""
    identity = [(upload.role, upload.name, upload.sha256) for upload in plan.uploads], plan.read_options
    key = hashlib.sha256(repr((identity, plan.applies and plan.applies.pk)).encode()).hexdigest()
    if (found := caches["previews"].get(key)) is None:
        inputs, labels = files.as_inputs(plan.uploads)
        if plan.applies and (stored := load_result(plan.applies).records) is not None:
            stream = stream_of(inputs, plan.read_options, limits().block_records) if stored.kind != "table" else None
            dataset = read_like(stored, stream.sample()[0] if stream else inputs, plan.read_options)
        else:
            stream = stream_against_reference(inputs, labels, plan.read_options)
            dataset = read_dataset(stream.sample()[0] if stream else inputs, labels, plan.read_options)
        digest = hashlib.sha256(repr(dataset.ids).encode())
        for part in vars(dataset.records).values():
            if isinstance(part, np.ndarray):
                digest.update(np.ascontiguousarray(part).data)
        found = (stream.preview(dataset) if stream else preview(dataset)), digest.hexdigest()
        caches["previews"].set(key, found, 3600)
    return found


def check(plan: Plan) -> None:
    """Refuse now what would fail later."""
    summary, _ = inspect(plan)
    chosen = check_settings(plan.method, plan.map, plan.settings)
    if plan.applies:  # its method suited the records that it was fitted to
        return
    chosen.check_suits(summary)
    counts: Any = SimpleNamespace(codes=range(summary.records), names=summary.classes)  # real Labels would load numba
    check_clusters(getattr(chosen.parameters, "clusters", None), counts)


def submit(request: HttpRequest, plan: Plan, email: str = "") -> Analysis:
    """Accept an analysis and queue it. If it is refused, nothing is stored."""
    owner = access.owner_of(request)
    quotas.check_job(owner)
    if not plan.applies:
        check(plan)
    if email:
        _check_may_email(request)
        quotas.check_email(owner)
    summary, digest = inspect(plan)
    files.keep(plan.uploads)
    with transaction.atomic():
        analysis = Analysis.objects.create(
            owner=quotas.lock(owner),
            name=(plan.name or _name(plan))[:255],
            method=plan.method,
            map=plan.map,
            seed=plan.seed,
            settings=plan.settings,
            records=summary.records,
            records_digest=digest,
            size=max(summary.records * summary.median_length, sum(upload.size for upload in plan.uploads)),
        )
        AnalysisInput.objects.bulk_create(
            AnalysisInput(analysis=analysis, upload=upload, role=upload.role, name=upload.name)
            for upload in plan.uploads
        )
        ledger.enqueue(analysis, Job.Kind.ANALYSIS, **({"applies": str(plan.applies.pk)} if plan.applies else {}))
        if email:
            request_email(request, analysis, email)
    return analysis


def _name(plan: Plan) -> str:
    first, *others = [stem(upload.name) for upload in plan.uploads if upload.role in files.RECORD_ROLES]
    return f"{first} and {len(others)} more" if len(others) > 1 else " and ".join([first, *others])


def _check_owns(request: HttpRequest, analysis: Analysis) -> None:
    if not access.owns(request, analysis):
        raise PermissionDenied


def _check_is_fitted(analysis: Analysis) -> None:
    if analysis.applies:
        raise InputError("This result only applies another analysis. Do that from the other one's page.")


def _check_may_email(request: HttpRequest) -> None:
    if not access.may_email(request):
        raise InputError("Guests cannot send email. Sign in with a verified address, or download the zip instead.")


def request_email(request: HttpRequest, analysis: Analysis, address: str) -> None:
    """Email the result now, or when there is one."""
    _check_owns(request, analysis)
    _check_may_email(request)
    ledger.enqueue(analysis, Job.Kind.EMAIL, address=address, site=request.build_absolute_uri("/").rstrip("/"))


def request_map(request: HttpRequest, analysis: Analysis, name: str) -> None:
    """Queue another map. The analysis stays viewable meanwhile."""
    _check_owns(request, analysis)
    _check_is_fitted(analysis)
    if name not in MAPS:
        raise ParameterError(f"There is no such map. Choose one of: {', '.join(MAPS)}.")
    waiting = analysis.jobs.filter(kind=Job.Kind.MAP, state__in=Job.ACTIVE, arguments__name=name)
    if name not in load_result(analysis).maps and not waiting.exists():
        ledger.enqueue(analysis, Job.Kind.MAP, name=name)


def cancel(request: HttpRequest, analysis: Analysis) -> None:
    """Stop an unfinished analysis, or the maps being added to a finished one."""
    _check_owns(request, analysis)
    ledger.cancel(analysis.jobs.filter(kind=Job.Kind.MAP) if analysis.is_done else analysis.jobs.all())


def share(request: HttpRequest, analysis: Analysis) -> ShareLink:
    _check_owns(request, analysis)
    return ShareLink.objects.create(analysis=analysis)


def revoke_share(request: HttpRequest, analysis: Analysis, link: int) -> None:
    _check_owns(request, analysis)
    analysis.share_links.filter(pk=link).delete()


def delete_analysis(request: HttpRequest, analysis: Analysis) -> None:
    _check_owns(request, analysis)
    analysis.delete()


@transaction.atomic
def delete_upload(request: HttpRequest, upload: Upload) -> None:
    if not access.owned_uploads(request).filter(pk=upload.pk).exists():
        raise PermissionDenied
    if Job.objects.filter(kind=Job.Kind.ANALYSIS, state__in=Job.ACTIVE, analysis__inputs__upload=upload).exists():
        raise InputError(f"An analysis is still using {upload.name}. Let it finish or cancel it, then delete the file.")
    upload.delete()


_cached_bundle = lru_cache(maxsize=8)(files.read_bundle)
_loading = threading.Lock()  # a dashboard opens with several callbacks at once, and one reading is enough


def load_result(analysis: Analysis) -> Result:
    """The result, shared between requests: do not change it. A new map gives the bundle a new name."""
    if not analysis.is_done:
        raise InputError("This analysis has no result yet.")
    with _loading:
        try:
            return _cached_bundle(analysis.bundle.name)
        except FileNotFoundError:  # replaced since this row was read
            analysis.refresh_from_db()
            return _cached_bundle(analysis.bundle.name)


def relabel_and_rerun(request: HttpRequest, analysis: Analysis, labels: Mapping[str, str]) -> Analysis:
    """A new analysis with these labels given or corrected. All its labels become a file, so it can be repeated."""
    _check_owns(request, analysis)
    _check_is_fitted(analysis)
    plan, result = Plan.of(analysis, files.RECORD_ROLES), load_result(analysis)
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


def classify_new(request: HttpRequest, analysis: Analysis, contents: list[File]) -> Analysis:
    """A new entry in the history: these records, put through a finished analysis."""
    _check_owns(request, analysis)
    _check_is_fitted(analysis)
    if not contents:
        raise InputError("Choose a file of new records first.")
    uploads = [files.receive(analysis.owner, Upload.Role.RECORDS, content) for content in contents]
    plan = Plan(uploads, analysis.method, analysis.map, analysis.seed, analysis.settings, applies=analysis)
    return submit(request, replace(plan, name=f"{_name(plan)}, by {analysis.name}"))


def compare_methods(request: HttpRequest, analysis: Analysis) -> list[Analysis]:
    """An analysis of the same files by each other method that suits them. One that exists is not run again."""
    _check_owns(request, analysis)
    _check_is_fitted(analysis)
    plan = Plan.of(analysis)
    summary, own = inspect(plan)[0], METHODS[plan.method]
    numeric = METHODS[own.stand_in(summary) or own.name].needs == "numbers"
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
    return visible_analyses(request).filter(records_digest=analysis.records_digest).exclude(pk=analysis.pk)
