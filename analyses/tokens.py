"""Personal tokens for the REST API. They are long and random, so a fast hash is enough."""

import hashlib
from typing import Any

from django.utils import timezone

from analyses.models import Token, new_secret


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: Any, name: str) -> str:
    """The secret, which cannot be had again."""
    secret = f"bk_{new_secret()}"
    Token.objects.create(user=user, name=name, sha256=_hashed(secret))
    return secret


def holder(secret: str) -> Any:
    """The user whose token this is, or None."""
    token = Token.objects.select_related("user").filter(sha256=_hashed(secret), user__is_active=True).first()
    if token and token.last_used != timezone.localdate():
        Token.objects.filter(pk=token.pk).update(last_used=timezone.localdate())
    return token and token.user
