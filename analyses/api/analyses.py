from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate
from pydantic import BaseModel, ConfigDict, FiniteFloat

from analyses import access, bundles, models, plans, reruns, services
from analyses.api.datasets import owned_upload
from analyses.api.paging import Paging
from analyses.api.refusals import download, or_refusal
from analyses.bundles import load_result
from analyses.models import Job, Upload
from bioklust.bundle.layout import RUN
from bioklust.errors import InputError
from bioklust.methods import METHODS
from bioklust.ordination import MAPS
from bioklust.result import Run
from bioklust.settings import check_settings

router = Router()

Text = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=2000)]  # PostgreSQL cannot store a NUL


class Records(BaseModel):
    model_config = ConfigDict(extra="forbid")

    datasets: list[UUID] = Field([], max_length=2000, description="Files of records, read in this order")
    queries: list[UUID] = Field([], max_length=2000, description="Datasets whose role is queries, read after those")


class Submission(Records):
    datasets: list[UUID] = Field(min_length=1, max_length=2000, description="Files of records, read in this order")
    labels: UUID | None = Field(None, description="A dataset whose role is labels")
    method: Text = Field("auto", json_schema_extra={"enum": list(METHODS)})
    clusters: int | None = Field(None, strict=True, description="For a method that takes it")
    map: Text = Field("pca", json_schema_extra={"enum": list(MAPS)})
    seed: int = Field(0, strict=True, ge=0, le=2**32 - 1)
    settings: dict[Text, bool | int | FiniteFloat | Text | None] = Field({}, description="See GET /methods/{name}")
    name: Text = Field("", max_length=200, description="For your history")
    email: Text = Field("", description="Where to email the result")


class Analysis(Schema):
    id: UUID
    name: str
    method: str
    map: str
    seed: int
    settings: dict[str, Any]
    records: int
    state: Job.State
    stage: str
    progress: float = Field(description="From 0 to 1")
    message: str = Field(description="Why it failed, or is being tried again")
    headline: str = Field(description="The finding, once it is done")
    page: str = Field(description="Its path on the site")
    created: datetime
    expires: datetime | None

    @staticmethod
    def resolve_stage(analysis: models.Analysis) -> str:
        return analysis.job.stage if analysis.job.is_active else ""

    @staticmethod
    def resolve_progress(analysis: models.Analysis) -> float:
        return analysis.job.fraction

    @staticmethod
    def resolve_message(analysis: models.Analysis) -> str:
        return analysis.job.message

    @staticmethod
    def resolve_page(analysis: models.Analysis) -> str:
        return analysis.get_absolute_url()


def _owned(request: HttpRequest, id: UUID) -> models.Analysis:
    return get_object_or_404(access.owned_analyses(request), pk=id)


def _finished(request: HttpRequest, id: UUID) -> models.Analysis:
    analysis = _owned(request, id)
    if analysis.state != Job.State.DONE:
        raise HttpError(409, f"This analysis has no result: its state is {analysis.state}.")
    return analysis


def _upload(request: HttpRequest, id: UUID, role: Upload.Role) -> Upload:
    upload = owned_upload(request, id)
    if upload.role != role:
        raise InputError(f"{upload.name} was uploaded with the role {upload.role}. Upload it with the role {role}.")
    return upload


def _record_uploads(request: HttpRequest, body: Records) -> list[Upload]:
    asked = {Upload.Role.RECORDS: body.datasets, Upload.Role.QUERIES: body.queries}
    return [_upload(request, id, role) for role, ids in asked.items() for id in dict.fromkeys(ids)]


def _from_bundle(analysis: models.Analysis, name: str, content_type: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(bundles.member(analysis, name), content_type=content_type)


@router.get("", response=or_refusal({200: list[Analysis]}), url_name="analyses")
@paginate(Paging)
def list_analyses(request: HttpRequest) -> Any:
    """Your history, newest first."""
    return access.owned_analyses(request).select_related("owner").prefetch_related("jobs")


@router.post("", response=or_refusal({201: Analysis}, 400, 410, 413, 429), url_name="analyses")
def submit_analysis(request: HttpRequest, body: Submission) -> Any:
    """Checks the files and settings, then queues the analysis. Poll it until it is no longer queued or running."""
    given = body.settings if body.clusters is None else body.settings | {"clusters": body.clusters}
    settings = {name: value for name, value in given.items() if value is not None}
    check_settings(body.method, body.map, settings)
    uploads = _record_uploads(request, body)
    if body.labels:
        uploads.append(_upload(request, body.labels, Upload.Role.LABELS))
    plan = plans.Plan(uploads, body.method, body.map, body.seed, settings, body.name)
    return Status(201, services.submit(request, plan, body.email.strip()))


@router.get("/{id}", response=or_refusal({200: Analysis}), url_name="analysis")
def get_analysis(request: HttpRequest, id: UUID) -> models.Analysis:
    return _owned(request, id)


@router.delete("/{id}", response=or_refusal({204: None}), url_name="analysis")
def delete_analysis(request: HttpRequest, id: UUID) -> Any:
    """Stops it, and deletes its result. Its datasets stay."""
    services.delete_analysis(request, _owned(request, id))
    return Status(204, None)


@router.post("/{id}/cancel", response=or_refusal({200: Analysis}), url_name="cancel")
def cancel_analysis(request: HttpRequest, id: UUID) -> models.Analysis:
    """One that has ended stays as it is."""
    services.cancel(request, _owned(request, id))
    return _owned(request, id)


@router.post("/{id}/classify", response=or_refusal({201: Analysis}, 400, 409, 410, 413, 429), url_name="classify")
def classify_records(request: HttpRequest, id: UUID, body: Records) -> Any:
    """Puts new records through this finished analysis. The answer is a new analysis, to poll like any other."""
    return Status(201, reruns.classify_new(request, _finished(request, id), _record_uploads(request, body)))


@router.get("/{id}/predictions", response=or_refusal({200: list[dict[str, Any]]}, 409, 410), url_name="predictions")
def get_predictions(request: HttpRequest, id: UUID) -> HttpResponse:
    """An object for each record, in input order, with the columns of predictions.csv."""
    result = load_result(_finished(request, id))
    if result.run.streamed:
        raise HttpError(409, f"Its {result.run.streamed:,} records are too many for JSON. Download predictions.csv.")
    return HttpResponse(
        result.predictions.to_json(orient="records", double_precision=15), content_type="application/json"
    )


@router.get(
    "/{id}/predictions.csv",
    response=or_refusal({}, 409, 410),
    openapi_extra=download("text/csv"),
    url_name="predictions-csv",
)
def download_predictions(request: HttpRequest, id: UUID) -> StreamingHttpResponse:
    return _from_bundle(_finished(request, id), "predictions.csv", "text/csv; charset=utf-8")


@router.get("/{id}/run", response=or_refusal({200: Run}, 409, 410), url_name="run")
def get_run(request: HttpRequest, id: UUID) -> StreamingHttpResponse:
    """The bundle's run.json: the evaluation, notices and resolved parameters."""
    return _from_bundle(_finished(request, id), RUN, "application/json")


@router.get(
    "/{id}/bundle", response=or_refusal({}, 409, 410), openapi_extra=download("application/zip"), url_name="bundle"
)
def download_bundle(request: HttpRequest, id: UUID) -> FileResponse:
    return bundles.as_download(_finished(request, id))
