"""The files that one step leaves for the next."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from bioklust.bundle.packing import pack, unpack
from bioklust.result import Result, Run

SAMPLE = "sample"  # the ordinary result of the sample, and the input rows of its records
FIT = "fit"  # the analysis that calls the queries


def block_name(number: int) -> str:
    return f"block-{number}"


def calls_name(number: int) -> str:
    return f"calls-{number}"


@dataclass(frozen=True)
class Shelf:
    open: Callable[[str], IO[bytes]]
    keep: Callable[[str, Path], object]  # may move the file

    @classmethod
    def in_folder(cls, folder: Path) -> "Shelf":
        return cls(lambda name: (folder / name).open("rb"), lambda name, file: file.rename(folder / name))

    def put(self, name: str, **parts: Any) -> None:
        with TemporaryDirectory() as scratch:
            pack(parts, folder := Path(scratch, "parts"))
            with zipfile.ZipFile(file := Path(scratch, "parts.zip"), "w") as archive:
                for member in folder.iterdir():
                    archive.write(member, member.name)
            self.keep(name, file)

    def get(self, name: str) -> dict[str, Any]:
        with self.open(name) as file, zipfile.ZipFile(file) as archive:
            return unpack(zipfile.Path(archive))

    def put_result(self, name: str, result: Result, **more: Any) -> None:
        parts = {field.name: getattr(result, field.name) for field in fields(result) if field.name != "whole"}
        self.put(name, result=parts | {"run": result.run.as_json()}, **more)

    def get_result(self, name: str) -> tuple[Result, dict[str, Any]]:
        more = self.get(name)
        parts = more.pop("result")
        return Result(**parts | {"run": Run.model_validate_json(parts["run"])}), more
