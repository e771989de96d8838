"""`bioklust serve`: the web app and a worker, with nothing to set up."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import warnings
import webbrowser
from contextlib import suppress
from os import PathLike

import django
import waitress
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from bioklust.errors import ParameterError
from bioklust.site.processes import exit_with_parent

DEFAULT_PORT = 8000


def serve(host: str | None = None, port: int | None = None, data_dir: str | PathLike[str] | None = None) -> None:
    listener = _listen(host or "127.0.0.1", port)
    _set_up_django(data_dir)

    from analyses.access import sign_in_path
    from bioklust.site.middleware import largest_request
    from bioklust.site.wsgi import application

    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=8,
        asyncore_use_poll=True,  # select() fails once a thousand files are open
        clear_untrusted_proxy_headers=False,  # laptop mode must see them to refuse them
        max_request_body_size=largest_request(),
    )
    link = _address(listener) + ("/" if settings.HOSTED else sign_in_path())
    print(f"BioKlust is running. Open this link:\n\n    {link}\n", flush=True)
    print(f"Your data is kept in {settings.DATA_DIR}. Press Ctrl+C to stop.", flush=True)
    if sys.stdout.isatty() and not settings.HOSTED:
        _open_browser(link)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Once there is a worker, no interrupt may escape: Python's own exit would wait for the worker for ever.
    with suppress(KeyboardInterrupt):
        threading.Thread(target=_keep_worker_running, daemon=True).start()
        threading.Thread(target=_keep_tidying, daemon=True).start()
        server.run()  # returns on the first interrupt
    os._exit(0)  # the worker follows, and a job that it was running is queued again at the next start


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        raise ParameterError(
            f"Cannot listen on {host}: {error}. If BioKlust is not running already, choose another --port."
        ) from error


def _set_up_django(data_dir: str | PathLike[str] | None) -> None:
    if data_dir:
        os.environ["BIOKLUST_DATA_DIR"] = os.path.abspath(os.path.expanduser(data_dir))
    os.environ["DJANGO_SETTINGS_MODULE"] = "bioklust.site.settings"
    try:
        django.setup()
    except OSError as error:
        raise ParameterError(f"Cannot use the data folder: {error}. Choose another with --data-dir.") from error
    except ImproperlyConfigured as error:
        raise ParameterError(str(error)) from error
    # The one worker serves both queues, so it keeps a place free for small jobs.
    os.environ.setdefault("BIOKLUST_LARGE_JOBS", str(max(1, settings.CELERY_WORKER_CONCURRENCY - 1)))
    call_command("migrate", verbosity=0, interactive=False)


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _open_browser(link: str) -> None:
    # With no display, Python would start a text browser in this terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _keep_worker_running() -> None:
    while True:
        worker = multiprocessing.get_context("spawn").Process(target=_work)
        worker.start()
        worker.join()
        print("The worker stopped. Starting another.", file=sys.stderr)
        time.sleep(1)


def _keep_tidying() -> None:
    """In place of Celery's beat."""
    from analyses.tasks import tidy

    while True:
        tidy()
        time.sleep(settings.TIDY_SECONDS)


def _work() -> None:
    from bioklust.site.celery import app

    os.setsid()  # Ctrl+C is for the server alone
    exit_with_parent()
    warnings.filterwarnings("ignore", "You.re running the worker with superuser")  # it advises a flag that serve lacks
    app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])
