"""Reading an analysis's bundle from the storage, where a new map may replace it at any moment."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.http import FileResponse

from analyses.files import Lost
from analyses.models import Analysis
from bioklust.bundle.read import load
from bioklust.errors import InputError
from bioklust.result import Result


def _lost(analysis: Analysis, how: str) -> Lost:
    return Lost(
        f"The result of {analysis.name} {how}. Run the analysis again, or ask whoever runs this server for a backup."
    )


def open_bundle(analysis: Analysis) -> IO[bytes]:
    if not analysis.is_done:
        raise InputError("This analysis has no result yet.")
    name = analysis.bundle.name or ""
    try:
        bundle = default_storage.open(name)
        bundle.seek(0)  # S3 fetches it only now
        return bundle
    except Exception as error:
        if newer := Analysis.objects.filter(pk=analysis.pk).exclude(bundle=name).first():
            return open_bundle(newer)
        if isinstance(error, FileNotFoundError):
            raise _lost(analysis, "is missing from this server's storage") from error
        raise


@contextmanager
def _reading(analysis: Analysis) -> Iterator[IO[bytes]]:
    with open_bundle(analysis) as bundle:
        try:
            yield bundle
        except (InputError, BadZipFile) as error:
            raise _lost(analysis, "is damaged, or was written by a newer BioKlust") from error


def read_result(analysis: Analysis) -> Result:
    with _reading(analysis) as bundle:
        return load(bundle)


@lru_cache(maxsize=8)
def _cached_result(analysis: Analysis, bundle_name: str | None) -> Result:
    return read_result(analysis)


_loading = threading.Lock()  # a dashboard opens with several callbacks at once, and one reading is enough


def load_result(analysis: Analysis) -> Result:
    """The result, shared between requests: do not change it. A new map gives the bundle a new name."""
    with _loading:
        return _cached_result(analysis, analysis.bundle.name)


def member(analysis: Analysis, name: str) -> Iterator[bytes]:
    """One file of the bundle, in pieces: that of streamed records can be huge."""

    def pieces() -> Iterator[bytes]:
        with _reading(analysis) as bundle, ZipFile(bundle) as archive, archive.open(name) as file:
            yield b""
            yield from iter(partial(file.read, 1 << 16), b"")

    next(opened := pieces())  # so that a fault shows before the response has begun
    return opened


def light_bundle(analysis: Analysis) -> IO[bytes]:
    """The zip without the sequences, in a file that goes when it is closed."""
    from bioklust.bundle.write import lighten

    light = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
    with _reading(analysis) as whole:
        lighten(whole, light)
    light.seek(0)
    return light


def as_download(analysis: Analysis, light: bool = False) -> FileResponse:
    bundle = light_bundle(analysis) if light else open_bundle(analysis)
    return FileResponse(bundle, as_attachment=True, filename=analysis.file_name)
