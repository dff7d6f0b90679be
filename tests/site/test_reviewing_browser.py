"""Lists, cases and reviews in Chromium, on people with UUIDs and forty long-named attributes."""

import random
import re
import uuid
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from reviewing import run
from site_helpers import LiveSite, fits_a_phone, window

from datasette_icx_sql.pages import individual
from icx_sql.reviews.log import Reviews

DEGREES = ["school", "college", "master"]
MANY = [f"a_rather_long_attribute_name_{number}" for number in range(38)]


def applicants():
    draw, rows = random.Random(2), []
    for _ in range(140):
        income, sex, status = draw.randint(1, 99), draw.choice("mf"), draw.choice(["married", "single"])
        own = {"id": str(uuid.UUID(int=draw.getrandbits(128))), "income": income, "degree": draw.choice(DEGREES)}
        groups = {"marital_status": status, "sex": sex, "y": int(income + draw.gauss(0, 15) - 70 * (sex == "f") > 15)}
        rows.append(own | {name: draw.randint(0, 2) for name in MANY} | groups)
    return rows


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    db = tmp_path_factory.mktemp("reviewing") / "audits.duckdb"
    attributes = {"income": "numeric", "degree": {"type": "ordinal", "order": DEGREES}}
    attributes |= {name: {"type": "numeric", "weight": 0.01} for name in MANY}
    protected = {"marital_status": {"privileged": ["married"]}, "sex": {"privileged": ["m"]}}
    result = run(db, applicants(), k=5, attributes=attributes, protected=protected, situation=True, scorecard=False)
    with LiveSite(db, ["Ana", "Björn"]) as live:
        live.flagged = [row["id"] for row in result.flagged.to_dicts()]
        live.tests = result.situation.to_dicts()
        yield live


@pytest.fixture
def page(site, browser):
    with window(browser, site.link()) as opened:
        yield opened


@pytest.fixture
def case(site):
    """A flagged person whom no other test reviews."""
    return site.flagged.pop()


def write(page, site, case, note):
    page.goto(site.url(f"/loans/individual/{case}"))
    page.get_by_label("Unjustified").check()
    page.get_by_label("Note").fill(note)


def saved(site, case):
    return [(review.author, review.note) for review in reversed(Reviews(site.db).of("loans")) if review.id == case]


def is_accessible(page):
    # A table's later rows are like its first, and slow to check.
    found = Axe().run(page, context={"exclude": [[".scroll tbody tr:nth-child(n+5)"]]}).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []


def test_a_half_typed_review_is_saved_after_a_restart(site, page, case):
    write(page, site, case, "Half a thought")
    site.restart()
    page.get_by_role("button", name="Save review").click()
    expect(page.locator(".review")).to_contain_text("Half a thought")
    assert saved(site, case) == [("Ana", "Half a thought")]
    expect(page.get_by_label("Note")).to_have_value("")


def test_a_review_that_found_no_server_is_there_after_signing_in_again(site, page, case):
    write(page, site, case, "Into the void")
    site.stop()
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Save review").click()
    page.wait_for_function("location.protocol !== 'http:'")
    site.start()
    page.goto(site.link())
    page.goto(site.url(f"/loans/individual?id={case}"))
    expect(page.get_by_label("Note")).to_have_value("Into the void")
    expect(page.get_by_label("Unjustified")).to_be_checked()
    page.get_by_role("button", name="Discard it").click()
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("")


def test_signing_out_elsewhere_loses_no_text(site, page, case):
    write(page, site, case, "Two\nlines")
    with closing(page.context.new_page()) as other_tab:
        other_tab.goto(site.url())
        other_tab.get_by_role("button", name="Sign out").press("Enter")
        expect(other_tab.locator(".actor")).to_have_text("Not signed in")
        page.get_by_role("button", name="Save review").click()
        expect(page.locator("main")).to_contain_text("Two lines")
        fits_a_phone(page, "unsent")
        assert is_accessible(page) and saved(site, case) == []
        other_tab.goto(site.link())
    page.get_by_role("button", name="Send again").click()
    expect(page.locator(".review")).to_contain_text("Ana")
    assert saved(site, case) == [("Ana", "Two\r\nlines")]
    expect(page.get_by_label("Note")).to_have_value("")


