import runpy
import shutil

import pytest
from django.core.cache import cache

from tests.hosted.people import account
from tests.hosted.stack import PATH, ROOT, Person, Stack
from tests.web.conftest import guest, site  # noqa: F401 (fixtures)


def settings_as_set():
    return {name: value for name, value in runpy.run_path(ROOT / "bioklust/site/settings.py").items() if name.isupper()}


@pytest.fixture
def hosted(site, settings, monkeypatch):  # noqa: F811
    """The site in this process, with hosted mode's defaults. Its email goes to `mailoutbox`."""
    laptop = settings_as_set()
    for name, value in {"HOSTED": "1", "ALLOWED_HOSTS": "testserver", "HTTPS": "0"}.items():
        monkeypatch.setenv(f"BIOKLUST_{name}", value)
    for name, value in settings_as_set().items():
        if name not in laptop or value != laptop[name]:
            setattr(settings, name, value)
    settings.SENDS_REAL_MAIL = True
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
    cache.clear()
    return settings


@pytest.fixture
def member(hosted):
    return account("member@example.org")


@pytest.fixture(scope="session")
def running_stack():
    for program in ("initdb", "redis-server"):
        if not shutil.which(program, path=PATH):
            pytest.skip(f"{program} is not installed")
    quick = {"JOB_STALE_SECONDS": "5", "JOB_RETRY_SECONDS": "0.5", "TIDY_SECONDS": "2", "SMALL_JOB_RECORDS": "100"}
    quick["JOB_NICENESS"] = "0"
    with Stack(**{f"BIOKLUST_{name}": value for name, value in quick.items()}) as running:
        yield running


@pytest.fixture
def stack(running_stack):
    """A real hosted server, made whole again if the last test killed a part."""
    running_stack.start_site()
    yield running_stack
    print(running_stack.logs())  # shown when a test fails


@pytest.fixture(scope="session")
def signed_up(running_stack):
    running_stack.start_site()
    return Person(running_stack)


@pytest.fixture
def person(stack, signed_up):
    return signed_up
