"""/healthz, for a container's health check or a monitor."""

import logging
from collections.abc import Callable

from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, JsonResponse

from analyses.models import Job
from bioklust.site.celery import app
from bioklust.site.middleware import View

logger = logging.getLogger(__name__)


def _reach_broker() -> None:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)


PROBES: dict[str, Callable[[], object]] = {
    "database": lambda: Job.objects.exists(),
    "broker": _reach_broker,
    "storage": lambda: default_storage.listdir(""),
}


def _state(name: str) -> str:
    try:
        PROBES[name]()
    except Exception as error:
        logger.warning("The %s is down: %s", name, error)
        return "down"
    return "ok"


def healthz(request: HttpRequest) -> HttpResponse:
    states = {name: _state(name) for name in PROBES}
    return JsonResponse(states, status=503 if "down" in states.values() else 200)


def answer_probes(get_response: View) -> View:
    """A probe comes over plain HTTP and by any name, so it is answered ahead of the checks on both."""
    return lambda request: healthz(request) if request.path_info == "/healthz" else get_response(request)
