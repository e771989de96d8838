"""Running a case on a warm server, through the API or in a browser."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from playwright.sync_api import Page, sync_playwright

from benchmarks.cases import Case, two_families
from benchmarks.timing import ONE_THREAD
from tests.dashboard.driving import PLOT
from tests.live import Server, wait_for

DRAWN = f"{PLOT}?._fullData?.length && !document.querySelector('#map .dash-graph--pending')"
_PATIENCE = 600  # seconds


@contextmanager
def warm_site(folder: Path) -> Iterator[tuple[Server, Page]]:
    with Server(folder, **ONE_THREAD) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
        page.goto(server.sign_in)
        fill_form(page, server, two_families(folder, 100)[0])
        run_to_plot(page)
        yield server, page


def seconds_until(page: Page, condition: str, started: float) -> float:
    page.wait_for_function(f"() => {condition}", polling=10, timeout=1000 * _PATIENCE)
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return time.perf_counter() - started


def fill_form(page: Page, server: Server, case: Case) -> None:
    server.fill_form(page, case.records, case.labels, case.method)
    page.locator("select[name=map]").select_option(case.map)


def run_to_plot(page: Page) -> float:
    started = time.perf_counter()
    page.get_by_role("button", name="Run", exact=True).click()
    page.wait_for_url("**/analyses/**")
    page.wait_for_function("() => document.querySelector('#map')", polling=10, timeout=1000 * _PATIENCE)
    return seconds_until(page, DRAWN, started)


def new_token(page: Page, server: Server) -> str:
    page.goto(f"{server.url}/account/")
    page.get_by_label("What is the new token for?").fill("Benchmark")
    page.keyboard.press("Enter")
    return page.get_by_label("New token", exact=True).input_value()


def through_api(server: Server, token: str, case: Case) -> None:
    """From the upload to the downloaded predictions."""

    def call(verb: str, path: str, **options: object) -> requests.Response:
        headers = {"Authorization": f"Bearer {token}"}
        response = requests.request(verb, f"{server.url}/api/v1{path}", headers=headers, timeout=60, **options)
        response.raise_for_status()
        return response

    def upload(path: Path, role: str) -> str:
        files = {"file": (path.name, path.read_bytes())}
        return call("POST", "/datasets", files=files, data={"role": role}).json()["id"]

    def has_ended() -> bool:
        time.sleep(0.15)  # asking takes the server's time too
        return call("GET", address).json()["state"] not in ("queued", "running")

    body = {"datasets": [upload(case.records, "records")], "labels": case.labels and upload(case.labels, "labels")}
    body |= {"method": case.method, "map": case.map}
    address = f"/analyses/{call('POST', '/analyses', json=body).json()['id']}"
    wait_for(has_ended, _PATIENCE)
    call("GET", f"{address}/predictions.csv")
