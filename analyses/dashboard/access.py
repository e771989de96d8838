"""What every dashboard view and callback does first."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from pydantic import ValidationError

from analyses import access
from analyses.models import Analysis
from bioklust.errors import BioKlustError


def visible_analysis(request: HttpRequest, pk: Any) -> Analysis:
    try:
        return get_object_or_404(access.visible_analyses(request), pk=UUID(str(pk)))
    except ValueError:
        raise Http404 from None


def finished_analysis(request: HttpRequest, pk: Any) -> Analysis:
    analysis = visible_analysis(request, pk)
    if not analysis.is_done:
        raise Http404
    return analysis


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """For values that the page fills in by itself, so that a user has nothing to correct."""
    try:
        yield
    except (ValidationError, BioKlustError) as error:
        raise BadRequest(str(error)) from error
