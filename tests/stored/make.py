"""Stores a data folder and a bundle made by this version, from simulated data: python -m tests.stored.make

Run it once for a release that changes a format. Never remake an earlier version's: they are what users have.
"""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import requests

from bioklust import __version__
from tests.live import Server, wait_for
from tests.science.simulate import families, fasta, first_of_each

SEQUENCES, TRUTH = families([8, 8, 8], length=200)
IDS = [f"s{row}" for row in range(len(TRUTH))]
LABELS = "id,label,site\n" + "".join(
    f"{id},{label},{'Tromsø' if row % 2 else 'Lima'}\n"
    for row, (id, label) in enumerate(zip(IDS, first_of_each(TRUTH, 4), strict=True))
)


def use(server):
    """What a person does: an analysis with a second map and a share link, and a token."""
    browser = requests.Session()
    browser.trust_env = False

    def send(url, files=None, **fields):
        response = browser.post(url, fields | {"csrfmiddlewaretoken": browser.cookies["bioklust_csrf"]}, files=files)
        response.raise_for_status()
        wait_for(lambda: not server.query("select id from analyses_job where finished is null"))
        return response

    browser.get(server.sign_in)
    page = send(
        server.url, {"sequences": ("simulated.fasta", fasta(SEQUENCES, IDS)), "labels": ("labels.csv", LABELS)}
    ).url
    send(page + "maps/", map="tsne")
    assert server.query("select state from analyses_job") == [("done",)] * 2
    return {
        "page": page.removeprefix(server.url),
        "share_link": re.search(r"/shared/[\w-]+/", send(page + "shares/new/").text)[0],
        "token": re.search(r"bk_[\w-]{43}", send(f"{server.url}/account/", name="opens only this fixture").text)[0],
    }


if __name__ == "__main__":
    kept = Path(__file__).with_name(__version__)
    kept.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        with Server(Path(scratch)) as server:
            (kept / "facts.json").write_text(json.dumps(use(server), indent=2) + "\n")
        shutil.copytree(server.data_dir / "files", kept / "data" / "files")  # and not the secret key
        with closing(sqlite3.connect(server.data_dir / "bioklust.sqlite3", isolation_level=None)) as database:
            database.execute("delete from django_session")
            database.execute("vacuum into ?", [str(kept / "data" / "bioklust.sqlite3")])
