from django.urls import include, path

urlpatterns = [
    path("django_plotly_dash/", include("bioklust.site.dash")),
    path("", include("analyses.urls")),
    path("", include("analyses.dashboard.urls")),
]
