"""A signed-in person's usage, API tokens, and the deletion of their account."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.decorators import reauthentication_required
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from analyses import access, quotas, tokens
from analyses.models import Token

View = Callable[..., HttpResponse]

ONLY_LOCAL_OWNER = {
    "title": "Sign in first",
    "reason": "Open the sign-in link that BioKlust printed when it started, then come back to this page.",
}


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100)


def signed_in(view: View) -> View:
    """Hands the view the user."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if request.user.is_authenticated:
            return view(request, request.user, **arguments)
        if settings.HOSTED:
            return redirect_to_login(reverse("account"))
        return render(request, "refusal.html", ONLY_LOCAL_OWNER, status=403)

    return checked


@require_http_methods(["GET", "POST"])
@never_cache
@signed_in
def page(request: HttpRequest, user: Any) -> HttpResponse:
    """A POST makes a token, which is shown in the answer and nowhere else."""
    form, owner = TokenForm(request.POST if request.method == "POST" else None), access.owner_of(request)
    context = {
        "form": form,
        "secret": tokens.issue(user, form.cleaned_data["name"]) if form.is_valid() else "",
        "tokens": user.tokens.all(),
        "stored": (quotas.stored_bytes(owner), quotas.storage_limit(owner)),
        "jobs": (quotas.unfinished_jobs(owner).count(), settings.UNFINISHED_JOBS),
        "emails": (quotas.emails_today(owner), settings.DAILY_EMAILS),
        "days": settings.ACCOUNT_DAYS,
    }
    return render(request, "analyses/account.html", context)


@require_POST
@signed_in
def revoke_token(request: HttpRequest, user: Any, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, user=user, pk=pk)
    token.delete()
    messages.success(request, f"Revoked the token {token.name}.")
    return redirect("account")


@require_http_methods(["GET", "POST"])
@never_cache
@signed_in
def delete(request: HttpRequest, user: Any) -> HttpResponse:
    if not settings.HOSTED:
        raise Http404
    return _delete(request)


@reauthentication_required
def _delete(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "analyses/delete_account.html")
    request.user.delete()
    logout(request)
    messages.success(request, "Your account, files and analyses have been deleted.")
    return redirect("home")
