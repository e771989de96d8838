from contextlib import closing
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from analyses import mail, quotas, reruns
from analyses.dashboard.compare_page import comparison
from analyses.jobs import child, ledger, supervisor
from analyses.models import Analysis, Job
from bioklust.errors import InputError
from tests.live import Server, serious_findings, wait_for_result
from tests.streaming.reads import READS, REFERENCE, SMALL_LIMITS, TAXONOMY
from tests.web.steps import file, post, stored, submit, text, work


def fields(method="naive-bayes"):
    files = {"sequences": [file("reference.fasta", REFERENCE)], "queries": [file("reads.fasta", READS)]}
    return files | {"labels": TAXONOMY, "method": method}


def run(job):
    supervisor.record(job, child.run(job, lambda stage, fraction: None))


def leftovers(site):
    return [path for path in stored(site) if path.parent.name != "uploads"] + list(site.glob("blocks/*"))


def member(analysis, name):
    with ZipFile(Analysis.objects.get(pk=analysis.pk).bundle.open("rb")) as bundle:
        return bundle.read(name)


@pytest.fixture
def blocks(guest, small_limits):
    """The jobs of an analysis that has just been divided."""
    analysis = submit(guest, **fields())
    run(ledger.claim(analysis.job.pk))
    return list(analysis.jobs.filter(kind="block"))


def test_blocks_run_side_by_side_in_one_turn_and_each_counts_once(blocks, guest, site, held, settings):
    settings.RUNNING_JOBS, settings.RUNNING_BLOCKS = 1, 3
    analysis = blocks[0].analysis
    assert len(blocks) == 8 and quotas.unfinished_jobs(analysis.owner).count() == 1
    assert "0 of 8 blocks done" in text(guest.get(f"{analysis.get_absolute_url()}progress/"))
    lost, *others, beyond = [ledger.claim(block.pk) for block in blocks[:4]]
    assert lost and all(others) and not beyond and not ledger.claim(analysis.job.pk)

    ledger.retry(lost, ledger.INTERRUPTED)
    for job in [*others, ledger.claim(lost.pk), lost]:  # the worker that was given up for lost ends last
        run(job)
    work()
    work()
    assert member(analysis, "predictions.csv") == (held / "predictions.csv").read_bytes()
    assert len(leftovers(site)) == 1 and Job.objects.count() == 1

    guest.post(f"{analysis.get_absolute_url()}maps/", {"map": "pcoa"})
    work()
    assert member(analysis, "tables/coordinates-pcoa.csv")
    for name in ("predictions.csv", "groups/unassigned.fasta"):
        assert member(analysis, name) == (held / name).read_bytes()


@pytest.mark.parametrize("ending", ["cancel", "delete", "fail"])
def test_ending_an_analysis_stops_its_blocks_and_leaves_no_file(blocks, guest, site, ending):
    done, running, failing = [ledger.claim(block.pk) for block in blocks[:3]]
    run(done)
    outcome = child.run(running, lambda stage, fraction: None)
    if ending == "fail":
        ledger.fail(failing, "The disk is full.")
    else:
        guest.post(f"{done.analysis.get_absolute_url()}{ending}/")
    assert not ledger.beat(running)
    supervisor.record(running, outcome)
    left = {"cancel": [("cancelled", "")], "delete": [], "fail": [("failed", "The disk is full.")]}
    assert list(Job.objects.values_list("state", "message")) == left[ending]
    assert not leftovers(site)


def test_blocks_count_towards_storage_until_their_analysis_ends(blocks, guest, site, settings):
    owner = blocks[0].analysis.owner
    run(ledger.claim(blocks[0].pk))
    on_disk = sum(path.stat().st_size for path in stored(site))
    assert quotas.stored_bytes(owner) == pytest.approx(on_disk, abs=len(blocks))
    settings.GUEST_STORAGE_BYTES = on_disk - 100
    assert "You may store" in text(post(guest, **fields()))
    guest.post(f"{blocks[0].analysis.get_absolute_url()}cancel/")
    assert quotas.stored_bytes(owner) == sum(path.stat().st_size for path in stored(site))