def test_signing_out_leaves_no_draft_or_page_in_the_browser(site, page, case):
    write(page, site, case, "For my eyes")
    address = page.url
    fits_a_phone(page, "draft")
    page.get_by_role("button", name="Sign out and delete 1 draft").click()
    expect(page.locator("h1")).to_have_text("Sign in")
    assert page.evaluate("localStorage.length") == 0
    page.go_back()
    expect(page).to_have_url(address)
    expect(page.locator("h1")).to_have_text("Sign in")
    fits_a_phone(page, "sign-in")
    assert is_accessible(page)
    page.goto(site.link())
    expect(page).to_have_url(address)
    expect(page.get_by_label("Note")).to_have_value("")


def test_a_note_outlasts_accepting_a_reason_and_leaving_the_page(site, page, case):
    write(page, site, case, "Mine")
    page.get_by_text("Argumentation strengths").click()
    first = page.locator("#reasons tbody th").first.inner_text()
    page.locator("#reasons").get_by_role("link", name="Accept").first.click()
    for text in (first, "accepted"):
        expect(page.locator("#reasons tbody tr").first).to_contain_text(text)
    expect(page.locator("#reasons .tag")).to_have_count(1)
    expect(page.get_by_label("Note")).to_have_value("Mine")
    accepted = page.url
    page.locator(".comparison thead a").first.click()
    expect(page.get_by_label("Note")).to_have_value("")
    # The draft is its author's alone.
    for user, note in (("Björn", ""), ("Ana", "Mine")):
        page.goto(site.link(user))
        page.goto(accepted)
        expect(page.get_by_label("Note")).to_have_value(note)
    page.get_by_role("button", name="Save review").click()
    expect(page.locator(".review")).to_contain_text(re.compile(r"Mine\s+Accepted as fair reasons: \w+\."))
    expect(page.get_by_label("Note")).to_have_value("")


def test_a_note_outlasts_accepting_a_reason_without_scripts(site, browser, case):
    with window(browser, site.link(), java_script_enabled=False) as page:
        write(page, site, case, "Mine")
        page.locator("#reasons summary").click()
        page.locator("#reasons button").first.click()
        expect(page.locator("#reasons .tag")).to_have_text("accepted")
        expect(page.get_by_label("Note")).to_have_value("Mine")
        assert saved(site, case) == []


def test_a_double_click_saves_once_and_a_colleague_is_warned(site, browser, page, case):
    with window(browser, site.link("Björn")) as colleague:
        write(colleague, site, case, "Second")
        write(page, site, case, "First")
        # Whether a second click sends the form again depends on its timing, so the form is also sent by hand.
        page.evaluate("""async () => {
            const form = document.getElementById("review-form");
            await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
        }""")
        page.get_by_role("button", name="Save review").dblclick()
        expect(page.locator(".review")).to_have_count(1)
        colleague.get_by_role("button", name="Save review").click()
        expect(colleague.get_by_role("alert")).to_contain_text("Ana reviewed this case")
        expect(colleague.locator(".review")).to_be_in_viewport()
        fits_a_phone(colleague, "overtaken")
        colleague.get_by_role("button", name="Save review").click()
        expect(colleague.locator(".review")).to_have_count(2)
    assert saved(site, case) == [("Ana", "First"), ("Björn", "Second")]


