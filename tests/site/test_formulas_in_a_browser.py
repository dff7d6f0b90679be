"""A formula is typed, corrected, ticked and run, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect
from site_helpers import LiveSite, chromium, fits_a_phone, window

import icx_sql

EXAMPLES = Path(__file__).parents[2] / "examples"
SPEC = {
    "name": "loans",
    "outcome": {"column": "decision", "positive": "approved"},
    "attributes": {"purpose": "nominal"},
}


def test_a_formula_from_typing_to_a_case(tmp_path):
    icx_sql.audit(EXAMPLES / "loans.csv", SPEC, db=tmp_path / "audits.duckdb")
    with LiveSite(tmp_path / "audits.duckdb") as site, chromium() as browser, window(browser, site.link()) as page:
        page.goto(site.url("/loans/similarity"))
        page.get_by_text("Work out new columns").click()
        formulas = page.get_by_label("Formulas, one on each line")
        formulas.fill("monthly = incom / 12")
        expect(page.locator("#about-derived")).to_contain_text("Did you mean 'income'?", timeout=60_000)
        fits_a_phone(page, "formula-mistake")
        formulas.fill("a_month = income / 12")
        page.get_by_role("group", name="a_month").get_by_role("checkbox").first.check()
        expect(page.get_by_role("group", name="monthly")).to_have_count(0)
        page.get_by_role("button", name="Run the audit").click()
        page.wait_for_url("**/loans_2", timeout=120_000)
        page.goto(site.url("/loans_2/individual/1"))
        expect(page.get_by_role("rowheader", name="a_month").first).to_be_visible()
        fits_a_phone(page, "formula-case")
