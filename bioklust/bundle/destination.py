"""Put a bundle where it was asked for: whole or not at all, and never at the cost of a user's file."""

import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from bioklust.bundle.layout import CHECKSUMS, RUN
from bioklust.bundle.read import Root, open_bundle
from bioklust.errors import InputError

SCRATCH_PREFIX = ".bioklust-partial-"
ALREADY_COMPRESSED = (".png", ".pdf", ".xlsx")


def check_destination(path: Path) -> None:
    """Refuse a path that cannot take a bundle. This is quick and changes nothing, so call it before an analysis."""
    _earlier_checksums(path)
    folder = next(parent for parent in (_scratch_parent(path), *path.resolve().parents) if parent.exists())
    if not folder.is_dir():
        raise InputError(f"Cannot write to {path}: {folder} is a file, not a folder.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {path}: you have no permission to write in {folder}.")


def publish(path: Path, write_files: Callable[[Path], None]) -> dict[str, str]:
    """Have `write_files` fill a scratch folder, then turn that into the folder or zip at `path`.

    Returns the old and new names of the user's files that had to make way for the bundle's.
    """
    check_destination(path)
    with _scratch(_scratch_parent(path)) as scratch:
        staged = scratch / "new"
        staged.mkdir()
        write_files(staged)
        checksums = {name: _checksum(staged / name) for name in _files(staged)}
        (staged / CHECKSUMS).write_text(json.dumps(checksums, indent=1), "ascii")
        return (_publish_zip if _is_zip(path) else _publish_folder)(staged, path.resolve(), _earlier_checksums(path))


def new_zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    # On sequences, the default level is ten times slower than the lowest.
    return zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _scratch_parent(path: Path) -> Path:
    """On the destination's own disk, so that files move into place by renaming."""
    return path.resolve().parent if _is_zip(path) else path.resolve()


def _earlier_checksums(path: Path) -> dict[str, str]:
    """Those of the bundle at `path`, or none if the place is free. Anything else there is refused."""
    if not path.exists():
        return {}
    if path.is_dir() and all(entry.name.startswith(SCRATCH_PREFIX) for entry in path.iterdir()):
        return {}
    if not path.is_dir() and not _is_zip(path):
        raise InputError(f"{path} is a file, so it was left as it is. Name a new folder or .zip.")
    if _is_zip(path) and path.stat().st_size == 0:
        return {}
    try:
        with open_bundle(path) as root:
            return json.loads((root / CHECKSUMS).read_bytes())
    except InputError:
        found = "is a folder that holds other files" if path.is_dir() else "is a file that is not a BioKlust bundle"
        raise InputError(f"{path} {found}, so it was left as it is. Name a new folder or .zip.") from None


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent`. If the work fails, the folders made for it go too."""
    with ExitStack() as undo:
        _make_folders(parent, undo)
        with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=parent) as scratch:
            yield Path(scratch)
        undo.pop_all()


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for missing in [parent for parent in (*reversed(folder.parents), folder) if not parent.is_dir()]:
        missing.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, missing)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _files(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def _checksum(file: Root) -> str:
    stream: Any
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_untouched(root: Root, name: str, checksums: dict[str, str]) -> bool:
    """Whether a file is just as the earlier bundle wrote it, and so may be dropped."""
    return name == CHECKSUMS or (name in checksums and checksums[name] == _checksum(root / name))


def _make_way(theirs: list[str], ours: list[str]) -> dict[str, str]:
    """A free name for each of the user's files whose name the bundle needs."""
    needed = {name.casefold() for name in ours}
    taken = needed | {name.casefold() for name in theirs}
    renamed = {}
    for name in theirs:
        if name.casefold() in needed:
            path = PurePosixPath(name)
            choices = (str(path.with_stem(f"{path.stem}.yours-{number}")) for number in count(1))
            renamed[name] = next(choice for choice in choices if choice.casefold() not in taken)
            taken.add(renamed[name].casefold())
    return renamed


def _publish_zip(staged: Path, path: Path, earlier: dict[str, str]) -> dict[str, str]:
    ours = _files(staged)
    renamed = {}
    partial = staged.with_name("bundle.zip")
    with new_zip(partial) as archive:
        for name in ours:
            archive.write(staged / name, name, zipfile.ZIP_STORED if name.endswith(ALREADY_COMPRESSED) else None)
        if earlier:
            with zipfile.ZipFile(path) as old:
                root = zipfile.Path(old)
                files = [member.filename for member in old.infolist() if not member.is_dir()]
                theirs = [name for name in files if not _is_untouched(root, name, earlier)]
                renamed = _make_way(theirs, ours)
                for name in theirs:
                    copy_member(old, name, archive, renamed.get(name, name))
    partial.replace(path)
    return renamed


def copy_member(source: zipfile.ZipFile, name: str, target: zipfile.ZipFile, new_name: str) -> None:
    member = zipfile.ZipInfo(new_name, source.getinfo(name).date_time)
    for attribute in ("compress_type", "external_attr", "file_size"):
        setattr(member, attribute, getattr(source.getinfo(name), attribute))
    with source.open(name) as reading, target.open(member, "w") as writing:
        shutil.copyfileobj(reading, writing)


def _publish_folder(staged: Path, path: Path, earlier: dict[str, str]) -> dict[str, str]:
    # run.json makes a folder a bundle, so it is the first to go and the last to come.
    ours = sorted(_files(staged), key=lambda name: name == RUN)
    # Checking our names as well finds the files in a linked folder, which a listing does not enter.
    present = {*_files(path), *(name for name in ours if (path / name).parent.is_symlink() and (path / name).exists())}
    stale = sorted((name for name in present if _is_untouched(path, name, earlier)), key=lambda name: name != RUN)
    renamed = _make_way(sorted(present.difference(stale)), ours)
    moves = [
        *((path / name, staged.with_name("old") / name) for name in stale),
        *((path / name, path / new_name) for name, new_name in renamed.items()),
        *((staged / name, path / name) for name in ours),
    ]
    with ExitStack() as undo:
        for source, target in moves:
            _make_folders(target.parent, undo)
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
    for folder in {(path / name).parent for name in stale}:
        _remove_if_empty(folder)
    return renamed
