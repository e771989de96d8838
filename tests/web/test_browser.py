import io
import subprocess
from contextlib import closing
from zipfile import ZipFile

import pandas as pd
import pytest
import redis
from playwright.sync_api import expect

from analyses.views.help_pages import TOPICS
from tests.live import Server, free_port, serious_findings, wait_for_result, watched_page
from tests.web.smtp import MailServer, parse, part
from tests.web.steps import LABELS, fasta


def upload(name, content):
    return {"name": name, "mimeType": "text/plain", "buffer": content.encode()}


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()


@pytest.fixture
def redis_url(program, tmp_path):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        yield f"redis://127.0.0.1:{port}/0"
        process.terminate()


def test_upload_run_explore_download_and_email_on_redis(page, data, redis_url, tmp_path):
    flu = data / "sequences" / "flu_bat_cat"
    with (
        MailServer() as smtp,
        Server(tmp_path, REDIS_URL=redis_url, EMAIL_URL=f"smtp://127.0.0.1:{smtp.port}") as server,
        closing(page),
    ):
        page.goto(server.sign_in)
        page.set_input_files("#sequences", flu / "sequences.fasta.gz")
        page.set_input_files("#labels", flu / "labels_ten_percent_only0s.csv")
        expect(page.locator(".preview")).to_contain_text("unlabelled: 161")
        page.locator("summary", has_text="Method and settings").click()
        page.get_by_label("Method", exact=True).select_option("spectral")
        page.get_by_text("Email me the result").click()
        page.get_by_label("Email the result to").fill("someone@example.org")
        run(page)
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.evaluate("window.waited = true")
        wait_for_result(page)
        assert page.evaluate("window.waited"), "the page was loaded again"
        expect(page.get_by_role("progressbar")).to_have_count(0)

        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.locator(".ag-row").first).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the zip").click()
        bundle = ZipFile(download.value.path())
        assert len(pd.read_csv(bundle.open("predictions.csv"))) == 178
        assert b'"method": "spectral"' in bundle.read("run.json")

        expect(page.locator("#emails")).to_contain_text("Sent to someone@example.org")
        (message,) = smtp.messages
        assert page.locator("#finding").inner_text() in part(message, "text/plain")
        assert "cid:map" in part(message, "text/html") and part(message, "image/png").startswith(b"\x89PNG")
        attached = ZipFile(io.BytesIO(part(message, "application/zip")))
        assert attached.read("predictions.csv") == bundle.read("predictions.csv")
        assert redis.from_url(redis_url).info("commandstats")["cmdstat_lpush"]["calls"] >= 2


def test_the_example_runs_by_keyboard_and_its_email_goes_to_the_outbox(server, page):
    page.goto(server.url)
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Try an example":
            break
    page.keyboard.press("Enter")
    wait_for_result(page)
    page.get_by_label("Email the result to").fill("keyboard@example.org")
    page.keyboard.press("Enter")
    expect(page.locator("#emails")).to_contain_text("saved in the outbox folder")
    assert "keyboard@example.org" in [parse(path.read_bytes())["to"] for path in server.data_dir.glob("outbox/*.eml")]


def test_a_refusal_and_a_question_lose_nothing(server, page):
    page.goto(server.url)
    page.get_by_label("Or paste sequences").fill(fasta(2, "p"))
    page.set_input_files("#sequences", upload("notes.txt", "Dear all, the meeting is at 10:30."))
    expect(page.get_by_role("alert")).to_contain_text("notes.txt")
    page.set_input_files("#sequences", upload("viruses.fasta", fasta()))
    page.set_input_files("#labels", upload("hosts.csv", "id,host,country\ns0,bat,Peru\ns1,cat,Chile\n"))
    run(page)
    page.get_by_role("radio", name="host").click()
    expect(page.locator(".preview")).to_contain_text("bat: 1")
    expect(page.locator(".preview")).to_contain_text("14 nucleotide sequences")

    page.locator("summary", has_text="Method and settings").click()
    page.fill("#id_seed", "-3")
    run(page)
    expect(page.locator("#id_seed")).to_have_attribute("aria-invalid", "true")
    assert serious_findings(page) == []
    page.fill("#id_seed", "3")
    run(page)
    wait_for_result(page)
    expect(page.get_by_text("Made from")).to_have_text("Made from viruses.fasta, hosts.csv, pasted sequences.")


def test_an_answer_is_not_applied_to_another_file(server, page):
    page.goto(server.url)
    page.set_input_files("#sequences", upload("viruses.fasta", fasta(4)))
    page.set_input_files("#labels", upload("two classes.csv", "id,label\ns0,1\ns1,-1\ns2,1\ns3,-1\n"))
    page.get_by_role("radio", name="class").click()
    expect(page.locator(".preview")).to_contain_text("-1: 2")
    page.set_input_files("#labels", upload("unknowns.csv", "id,label\ns0,bat\ns1,cat\ns2,-1\ns3,-1\n"))
    expect(page.locator(".preview")).to_contain_text("unlabelled: 2")
    page.get_by_role("link", name="Files", exact=True).click()
    expect(page.get_by_role("checkbox")).to_have_count(3)


def test_dropped_files_are_combined_reused_and_deleted(server, page):
    page.goto(server.url)
    for name in ("reference", "queries"):
        dropped = page.evaluate_handle(
            "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }",
            [f"{name}.fasta", fasta(5, name)],
        )
        page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator(".preview")).to_contain_text("10 nucleotide sequences")
    page.get_by_label("queries.fasta").click()
    expect(page.locator(".preview")).to_contain_text("5 nucleotide sequences")

    page.get_by_role("link", name="Files").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete reference.fasta").click()
    expect(page.get_by_role("checkbox")).to_have_count(1)
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Analyse the ticked files").click()
    expect(page.locator(".preview")).to_contain_text("5 nucleotide sequences")


def test_the_form_works_without_scripts(server, browser):
    with watched_page(browser, java_script_enabled=False) as page:
        page.goto(server.url)
        page.set_input_files("#sequences", upload("viruses.fasta", fasta()))
        page.get_by_role("button", name="Preview").click()
        expect(page.locator(".preview")).to_contain_text("12 nucleotide sequences")
        run(page)
        expect(page.get_by_role("heading", level=1)).to_have_text("viruses")


def test_every_page_fits_a_phone_and_has_no_serious_accessibility_finding(server, browser):
    with watched_page(browser, viewport={"width": 360, "height": 740}) as page:

        def check():
            assert serious_findings(page) == [], page.url
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url

        for path in ("/history/", *(f"/help/{topic}/" for topic in TOPICS), "/"):
            page.goto(server.url + path)
            check()
        page.set_input_files("#sequences", upload(f"{'long_name_' * 9}.fasta", fasta(3000, length=400)))
        page.set_input_files("#labels", upload("hosts.csv", LABELS))
        expect(page.locator(".preview")).to_contain_text("bat: 2")
        for summary in page.locator("summary:visible").all():
            summary.click()
        page.get_by_label("Map to open on").select_option("tsne-3d")
        check()
        run(page)
        expect(page.get_by_role("progressbar")).to_be_visible()
        check()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("alert")).to_contain_text("cancelled")
        check()
        for name in ("History", "Files"):
            page.get_by_role("link", name=name, exact=True).click()
            check()
