"""Every method, map and reader through every interface, at a size and at ten times it, on one thread.

python -m benchmarks.wide [methods|maps|readers]... [--size 1000]
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

from benchmarks import cases
from benchmarks.site import fill_form, new_token, run_to_plot, through_api, warm_site
from benchmarks.timing import Cost, command_cost, server_cost
from tests.live import Server

INTERFACES = "Python", "command line", "API", "browser"


def costs(case: cases.Case, server: Server, page: Page, token: str) -> list[Cost]:
    found = [command_cost(case.script()), command_cost(case.command())]
    found.append(server_cost(server.process.pid, partial(through_api, server, token, case)))
    fill_form(page, server, case)
    found.append(server_cost(server.process.pid, partial(run_to_plot, page)))
    page.goto("about:blank")
    return found


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cases.methods, cases.maps, cases.readers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--size", type=int, default=1000)
    arguments = parser.parse_args()
    print("work | records", *(f"{name}: CPU s, wall s, MB" for name in INTERFACES), sep=" | ")
    with tempfile.TemporaryDirectory() as scratch, warm_site(Path(scratch)) as (served, tab):
        key = new_token(tab, served)
        for part in map(parts.__getitem__, arguments.parts):
            for size in (arguments.size, 10 * arguments.size):
                for each in part(Path(scratch), size):
                    print(each.name, f"{size:,}", *costs(each, served, tab, key), sep=" | ", flush=True)
