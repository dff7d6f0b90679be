"""The site in Chromium, from end to end."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from site_helpers import LiveSite, chromium, fits_a_phone, serving, window

import icx_sql
from icx_sql.demo import demo_files


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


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

        page.get_by_label("Reference group for sex").select_option("=male")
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

        page.get_by_label("Flag a consistency below").fill("0.3")
        expect(page.locator("[data-metric=licc]")).to_have_text(str((audit.scores.to_pandas().consistency < 0.3).sum()))
        assert "delta=0.3" in page.url
        fits_a_phone(page, "overview")

        page.get_by_role("link", name="unexpected refusals").click()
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


def test_the_demo_ends_in_the_site_and_forty_attributes_fit(tmp_path, browser):
    wide = pd.DataFrame({f"a_rather_long_attribute_{n}": [row * n % 17 for row in range(60)] for n in range(1, 41)})
    spec = {"name": "wide", "outcome": {"column": "y", "positive": 1}}
    icx_sql.audit(wide.assign(y=[0, 1, 1] * 20), spec, db=tmp_path / "audits.duckdb")
    with serving("demo", cwd=tmp_path) as link, window(browser, link) as page:
        expect(page.locator(".lead")).to_contain_text("of 1,000 people")
        site = page.url.removesuffix("german")
        for path in ("german/individual/2", "wide", "wide/individuals", "wide/individual/1", "wide/similarity"):
            assert page.goto(site + path).ok
            fits_a_phone(page, path.replace("/", "-"))


def test_fixout_and_the_choice_of_a_sheet(tmp_path, browser):
    db = tmp_path / "audits.duckdb"
    icx_sql.run_fixout(*demo_files("compas"), "lr", db=db, explained_rows=20, top_k=6, min_sensitive=1)
    with pd.ExcelWriter(tmp_path / "loans.xlsx") as book:
        for year in (2023, 2024):
            pd.DataFrame({"year": [year] * 3, "decision": "yes"}).to_excel(book, sheet_name=f"of {year}", index=False)
    with LiveSite(db) as live, window(browser, live.link()) as page:
        page.get_by_role("link", name="FixOut", exact=True).click()
        expect(page.locator(".contributions")).to_contain_text("race sensitive")
        fits_a_phone(page, "fixout")
        page.get_by_role("link", name="All dropped").click()
        expect(page.get_by_role("heading", name="Overview")).to_be_visible()

        page.get_by_role("link", name="Bring data").click()
        page.set_input_files("#file", tmp_path / "loans.xlsx")
        page.get_by_role("button", name="Upload and preview").click()
        page.get_by_label("Sheet").select_option("of 2024")
        page.get_by_role("button", name="Read it again").click()
        expect(page.locator("tbody td").first).to_have_text("2024")
        fits_a_phone(page, "sheet")


def test_findings_and_accepting_a_reason(tmp_path, browser):
    db = tmp_path / "audits.duckdb"
    audit = icx_sql.audit(*demo_files("compas"), db=db, situation=True)
    icx_sql.audit(*demo_files("compas"), db=db, name="wider", k=9)
    (tmp_path / "report.html").write_text(audit.report(2), encoding="utf-8")
    flagged = {row["id"] for row in audit.flagged.to_dicts() if row["radius"] > 0.3}
    person = next(row["id"] for row in audit.situation.to_dicts() if row["id"] in flagged)
    with LiveSite(db) as live, window(browser, live.link()) as page:
        site = f"{page.url}/compas/"
        for path in ("groups", "situation", "sensitivity", "compare/wider", f"individual/{person}"):
            assert page.goto(site + path).ok
            fits_a_phone(page, path.split("/")[0] + "-compas")
        first = page.locator("#reasons tbody th").first.inner_text()
        page.locator("#reasons").get_by_role("link", name="Accept").first.click()
        expect(page.locator("#reasons tbody tr").first).to_contain_text(first)
        expect(page.locator("#reasons tbody tr").first).to_contain_text("accepted")
        expect(page.locator("#reasons tr.flagged").first).not_to_contain_text(first)
        page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
        fits_a_phone(page, "report")
