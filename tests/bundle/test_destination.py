import shutil
import zipfile
from pathlib import Path

import pytest

from bioklust.bundle.destination import check_destination, publish
from bioklust.errors import InputError

FIRST = {"predictions.csv": "first", "groups/bat.fasta": ">1", "tables/old.csv": "old"}
SECOND = {"predictions.csv": "second", "groups/cat.fasta": ">2"}


def writer(files, then=None):
    def write_files(folder):
        for name, text in {"run.json": '{"format_version": 1}', "result/parts.json": "{}", **files}.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        if then:
            raise then

    return write_files


def contents(path):
    """The text of each file in a folder or zip, apart from the bookkeeping."""
    if path.is_file():
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name).decode() for name in archive.namelist() if not name.endswith("/")}
    else:
        files = {file.relative_to(path).as_posix(): file.read_text() for file in path.rglob("*") if file.is_file()}
    return {name: text for name, text in files.items() if not name.startswith(("run.json", "result/"))}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def earlier_bundle(tmp_path, name, users_files):
    folder = tmp_path / "out"
    publish(folder, writer(FIRST))
    for file, text in users_files.items():
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_text(text)
    return Path(shutil.make_archive(folder, "zip", folder)) if name.endswith(".zip") else folder


both = pytest.mark.parametrize("name", ["out", "out.zip"])


@both
def test_an_earlier_bundle_is_replaced_and_added_files_stay(tmp_path, name):
    added = {"notes.txt": "mine", "groups/picked.fasta": ">mine", "slides/talk.txt": "talk"}
    path = earlier_bundle(tmp_path, name, added)
    assert publish(path, writer(SECOND)) == {}
    assert contents(path) == SECOND | added
    publish(path, writer(FIRST))
    assert contents(path) == FIRST | added


@both
def test_edited_and_clashing_files_are_kept_under_new_names(tmp_path, name):
    changes = {"predictions.csv": "edited", "predictions.yours-1.csv": "older", "groups/CAT.fasta": ">mine"}
    path = earlier_bundle(tmp_path, name, changes | {"tables/old.csv": "edited too"})
    renamed = publish(path, writer(SECOND))
    assert renamed == {"predictions.csv": "predictions.yours-2.csv", "groups/CAT.fasta": "groups/CAT.yours-1.fasta"}
    assert contents(path) == SECOND | {
        "predictions.yours-1.csv": "older",
        "predictions.yours-2.csv": "edited",
        "groups/CAT.yours-1.fasta": ">mine",
        "tables/old.csv": "edited too",
    }


@pytest.mark.parametrize("files", [["thesis.txt"], ["run.json"], ["predictions.csv", "run.json"]])
def test_a_folder_of_other_files_is_refused(tmp_path, files):
    for name in files:
        (tmp_path / name).write_text('{"format_version": 1}')
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="holds other files"):
        publish(tmp_path, writer(FIRST))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("out", ["reads.fasta", "reads.zip", "reads.fasta/out", "reads.fasta/deeper/out.zip"])
def test_a_file_that_is_no_bundle_is_refused(tmp_path, out):
    (tmp_path / "reads.fasta").write_text(">a\nACGT\n")
    with zipfile.ZipFile(tmp_path / "reads.zip", "w") as archive:
        archive.write(tmp_path / "reads.fasta", "reads.fasta")
    with pytest.raises(InputError, match="is a file"):
        check_destination(tmp_path / out)


def test_a_renamed_zip_is_not_taken_for_a_folder(tmp_path):
    path = earlier_bundle(tmp_path, "out.zip", {}).rename(tmp_path / "backup")
    with pytest.raises(InputError, match="is a file"):
        check_destination(path)


def test_the_current_folder_and_new_parents_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(Path("."), writer(FIRST))
    assert contents(tmp_path) == FIRST
    publish(Path("a/b/out.ZIP"), writer(SECOND))
    assert zipfile.is_zipfile(tmp_path / "a/b/out.ZIP")


@both
@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_while_writing_changes_nothing(tmp_path, name, fault):
    earlier = earlier_bundle(tmp_path, name, {"notes.txt": "mine"})
    before = snapshot(tmp_path)
    for path in (earlier, tmp_path / "new" / name):
        with pytest.raises(type(fault)):
            publish(path, writer(SECOND, then=fault))
        assert snapshot(tmp_path) == before


def test_a_failure_while_moving_files_restores_the_earlier_bundle(tmp_path):
    path = earlier_bundle(tmp_path, "out", {"predictions.csv": "edited", "zoo": "a file where a folder must go"})
    before = snapshot(tmp_path)
    with pytest.raises(FileExistsError):
        publish(path, writer(SECOND | {"zoo/new.csv": ""}))
    assert snapshot(tmp_path) == before
