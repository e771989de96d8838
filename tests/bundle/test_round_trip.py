import io
import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioklust.bundle.packing import pack, unpack
from bioklust.bundle.read import load
from bioklust.bundle.write import lighten
from bioklust.errors import InputError


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    elif is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_same(list(found.values()), list(expected.values()))
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_same(one, other)
    else:
        assert found == expected


def test_a_folder_a_zip_and_an_open_file_give_the_result_back(awkward, folder, zipped):
    assert_same(load(folder), awkward)
    assert_same(load(str(zipped)), awkward)
    with zipped.open("rb") as file:
        assert_same(load(file), awkward)
        assert not file.closed


def test_the_bundle_holds_the_documented_files(folder, zipped):
    names = {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}
    assert names == set(zipfile.ZipFile(zipped).namelist())
    assert names >= {"predictions.csv", "predictions.xlsx", "run.json", "report.html", "methods.txt"}
    assert names >= {"figures/map.png", "figures/map.svg", "figures/map.pdf", "model/arrays.npz"}
    assert names >= {"tables/coordinates.csv", "tables/sizes.csv", "tables/scree.csv"}
    run = json.loads((folder / "run.json").read_bytes())
    assert run.keys() >= {"format_version", "method", "parameters", "seed", "versions", "notices", "timings"}
    assert run["inputs"][0] == {"name": "viruses.fasta", "sha256": "a" * 64, "records": 60, "role": "records"}


def test_a_light_bundle_holds_everything_but_the_data(awkward, zipped, tmp_path):
    awkward.save(tmp_path / "light.zip", light=True)
    lightened = io.BytesIO()
    lighten(zipped, lightened)
    for light in (tmp_path / "light.zip", lightened):
        assert_same(load(light), replace(awkward, records=None, model={}))
        with zipfile.ZipFile(light) as archive:
            assert not [name for name in archive.namelist() if name.startswith(("groups/", "model/"))]
            assert not [name for name in archive.namelist() if awkward.records.text(0).encode() in archive.read(name)]


def test_editing_the_predictions_file_does_not_damage_the_bundle(awkward, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "predictions.csv").write_text("id;label\n1;edited\n")
    assert_same(load(copy), awkward)


@given(st.lists(st.text(), max_size=5), st.text())
def test_any_text_survives_exactly(tmp_path_factory, cells, name):
    parts = {"table": pd.DataFrame({name: pd.Series(cells, dtype="str")}), "bare": pd.DataFrame(index=range(3))}
    path = tmp_path_factory.mktemp("text") / "parts"
    pack(parts, path)
    assert_same(unpack(path), parts)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match=r"newer BioKlust.*Upgrade"):
        load(tmp_path)


@pytest.mark.parametrize(
    "content", [b"", b">a\nACGT\n", b"PK\x05\x06" + bytes(18)], ids=["empty", "fasta", "other zip"]
)
def test_a_file_that_is_no_bundle_is_named(tmp_path, content):
    (tmp_path / "other.zip").write_bytes(content)
    with pytest.raises(InputError, match=r"other\.zip is not a BioKlust bundle"):
        load(tmp_path / "other.zip")


@pytest.mark.parametrize("name", ["run.json", "result/parts.json", "result/arrays.npz", "model/arrays.npz"])
def test_a_file_cut_short_is_reported_as_damage(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        load(copy)


def test_a_missing_bundle_is_named(tmp_path):
    with pytest.raises(InputError, match="absent does not exist"):
        load(tmp_path / "absent")


def test_pickled_arrays_are_not_loaded(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    arrays = dict(np.load(copy / "model/arrays.npz"))
    np.savez(copy / "model/arrays.npz", **{key: array.astype(object) for key, array in arrays.items()})
    with pytest.raises(InputError, match="damaged"):
        load(copy)


def test_loading_imports_nothing_heavy(zipped):
    code = "import sys; from bioklust.bundle.read import load; load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, zipped], text=True).split()
    assert {"sklearn", "scipy", "numba", "matplotlib", "plotly"}.isdisjoint(modules)
