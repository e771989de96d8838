import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.dashboard.driving import opened
from tests.dashboard.results import built_result


@pytest.fixture(scope="session")
def stored(server, tmp_path_factory):
    """The addresses of results built by hand, which belong to the server's local owner."""
    numeric = built_result()
    values = np.arange(60) / 4
    numeric.predictions = numeric.predictions.assign(label=values, predicted_label=values, given_label=np.nan)
    numeric.records, numeric.panels = None, []
    changed = built_result()
    changed.predictions.loc[[30, 33], "label"] = "cat"
    results = {"small": built_result(), "large": built_result(15_000), "numeric": numeric, "changed": changed}

    folder = tmp_path_factory.mktemp("bundles")
    for name, result in results.items():
        result.save(folder / f"{name}.zip")
    command = [sys.executable, Path(__file__).with_name("store.py"), *[folder / f"{name}.zip" for name in results]]
    ids = subprocess.check_output(command, env=os.environ | {"BIOKLUST_DATA_DIR": str(server.data_dir)}, text=True)
    return {name: f"{server.url}/analyses/{pk}/" for name, pk in zip(results, ids.split(), strict=True)}


@pytest.fixture
def owner(page, server):
    page.goto(server.sign_in)
    return page


@pytest.fixture
def dashboard(owner, stored):
    return opened(owner, stored["small"])
