"""Deleting the files that belong to a row, when that row goes."""

import logging
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from analyses.models import Analysis, Discarded, Job, Upload
from bioklust.site import outbox

logger = logging.getLogger(__name__)


def delete_on_commit(name: str | None) -> None:
    """A name that ends in a slash is a folder."""
    if name:
        discarded = Discarded.objects.create(name=name)
        transaction.on_commit(lambda: remove(discarded))


def remove(discarded: Discarded) -> None:
    try:
        if discarded.name.endswith("/"):
            with suppress(FileNotFoundError):
                for name in default_storage.listdir(discarded.name)[1]:
                    default_storage.delete(discarded.name + name)
        default_storage.delete(discarded.name)
    except Exception:
        logger.exception("%s could not be deleted, and will be tried again", discarded.name)
    else:
        discarded.delete()


def discard_attempt(job: Job) -> None:
    delete_on_commit(job.output)
    if job.kind == Job.Kind.ANALYSIS:
        delete_on_commit(job.folder(job.attempts))
    elif job.kind == Job.Kind.EMAIL:
        _delete_email()


@receiver(post_delete, sender=settings.AUTH_USER_MODEL)
def _delete_email(**kwargs: Any) -> None:
    transaction.on_commit(outbox.delete_orphans, robust=True)


@receiver(post_delete, sender=Upload)
def _delete_file(instance: Upload, **kwargs: Any) -> None:
    delete_on_commit(instance.file.name)


@receiver(post_delete, sender=Analysis)
def _delete_bundle(instance: Analysis, **kwargs: Any) -> None:
    delete_on_commit(instance.bundle.name)


@receiver(post_delete, sender=Job)
def _delete_output(instance: Job, **kwargs: Any) -> None:
    discard_attempt(instance)
    delete_on_commit(instance.shelf)
