"""Where email goes when no mail server is set."""

import uuid
from collections.abc import Sequence

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone


class OutboxBackend(BaseEmailBackend):
    """One .eml file for each message, which a mail program opens with its attachments."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        settings.OUTBOX_DIR.mkdir(mode=0o700, exist_ok=True)
        for message in email_messages:
            draft = settings.OUTBOX_DIR / f"{timezone.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}.draft"
            draft.write_bytes(message.message().as_bytes())
            draft.rename(draft.with_suffix(".eml"))
        return len(email_messages)
