from django.contrib import admin
from django.urls import include, path

from analyses.api import api
from bioklust.site.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("allauth.account.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("django_plotly_dash/", include("bioklust.site.dash")),
    path("", include("analyses.urls")),
    path("", include("analyses.dashboard.urls")),
]
