"""Open a bundle. The web process does this, so nothing heavy is imported."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from bioklust.bundle.layout import MODEL, PREDICTIONS, RESULT, RUN
from bioklust.bundle.packing import unpack
from bioklust.errors import InputError
from bioklust.inputs.cells import unescape_cell
from bioklust.limits import limits
from bioklust.result import FORMAT_VERSION, Result, Run

Location = str | PathLike[str] | IO[bytes]
Root = Path | zipfile.Path

# What reading raises when a file is absent, cut short, or holds something else.
UNREADABLE = (FileNotFoundError, KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def load(path: Location) -> Result:
    """The result saved in a bundle: a folder, a zip, or a zip open for reading bytes."""
    with open_bundle(path) as root:
        model = unpack(root / MODEL) if (root / MODEL / "parts.json").exists() else {}
        result = Result(run=Run.model_validate_json((root / RUN).read_bytes()), **unpack(root / RESULT), **model)
    if result.run.streamed:
        result.whole = Path(path).expanduser().resolve() if isinstance(path, str | PathLike) else path
    return result


@contextmanager
def open_whole(result: Result) -> Iterator[Root]:
    """Where a streamed result keeps the files that cover every record."""
    assert result.whole is not None
    with _root(Path(result.whole) if isinstance(result.whole, str | PathLike) else result.whole) as root:
        yield root


def whole_predictions(result: Result) -> Iterator[pd.DataFrame]:
    texts = [name for name, column in result.predictions.items() if column.dtype.kind not in "biuf"]
    file: Any
    with open_whole(result) as root, (root / PREDICTIONS).open("rb") as file:
        converters = dict.fromkeys(texts, unescape_cell)
        blanks = {name: [""] for name in result.predictions if name not in texts}
        yield from pd.read_csv(
            file, converters=converters, na_values=blanks, keep_default_na=False, chunksize=limits().block_records
        )


@contextmanager
def open_bundle(path: Location) -> Iterator[Root]:
    """The top folder of a bundle that this version can read. A fault in reading it becomes an InputError."""
    source = Path(path).expanduser() if isinstance(path, str | PathLike) else path
    name = str(source) if isinstance(source, Path) else "This file"
    if isinstance(source, Path) and not source.exists():
        raise InputError(f"{name} does not exist.")
    try:
        with _root(source) as root:
            version = json.loads((root / RUN).read_bytes())["format_version"]
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{name} was made by a newer BioKlust (bundle format {version}; this version reads up to "
                    f"{FORMAT_VERSION}). Upgrade BioKlust to open it."
                )
            yield root
    except UNREADABLE as error:
        raise InputError(
            f"{name} is not a BioKlust bundle, or is damaged. Give the whole folder or zip that an analysis wrote."
        ) from error


@contextmanager
def _root(source: Path | IO[bytes]) -> Iterator[Root]:
    if isinstance(source, Path) and source.is_dir():
        yield source
    else:
        with zipfile.ZipFile(source) as archive:
            yield zipfile.Path(archive)
