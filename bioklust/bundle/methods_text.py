"""methods.txt: what was done, whom to cite, and the command that does it again."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from bioklust.result import Run


def repeat_command(run: Run, paths: Sequence[str] | None = None) -> tuple[str, str]:
    """The command, and a sentence on what it needs.

    `paths` are the inputs and then the label file, as typed on a command line. Without them files go by their names.
    """
    labels = [source.name for source in run.inputs if source.role == "labels"][:1]
    names = [*(source.name for source in run.inputs if source.role == "records"), *labels]
    files = [f"./{name}" if name.startswith("-") else name for name in paths or names]
    if labels:
        files.insert(-1, "--labels")
    words = ["bioklust", "run", *files, "--method", run.method, "--map", run.map, "--seed", str(run.seed)]
    for name, value in run.settings.items():
        if value is not None:
            words += ["--clusters", str(value)] if name == "clusters" else ["--set", f"{name}={_text(value)}"]
    place = "where the first run was started" if paths else "in a folder that holds the input files under these names"
    return shlex.join([*words, "--out", "repeat"]), f"Run it {place}."


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def methods_text(run: Run, command: str, caveat: str) -> str:
    sections = {
        "Methods": [run.description],
        "References": run.citations,
        "To repeat this analysis": [command, "", caveat],
        "Inputs (SHA-256)": [f"{source.sha256}  {source.name}" for source in run.inputs],
        "Software": [", ".join(f"{name} {version}" for name, version in run.versions.items())],
    }
    return "\n".join("\n".join([title, "-" * len(title), *lines, ""]) for title, lines in sections.items() if lines)
