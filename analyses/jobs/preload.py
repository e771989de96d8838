"""Imported once by the forkserver, so that no job pays for imports, numba's cache or fonts."""

import gc
import logging
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import django
from django.core.files.storage import storages
from threadpoolctl import threadpool_limits


def _rehearse() -> None:
    """Much is loaded only on first use, so analyse an example."""
    from analyses.examples import EXAMPLES, FOLDER
    from bioklust import analyze

    example = next(iter(EXAMPLES.values()))
    # A child hangs if OpenMP started threads before the fork. With one thread, it starts none.
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        result = analyze([FOLDER / name for name in example.records], FOLDER / example.labels)
        result.save(Path(scratch, "bundle.zip"))


django.setup()
storages["default"]  # imports its backend, and connects to nothing
for module in ("analyses.jobs.child", "analyses.jobs.blocks", "sklearn.cluster"):
    import_module(module)
if sys.platform == "linux":  # macOS's own maths library cannot be used on both sides of a fork
    try:
        _rehearse()
    except Exception:
        logging.getLogger(__name__).exception("The warm-up failed, so jobs will start more slowly")
gc.freeze()  # or each child's first collection would copy all of this memory
