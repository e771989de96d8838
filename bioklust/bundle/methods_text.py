"""methods.txt: what was done, whom to cite, and the command that does it again."""

import shlex
from collections.abc import Sequence

from bioklust.report.columns import known_rows
from bioklust.result import Result, Run

# With one of these settings, the input files themselves give the labels.
LABEL_SETTINGS = ("labels_from", "label_field", "unlabelled_files", "label_column")


def repeat_command(result: Result, paths: Sequence[str] | None = None) -> tuple[str, str]:
    """The command, and a sentence or two on what it needs.

    `paths` are the inputs and then the label file, as typed on a command line. Without them files go by their names.
    """
    run = result.run
    files = [source for source in run.inputs if source.role == "records"]
    inputs = [source.name for source in files]
    if run.based_on:
        words = ["bioklust", "predict", *map(_path, paths or ["analysis.zip", *inputs]), "--out", "repeat"]
        return shlex.join(words), f"It needs the new records, and the bundle of the analysis of {run.based_on}."
    labels = [source.name for source in run.inputs if source.role == "labels"][:1]
    settings = {name: value for name, value in run.settings.items() if value is not None}
    needs = ["Run it in a folder that holds the inputs (pasted ones too) as files of these names."]
    if paths:
        inputs, labels = (list(paths[:-1]), [paths[-1]]) if labels else (list(paths), [])
        needs = ["Run it in the folder where the first run was started."]
    elif sum(source.records for source in files) < len(result.predictions):
        inputs = ["records.csv" if result.records and result.records.kind == "table" else "records.fasta"]
        needs = [f"Not all records came from a file: first save them all, in their order, as {inputs[0]}."]
    labels_in_inputs = any(settings.get(name) not in (None, "", "label-file") for name in LABEL_SETTINGS)
    if not (paths or labels or labels_in_inputs) and known_rows(result).any():
        labels, settings["label_column"] = ["predictions.csv"], "given_label"
        needs.append("The labels came from no file, so it reads them from a copy of this bundle's predictions.csv.")

    words = ["bioklust", "run", *map(_path, inputs), *(["--labels", _path(labels[0])] if labels else [])]
    words += ["--method", run.method, "--map", run.map, "--seed", str(run.seed)]
    for name, value in settings.items():
        words += ["--clusters", str(value)] if name == "clusters" else ["--set", f"{name}={_text(value)}"]
    return shlex.join([*words, "--out", "repeat"]), " ".join(needs)


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def methods_text(run: Run, command: str, caveat: str) -> str:
    sections = {
        "Methods": [run.description],
        "References": run.citations,
        "To repeat this analysis": [command, "", caveat],
        "Inputs (SHA-256)": [f"{source.sha256}  {source.name}" for source in run.inputs],
        "Software": [", ".join(f"{name} {version}" for name, version in run.versions.items())],
    }
    return "\n".join("\n".join([title, "-" * len(title), *lines, ""]) for title, lines in sections.items() if lines)
