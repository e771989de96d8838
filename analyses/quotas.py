"""How much of a shared server one person may use. A limit of zero is no limit."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from analyses.models import Job, Owner
from bioklust.errors import BioKlustError


class QuotaError(BioKlustError):
    """The request is sound, but this person has had their share for now."""


def lock(owner: Owner) -> Owner:
    """One person's requests take turns until the transaction ends, so that two cannot both take the last place."""
    return Owner.objects.select_for_update().get(pk=owner.pk)


def storage_limit(owner: Owner) -> int:
    return settings.STORAGE_BYTES if owner.user_id else settings.GUEST_STORAGE_BYTES


def stored_bytes(owner: Owner) -> int:
    uploads = owner.uploads.aggregate(total=Sum("size", default=0))
    bundles = owner.analyses.aggregate(total=Sum("bundle_bytes", default=0))
    blocks = Job.objects.filter(analysis__owner=owner).aggregate(total=Sum("held_bytes", default=0))
    return uploads["total"] + bundles["total"] + blocks["total"]


def unfinished_jobs(owner: Owner) -> QuerySet[Job]:
    return Job.objects.filter(analysis__owner=owner, state__in=Job.ACTIVE).exclude(
        kind__in=[Job.Kind.EMAIL, Job.Kind.BLOCK]
    )


def emails_today(owner: Owner) -> int:
    return owner.emails_that_day if owner.email_day == timezone.localdate() else 0


def check_storage(owner: Owner, more: int = 0) -> None:
    _check_guest_is_not_one_of_many(owner)
    if (limit := storage_limit(owner)) and (used := stored_bytes(owner)) + more > limit:
        raise QuotaError(
            f"You may store {filesizeformat(limit)} here, and are using {filesizeformat(used)}. "
            + (f"These files need {filesizeformat(more)} more. " if more else "")
            + "Delete files or analyses that you no longer need"
            + ("." if owner.user_id else ", or sign in.")
        )


def _check_guest_is_not_one_of_many(owner: Owner) -> None:
    """Or clearing cookies would renew every quota."""
    if owner.origin and (limit := settings.GUESTS_PER_ADDRESS):
        day_before = owner.created - timedelta(days=1)
        if Owner.objects.filter(origin=owner.origin, created__range=(day_before, owner.created)).count() > limit:
            raise QuotaError("Too many guests have come from your network in one day. Sign in to go on.")


def check_job(owner: Owner) -> None:
    check_storage(owner)  # a bundle's size is known only once it is written
    if (limit := settings.UNFINISHED_JOBS) and unfinished_jobs(owner).count() >= limit:
        raise QuotaError(
            f"You have reached this server's limit of {limit} waiting or running at once. "
            "Let an analysis finish, or cancel one in your history, then try again."
        )


def check_email(owner: Owner) -> None:
    if (limit := settings.DAILY_EMAILS) and emails_today(owner) >= limit:
        raise QuotaError(
            f"You have reached this server's daily email limit of {limit}. Download the zip, or try again tomorrow."
        )


def charge(owner: Owner, kind: Job.Kind) -> None:
    """Count a new job against its owner, or refuse it. Call it in the transaction that makes the job."""
    owner = lock(owner)
    if kind != Job.Kind.EMAIL:
        check_job(owner)
        return
    check_email(owner)
    owner.email_day, owner.emails_that_day = timezone.localdate(), emails_today(owner) + 1
    owner.save()
