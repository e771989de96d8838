from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.http.request import split_domain_port, validate_host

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
