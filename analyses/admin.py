"""Jobs and usage, for whoever runs the server. No page here opens anyone's files or results."""

from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django_plotly_dash.models import DashApp, StatelessApp

from analyses import quotas
from analyses.jobs import ledger
from analyses.models import Analysis, Job, Owner, Upload

admin.site.site_header = admin.site.site_title = "BioKlust admin"
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]  # so that rate limits apply
admin.site.unregister([DashApp, StatelessApp, Group])


class ReadOnly(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Job)
class JobAdmin(ReadOnly):
    list_display = ["id", "analysis__owner", "kind", "queue", "state", "stage", "attempts", "created", "finished"]
    list_filter = ["state", "queue", "kind"]
    list_select_related = ["analysis__owner__user"]
    search_fields = ["analysis__owner__user__email"]
    ordering = ["-id"]
    actions = ["cancel"]

    @admin.action(description="Cancel the selected jobs")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        ledger.cancel(Job.objects.filter(pk__in=jobs))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with its owner: an analysis cannot be shown without its job."""
        return "/analyses/job/" not in request.path and super().has_delete_permission(request, obj)


def _total(rows: QuerySet[Any], aggregate: Any, owner: str = "owner") -> Coalesce:
    own = rows.filter(**{owner: OuterRef("pk")}).order_by().values(owner)
    return Coalesce(Subquery(own.annotate(total=aggregate).values("total")), 0, output_field=Upload.size.field)


@admin.register(Owner)
class UsageAdmin(ReadOnly):
    list_display = ["__str__", "storage", "analysis_count", "unfinished_jobs", "emails_today", "created"]
    list_select_related = ["user"]
    search_fields = ["user__email"]
    fields = ["user", "created"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Owner]:
        return Owner.objects.annotate(
            stored=_total(Upload.objects.all(), Sum("size"))
            + _total(Analysis.objects.all(), Sum("bundle_bytes"))
            + _total(Job.objects.all(), Sum("held_bytes"), "analysis__owner"),
            made=_total(Analysis.objects.all(), Count("pk")),
            unfinished=_total(Job.objects.filter(state__in=Job.ACTIVE), Count("pk"), "analysis__owner"),
        ).order_by("-stored")

    @admin.display(ordering="stored")
    def storage(self, owner: Any) -> str:
        return filesizeformat(owner.stored)

    @admin.display(ordering="made", description="Analyses")
    def analysis_count(self, owner: Any) -> int:
        return owner.made

    @admin.display(ordering="unfinished")
    def unfinished_jobs(self, owner: Any) -> int:
        return owner.unfinished

    def emails_today(self, owner: Owner) -> int:
        return quotas.emails_today(owner)
