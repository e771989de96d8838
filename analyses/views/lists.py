"""The history of analyses, and the file list."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from analyses import access, services
from analyses.files import as_download
from bioklust.errors import BioKlustError

PAGE_SIZE = 50


@require_safe
@never_cache
def history(request: HttpRequest) -> HttpResponse:
    analyses = Paginator(access.owned_analyses(request).select_related("owner").prefetch_related("jobs"), PAGE_SIZE)
    return render(request, "analyses/history.html", {"page": analyses.get_page(request.GET.get("page"))})


@require_safe
@never_cache
def files(request: HttpRequest) -> HttpResponse:
    uploads = Paginator(access.owned_uploads(request).select_related("owner"), PAGE_SIZE)
    return render(request, "analyses/files.html", {"page": uploads.get_page(request.GET.get("page"))})


@require_safe
@never_cache
def download_file(request: HttpRequest, pk: UUID) -> FileResponse:
    return as_download(get_object_or_404(access.owned_uploads(request), pk=pk))


@require_POST
def delete_file(request: HttpRequest, pk: UUID) -> HttpResponse:
    upload = get_object_or_404(access.owned_uploads(request), pk=pk)
    try:
        services.delete_upload(request, upload)
        messages.success(request, f"Deleted {upload.name}.")
    except BioKlustError as error:
        messages.error(request, str(error))
    return redirect("files")
