"""Read-only links to an analysis."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from analyses import access, services
from analyses.models import ShareLink

GONE = {
    "title": "This link no longer works",
    "reason": "It was revoked or cut short, or the analysis has been deleted. Ask whoever sent it for another.",
}


@require_POST
def create(request: HttpRequest, pk: UUID) -> HttpResponse:
    services.share(request, access.visible_analysis(request, pk))
    return redirect("shares", pk)


@require_safe
@never_cache
def page(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = get_object_or_404(access.owned_analyses(request), pk=pk)
    links = [(link, request.build_absolute_uri(link.get_absolute_url())) for link in analysis.share_links.all()]
    return render(request, "analyses/shares.html", {"analysis": analysis, "links": links})


@require_POST
def revoke(request: HttpRequest, pk: UUID, link: int) -> HttpResponse:
    services.revoke_share(request, access.visible_analysis(request, pk), link)
    messages.success(request, "That link no longer works, even for those who have opened it.")
    return redirect("shares", pk)


@require_safe
@never_cache
def follow(request: HttpRequest, secret: str) -> HttpResponse:
    if not (link := ShareLink.objects.filter(secret=secret).first()):
        return render(request, "refusal.html", GONE, status=404)
    access.hold(request, link)
    return redirect(link.analysis)
