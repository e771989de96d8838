"""Wall time of what a user waits for: python -m benchmarks.interfaces [start_up|influenza|dashboard]..."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import plotly.express as px
from playwright.sync_api import Page

import bioklust
from benchmarks.cases import BIOKLUST, Case, two_families
from benchmarks.public_data import DATA
from benchmarks.site import DRAWN, fill_form, run_to_plot, seconds_until, warm_site
from benchmarks.timing import best_of, command_cost
from tests.dashboard.driving import PLOT, choose, lasso, opened
from tests.live import Server

FIRST_ID = "document.querySelector('#records [row-index=\"0\"] .record-link')?.textContent"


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
    px.scatter(x=points[:, 0], y=points[:, 1]).write_html(folder / "static.html")
    loads = []
    for _ in range(3):
        started = time.perf_counter()
        page.goto((folder / "static.html").as_uri())
        loads.append(seconds_until(page, "document.querySelector('.js-plotly-plot')?._fullData", started))
    runs = []
    for _ in range(5):
        fill_form(page, server, Case("influenza", *files, "auto"))
        runs.append(run_to_plot(page))
    clicked = median(runs)
    print(
        f"Run to plot {clicked:.2f} s; analyze() {in_process:.2f} s, a static page {median(loads):.2f} s: "
        f"{clicked / (in_process + median(loads)):.1f} times their sum"
    )


def dashboard(page: Page, server: Server, folder: Path) -> None:
    for size in (1000, 100_000):
        fill_form(page, server, two_families(folder, size)[0])
        run_to_plot(page)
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


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start_up, influenza, dashboard)}
    with tempfile.TemporaryDirectory() as scratch, warm_site(Path(scratch)) as (served, tab):
        for chosen in sys.argv[1:] or parts:
            parts[chosen](tab, served, Path(scratch))
