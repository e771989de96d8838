"""What earlier versions wrote still opens, whole. Mend the code, never the stored files."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import bioklust
from bioklust.bundle.tables import csv_bytes

HERE = Path(__file__).parent
pytestmark = pytest.mark.parametrize(
    "kept", sorted(path.parent for path in HERE.glob("*/facts.json")), ids=lambda path: path.name
)


def table(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def test_the_bundle_opens_whole_and_still_classifies(kept, tmp_path):
    (bundle,) = kept.glob("data/files/bundles/*.zip")
    written, result = ZipFile(bundle), bioklust.load(bundle)
    predictions = table(written.read("predictions.csv"))
    pd.testing.assert_frame_equal(table(csv_bytes(result.predictions))[predictions.columns], predictions)
    assert result.run.evaluation == json.loads(written.read("run.json"))["evaluation"]
    assert list(result.maps) == ["pca", "tsne"] and set(result.metadata.site) == {"Lima", "Tromsø"}

    result.save(tmp_path / "again.zip")
    assert set(written.namelist()) - set(ZipFile(tmp_path / "again.zip").namelist()) == set()
    (sequences,) = [path for path in kept.glob("data/files/uploads/*") if path.read_bytes().startswith(b">")]
    assert bioklust.predict(bundle, sequences).predictions.label.tolist() == predictions.label.tolist()


def test_the_data_folder_opens_whole(kept, tmp_path):
    shutil.copytree(kept / "data", tmp_path / "data")
    command = [sys.executable, "-m", "tests.stored.visit", kept]
    settings = os.environ | {"BIOKLUST_DATA_DIR": str(tmp_path / "data")}
    done = subprocess.run(command, cwd=HERE.parents[1], env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