def test_an_interrupted_division_leaves_no_file(guest, site, small_limits):
    job = ledger.claim(submit(guest, **fields()).job.pk)
    outcome = child.run(job, lambda stage, fraction: None)
    ledger.retry(job, ledger.INTERRUPTED)
    supervisor.record(job, outcome)
    assert Job.objects.count() == 1 and not leftovers(site)


def test_another_method_is_refused_with_the_remedy_and_the_files_are_kept(guest, site, small_limits):
    page = text(post(guest, **fields("auto")))
    assert "Choose Naive Bayes" in page and "152 nucleotide sequences" in page
    assert len(stored(site)) == 3 and not Analysis.objects.exists()


def test_real_workers_classify_queries_from_the_form_and_from_the_result_page(page, inputs, held, tmp_path):
    limits = SMALL_LIMITS | {"BIOKLUST_BLOCK_RECORDS": "50", "BIOKLUST_WORKERS": "3"}
    # The page closes first, or its last requests would find no server.
    with Server(tmp_path, **limits) as server, closing(page):
        server.query("create table running (jobs)")
        server.query(
            "create trigger tally after update of state on analyses_job begin "
            "insert into running select count(*) from analyses_job where state = 'running'; end"
        )
        page.goto(server.sign_in)
        page.set_input_files("#sequences", inputs / "reference.fasta")
        expect(page.locator(".preview")).to_contain_text("18 nucleotide")
        page.get_by_text("Add your queries").click()
        page.set_input_files("#queries", inputs / "reads.fasta")
        page.set_input_files("#labels", inputs / "taxonomy.tsv")
        expect(page.locator(".preview")).to_contain_text("unlabelled: 134")
        expect(page.locator("#chosen-queries")).to_contain_text("reads.fasta")
        page.locator("summary", has_text="Method and settings").click()
        page.get_by_label("Method", exact=True).select_option("naive-bayes")
        expect(page.locator("#feedback .alert")).to_have_count(0)
        assert not serious_findings(page)
        page.get_by_role("button", name="Run", exact=True).click()
        wait_for_result(page)
        expect(page.locator("#notices")).to_contain_text("All 134 queries were classified")
        expect(page.locator("#selected-count")).to_have_text("A sample: 52 of 152")
        expect(page.get_by_role("button", name="Label and re-run")).to_have_count(0)
        expect(page.get_by_role("button", name="Compare methods")).to_have_count(0)
        page.get_by_role("tab", name="Groups").click()
        link = page.locator("a[href$='taxonomy.tsv']").get_attribute("href")
        assert page.request.get(server.url + link).body() == (held / "tables/taxonomy.tsv").read_bytes()

        page.get_by_label("Classify new sequences").set_input_files(inputs / "reads.fasta")
        page.get_by_role("button", name="Classify", exact=True).click()
        expect(page.get_by_role("heading", name="reads, by reference")).to_be_visible()
        wait_for_result(page)
        expect(page.locator("#notices")).to_contain_text("All 134 queries were classified")
        assert server.query("select kind, state, attempts from analyses_job") == [("analysis", "done", 2)] * 2
        assert server.query("select max(jobs) from running") == [(2,)]


def test_the_email_names_only_files_that_are_in_its_zip(blocks):
    work()
    work()
    analysis = Analysis.objects.get()
    message = mail.compose(analysis, "someone@example.org", "")
    for body in (message.body, message.alternatives[0].content):
        assert "predictions.csv has a row" in body and "xlsx" not in body


def test_a_comparison_says_that_it_counts_only_the_sample(blocks, guest):
    other = submit(guest, **fields(), seed=1)
    for _ in range(3):
        work()
    request, first = guest.get("/history/").wsgi_request, Analysis.objects.last()
    shown = str(comparison(request, first, 0, None, {"others": str(other.pk)}))
    assert "in the same group in both" in shown and "counted in the sample" in shown
    with pytest.raises(InputError, match="edit the label file"):
        reruns.relabel_and_rerun(request, first, {})
