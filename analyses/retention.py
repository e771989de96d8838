"""Deleting what has expired."""

from datetime import timedelta

from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from analyses import discards
from analyses.models import Analysis, Discarded, Job, Owner, Upload
from bioklust.site import outbox


def tidy() -> None:
    for are_guests, days in ((True, settings.GUEST_DAYS), (False, settings.ACCOUNT_DAYS)):
        if days:
            _expire(are_guests, days)
    for discarded in Discarded.objects.all():
        discards.remove(discarded)
    outbox.delete_orphans()
    call_command("clearsessions")


def _expire(are_guests: bool, days: int) -> None:
    """What a job still needs goes at a later round."""
    cutoff = timezone.now() - timedelta(days=days)
    old = {"owner__user__isnull": are_guests, "created__lt": cutoff}
    busy = Job.objects.filter(state__in=Job.ACTIVE).values("analysis")
    Analysis.objects.filter(**old).exclude(pk__in=busy).delete()
    Upload.objects.filter(**old).exclude(uses__analysis__in=busy).delete()
    if are_guests:
        empty = Owner.objects.filter(user=None, created__lt=cutoff, uploads=None, analyses=None)
        with transaction.atomic():  # locked first, so that a file which arrives meanwhile is not deleted with its owner
            locked = list(empty.select_for_update(of=["self"]).values_list("pk", flat=True))
            empty.filter(pk__in=locked).delete()
