"""Starting an analysis: the form, its preview, the examples, and the link that `serve` prints."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from analyses import access, files, plans, services
from analyses.examples import EXAMPLES
from analyses.forms import AnalysisForm, stored_uploads
from analyses.models import Analysis, Upload
from analyses.plans import Plan
from bioklust.errors import BioKlustError, InputError, TooLargeError
from bioklust.inputs import AmbiguousInput, Preview, ReadOptions
from bioklust.inputs.dataset import Role
from bioklust.limits import limits

MOST_COLUMNS = 60


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def home(request: HttpRequest) -> HttpResponse:
    """A POST runs the analysis or, with `preview`, only reads the files."""
    access.welcome(request)
    form = AnalysisForm(request, _starting_point(request))
    context: dict[str, Any] = {"form": form}
    if form.is_bound:
        valid = form.is_valid()
        try:
            if _can_read(form):
                summary = _read_and_keep(form)
                form.suit(summary)
                context |= {"preview": summary, "classes": list(summary.classes.items()), **_roles(summary, form)}
            if valid and "preview" in request.POST:
                plans.check(form.plan())
            elif valid:
                return _go_to(request, services.submit(request, form.plan(), form.cleaned_data["email"]))
        except AmbiguousInput as question:
            context |= {"question": question, "option": ReadOptions.model_fields[question.option].title}
        except BioKlustError as error:
            form.add_error(None, str(error))
    context |= {
        "files": form.file_choices(),
        "unstored": {
            upload.role for upload in form.uploads if not files.is_kept(upload) and upload != form.pasted_upload
        },
        "examples": EXAMPLES.values(),
        "limits": limits(),
    }
    return render(request, "analyses/home.html", context)


def _starting_point(request: HttpRequest) -> Plan:
    """Files ticked in the file list, or everything of an earlier analysis."""
    if "like" not in request.GET:
        return Plan(stored_uploads(request, request.GET.getlist("use")))
    try:
        return Plan.of(get_object_or_404(access.owned_analyses(request), pk=request.GET["like"]))
    except ValidationError:
        raise Http404 from None
    except InputError as error:
        messages.warning(request, str(error))
        return Plan([])


def _roles(summary: Preview, form: AnalysisForm) -> dict[str, Any]:
    """Of a wide table, its first columns and those that are no features."""
    columns = [each for place, each in enumerate(summary.roles.items()) if place < MOST_COLUMNS or each[1] != "feature"]
    has_label_file = any(upload.role == Upload.Role.LABELS for upload in form.uploads)
    choices = [role for role in get_args(Role) if not (role == "label" and has_label_file)]
    return {"columns": columns[: 2 * MOST_COLUMNS], "role_choices": choices}


def _can_read(form: AnalysisForm) -> bool:
    return not form.non_field_errors() and form.reading.is_valid()


def _read_and_keep(form: AnalysisForm) -> Preview:
    """Files that can be read are stored at once, so they are sent only once. Pasted text stays in its box."""
    plan = form.plan()
    chosen = [upload for upload in plan.uploads if upload != form.pasted_upload]
    try:
        summary, _ = plans.inspect(plan)
    except TooLargeError:
        raise
    except AmbiguousInput:
        files.keep(chosen)
        raise
    except InputError:
        records = [upload for upload in plan.uploads if upload.role in files.RECORD_ROLES]
        if records != plan.uploads:  # perhaps only the labels are at fault
            with suppress(BioKlustError):
                plans.inspect(replace(plan, uploads=records, settings={}))
                files.keep(upload for upload in chosen if upload in records)
        raise
    files.keep(chosen)
    return summary


def _go_to(request: HttpRequest, analysis: Analysis) -> HttpResponse:
    if "X-Requested-With" in request.headers:  # the page's script, which would follow a redirect unseen
        return HttpResponse(status=201, headers={"Location": analysis.get_absolute_url()})
    return redirect(analysis)


@require_POST
def example(request: HttpRequest, name: str) -> HttpResponse:
    if name not in EXAMPLES:
        raise Http404
    try:
        return redirect(services.submit(request, EXAMPLES[name].plan(access.owner_of(request))))
    except BioKlustError as error:
        messages.error(request, str(error))
        return redirect("home")


@require_safe
@never_cache
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if not access.sign_in_local_owner(request, token):
        messages.warning(request, "That sign-in link is not this server's. Use the one that bioklust serve printed.")
    return redirect("home")
