import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import time
import tomllib

import numpy as np
import pandas as pd
import pytest

import bioklust
from bioklust.bundle.fasta import fasta_bytes
from bioklust.cli import main
from bioklust.inputs import ReadOptions, read_dataset
from bioklust.methods import METHODS
from bioklust.ordination import MAPS, MapOptions
from bioklust.settings import EvaluationOptions

COMMAND = [sys.executable, "-c", "import sys; from bioklust.cli import main; sys.exit(main())"]
FASTA, LABELS = "my data/it's $HOME.fasta", "my data/hosts (2).csv"


@pytest.fixture
def records(tmp_path, monkeypatch):
    """Two families of sequences and a few of their labels, in files under the working folder."""
    random = np.random.default_rng(0)
    ancestors = random.choice(list("ACGT"), (2, 300))
    sequences = {
        f"{row:03}": "".join(np.where(random.random(300) < 0.1, random.choice(list("ACGT"), 300), ancestors[row % 2]))
        for row in range(24)
    }
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my data").mkdir()
    (tmp_path / FASTA).write_text("".join(f">{name}\n{text}\n" for name, text in sequences.items()))
    rows = [f"{row:03},{['NA', 'félin'][row % 2]},site{row % 3}\n" for row in range(8)]
    (tmp_path / LABELS).write_text("id,host name,site\n" + "".join(rows), "utf-8")
    return sequences


def status(*words):
    try:
        return main(words)
    except SystemExit as stop:
        return stop.code


def repeat(bundle):
    """Run the command in methods.txt, split into words by a real shell."""
    line = next(
        line for line in (bundle / "methods.txt").read_text("utf-8").splitlines() if line.startswith("bioklust run")
    )
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()
    assert words == shlex.split(line)
    assert status(*words[1:]) == 0
    return bioklust.load("repeat")


def assert_repeats(first, second):
    pd.testing.assert_frame_equal(first.predictions, second.predictions, check_exact=True)
    assert (first.run.seed, first.run.evaluation) == (second.run.seed, second.run.evaluation)
    np.testing.assert_array_equal(first.maps[first.run.map].coordinates, second.maps[second.run.map].coordinates)


def test_run_prints_the_finding_and_its_command_repeats_it(records, tmp_path, capsys):
    flags = ["--label-column", "host name", "--set", "unknown_labels=?, none", "--clusters", "3", "--seed", "7"]
    assert status("run", FASTA, "--labels", LABELS, "--method", "kmeans", *flags, "--out", "out") == 0
    printed, result = capsys.readouterr(), bioklust.load("out")
    assert printed.err == ""
    assert all(text in printed.out for text in [result.run.headline, *result.run.notices, "Results are in out"])
    assert result.predictions["given_label"][:2].tolist() == ["NA", "félin"]
    assert (result.run.seed, result.run.settings["clusters"]) == (7, 3)
    assert_repeats(result, repeat(tmp_path / "out"))


def test_the_command_repeats_a_run_whose_inputs_were_no_files(records, tmp_path):
    result = bioklust.analyze(records, labels={"000": "=bat", "001": "cat", "002": "=bat"})
    result.save("out")
    text = (tmp_path / "out/methods.txt").read_text("utf-8")
    assert all(part in text for part in [result.run.description, *result.run.citations])
    shutil.copy("out/predictions.csv", ".")
    shutil.copy(FASTA, "records.fasta")
    assert_repeats(result, repeat(tmp_path / "out"))


@pytest.mark.parametrize("name", ["predictions.csv", "predictions.xlsx"])
def test_the_predictions_file_reads_back_as_labels(awkward, folder, tmp_path, name):
    (tmp_path / "all.fasta").write_bytes(fasta_bytes(awkward, range(60)))
    dataset = read_dataset(tmp_path / "all.fasta", folder / name, ReadOptions(unknown_labels="?", minus_one="class"))
    assert dataset.ids == awkward.predictions["id"].tolist()
    assert [label.casefold() for label in dataset.labels] == awkward.predictions["label"].str.casefold().tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent"], "absent"),
        ([FASTA, "--labels", "absent.csv"], "absent.csv"),
        ([FASTA, "--method", "kmean"], "kmeans"),
        ([FASTA, "--map", "globe"], "tsne"),
        ([FASTA, "--clusters", "two"], "--clusters"),
        ([FASTA, "--clusters", "0"], "clusters"),
        ([FASTA, "--clusters", "2", "--set", "clusters=3"], "twice"),
        ([FASTA, "--seed", "-1"], "--seed"),
        ([FASTA, "--set", "colour"], "PARAMETER=VALUE"),
        ([FASTA, "--set", "colour=red"], "colour"),
        ([FASTA, "--set", "seed=1"], "seed"),
        (["absent", "--out", "my data"], "holds other files"),
        (["absent", "--out", f"{FASTA}/out"], "is a file"),
        ([FASTA, "--out", "x" * 300], "too long"),
    ],
)
def test_a_fault_gives_one_message_and_writes_nothing(records, tmp_path, capsys, words, cause):
    assert status("run", "--out", "out", *words) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause.lower() in printed.err.lower()
    assert len(printed.err.splitlines()) == 1
    assert os.listdir(tmp_path) == ["my data"]


def test_a_full_disk_gives_one_message_and_leaves_nothing(records, tmp_path, capsys):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, limits[1]))  # smaller than the report
    try:
        assert status("run", FASTA, "--out", "new/out.zip") == 2
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert capsys.readouterr().err.startswith("bioklust: Cannot write to new/out.zip: File too large.")
    assert os.listdir(tmp_path) == ["my data"]


def test_a_terminal_gets_a_progress_bar(records, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert status("run", FASTA, "--method", "kmeans", "--clusters", "2", "--out", "out.zip") == 0
    first, *_, last, wiped, _ = capsys.readouterr().err.split("\r")
    assert re.match(r"  0% \| +\| 0:00 Starting", first)
    assert re.match(r" 90% \|#+ +\| \d:\d\d Writing the bundle", last)
    assert wiped.isspace()


def test_the_progress_bar_keeps_time_through_a_silent_stage(tmp_path, capsys, monkeypatch):
    def silent(*inputs, progress, **settings):
        progress("Thinking", 0.5)
        time.sleep(1.7)
        raise KeyboardInterrupt

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(bioklust, "analyze", silent)
    assert status("run", "a.fasta", "--out", str(tmp_path / "out")) == 130
    assert len(set(re.findall(r"(\d:\d\d) Thinking", capsys.readouterr().err))) > 1


def test_the_version_is_that_of_the_package(pytestconfig, capsys):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    assert status("--version") == 0
    assert capsys.readouterr().out == f"BioKlust {project['version']}\n"


def test_methods_lists_every_method_and_map(capsys):
    assert status("methods") == 0
    assert set(capsys.readouterr().out.split()) >= {*METHODS, *MAPS}
    assert status("methods", "kmean") == 2
    assert "kmeans" in capsys.readouterr().err


@pytest.mark.parametrize("name", METHODS)
def test_a_method_lists_all_that_set_accepts(name, capsys):
    assert status("methods", name) == 0
    text = " ".join(capsys.readouterr().out.split())
    for model in (METHODS[name].Parameters, ReadOptions, EvaluationOptions, MapOptions):
        assert all(f" {field} " in text for field in model.model_fields)
    assert "[auto | nucleotide | protein; default auto]" in text


def test_help_imports_nothing_heavy():
    done = subprocess.run([COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert done.returncode == 0
    assert all(command in done.stdout for command in ("serve", "run", "methods"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint({"numpy", "pandas", "pydantic", "django", "sklearn", "numba"})
