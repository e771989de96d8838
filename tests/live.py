"""Real parts for tests: a `bioklust serve`, and a Chromium page that is watched for faults."""

import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PATIENCE = 120  # seconds; the first analysis on a machine compiles the kernels
expect.set_options(timeout=20_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Site:
    """A running BioKlust, whose root is `url`."""

    def analyse(self, page, sequences, labels=None, method=None):
        """Run an analysis from the home page, and leave `page` on its result. Returns its address."""
        self.fill_form(page, sequences, labels, method)
        page.get_by_role("button", name="Run", exact=True).click()
        wait_for_result(page)
        return page.url

    def fill_form(self, page, sequences, labels, method):
        page.goto(self.url)
        page.set_input_files("#sequences", sequences)
        if labels:
            page.set_input_files("#labels", labels)
        expect(page.locator(".preview")).to_be_visible()
        expect(page.locator("#busy")).to_be_empty()
        if method:
            page.locator("summary", has_text="Method and settings").click()
            page.get_by_label("Method", exact=True).select_option(method)


class Server(Site):
    """`bioklust serve` on a free port. `url` is its root and `sign_in` the link that it printed."""

    def __init__(self, folder, command=None, **settings):
        command = command or [Path(sys.executable).with_name("bioklust")]
        self.folder, self.command, self.settings = folder, command, settings
        self.data_dir, self.log, self.port = folder / "data", folder / "server.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        with self.log.open("w") as log:
            arguments = [*self.command, "serve", "--port", str(self.port), "--data-dir", self.data_dir]
            self.process = subprocess.Popen(
                arguments, stdout=log, stderr=log, cwd=self.folder, env=os.environ | self.settings
            )
        self.sign_in = wait_for(self._link)
        return self

    def _link(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"(http://\S+)\n", self.log.read_text())
        return found and found[1]

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(10)
        print(self.log.read_text())  # shown when a test fails

    def query(self, sql):
        with closing(sqlite3.connect(self.data_dir / "bioklust.sqlite3", timeout=30)) as database:
            return database.execute(sql).fetchall()


def wait_for_result(page):
    page.wait_for_url("**/analyses/**")
    done = page.get_by_role("link", name="Download the zip")
    expect(done.or_(page.get_by_role("heading", name="could not finish"))).to_be_visible(timeout=PATIENCE * 1000)
    assert done.is_visible(), page.locator("main").inner_text()


@contextmanager
def watched_page(browser, **options):
    """A page in a browser profile of its own. A console error or a request to another host fails the test."""
    faults = []

    def check_host(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            faults.append(f"outside request: {request.url}")

    with browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **options}) as context:
        context.on("request", check_host)
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        yield context.new_page()
    assert not faults, faults


def serious_findings(page):
    """What axe-core holds to be serious or critical on the page as it stands."""
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    return [(each["id"], [node["html"][:200] for node in each["nodes"]]) for each in serious]
