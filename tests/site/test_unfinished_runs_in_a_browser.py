"""In Chromium: what a form says and keeps when its run does not finish, or its audit goes or is replaced."""

import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from reviewing import numbered, people, put_audit
from site_helpers import LiveSite, eventually, fits_a_phone, window

import icx_sql
from datasette_icx_sql.forms import Form
from datasette_icx_sql.jobs import Job

ROWS = numbered([row | {"sex": "mf"[place % 2]} for place, row in enumerate(people(120))])


@pytest.fixture
def site(tmp_path):
    with LiveSite(put_audit(tmp_path / "audits.duckdb", ROWS, protected={"sex": {"privileged": ["m"]}})) as live:
        yield live


@pytest.fixture
def page(site, browser):
    with window(browser, site.link()) as opened:
        yield opened


@contextmanager
def busy(site):
    """Runs wait for their turn meanwhile."""
    done = threading.Event()
    site.workspace.runner._queue.submit(done.wait)
    try:
        yield
    finally:
        done.set()


def name_it(page, name):
    page.get_by_label("Name of the audit").fill(name)
    expect(page.locator("form.defining")).not_to_have_attribute("aria-busy", "true")


@pytest.mark.parametrize("status", ["failed", "cancelled", "interrupted"])
def test_a_run_that_does_not_finish_keeps_its_message_and_its_own_form(page, site, status):
    with busy(site):
        for name in ("first", "second"):
            page.goto(site.url("/loans/similarity"))
            name_it(page, name)
            page.get_by_role("button", name="Run the audit").click()
            page.wait_for_url("**/run/*")
        first, second = site.workspace.jobs.values()
        page.goto(site.url(f"/-/run/{first.id}"))
        for job in (first, second):
            site.workspace.runner.stop(job, status)
    expect(page.locator("#failure")).to_contain_text(first.errors[0])
    page.wait_for_load_state("networkidle")
    expect(page.get_by_label("Name of the audit")).to_have_value("first")

    name_it(page, "again")
    expect(page.locator("#failure")).to_contain_text(first.errors[0])
    page.reload()
    expect(page.get_by_label("Name of the audit")).to_have_value("again")
    expect(page.locator("#failure")).to_contain_text(first.errors[0])
    fits_a_phone(page, "run-unfinished")


def test_an_audit_that_is_removed_under_an_open_form_is_said_to_be_and_the_work_is_kept(page, site):
    page.goto(site.url("/loans/similarity"))
    removal = site.workspace.start(Job("loans", "", Form(), "removal"), {"remove": "loans"})
    eventually(lambda: removal.status == "finished")
    name_it(page, "mine")
    expect(page.locator("#form-status")).to_contain_text("The audit “loans” has been removed")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as TOML").click()
    assert icx_sql.load_spec(download.value.path()).name == "mine"
    page.get_by_role("button", name="Run the audit").click()
    assert 'name = "mine"' in page.get_by_label("Your definition").input_value()
    fits_a_phone(page, "audit-removed")


def test_a_new_code_is_settled_and_a_replacement_confirmed_as_the_form_redraws(page, site):
    lines = [ROWS[0].keys(), *((row | {"y": 2} if row["id"] < 4 else row).values() for row in ROWS)]
    content = "\n".join(",".join(map(str, line)) for line in lines).encode()
    page.goto(site.url("/-/new?like=loans"))
    page.set_input_files("#file", {"name": "q2.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator("#to-do")).to_contain_text("“2” is new")
    page.get_by_text("Departments, branches").click()
    fits_a_phone(page, "new-code")
    page.get_by_role("group", name="Confirm as negative").get_by_role("checkbox").check()
    expect(page.locator("#to-do li")).to_have_count(0)
    page.get_by_label("it can take their place").select_option(label="Replace loans, and keep its reviews")
    expect(page.locator("#keeping")).to_contain_text("give way to those of q2.csv")
    expect(page.locator("#naming")).to_be_hidden()
    fits_a_phone(page, "replacing")
    page.get_by_role("button", name="Run the audit, and replace loans").click()
    page.wait_for_url("**/loans", timeout=60_000)

    page.goto(site.url("/loans/history"))
    page.set_viewport_size({"width": 390, "height": 800})
    figure = page.locator(".chart svg a").bounding_box()
    assert 0 < figure["x"] < figure["x"] + figure["width"] <= 390