def test_the_queue_by_keyboard_in_a_sorted_list_with_a_tried_delta(site, page):
    page.goto(site.url("/loans/flagged?delta=0.7"))
    page.get_by_label("Column to filter by").select_option("degree")
    expect(page.get_by_label("Value", exact=True).locator("option")).to_have_text(DEGREES)
    page.get_by_label("Value", exact=True).select_option("college")
    page.get_by_label("Comparison").select_option("min")
    page.get_by_role("button", name="Apply").press("Enter")
    expect(page.get_by_label("Value", exact=True).first).to_have_value("college")
    page.get_by_role("link", name="degree", exact=True).press("Enter")
    page.wait_for_url("**sort=degree**")
    listed, address = page.locator("tbody th").all_inner_texts(), page.url
    data = page.request.get(f"{address}&_format=json").json()
    degrees = [row["degree"] for row in data["rows"]]
    assert degrees == sorted(degrees, key=DEGREES.index) and set(degrees) == {"college", "master"}

    page.locator("tbody a").first.press("Enter")
    expect(page.locator(".queue")).to_contain_text(f"1 of {data['total']} flagged")
    page.get_by_role("link", name="Next flagged").press("Enter")
    expect(page.locator("h1")).to_contain_text(listed[1])
    page.get_by_role("link", name="Go to the review form").press("Enter")
    for key in ("Tab", "Space", "Tab", "x", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".queue")).to_contain_text(f"3 of {data['total']} flagged")
    expect(page.locator("h1")).to_be_in_viewport()
    assert saved(site, listed[1])[-1] == ("Ana", "x")
    site.flagged = [other for other in site.flagged if other != listed[1]]
    page.get_by_role("link", name="Back to the list").press("Enter")
    expect(page.locator("tbody th")).to_have_text(listed)


def test_every_column_of_a_list_can_be_reached_on_a_phone(site, page):
    page.goto(site.url("/loans/flagged"))
    assert is_accessible(page)
    fits_a_phone(page, "uuids")
    page.set_viewport_size({"width": 390, "height": 800})
    covered = page.evaluate("""() => [...document.querySelector("tbody tr").children].slice(1).filter((cell) => {
        cell.scrollIntoView({ block: "center", inline: "end" });
        const { left, right, top, bottom } = cell.getBoundingClientRect();
        return !cell.contains(document.elementFromPoint(Math.max((left + right) / 2, right - 40), (top + bottom) / 2));
    }).length""")
    assert covered == 0
    expect(page.locator("tbody th").first).to_be_in_viewport()


def test_a_case_with_forty_attributes_keeps_its_bearings_on_a_phone(site, page, case):
    page.goto(site.url(f"/loans/individual/{case}"))
    assert is_accessible(page)
    fits_a_phone(page, "forty")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_role("link", name="Go to the review form")).to_be_in_viewport()
    table = page.locator(".comparison").first
    last = table.locator("tr", has_text=MANY[-1])
    last.locator("td").last.evaluate("cell => cell.scrollIntoView({ block: 'end', inline: 'end' })")
    expect(last.locator("th")).to_be_in_viewport()
    expect(table.locator("thead th").last).to_be_in_viewport()
    page.get_by_role("link", name="Go to the review form").click()
    expect(page.get_by_role("button", name="Save review")).to_be_in_viewport()


def test_a_significant_case_opens_on_its_own_test(site, page):
    tested_twice = {test["id"] for test in site.tests if test["attribute"] == "marital_status"}
    person = next(
        t["id"] for t in site.tests if t["attribute"] == "sex" and t["significant"] and t["id"] in tested_twice
    )
    page.goto(site.url("/loans/situation?attribute=sex"))
    page.get_by_role("link", name=person).first.click()
    expect(page.get_by_role("heading", name="Situation test: sex")).to_be_in_viewport()
    page.goto(site.url(f"/loans/individual/{person}?test=marital_status#situation"))
    expect(page.locator("#situation h2")).to_contain_text("marital_status")


def test_a_large_audit_finds_the_nearest_in_the_reference_group_on_request(site, page, monkeypatch):
    own = next(row["id"] for row in applicants() if (row["sex"], row["marital_status"]) == ("f", "single"))
    monkeypatch.setattr(individual, "MOST_ROWS_UNASKED", 100)
    page.goto(site.url(f"/loans/individual/{own}"))
    assert page.locator("#reference table").count() == 0
    fits_a_phone(page, "reference-unasked")
    page.get_by_role("link", name="Find their nearest in the reference group").click()
    page.wait_for_url("**reference=1*")
    fits_a_phone(page, "reference")
    assert page.locator("#reference table").count() == 2
