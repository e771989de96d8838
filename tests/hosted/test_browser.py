"""Hosted mode in Chromium. A breach of the content security policy is a console error, which fails the test."""

import io
import os
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.dashboard.driving import downloaded, opened
from tests.hosted.stack import PASSWORD
from tests.live import serious_findings, watched_page
from tests.web.steps import fasta

ADDRESS = "browser@example.org"


def check(page, name):
    """Fit for a phone and a screen reader. With SCREENSHOTS set to a folder, pictures go there."""
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_timeout(50)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png")
        expect(page.locator("html")).to_have_js_property("scrollWidth", width)
    assert not (findings := serious_findings(page)), (name, findings)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_guest_signs_up_shares_a_result_and_leaves(stack, browser, page, tmp_path):
    (tmp_path / "viruses.fasta").write_text(fasta(40))
    result = stack.analyse(page, tmp_path / "viruses.fasta")
    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("expires on")).to_be_visible()
    check(page, "expiry")

    page.get_by_role("link", name="Sign in").first.click()
    check(page, "sign-in")
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Email").fill(ADDRESS)
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    check(page, "sign-up")
    press(page, "Sign Up")
    check(page, "verify")
    page.goto(stack.mailed_link(ADDRESS))
    press(page, "Confirm")

    page.goto(result)
    expect(page.get_by_text("expires on")).to_have_count(0)
    page.get_by_role("link", name="Share", exact=True).click()
    press(page, "Make a link")
    check(page, "share")
    with watched_page(browser) as holder:
        opened(holder, page.get_by_label("Share link").input_value())
        expect(holder.get_by_text("Shared with you")).to_be_visible()
        expect(holder.get_by_role("button", name="Label and re-run")).to_be_hidden()
        check(holder, "shared")
        assert downloaded(holder, holder.get_by_role("button", name="FASTA")).count(b">") == 40
        holder.get_by_label("3D").click()
        expect(holder.locator("#map .gl-container canvas").first).to_be_visible()
        bundle = downloaded(holder, holder.get_by_role("link", name="Download the zip"))
        holder.goto("file://" + ZipFile(io.BytesIO(bundle)).extract("report.html", tmp_path))
        expect(holder.locator(".js-plotly-plot .legend").first).to_be_visible()
    press(page, "Revoke")
    expect(page.get_by_text("There is no link")).to_be_visible()

    stack.query(
        "update analyses_analysis set bundle_bytes = 11 * 2^30 where id = %s returning 1", result.split("/")[-2]
    )
    page.goto(stack.url)
    page.get_by_role("button", name="Try an example").first.click()
    expect(page.get_by_text("You may store")).to_be_visible()
    check(page, "quota")

    page.get_by_role("link", name="Account").click()
    page.get_by_label("What is the new token for?").fill("Pipeline")
    press(page, "Make a token")
    token = page.get_by_label("New token", exact=True).input_value()
    check(page, "account")
    page.get_by_role("link", name="REST API").click()
    expect(page.get_by_text("Submit Analysis")).to_be_visible()
    check(page, "api")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(token)
    page.locator(".auth-container [type=submit]").click()
    press(page, "Close")
    page.get_by_text("List Datasets").click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("viruses.fasta")

    page.goto(f"{stack.url}/accounts/email/")
    check(page, "change-email")
    page.goto(f"{stack.url}/account/delete/")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Confirm")
    check(page, "delete-account")
    press(page, "Delete everything")
    expect(page.get_by_text("have been deleted")).to_be_visible()
    assert not any(result.split("/")[-2] in name for name in stack.stored())
