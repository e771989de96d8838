"""What django-plotly-dash needs to run here: its URLs, its content security policy, and some mends."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import wraps
from hashlib import sha256
from typing import Any

from csp.decorators import csp_update
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import path
from django.utils.cache import patch_cache_control
from django_plotly_dash import dash_wrapper, urls
from django_plotly_dash.finders import DashComponentFinder

# Dash 4.4 and later read a secret key from the stand-in for Flask.
dash_wrapper.PseudoFlask.secret_key = settings.SECRET_KEY

app_name = urls.app_name

# Dash starts from one inline script, and Plotly's WebGL traces compile their drawing code as they run.
_start = b64encode(sha256(b"var renderer = new DashRenderer();").digest()).decode()
allow_dash: Callable[[Callable[..., Any]], Callable[..., Any]]
allow_dash = csp_update({"script-src": [f"'sha256-{_start}'", "'unsafe-eval'"]})

# The other routes keep state in the database for anyone who asks, or are not implemented.
ROUTES = {"app-main", "app-layout", "app-dependencies", "app-update-component", "app-component-suites"}


def _names_a_callback(request: HttpRequest, ident: str) -> bool:
    """A page left open across an upgrade may not."""
    callbacks = dash_wrapper.get_local_stateless_by_name(ident).as_dash_instance().callback_map
    try:
        return json.loads(request.body)["output"] in callbacks
    except (ValueError, KeyError, TypeError):
        return False


def _read_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, ident: str, **rest: Any) -> HttpResponse:
        if ident not in dash_wrapper.get_local_stateless_list():
            raise Http404
        if request.path_info.endswith("_dash-update-component") and not _names_a_callback(request, ident):
            return HttpResponseBadRequest("There is no such callback. Reload the page.", content_type="text/plain")
        response = view(request, ident=ident, **rest)
        if "resource" in rest:  # a script's redirect to its static file, which is the same in every version
            patch_cache_control(response, max_age=365 * 24 * 3600)
        request.session.modified = False  # or a slow callback would save its old copy over another request's change
        return response

    return guarded


urlpatterns = [
    path(str(route.pattern), _read_only(route.callback), route.default_args, route.name)
    for route in urls.urlpatterns
    if route.name in ROUTES
]


class ComponentFinder(DashComponentFinder):
    def list(self, ignore_patterns: Any) -> Iterable[Any]:
        return super().list(ignore_patterns or [])  # WhiteNoise passes None
