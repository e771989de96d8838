import atexit
import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.live import Server, watched_page

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Tests never touch the data folder, database, broker or mail server of whoever runs them.
for name in [name for name in os.environ if name.startswith("BIOKLUST_")] + ["DATABASE_URL", "REDIS_URL", "EMAIL_URL"]:
    os.environ.pop(name, None)
os.environ["BIOKLUST_DATA_DIR"] = tempfile.mkdtemp(prefix="bioklust-tests-")
atexit.register(shutil.rmtree, os.environ["BIOKLUST_DATA_DIR"], ignore_errors=True)
os.environ["DJANGO_SETTINGS_MODULE"] = "bioklust.site.settings"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the main thread
django.setup()

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which stays out of the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data is not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH, or skips."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real `bioklust serve` with its default settings."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser(program):
    executable = program("chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=executable) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A guest's page, which fails the test on a console error or an outside request."""
    with watched_page(browser) as new:
        yield new


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report
