from django.urls import include, path

from analyses.dashboard import pages, views  # noqa: F401 (pages registers the Dash callbacks)

of_one_analysis = [
    path("figure/", views.figure, name="dashboard-figure"),
    path("records/", views.records, name="dashboard-records"),
    path("tables/<str:name>", views.table, name="dashboard-table"),
    path("relabel/", views.relabel, name="dashboard-relabel"),
    path("maps/", views.add_map, name="dashboard-add-map"),
    path("compare/", views.comparison, name="dashboard-compare"),
    path("compare-methods/", views.compare_methods, name="dashboard-compare-methods"),
]
urlpatterns = [path("analyses/<uuid:pk>/", include(of_one_analysis))]
