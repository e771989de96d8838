"""The REST API. Like the pages, it goes through `services` and `access`."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError
from ninja.security import HttpBearer

from analyses import tokens
from analyses.api import analyses, datasets, methods
from analyses.files import DiskFull, Lost
from analyses.quotas import QuotaError
from bioklust.errors import BioKlustError, TooLargeError
from bioklust.inputs import AmbiguousInput


class PersonalToken(HttpBearer):
    """The only way in. Cookies count for nothing here, so there is no request to forge."""

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        if user := tokens.holder(token):
            request.user = user
        return user


api = NinjaAPI(
    title="BioKlust API",
    version="1",
    description="Upload datasets, submit an analysis, poll it, then fetch its predictions or its bundle. "
    "Make a token on your account page, and give it with Authorize.",
    urls_namespace="api",
    auth=PersonalToken(),
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": -1, "deepLinking": False}),
)
api.add_decorator(never_cache, mode="view")
api.add_router("datasets", datasets.router, tags=["datasets"])
api.add_router("analyses", analyses.router, tags=["analyses"])
api.add_router("methods", methods.router, tags=["methods"])


def _refuse(status: int, request: HttpRequest, error: Any) -> HttpResponse:
    question = {"setting": error.option, "choices": error.choices} if isinstance(error, AmbiguousInput) else {}
    return api.create_response(request, {"detail": str(error), **question}, status=status)


for kind, status in {BioKlustError: 422, Lost: 410, TooLargeError: 413, QuotaError: 429, DiskFull: 507}.items():
    api.add_exception_handler(kind, partial(_refuse, status))


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors)
    return _refuse(422, request, "; ".join(faults))


@api.exception_handler(AuthenticationError)
def _no_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _refuse(401, request, "Send a token from your account page, as Authorization: Bearer TOKEN.")
    response["WWW-Authenticate"] = "Bearer"
    return response
