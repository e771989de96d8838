"""Wall time through Python, the command line, the API and a browser, on a warm server.

python -m benchmarks.interfaces [start_up|influenza|dashboard|methods]...
"""

import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import plotly.express as px
import requests
from playwright.sync_api import Page, sync_playwright

import bioklust
from benchmarks.public_data import DATA
from benchmarks.timing import best_of, command_cost
from benchmarks.wide import BIOKLUST, method_inputs, run, write_sequences
from tests.dashboard.driving import PLOT, choose, lasso, opened
from tests.live import Server, wait_for

DRAWN = f"{PLOT}?._fullData?.length && !document.querySelector('#map .dash-graph--pending')"
FIRST_ID = "document.querySelector('#records [row-index=\"0\"] .record-link')?.textContent"


def seconds_until(page: Page, condition: str, started: float) -> float:
    page.wait_for_function(f"() => {condition}", polling=10, timeout=600_000)
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return time.perf_counter() - started


def run_to_plot(page: Page, server: Server, records: Path, labels: Path | None, method: str) -> float:
    server.fill_form(page, records, labels, method)
    started = time.perf_counter()
    page.get_by_role("button", name="Run", exact=True).click()
    page.wait_for_url("**/analyses/**")
    page.locator("#map").wait_for(timeout=600_000)
    return seconds_until(page, DRAWN, started)


def through_api(server: Server, token: str, records: Path, labels: Path | None, method: str) -> None:
    def call(verb: str, path: str, **options: object) -> requests.Response:
        headers = {"Authorization": f"Bearer {token}"}
        response = requests.request(verb, f"{server.url}/api/v1{path}", headers=headers, timeout=60, **options)
        response.raise_for_status()
        return response

    def upload(path: Path, role: str) -> str:
        return call("POST", "/datasets", files={"file": (path.name, path.read_bytes())}, data={"role": role}).json()[
            "id"
        ]

    body = {"datasets": [upload(records, "records")], "labels": labels and upload(labels, "labels"), "method": method}
    address = f"/analyses/{call('POST', '/analyses', json=body).json()['id']}"
    wait_for(lambda: call("GET", address).json()["state"] not in ("queued", "running"))
    call("GET", f"{address}/predictions.csv")


def start_up(page: Page, server: Server, folder: Path) -> None:
    ours, theirs = ([BIOKLUST, "--help"], [sys.executable, "-c", "import sklearn"])
    ours_s, theirs_s = (min(command_cost(command).wall for _ in range(3)) for command in (ours, theirs))
    print(f"bioklust --help {ours_s:.2f} s, importing scikit-learn {theirs_s:.2f} s: {ours_s / theirs_s:.2f} of it")


def influenza(page: Page, server: Server, folder: Path) -> None:
    files = [
        DATA / "sequences" / "flu_bat_cat" / name for name in ("sequences.fasta.gz", "labels_ten_percent_only0s.csv")
    ]
    in_process = best_of(3, partial(bioklust.analyze, *files)).wall
    points = bioklust.analyze(*files).maps["pca"].coordinates
    px.scatter(x=points[:, 0], y=points[:, 1], render_mode="webgl").write_html(folder / "static.html")
    loads = []
    for _ in range(3):
        started = time.perf_counter()
        page.goto((folder / "static.html").as_uri())
        loads.append(seconds_until(page, "document.querySelector('.js-plotly-plot')?._fullData", started))
    clicked = median([run_to_plot(page, server, *files, "auto") for _ in range(4)][1:])
    print(
        f"Run to plot {clicked:.2f} s; analyze() {in_process:.2f} s, a static page {median(loads):.2f} s: "
        f"{clicked / (in_process + median(loads)):.1f} times their sum"
    )


def dashboard(page: Page, server: Server, folder: Path) -> None:
    for size in (1000, 100_000):
        run_to_plot(page, server, write_sequences(folder, size), folder / "classes.csv", "logistic")
        opened(page, page.url)
        times: dict[str, list[float]] = {"recolour": [], "sort": [], "lasso": []}
        for turn, (title, column) in enumerate([("Confidence", "confidence"), ("Group", "label")] * 2):
            started = time.perf_counter()
            choose(page, "colour-by", title)
            times["recolour"].append(
                seconds_until(page, f"{PLOT}._fullLayout.meta.colours == '{column}' && {DRAWN}", started)
            )
            before, state = page.evaluate(FIRST_ID), [{"colId": "0", "sort": "asc" if turn % 2 else "desc"}]
            started = time.perf_counter()
            page.evaluate("state => dash_ag_grid.getApi('records').applyColumnState({state})", state)
            times["sort"].append(seconds_until(page, f"{FIRST_ID} && {FIRST_ID} != '{before}'", started))
            started = time.perf_counter()
            lasso(page, 0, 99)
            times["lasso"].append(
                seconds_until(page, f"{PLOT}._fullData.some(t => t.opacity < 1) && {FIRST_ID}", started)
            )
            page.click("#clear")
            seconds_until(page, f"!{PLOT}._fullData.some(t => t.opacity < 1) && {DRAWN} && {FIRST_ID}", started)
        print(f"{size:,} rows:", *(f"{name} {median(each):.2f} s" for name, each in times.items()), flush=True)


def methods(page: Page, server: Server, folder: Path) -> None:
    page.goto(f"{server.url}/account/")
    page.get_by_label("What is the new token for?").fill("Benchmark")
    page.keyboard.press("Enter")
    token = page.get_by_label("New token", exact=True).input_value()
    print("method, on 300 records | Python | command line | API | browser")
    for name, records, labels in method_inputs(folder, 300):
        times = [
            best_of(2, partial(bioklust.analyze, records, labels, name)).wall,
            command_cost(run(records, labels, "--method", name)).wall,
            best_of(1, partial(through_api, server, token, records, labels, name)).wall,
            run_to_plot(page, server, records, labels, name),
        ]
        print(name, *(f"{each:.1f}" for each in times), sep=" | ", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start_up, influenza, dashboard, methods)}
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as served, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
        tab.goto(served.sign_in)
        for chosen in sys.argv[1:] or parts:
            parts[chosen](tab, served, Path(scratch))
