"""Where this site's accounts differ from django-allauth's."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import render

from bioklust.site import outbox

logger = logging.getLogger(__name__)

MAIL_DOWN = {
    "title": "The email could not be sent",
    "reason": "The mail server did not take it. In a few minutes, sign in or ask again, and another will be sent.",
}


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGN_UP

    def render_mail(self, template_prefix: str, email: str, context: dict[str, Any], headers: Any = None) -> Any:
        about = outbox.about(context["user"]) if context.get("user") else {}
        return super().render_mail(template_prefix, email, context, (headers or {}) | about)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.warning("An account's email was not sent: %s", error)
            raise ImmediateHttpResponse(render(self.request, "refusal.html", MAIL_DOWN, status=503)) from error
        if not settings.SENDS_REAL_MAIL:
            messages.warning(self.request, "No mail server is set up. Ask whoever runs this server for the email.")
