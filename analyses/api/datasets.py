"""A dataset here is one uploaded file, of records or of labels: a row of the site's file list."""

from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from analyses import access, files, plans, services
from analyses.api.paging import Paging
from analyses.api.refusals import download, or_refusal
from analyses.models import Upload
from bioklust.inputs import AmbiguousInput

router = Router()


class Dataset(Schema):
    id: UUID
    name: str
    role: Upload.Role
    size: int = Field(description="In bytes")
    sha256: str
    created: datetime
    expires: datetime | None


def owned_upload(request: HttpRequest, id: UUID) -> Upload:
    return get_object_or_404(access.owned_uploads(request), pk=id)


@router.get("", response=or_refusal({200: list[Dataset]}), url_name="datasets")
@paginate(Paging)
def list_datasets(request: HttpRequest) -> Any:
    """Your files, newest first."""
    return access.owned_uploads(request).select_related("owner")


@router.post("", response=or_refusal({201: Dataset}, 400, 413, 429, 507), url_name="datasets")
def upload_dataset(
    request: HttpRequest, file: File[UploadedFile], role: Form[Upload.Role] = Upload.Role.RECORDS
) -> Any:
    """Any file that the site takes. Records are checked now, and labels and queries when an analysis uses them."""
    upload = files.receive(access.owner_of(request), role, file)
    if role == Upload.Role.RECORDS:
        with suppress(AmbiguousInput):  # the analysis's settings can answer
            plans.inspect(plans.Plan([upload]))
    files.keep([upload])
    return Status(201, upload)


@router.get("/{id}", response=or_refusal({200: Dataset}), url_name="dataset")
def get_dataset(request: HttpRequest, id: UUID) -> Upload:
    return owned_upload(request, id)


@router.delete("/{id}", response=or_refusal({204: None}), url_name="dataset")
def delete_dataset(request: HttpRequest, id: UUID) -> Any:
    """Finished analyses keep their results. A file that an unfinished one needs is refused."""
    services.delete_upload(request, owned_upload(request, id))
    return Status(204, None)


@router.get(
    "/{id}/file",
    response=or_refusal({}, 410),
    openapi_extra=download("application/octet-stream"),
    url_name="dataset-file",
)
def download_dataset(request: HttpRequest, id: UUID) -> FileResponse:
    return files.as_download(owned_upload(request, id))
