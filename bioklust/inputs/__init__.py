"""Files as biologists save them -> Dataset."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bioklust.inputs.files import Input
from bioklust.inputs.options import AmbiguousInput, ReadOptions

if TYPE_CHECKING:
    from bioklust.inputs.read import read_dataset, read_like
    from bioklust.inputs.summary import Preview, preview

__all__ = ["AmbiguousInput", "Input", "Preview", "ReadOptions", "preview", "read_dataset", "read_like"]

# These need pandas, which `--help` and the forms should not wait for.
_LAZY = {"read_dataset": "read", "read_like": "read", "preview": "summary", "Preview": "summary"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
