"""Where email goes when no mail server is set."""

import re
import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.apps import apps
from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Model
from django.utils import timezone

ABOUT = "X-BioKlust-About"


def about(row: Model) -> dict[str, str]:
    """The header by which a saved message is deleted along with its analysis or account."""
    return {ABOUT: f"{row._meta.label_lower}_{row.pk}"}


def delete_orphans() -> None:
    by_model = defaultdict(list)
    for path in settings.OUTBOX_DIR.glob("*_*_*"):
        if named := re.fullmatch(r"[\da-f-]+_(\w+\.\w+)_([\da-f-]+)", path.stem):
            by_model[named[1]].append((named[2], path))
    for label, saved in by_model.items():
        alive = set(map(str, apps.get_model(label).objects.only("pk").in_bulk({pk for pk, _ in saved})))
        for pk, path in saved:
            if pk not in alive:
                path.unlink(missing_ok=True)


class OutboxBackend(BaseEmailBackend):
    """One .eml file for each message, which a mail program opens with its attachments."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        settings.OUTBOX_DIR.mkdir(mode=0o700, exist_ok=True)
        for message in email_messages:
            name = f"{timezone.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}_{message.extra_headers.get(ABOUT, '')}"
            draft = settings.OUTBOX_DIR / f"{name}.draft"
            draft.write_bytes(message.message().as_bytes())
            draft.rename(draft.with_suffix(".eml"))
        return len(email_messages)
