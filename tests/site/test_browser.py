"""The command that serves the site, from end to end."""

import re

import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect
from site_helpers import LiveSite, fits_a_phone, serving, window

import icx_sql
from icx_sql.demo import demo_files


def test_from_upload_to_a_review_that_survives_a_restart(tmp_path, browser):
    loans = pd.read_csv(demo_files("german")[0])[
        ["id", "amount", "duration_months", "housing", "purpose", "sex", "risk"]
    ]
    loans.to_csv(tmp_path / "loans.csv", index=False)
    db = tmp_path / "audits.duckdb"
    with serving("serve", db, "--create", "--user", "officer") as link, window(browser, link) as page:
        page.get_by_role("link", name="Start a new audit").click()
        page.set_input_files("#file", tmp_path / "loans.csv")
        fits_a_phone(page, "new")
        page.get_by_role("button", name="Upload and preview").click()
        page.get_by_label("The decision is in").select_option("risk")
        page.get_by_role("checkbox", name="good").check()
        page.get_by_role("checkbox", name="sex").check()
        fits_a_phone(page, "choose")
        page.get_by_role("button", name="Continue").click()

        page.get_by_role("group", name="Reference group for sex").locator('[value="male"]').check()
        housing = page.get_by_role("group", name="housing", exact=True)
        housing.get_by_label("Type").select_option("ordinal")
        levels = sorted(loans["housing"].unique())
        housing.get_by_role("button", name=f"Move {levels[2]} up").press("Enter")
        fits_a_phone(page, "similarity")
        page.get_by_role("button", name="Run the audit").click()
        expect(page.get_by_role("heading", name="Overview")).to_be_visible(timeout=60_000)
        audit = icx_sql.open_audit(db)
        assert audit.spec.attributes["housing"].order == [levels[0], levels[2], levels[1]]
        assert list(audit.spec.attributes) == ["amount", "duration_months", "housing", "purpose"]

        page.locator("#metrics summary").click()
        page.get_by_label("Flag a consistency below").fill("0.3")
        expect(page.locator("[data-metric=licc]")).to_have_text(str((audit.scores.to_pandas().consistency < 0.3).sum()))
        assert "delta=0.3" in page.url
        fits_a_phone(page, "overview")

        page.get_by_role("link", name=re.compile(r"^\d+ worse off$")).click()
        fits_a_phone(page, "flagged")
        page.locator("tbody a").first.click()
        expect(page.locator(".lead")).to_contain_text("Negative outcome, “bad”, while")
        neighbour = page.locator(".comparison thead a").first
        name = neighbour.inner_text()
        neighbour.click()
        expect(page.locator("h1")).to_contain_text(f"Individual {name}")
        page.get_by_label("Unjustified").check()
        page.get_by_label("Note").fill("Ask the branch <b>why</b>.")
        page.get_by_role("button", name="Save review").click()
        expect(page.locator(".review")).to_contain_text("officer")
        fits_a_phone(page, "individual")

    (tmp_path / "audits.snapshot.sqlite").unlink()
    with LiveSite(db) as live, window(browser, live.link()) as page:
        page.get_by_role("link", name="loans").click()
        page.get_by_role("link", name="Reviews").click()
        for text in (name, "unjustified", "Ask the branch <b>why</b>.", "officer"):
            expect(page.locator("tbody tr")).to_contain_text(text)
        expect(page.locator("tbody tr")).not_to_contain_text("changed")


@pytest.mark.slow
def test_the_demo_ends_in_the_site(tmp_path):
    with serving("demo", cwd=tmp_path) as link:
        overview = httpx.get(link, follow_redirects=True, trust_env=False, timeout=60)
    assert (overview.url.path, "of 1,000 people" in re.sub("<.*?>", "", overview.text)) == ("/-/icx/german", True)
