"""Cluster, classify and rank unaligned biological sequences from a few labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bioklust.errors import BioKlustError, InputError, ParameterError, TooLargeError

if TYPE_CHECKING:
    from bioklust.bundle.read import load
    from bioklust.features.kmer_table import kmer_table
    from bioklust.result import Result
    from bioklust.streaming.entry import analyze, predict

__version__ = "0.1.0"
__all__ = [
    "BioKlustError",
    "InputError",
    "ParameterError",
    "Result",
    "TooLargeError",
    "analyze",
    "kmer_table",
    "load",
    "predict",
]

# Imported on first use, so that `bioklust --help` does not wait for the science.
_HOMES = {
    "analyze": "streaming.entry",
    "kmer_table": "features.kmer_table",
    "load": "bundle.read",
    "predict": "streaming.entry",
    "Result": "result",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
