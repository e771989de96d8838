"""Who is asking, and what they may see and change."""

import uuid
from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.utils import has_verified_email
from django.conf import settings
from django.contrib.auth import get_user_model, login
from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from analyses.models import Analysis, Owner, ShareLink, Upload

GUEST_KEY = "guest"
SHARES_KEY = "shares"
MOST_SHARES = 200  # that one browser remembers
LOCAL_OWNER = "local-owner"


def _owned(request: HttpRequest) -> Q:
    if request.user.is_authenticated:
        return Q(owner__user=request.user)
    guest = request.session.get(GUEST_KEY)
    return Q(owner=guest) if guest and settings.GUESTS else Q(pk__in=[])


def owned_uploads(request: HttpRequest) -> QuerySet[Upload]:
    return Upload.objects.filter(_owned(request))


def owned_analyses(request: HttpRequest) -> QuerySet[Analysis]:
    """What this person may change, run again or delete."""
    return Analysis.objects.filter(_owned(request))


def visible_analyses(request: HttpRequest) -> QuerySet[Analysis]:
    """What this person may see. Every page, download and dashboard callback starts from it."""
    shared = ShareLink.objects.filter(secret__in=request.session.get(SHARES_KEY, [])).values("analysis")
    return Analysis.objects.filter(_owned(request) | Q(pk__in=shared))


def visible_analysis(request: HttpRequest, pk: Any) -> Analysis:
    try:
        return get_object_or_404(visible_analyses(request), pk=uuid.UUID(str(pk)))
    except ValueError:
        raise Http404 from None


def finished_analysis(request: HttpRequest, pk: Any) -> Analysis:
    analysis = visible_analysis(request, pk)
    if not analysis.is_done:
        raise Http404
    return analysis


def owns(request: HttpRequest, analysis: Analysis) -> bool:
    return owned_analyses(request).filter(pk=analysis.pk).exists()


def check_owns(request: HttpRequest, analysis: Analysis) -> None:
    if not owns(request, analysis):
        raise PermissionDenied


def hold(request: HttpRequest, link: ShareLink) -> None:
    """The session keeps the link and not the right, so that revoking it takes effect at the next request."""
    others = [secret for secret in request.session.get(SHARES_KEY, []) if secret != link.secret]
    request.session[SHARES_KEY] = [link.secret, *others][:MOST_SHARES]


def may_work(request: HttpRequest) -> bool:
    return request.user.is_authenticated or settings.GUESTS


def sign_in_if_required(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For the pages where work starts, on a server that may forbid guests."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if may_work(request):
            return view(request, **arguments)
        return redirect_to_login(request.get_full_path() if request.method == "GET" else reverse("home"))

    return checked


def welcome(request: HttpRequest) -> None:
    """Give a guest their id before they send anything, so that requests which overlap agree on it."""
    if not request.user.is_authenticated:
        request.session.setdefault(GUEST_KEY, str(uuid.uuid4()))


def owner_of(request: HttpRequest) -> Owner:
    if request.user.is_authenticated:
        return Owner.objects.get_or_create(user=request.user)[0]
    if not may_work(request):
        raise PermissionDenied
    welcome(request)
    origin = salted_hmac("bioklust.origin", get_adapter().get_client_ip(request), algorithm="sha256").hexdigest()
    return Owner.objects.get_or_create(pk=request.session[GUEST_KEY], defaults={"origin": origin})[0]


def may_email(request: HttpRequest) -> bool:
    if settings.HOSTED:
        return request.user.is_authenticated and has_verified_email(request.user)
    return request.user.is_authenticated or not settings.SENDS_REAL_MAIL


@transaction.atomic
def adopt_guest_work(request: HttpRequest, user: Any, **kwargs: Any) -> None:
    """On signing in, what this browser did as a guest becomes the user's."""
    if guest := request.session.pop(GUEST_KEY, None):
        owner, _ = Owner.objects.get_or_create(user=user)
        Upload.objects.filter(owner=guest).update(owner=owner)
        Analysis.objects.filter(owner=guest).update(owner=owner)
        Owner.objects.filter(pk=guest).delete()


def _local_token() -> str:
    return signing.Signer(salt="bioklust.sign-in").signature(LOCAL_OWNER)


def sign_in_path() -> str:
    """Signs a browser in as the local owner. Only someone who can read the secret key can make it."""
    return reverse("sign-in", args=[_local_token()])


def sign_in_local_owner(request: HttpRequest, token: str) -> bool:
    if settings.HOSTED or not constant_time_compare(token, _local_token()):
        return False
    user, _ = get_user_model().objects.get_or_create(username=LOCAL_OWNER, defaults={"password": "!"})
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return True
