from django.conf import settings
from django.http import HttpRequest

from analyses import access


def mail(request: HttpRequest) -> dict[str, object]:
    """What a page must know to say truly what becomes of an email."""
    if not hasattr(request, "user"):  # an error before the session was read
        return {}
    return {
        "may_email": access.may_email(request),
        "real_mail": settings.SENDS_REAL_MAIL,
        "outbox": settings.OUTBOX_DIR if request.user.is_authenticated and not settings.HOSTED else "",
    }


def hosting(request: HttpRequest) -> dict[str, object]:
    return {"hosted": settings.HOSTED, "sign_up_open": settings.SIGN_UP, "guest_days": settings.GUEST_DAYS}
