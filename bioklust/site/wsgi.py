import os
import resource
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application


def _allow_open_files(count: int) -> None:
    """Django holds every file of an upload open, and macOS allows only 256 unless asked."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(count, hard) if hard >= 0 else count, hard))


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bioklust.site.settings")
application = get_wsgi_application()
_allow_open_files(2 * settings.DATA_UPLOAD_MAX_NUMBER_FILES)
import_module(settings.ROOT_URLCONF)  # so that the first visit does not wait for it
