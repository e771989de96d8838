"""What django-plotly-dash needs to run here: its URLs, and two mends."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django_plotly_dash import dash_wrapper, urls
from django_plotly_dash.finders import DashComponentFinder

# Dash 4.4 and later read a secret key from the stand-in for Flask.
dash_wrapper.PseudoFlask.secret_key = settings.SECRET_KEY

app_name = urls.app_name
# The other routes keep state in the database, for anyone who asks.
urlpatterns = [route for route in urls.urlpatterns if route.name.startswith("app-")]


class ComponentFinder(DashComponentFinder):
    def list(self, ignore_patterns: Any) -> Iterable[Any]:
        return super().list(ignore_patterns or [])  # WhiteNoise passes None
