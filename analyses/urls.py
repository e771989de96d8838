from django.urls import path

from analyses.access import sign_in_if_required
from analyses.views import account, analysis, help_pages, home, lists, sharing

urlpatterns = [
    path("", sign_in_if_required(home.home), name="home"),
    path("examples/<slug:name>/", sign_in_if_required(home.example), name="example"),
    path("sign-in/<str:token>/", home.sign_in, name="sign-in"),
    path("history/", sign_in_if_required(lists.history), name="history"),
    path("files/", sign_in_if_required(lists.files), name="files"),
    path("files/<uuid:pk>/", lists.download_file, name="download-file"),
    path("files/<uuid:pk>/delete/", lists.delete_file, name="delete-file"),
    path("analyses/<uuid:pk>/", analysis.page, name="analysis"),
    path("analyses/<uuid:pk>/progress/", analysis.progress, name="progress"),
    path("analyses/<uuid:pk>/emails/", analysis.emails, name="emails"),
    path("analyses/<uuid:pk>/bundle/", analysis.bundle, name="bundle"),
    path("analyses/<uuid:pk>/classify/", analysis.classify, name="classify"),
    path("analyses/<uuid:pk>/cancel/", analysis.cancel, name="cancel"),
    path("analyses/<uuid:pk>/delete/", analysis.delete, name="delete-analysis"),
    path("analyses/<uuid:pk>/shares/", sharing.page, name="shares"),
    path("analyses/<uuid:pk>/shares/new/", sharing.create, name="share"),
    path("analyses/<uuid:pk>/shares/<int:link>/revoke/", sharing.revoke, name="revoke-share"),
    path("shared/<slug:secret>/", sharing.follow, name="shared"),
    path("account/", account.page, name="account"),
    path("account/tokens/<int:pk>/revoke/", account.revoke_token, name="revoke-token"),
    path("account/delete/", account.delete, name="delete-account"),
    path("emailed/<str:token>/", analysis.emailed_bundle, name="emailed-bundle"),
    path("help/", help_pages.page, name="help"),
    path("help/<slug:topic>/", help_pages.page, name="help"),
]
