"""One analysis: its progress, its result, and what can be done with it."""

from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from analyses import access, bundles, files, mail, reruns, services
from analyses.models import Analysis, Job, Upload
from bioklust.errors import BioKlustError
from bioklust.site.dash import allow_dash


def _email_context(analysis: Analysis) -> dict[str, object]:
    return {
        "analysis": analysis,
        "emails": analysis.jobs.filter(kind=Job.Kind.EMAIL).exclude(state=Job.State.CANCELLED),
    }


@require_safe
@never_cache
@allow_dash
def page(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = access.visible_analysis(request, pk)
    inputs = list(analysis.inputs.select_related("upload"))
    credits = {used.upload.credit for used in inputs if used.upload and used.upload.credit}
    context: dict[str, object] = {
        "inputs": inputs,
        "credits": sorted(credits),
        "is_owner": access.owns(request, analysis),
    }
    context |= _email_context(analysis)
    if analysis.state == Job.State.DONE:
        try:
            context |= {"result": bundles.load_result(analysis), "may_refit": reruns.may_refit(request, analysis)}
        except files.Lost as error:
            context["lost"] = str(error)
    return render(request, "analyses/analysis.html", context)


@require_safe
@never_cache
def progress(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = access.visible_analysis(request, pk)
    if not analysis.job.is_active:
        return HttpResponse(status=205)
    return render(request, "analyses/progress.html", {"job": analysis.job})


@require_http_methods(["GET", "POST"])
@never_cache
def emails(request: HttpRequest, pk: UUID) -> HttpResponse:
    """What became of each email. A POST asks for another."""
    analysis, refusal = access.visible_analysis(request, pk), ""
    access.check_owns(request, analysis)  # the addresses are not shared
    if request.method == "POST":
        try:
            services.request_email(request, analysis, request.POST.get("email", "").strip())
        except BioKlustError as error:
            refusal = str(error)
        if "X-Requested-With" not in request.headers:
            messages.error(request, refusal)
            return redirect(analysis)
    return render(request, "analyses/emails.html", {"refusal": refusal, **_email_context(analysis)})


@require_safe
@never_cache
def bundle(request: HttpRequest, pk: UUID) -> FileResponse:
    return bundles.as_download(access.finished_analysis(request, pk))


@require_safe
@never_cache
def emailed_bundle(request: HttpRequest, token: str) -> FileResponse:
    if not (analysis := mail.linked_analysis(token)):
        raise Http404
    return bundles.as_download(analysis, light=True)


@require_POST
def classify(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = access.visible_analysis(request, pk)
    uploads = [files.receive(analysis.owner, Upload.Role.RECORDS, each) for each in request.FILES.getlist("records")]
    try:
        return redirect(reruns.classify_new(request, analysis, uploads))
    except BioKlustError as error:
        messages.error(request, str(error))
        return redirect(analysis)


@require_POST
def cancel(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = access.visible_analysis(request, pk)
    services.cancel(request, analysis)
    return redirect(analysis)


@require_POST
def delete(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis = access.visible_analysis(request, pk)
    services.delete_analysis(request, analysis)
    messages.success(request, f"Deleted the analysis {analysis.name}. The files that it used are still under Files.")
    return redirect("history")
