"""What a person can do. Pages, the dashboard and the API go through here; each refusal is a BioKlustError."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.forms import EmailField
from django.http import HttpRequest

from analyses import access, files, quotas
from analyses.bundles import load_result
from analyses.jobs import ledger
from analyses.models import Analysis, AnalysisInput, Job, ShareLink, Upload
from analyses.plans import Plan, check, inspect
from bioklust.errors import InputError, ParameterError
from bioklust.ordination import MAPS


def submit(request: HttpRequest, plan: Plan, email: str = "") -> Analysis:
    """Accept an analysis and queue it. If it is refused, nothing is stored."""
    owner = access.owner_of(request)
    quotas.check_job(owner)
    if not plan.applies:
        check(plan)
    if email:
        _check_may_email(request, email)
        quotas.check_email(owner)
    summary, digest = inspect(plan)
    files.keep(plan.uploads)
    with transaction.atomic():
        analysis = Analysis.objects.create(
            owner=quotas.lock(owner),
            name=(plan.name or plan.default_name)[:255],
            method=plan.method,
            map=plan.map,
            seed=plan.seed,
            settings=plan.settings,
            records=summary.records,
            records_digest=digest,
            size=max(summary.records * summary.median_length, sum(upload.size for upload in plan.uploads)),
        )
        AnalysisInput.objects.bulk_create(
            AnalysisInput(analysis=analysis, upload=upload, role=upload.role, name=upload.name)
            for upload in plan.uploads
        )
        ledger.enqueue(analysis, Job.Kind.ANALYSIS, **({"applies": str(plan.applies.pk)} if plan.applies else {}))
        if email:
            request_email(request, analysis, email)
    return analysis


def check_is_fitted(analysis: Analysis) -> None:
    if analysis.applies:
        raise InputError("This result only applies another analysis. Do that from the other one's page.")


def _check_may_email(request: HttpRequest, address: str) -> None:
    try:
        EmailField().clean(address)
    except ValidationError:
        raise InputError("That is not a whole email address. Write it like name@example.org.") from None
    if not access.may_email(request):
        raise InputError("Guests cannot send email. Sign in with a verified address, or download the zip instead.")


def request_email(request: HttpRequest, analysis: Analysis, address: str) -> None:
    """Email the result now, or when there is one."""
    access.check_owns(request, analysis)
    _check_may_email(request, address)
    ledger.enqueue(analysis, Job.Kind.EMAIL, address=address, site=request.build_absolute_uri("/").rstrip("/"))


def request_map(request: HttpRequest, analysis: Analysis, name: str) -> None:
    """Queue another map. The analysis stays viewable meanwhile."""
    access.check_owns(request, analysis)
    check_is_fitted(analysis)
    if name not in MAPS:
        raise ParameterError(f"There is no such map. Choose one of: {', '.join(MAPS)}.")
    waiting = analysis.jobs.filter(kind=Job.Kind.MAP, state__in=Job.ACTIVE, arguments__name=name)
    if name not in load_result(analysis).maps and not waiting.exists():
        ledger.enqueue(analysis, Job.Kind.MAP, name=name)


def cancel(request: HttpRequest, analysis: Analysis) -> None:
    """Stop an unfinished analysis, or the maps being added to a finished one."""
    access.check_owns(request, analysis)
    ledger.cancel(analysis.jobs.filter(kind=Job.Kind.MAP) if analysis.is_done else analysis.jobs.all())


def share(request: HttpRequest, analysis: Analysis) -> ShareLink:
    access.check_owns(request, analysis)
    return ShareLink.objects.create(analysis=analysis)


def revoke_share(request: HttpRequest, analysis: Analysis, link: int) -> None:
    access.check_owns(request, analysis)
    analysis.share_links.filter(pk=link).delete()


def delete_analysis(request: HttpRequest, analysis: Analysis) -> None:
    access.check_owns(request, analysis)
    analysis.delete()


@transaction.atomic
def delete_upload(request: HttpRequest, upload: Upload) -> None:
    if not access.owned_uploads(request).filter(pk=upload.pk).exists():
        raise PermissionDenied
    if Job.objects.filter(kind=Job.Kind.ANALYSIS, state__in=Job.ACTIVE, analysis__inputs__upload=upload).exists():
        raise InputError(f"An analysis is still using {upload.name}. Let it finish or cancel it, then delete the file.")
    upload.delete()
