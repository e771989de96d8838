"""An analysis before it is accepted: what is asked for, what its files hold, and whether it can run."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
from django.core.cache import caches

from analyses import files
from analyses.bundles import load_result
from analyses.models import Analysis, Upload
from bioklust.inputs import Preview, ReadOptions, preview, read_dataset
from bioklust.inputs.files import stem
from bioklust.inputs.read import read_like
from bioklust.inputs.stream import stream_against_reference, stream_of
from bioklust.limits import limits
from bioklust.methods.parts.cluster_count import check_clusters
from bioklust.settings import check_settings


@dataclass(frozen=True)
class Plan:
    """An analysis that has not been accepted yet."""

    uploads: list[Upload]
    method: str = "auto"
    map: str = "pca"
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    applies: Analysis | None = None  # a finished analysis to put the records through, in place of a new fit

    @classmethod
    def of(cls, analysis: Analysis, roles: Iterable[str] = Upload.Role.values) -> "Plan":
        uploads = files.uploads_of(analysis, roles)
        return cls(uploads, analysis.method, analysis.map, analysis.seed, analysis.settings, analysis.name)

    @property
    def default_name(self) -> str:
        first, *others = [stem(upload.name) for upload in self.uploads if upload.role in files.RECORD_ROLES]
        return f"{first} and {len(others)} more" if len(others) > 1 else " and ".join([first, *others])

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{name: value for name, value in self.settings.items() if name in ReadOptions.model_fields})


def inspect(plan: Plan) -> tuple[Preview, str]:
    """What the files hold, and a digest of their records. Kept for a while, so a run after a preview reads nothing."""
    identity = [(upload.role, upload.name, upload.sha256) for upload in plan.uploads], plan.read_options
    key = hashlib.sha256(repr((identity, plan.applies and plan.applies.pk)).encode()).hexdigest()
    if (found := caches["previews"].get(key)) is None:
        inputs, labels = files.as_inputs(plan.uploads)
        if plan.applies and (stored := load_result(plan.applies).records) is not None:
            stream = stream_of(inputs, plan.read_options, limits().block_records) if stored.kind != "table" else None
            dataset = read_like(stored, stream.sample()[0] if stream else inputs, plan.read_options)
        else:
            stream = stream_against_reference(inputs, labels, plan.read_options)
            dataset = read_dataset(stream.sample()[0] if stream else inputs, labels, plan.read_options)
        digest = hashlib.sha256(repr(dataset.ids).encode())
        for part in vars(dataset.records).values():
            if isinstance(part, np.ndarray):
                digest.update(np.ascontiguousarray(part).data)
        found = (stream.preview(dataset) if stream else preview(dataset)), digest.hexdigest()
        caches["previews"].set(key, found, 3600)
    return found


def check(plan: Plan) -> None:
    """Refuse now what would fail later."""
    summary, _ = inspect(plan)
    chosen = check_settings(plan.method, plan.map, plan.settings)
    if plan.applies:  # its method suited the records that it was fitted to
        return
    chosen.check_suits(summary)
    counts: Any = SimpleNamespace(codes=range(summary.records), names=summary.classes)  # real Labels would load numba
    check_clusters(getattr(chosen.parameters, "clusters", None), counts)
