"""Defining and running an audit, in Chromium."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from payrolls import BONUS, FTE, IS_WOMAN, SALARY, payroll
from playwright.sync_api import expect
from site_helpers import LiveSite, fits_a_phone, window

import icx_sql

LOANS = Path(__file__).parents[2] / "examples/loans.csv"
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("defining") / "audits.duckdb") as live:
        yield live


@pytest.fixture
def page(site, browser):
    expect.set_options(timeout=PATIENCE_MS)
    with window(browser, site.link()) as opened:
        yield opened
    expect.set_options(timeout=None)


def upload(page, site, name, content):
    page.goto(site.url("/-/new"))
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Upload and preview").click()


def settled(page):
    expect(page.locator("form.defining")).not_to_have_attribute("aria-busy", "true")


def reference(page, column, group):
    return page.get_by_role("group", name=f"Reference group for {column}").locator(f'[value="{group}"]')


def looks_right(page, title):
    """It fits a phone, and an accessibility checker finds nothing serious, such as a field with no label."""
    fits_a_phone(page, title)
    found = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []


def test_a_payroll_with_codes_for_sex(page, site):
    table = payroll(SALARY * FTE, sex=1 + IS_WOMAN, fte=FTE, bonus=BONUS)
    upload(page, site, "payroll.csv", table.to_csv(index=False).encode())
    page.get_by_label("The decision is in").select_option("salary")
    page.get_by_role("checkbox", name="sex").check()
    settled(page)
    page.get_by_role("button", name="Continue").click()
    pay = page.locator("#pay")
    expect(pay).to_contain_text("Which values of 'sex' are women")
    pay.get_by_label("Sex is in").select_option("sex")
    pay.get_by_role("group", name="Women have").locator('[value="2"]').check()
    expect(page.locator("#about-pay_men")).to_contain_text("This is missing")
    expect(pay).not_to_contain_text("Which values")
    settled(page)
    looks_right(page, "define-pay")
    pay.get_by_role("group", name="Men have", exact=True).locator('[value="1"]').check()
    pay.get_by_label("Hours in a year at full time").fill("1820")
    page.locator("#outcome_better").select_option("lower")
    expect(pay).to_be_hidden()
    page.locator("#outcome_better").select_option("higher")
    expect(pay).to_be_visible()
    settled(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as TOML").click()
    spec = icx_sql.load_spec(download.value.path())
    assert spec.pay == icx_sql.Pay("sex", ["2"], ["1"], "job_family", ["bonus"], "fte", 1820)
    assert spec.derived[spec.outcome.column] == "salary / fte"


def test_the_loans_from_upload_to_a_redefinition(page, site):
    upload(page, site, "loans.csv", LOANS.read_bytes())
    page.get_by_label("The decision is in").select_option("decision")
    approvals = page.get_by_role("group", name="Positive values")
    for value in ("approved", "approved with conditions"):
        approvals.locator(f'[value="{value}"]').check()
    page.get_by_role("checkbox", name="sex").check()
    settled(page)
    looks_right(page, "define-choose")
    page.get_by_role("button", name="Continue").click()

    # The audit will choose the reference. A duplicate id is found where it is chosen, and the weight stays.
    income = page.get_by_role("group", name="income")
    expect(page.get_by_role("group", name="Reference group for sex").locator(":checked")).to_have_count(0)
    income.get_by_label("Weight").fill("4")
    page.get_by_label("People are identified by").select_option("product")
    expect(page.locator("#about-id")).to_contain_text("duplicate values")
    page.get_by_label("People are identified by").select_option("applicant_id")
    income.get_by_label("Type").select_option("binned")
    income.get_by_label("Band edges").fill("25.000, 40.000")
    expect(income.locator(".counts li")).to_contain_text(["< 25 (0)", "25 to < 40 (0)", "≥ 40 (395)"])
    expect(income).to_contain_text("Everyone is in the band ≥ 40")
    expect(income.get_by_label("Band edges")).to_be_focused()

    # Several mistakes are all shown, each with a link to its field, even one that is folded away.
    page.get_by_text("Neighbours and flags").click()
    page.get_by_label("Neighbours (k)").fill("5000")
    page.get_by_label("Flag below (delta)").fill("high")
    page.get_by_role("button", name="Run the audit").click()
    expect(page.locator("#mistakes li")).to_contain_text(["is not a number", "from 1 to 2,000"])
    looks_right(page, "define-mistakes")
    page.locator("#mistakes").get_by_role("link", name="Neighbours (k)").press("Enter")
    expect(page.get_by_label("Neighbours (k)")).to_be_focused()
    page.get_by_label("Neighbours (k)").fill("7")
    page.get_by_label("Flag below (delta)").fill("0.5")
    income.get_by_label("Type").select_option("numeric")
    page.get_by_text("Tests of the groups").click()
    page.get_by_label("Gaps and verdicts").select_option("off")
    reference(page, "sex", "male").check()
    education = page.get_by_role("group", name="education")
    education.get_by_label("Type").select_option("ordinal")
    education.get_by_label("Levels, lowest first").fill("bachelor\nschool\nmaster")
    settled(page)
    education.get_by_role("button", name="Move school up").press("Enter")
    settled(page)
    page.get_by_role("button", name="Run the audit").dblclick()
    expect(page).to_have_url(site.url("/loans"))
    spec = icx_sql.open_audit(site.db, "loans").spec
    assert (spec.k, spec.protected["sex"].privileged, spec.attributes["income"].weight) == (7, ["male"], 4)
    assert spec.attributes["education"].order == ["school", "bachelor", "master"]
    assert [job.status for job in site.workspace.jobs.values()] == ["finished"]

    # A redefinition can change any key. The truth's values are picked from a list, and a reload loses nothing.
    page.goto(site.url("/loans/similarity"))
    page.get_by_text("What really happened, for error rates").click()
    page.get_by_label("What really happened is in").select_option("product")
    page.locator("#truth_positive").get_by_role("checkbox", name="card").check()
    page.locator("#protected").get_by_role("checkbox", name="age").check()
    page.get_by_role("group", name="Groups of age").get_by_text("Bands, merged groups").click()
    page.get_by_role("group", name="Groups of age").get_by_label("Cut it into bands at").fill("40")
    reference(page, "age", "≥ 40").check()
    settled(page)
    page.reload()
    expect(reference(page, "age", "≥ 40")).to_be_checked()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as TOML").click()
    again = icx_sql.load_spec(download.value.path())
    assert (again.truth.positives, again.protected["age"]) == (["card"], icx_sql.Protected(["≥ 40"], [40]))

    # A formula is corrected, and its column can then be ticked.
    page.get_by_text("Work out new columns").click()
    page.get_by_label("Formulas").fill("monthly = incom / 12")
    expect(page.locator("#about-derived")).to_contain_text("Did you mean 'income'?")
    fits_a_phone(page, "formula-mistake")
    page.get_by_label("Formulas").fill("a_month = income / 12")
    page.get_by_role("group", name="a_month").get_by_role("checkbox").first.check()
    expect(page.get_by_role("group", name="monthly")).to_have_count(0)
    page.get_by_role("button", name="Run the audit").click()
    page.wait_for_url("**/loans_2", timeout=PATIENCE_MS)
    page.goto(site.url("/loans_2/individual/1"))
    expect(page.get_by_role("rowheader", name="a_month").first).to_be_visible()
    fits_a_phone(page, "formula-case")

    for path in ("/-/runs", "/loans/history", "/loans/remove"):
        assert page.goto(site.url(path)).ok
        looks_right(page, f"define-{path.rpartition('/')[2]}")


def test_an_amount_with_forty_long_attributes_and_a_doubtful_decimal_mark(page, site):
    names = [f"a_rather_long_name_for_the_attribute_that_has_number_{n}" for n in range(1, 41)]
    rows = [[*(row * n % 7 for n in range(1, 41)), "mf"[row % 2], f"{11 + row % 17}.{505 + row}"] for row in range(70)]
    table = "\n".join("\t".join(map(str, row)) for row in [[*names, "sex", "salary"], *rows])
    upload(page, site, "pay.tsv", table.encode())
    page.get_by_label("The decision is in").select_option("salary")
    page.get_by_label("What counts as a positive outcome").select_option("amount")
    page.get_by_label("Better for the person").select_option("higher")
    page.get_by_label("Flag a difference of more than").fill("10%")
    page.get_by_role("checkbox", name="sex").check()
    page.get_by_role("button", name="Continue").click()

    expect(page.locator("#about-decimal")).to_contain_text("Which is the decimal mark?")
    expect(page.locator("form.defining")).not_to_contain_text("--decimal")
    fits_a_phone(page, "define-amount")
    reference(page, "sex", "m").check()
    page.get_by_role("button", name="Download as TOML").click()
    expect(page.locator("#mistakes li")).to_contain_text(["Which is the decimal mark?"])
    page.get_by_label("Decimal mark").select_option(",")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as TOML").click()
    spec = icx_sql.load_spec(download.value.path())
    assert (spec.reading.decimal, spec.outcome) == (",", icx_sql.Outcome("salary", better="higher", tolerance="10%"))
