"""Work that must not go astray in Chromium: across a rerun, between colleagues, after a check, and on a phone."""

from contextlib import closing

import pytest
from playwright.sync_api import expect
from reviewing import people, put_audit
from site_helpers import LiveSite, fits_a_phone, window

import icx_sql

PEOPLE = people()


@pytest.fixture
def site(tmp_path):
    with LiveSite(put_audit(tmp_path / "audits.duckdb", PEOPLE), ["Ana", "Björn"]) as live:
        yield live


@pytest.fixture
def page(site, browser):
    with window(browser, site.link()) as opened:
        yield opened


def write(page, site, row, note):
    page.goto(site.url(f"/loans/individual/{row}"))
    page.get_by_label("Unjustified").check()
    page.get_by_label("Note").fill(note)


def rerun(site, rows):
    put_audit(site.db, rows)
    site.workspace.refresh()


def test_a_draft_follows_its_person_when_the_rows_shift(site, page):
    write(page, site, 50, "About the fiftieth")
    write(page, site, 1, "About the first")
    rerun(site, PEOPLE[1:])
    for row, note in ((50, ""), (1, ""), (49, "About the fiftieth")):
        page.goto(site.url(f"/loans/individual/{row}"))
        expect(page.locator("[name=icx_draft]")).to_have_count(1)
        expect(page.get_by_label("Note")).to_have_value(note)
    page.get_by_role("button", name="Save review").click()
    expect(page.locator(".review")).to_contain_text("About the fiftieth")
    page.goto(site.url("/loans/reviews"))
    expect(page.locator("#unsaved .note")).to_have_text(
        ["On individual 1, as numbered then, unjustified: About the first"]
    )


@pytest.mark.parametrize("row", [50, 60])
def test_a_form_that_was_open_during_a_rerun_is_saved_on_its_person(site, page, row):
    write(page, site, row, "Mine")
    rerun(site, PEOPLE[1:])
    page.get_by_role("button", name="Save review").click()
    expect(page.locator("h1")).to_contain_text(f"Individual {row - 1} ")
    expect(page.locator(".comparison tr", has_text="income").locator(".own")).to_have_text(
        str(PEOPLE[row - 1]["income"])
    )
    expect(page.locator(".review")).to_contain_text("Mine")


def test_a_review_of_someone_whom_a_rerun_has_lost_is_kept_and_says_so(site, page):
    write(page, site, 1, "Mine")
    rerun(site, PEOPLE[1:])
    page.get_by_role("button", name="Save review").click()
    expect(page.get_by_role("alert")).to_contain_text("saved, but it shows on no one's case")
    expect(page.locator("tbody tr")).to_contain_text("Mine")
    assert page.request.get(site.url("/loans/individual/1.json")).json()["reviews"] == []


def test_someone_who_starts_to_write_learns_that_a_colleague_has_come(site, page, browser):
    page.goto(site.url("/loans/individual/5"))
    with closing(page.context.new_page()) as other_tab:
        other_tab.goto(site.url("/loans/individual/6"))
    with window(browser, site.link("Björn")) as colleague:
        colleague.goto(site.url("/loans/individual/5"))
        expect(colleague.locator("main")).not_to_contain_text("has this case open")
    page.get_by_label("Note").focus()
    expect(page.locator("#review")).to_contain_text("Björn has this case open")
    fits_a_phone(page, "in-use")


@pytest.fixture(scope="module")
def commas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commas")
    rows = "".join(f"{n};0,{n}25;own;yes;{'approved' if n % 2 else 'denied'}\n" for n in range(1, 10))
    (folder / "loans.csv").write_text(f"id;payments_to_income;accommodation;public_bad_record;decision\n{rows}")
    attributes = {"payments_to_income": "numeric", "accommodation": "nominal", "public_bad_record": "nominal"}
    spec = {"name": "loans", "id": "id", "outcome": {"column": "decision", "positive": "approved"}}
    icx_sql.audit(folder / "loans.csv", spec | {"attributes": attributes}, db=folder / "a.duckdb", scorecard=False)
    with LiveSite(folder / "a.duckdb") as live:
        yield live


def own_value(page, name):
    return page.locator(".comparison tr", has_text=name).locator(".own")


@pytest.mark.parametrize("typed", ["0.325", "0,325"])
def test_a_check_takes_either_decimal_mark_and_is_there_after_visiting_a_neighbour(commas, browser, typed):
    with window(browser, commas.link()) as page:
        page.goto(commas.url("/loans/check"))
        expect(page.locator("#value_1_about")).to_contain_text("a point or a comma before any decimals")
        page.get_by_label("payments_to_income").fill(typed)
        page.get_by_role("button", name="Check this person").click()
        page.locator(".comparison thead a").first.click()
        expect(page.locator("h1")).to_contain_text("Individual 3 ")
        page.go_back()
        expect(own_value(page, "payments_to_income")).to_have_text("0.325")
        expect(page.get_by_role("textbox", name="payments_to_income")).to_have_value(typed)
        assert typed not in page.url
        fits_a_phone(page, "checked-person")
        page.goto(page.url + "0")
        expect(page.get_by_role("alert")).to_contain_text("no longer remembers")


def test_an_uploaded_row_opens_beside_its_neighbours(commas, browser, tmp_path):
    header = "id;payments_to_income;accommodation;public_bad_record"
    (tmp_path / "new.csv").write_text(f"{header}\nsame;0,125;own;yes\nsame;0,925;rent;yes\n")
    with window(browser, commas.link()) as page:
        page.goto(commas.url("/loans/check"))
        page.set_input_files("#file", tmp_path / "new.csv")
        page.get_by_role("button", name="Upload and check").click()
        page.locator("tbody th a").nth(1).click()
        expect(own_value(page, "accommodation")).to_have_text("rent")
        expect(page.locator(".comparison thead a")).to_have_text(list("98765"))
        fits_a_phone(page, "checked-row")
        assert page.request.get(page.url.replace("row=2", "row=3")).status == 404
        page.get_by_role("link", name="Back to the list").click()
        expect(page.locator("tbody th")).to_have_count(2)


def test_on_a_phone_the_person_stays_beside_their_last_neighbour_and_no_name_is_broken(commas, browser):
    with window(browser, commas.link(), width=390) as page:
        page.goto(commas.url("/loans/individual/3"))
        row = page.locator(".comparison tr", has_text="payments_to_income")
        row.evaluate("row => row.closest('.scroll').scrollTo(1e6, 0)")
        name, own, last = (cell.bounding_box() for cell in (row.locator("th"), *row.locator("td").all()[::5]))
        assert name["x"] + name["width"] == pytest.approx(own["x"], abs=1)
        assert own["x"] + own["width"] <= last["x"] < last["x"] + last["width"] <= 390
        lines = page.locator(".comparison tbody th[scope=row]").evaluate_all("""cells => cells.flatMap(cell =>
            [...cell.childNodes].filter(node => node.data?.trim()).map(node => {
                const range = new Range();
                range.selectNode(node);
                return range.getClientRects().length;
            }))""")
        assert set(lines) == {1}
