"""Uploads, always through Django's storage API: a worker may not share a disk with the site."""

import errno
import hashlib
from collections.abc import Iterable
from functools import partial
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse

from analyses import quotas
from analyses.discards import delete_on_commit
from analyses.models import Analysis, Owner, Upload
from bioklust.errors import BioKlustError, InputError
from bioklust.inputs import Input

RECORD_ROLES = (Upload.Role.RECORDS, Upload.Role.QUERIES)
DISK_FULL = "The disk is full. Delete files or analyses that you no longer need, then try again."


class DiskFull(BioKlustError):
    """The server's fault, and not the file's."""


class Lost(BioKlustError):
    """The database names a file that the storage no longer has."""


def receive(owner: Owner, role: Upload.Role, content: File, credit: str = "") -> Upload:
    """The owner's copy of this very file, or else an Upload that can be read but is not stored until `keep`."""
    digest = hashlib.sha256()
    for chunk in content.chunks():
        digest.update(chunk)
    name, sha256 = str(content.name)[-255:], digest.hexdigest()
    upload = Upload(owner=owner, role=role, name=name, sha256=sha256, file=content, size=content.size, credit=credit)
    return _stored_copy(upload) or upload


def _stored_copy(upload: Upload) -> Upload | None:
    return Upload.objects.filter(owner=upload.owner, role=upload.role, name=upload.name, sha256=upload.sha256).first()


def is_kept(upload: Upload) -> bool:
    return not upload._state.adding


def keep(uploads: Iterable[Upload]) -> None:
    """Store all that are new, or none of them."""
    new = {f"uploads/{upload.pk}": upload for upload in uploads if not is_kept(upload)}
    _check_room(list(new.values()))
    try:
        for name, upload in new.items():
            upload.file = default_storage.save(name, upload.file.file)
        if new:
            _register(list(new.values()))
    except Exception as error:
        for name in new:
            default_storage.delete(name)
        if is_disk_full(error):
            raise DiskFull(DISK_FULL) from error
        raise


def _check_room(uploads: list[Upload]) -> None:
    if uploads:
        quotas.check_storage(uploads[0].owner, sum(upload.size for upload in uploads))


@transaction.atomic
def _register(uploads: list[Upload]) -> None:
    """A preview and a run may overlap and bring the same file. They take turns, and the first one's copy is kept."""
    quotas.lock(uploads[0].owner)
    for upload in uploads:
        if copy := _stored_copy(upload):
            delete_on_commit(upload.file.name)
            upload.pk, upload.file, upload._state.adding = copy.pk, copy.file.name, False
    new = [upload for upload in uploads if not is_kept(upload)]
    _check_room(new)
    Upload.objects.bulk_create(new)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def as_input(upload: Upload) -> Input:
    if is_kept(upload):
        return Input(upload.name, partial(_open, upload))
    content = upload.file.file
    if hasattr(content, "temporary_file_path"):
        return Input(upload.name, content.temporary_file_path())
    return Input(upload.name, b"".join(content.chunks()))


def _open(upload: Upload) -> IO[bytes]:
    try:
        return default_storage.open(upload.file.name or "")
    except FileNotFoundError as error:
        raise Lost(
            f"{upload.name} is missing from this server's storage. Delete it under Files, then upload it again."
        ) from error


def as_download(upload: Upload) -> FileResponse:
    return FileResponse(
        _open(upload), as_attachment=True, filename=upload.name, content_type="application/octet-stream"
    )


def as_inputs(uploads: Iterable[Upload]) -> tuple[list[Input], Input | None]:
    """The record files and the label file, as `analyze` takes them."""
    inputs = [(upload.role, as_input(upload)) for upload in uploads]
    labels = (file for role, file in inputs if role == Upload.Role.LABELS)
    records = [file for kind in RECORD_ROLES for role, file in inputs if role == kind]
    return records, next(labels, None)


def uploads_of(analysis: Analysis, roles: Iterable[str] = Upload.Role.values) -> list[Upload]:
    uploads = []
    for used in analysis.inputs.select_related("upload").filter(role__in=roles):
        if used.upload is None:
            raise InputError(f"{used.name} has been deleted from your files. Upload it in a new analysis.")
        uploads.append(used.upload)
    return uploads
