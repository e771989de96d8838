from django.urls import path

from analyses.views import analysis, help_pages, home, lists

urlpatterns = [
    path("", home.home, name="home"),
    path("examples/<slug:name>/", home.example, name="example"),
    path("sign-in/<str:token>/", home.sign_in, name="sign-in"),
    path("history/", lists.history, name="history"),
    path("files/", lists.files, name="files"),
    path("files/<uuid:pk>/", lists.download_file, name="download-file"),
    path("files/<uuid:pk>/delete/", lists.delete_file, name="delete-file"),
    path("analyses/<uuid:pk>/", analysis.page, name="analysis"),
    path("analyses/<uuid:pk>/progress/", analysis.progress, name="progress"),
    path("analyses/<uuid:pk>/emails/", analysis.emails, name="emails"),
    path("analyses/<uuid:pk>/bundle/", analysis.bundle, name="bundle"),
    path("analyses/<uuid:pk>/cancel/", analysis.cancel, name="cancel"),
    path("analyses/<uuid:pk>/delete/", analysis.delete, name="delete-analysis"),
    path("emailed/<str:token>/", analysis.emailed_bundle, name="emailed-bundle"),
    path("help/", help_pages.page, name="help"),
    path("help/<slug:topic>/", help_pages.page, name="help"),
]
