import pytest
from django.contrib.auth.models import User
from django.core.cache import caches
from django.test import Client


@pytest.fixture
def site(transactional_db, settings, tmp_path):
    """The site in this process, with empty storage and no worker. Gives the storage folder."""
    settings.MEDIA_ROOT = tmp_path / "files"
    caches["previews"].clear()
    return settings.MEDIA_ROOT


@pytest.fixture
def guest(site):
    return Client()


@pytest.fixture
def owner(site):
    client = Client()
    client.force_login(User.objects.create(username="owner"))
    return client
