from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.http.request import split_domain_port, validate_host
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from analyses.files import DISK_FULL, Lost, is_disk_full
from bioklust.limits import limits

View = Callable[[HttpRequest], HttpResponse]

PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def local_only(get_response: View) -> View:
    """Laptop mode trusts whoever reaches it, so it must not end up on a network by accident."""

    def middleware(request: HttpRequest) -> HttpResponse:
        domain, _ = split_domain_port(request.headers.get("host") or request.META["SERVER_NAME"])
        proxied = any(header.lower().startswith(PROXY_HEADERS) for header in request.headers)
        if not settings.HOSTED and (proxied or not validate_host(domain, settings.ALLOWED_HOSTS)):
            return HttpResponseBadRequest(
                "This BioKlust is in laptop mode: it answers only at localhost, and not through a proxy. "
                "To serve other computers, set BIOKLUST_HOSTED=1 and BIOKLUST_ALLOWED_HOSTS.\n",
                content_type="text/plain",
            )
        return get_response(request)

    return middleware


class HostedPages(MiddlewareMixin):
    """A laptop has one owner, so it has neither sign-up nor an admin."""

    def process_view(self, request: HttpRequest, *view: Any) -> None:
        if not settings.HOSTED and request.path_info.startswith(("/accounts/", "/admin/")):
            raise Http404


def largest_request() -> int:
    return limits().max_text_bytes + settings.DATA_UPLOAD_MAX_MEMORY_SIZE


class UploadGuard(MiddlewareMixin):
    """Says why an upload cannot be received. It comes before the CSRF check, which would read the upload first."""

    def process_view(self, request: HttpRequest, view: View, *arguments: Any) -> HttpResponse | None:
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length) > largest_request():
            return _refusal(request, 413, f"These files are past the limit of {limits().max_text_bytes:,} bytes.")
        if not getattr(view, "csrf_exempt", False):  # the API reads an upload only once it has seen a token
            try:
                request.FILES  # noqa: B018
            except OSError as error:
                return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _refusal(request, 507, DISK_FULL) if is_disk_full(error) else None


class LostFiles(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _refusal(request, 410, str(error), "That cannot be opened") if isinstance(error, Lost) else None


def _refusal(request: HttpRequest, status: int, reason: str, title: str = "That could not be stored") -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "refusal.html", {"title": title, "reason": reason}, status=status)
