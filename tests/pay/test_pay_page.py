"""The site's Pay page. Its plans are made in SQLite, and must be those of the command."""

import csv
import io
import shutil

import pandas as pd
import pytest
from helpers import TESTS, shared_audit
from site_helpers import LiveSite, Visitor, fits_a_phone, window

import icx_sql

STAFF = TESTS.parent / "examples/staff.csv", TESTS.parent / "examples/staff.toml"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with LiveSite(shutil.copy(shared_audit(*STAFF), tmp_path_factory.mktemp("pay") / "audits.duckdb")) as live:
        yield live


@pytest.fixture(scope="module")
def officer(site):
    return Visitor(site.datasette, "officer")


@pytest.mark.parametrize("terms", [{}, {"budget": "150,000", "cap": "8%"}, {"blind": "1", "budget": "200000"}])
def test_the_download_is_the_commands_plan(officer, terms):
    expected = icx_sql.open_audit(shared_audit(*STAFF)).raises(**terms)
    rows = list(csv.DictReader(io.StringIO(officer.get("/-/icx/pay/raises.csv", **terms).text.lstrip("\ufeff"))))
    assert [row["id"] for row in rows] == [row["id"] for row in expected] != []
    assert [float(row["cost"]) for row in rows] == pytest.approx([row["cost"] for row in expected], abs=0.011)
    assert officer.json("/-/icx/pay/pay", **terms)["plan"]["cost"] == pytest.approx(expected.cost)


def test_each_page_gives_one_cost(officer):
    cost = f"costs {icx_sql.open_audit(shared_audit(*STAFF)).raise_plan.to_pandas().cost.sum():,.0f}"
    for page in ("", "/gaps", "/pay", "/report.html"):
        assert cost in officer.get(f"/-/icx/pay{page}").text, page


def test_a_bad_budget_keeps_the_form_and_gives_no_file(officer):
    page = officer.get("/-/icx/pay/pay", budget="<b>lots").text
    assert "must be a sum of 0 or more" in page
    assert 'value="&lt;b&gt;lots"' in page
    assert officer.get("/-/icx/pay/raises.csv", budget="lots").status_code == 400


def test_a_stranger_gets_no_plan(site):
    stranger = Visitor(site.datasette)
    assert {stranger.get(f"/-/icx/pay/{page}").status_code for page in ("pay", "raises.csv", "pay/after")} == {403}


def test_a_pay_lead_sets_a_budget_and_audits_the_result(site, browser):
    with window(browser, site.link()) as page:
        page.goto(site.url("/pay"))
        fits_a_phone(page, "pay-overview")
        page.get_by_role("link", name="Closing the gap costs").click()
        page.get_by_label("Budget", exact=True).fill("100,000")
        page.get_by_role("button", name="Plan again").click()
        page.get_by_role("button", name="Audit the raised pay").click()
        assert "still fares worse" in page.get_by_role("status").inner_text()
        assert "The plan costs 100,000." in page.locator("#plan").inner_text()
        page.get_by_text("Who is raised").click()
        fits_a_phone(page, "pay")
        # A budget that has only been typed counts too.
        page.get_by_label("Budget", exact=True).fill("50000")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the plan").click()
        assert pd.read_csv(download.value.path()).cost.sum() == pytest.approx(50_000, abs=1)
