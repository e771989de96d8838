"""A real `bioklust serve`, driven over HTTP. The only processes ended here are those of that server."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import requests

from tests.live import Server, has_ended, wait_for
from tests.web.steps import fasta

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Serves from a wheel, in a folder outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    settings = {"PYTHONPATH": str(folder / "site"), "BIOKLUST_JOB_STALE_SECONDS": "5"}
    where = [sys.executable, "-c", "import analyses, bioklust; print(analyses.__file__, bioklust.__file__)"]
    assert str(ROOT) not in subprocess.check_output(where, cwd=folder, env=os.environ | settings, text=True)
    return Server(folder, [folder / "site" / "bin" / "bioklust"], **settings)


class Visitor(requests.Session):
    def __init__(self, server):
        super().__init__()
        self.server, self.trust_env = server, False
        self.get(server.url).raise_for_status()

    def send_form(self, url, **fields):
        response = self.post(url, fields | {"csrfmiddlewaretoken": self.cookies["bioklust_csrf"]})
        response.raise_for_status()
        return response

    def start(self, records, map):
        """The address of a new analysis and the process that runs it, once it does."""
        self.url = self.send_form(self.server.url, pasted=fasta(records, length=400), map=map).url
        wait_for(lambda: self.job("stage"))
        processes = psutil.Process(self.server.process.pid).children(recursive=True)
        return max(processes, key=lambda process: (len(process.parents()), process.create_time()))

    def job(self, column):
        pk = self.url.split("/")[-2].replace("-", "")
        return self.server.query(f"select {column} from analyses_job where analysis_id = '{pk}'")[0][0]


def test_cancel_ends_the_work_within_two_seconds(server):
    visitor = Visitor(server)
    child = visitor.start(3000, "tsne-3d")
    visitor.send_form(visitor.url + "cancel/")
    wait_for(lambda: has_ended(child), seconds=2)
    assert visitor.job("state") == "cancelled"


def test_a_killed_job_runs_again(server):
    visitor = Visitor(server)
    visitor.start(300, "tsne").kill()
    wait_for(lambda: visitor.job("finished"))
    assert (visitor.job("state"), visitor.job("attempts")) == ("done", 2)


def test_a_wheel_serves_and_finishes_a_job_after_the_whole_server_or_its_worker_is_killed(installed):
    with installed:
        visitor, link = Visitor(installed), installed.sign_in
        for path in ("site/site.css", "dashboard/dashboard.js", "vendor/bootstrap/bootstrap.min.css"):
            visitor.get(f"{installed.url}/static/{path}").raise_for_status()
        visitor.start(300, "tsne")
        family = psutil.Process(installed.process.pid).children(recursive=True)
        installed.process.kill()
        wait_for(lambda: all(map(has_ended, family)), seconds=20)
    with installed:
        assert installed.sign_in == link
        wait_for(lambda: visitor.job("finished"))
        assert (visitor.job("state"), visitor.job("attempts")) == ("done", 2)
        assert "Download the zip" in visitor.get(visitor.url).text

        child = visitor.start(300, "tsne")
        next(parent for parent in child.parents() if parent.ppid() == installed.process.pid).kill()
        wait_for(lambda: visitor.job("finished"))
        assert (visitor.job("state"), visitor.job("attempts")) == ("done", 2)


def test_the_server_is_private_by_default(server):
    visitor = Visitor(server)
    listening = [each for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    assert visitor.get(server.url, headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 400
    assert "Nothing here" in visitor.get(f"{server.url}/no-such-page").text  # not Django's debug page
    assert (server.data_dir / "secret-key").stat().st_mode & 0o077 == 0


def test_the_web_process_loads_no_heavy_science(server):
    visitor = Visitor(server)
    visitor.start(12, "pca")
    wait_for(lambda: visitor.job("finished"))
    assert "Download the zip" in visitor.get(visitor.url).text
    if sys.platform == "linux":
        loaded = {part for each in psutil.Process(server.process.pid).memory_maps() for part in Path(each.path).parts}
        assert loaded & {"numpy", "sklearn", "statsmodels"} == {"numpy"}


def test_a_port_in_use_gets_one_clear_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [Path(sys.executable).with_name("bioklust"), "serve", "--port", str(taken.getsockname()[1])]
        done = subprocess.run([*command, "--data-dir", tmp_path], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "--port" in done.stderr and "Traceback" not in done.stderr


def test_a_second_interrupt_does_not_keep_the_server_alive(tmp_path):
    """`make run` passes a signal on, so the server may get it twice. Here the second comes as it winds down."""
    code = (
        "import signal, waitress.task; from bioklust.cli import main;"
        "waitress.task.ThreadedTaskDispatcher.shutdown = lambda _: signal.raise_signal(signal.SIGTERM); main()"
    )
    with Server(tmp_path, [sys.executable, "-c", code]) as server:
        requests.get(f"{server.url}/healthz", timeout=30)
    assert server.process.returncode == 0
