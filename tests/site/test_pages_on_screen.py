"""The pages in Chromium: on a phone, by keyboard, under an accessibility checker, and on paper."""

import io
import re

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from lending import FIRST, SECOND, applicants, database
from playwright.sync_api import expect
from pypdf import PdfReader
from site_helpers import LiveSite, fits_a_phone, window

import icx_sql

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
# The width of A4 inside the report's margins.
PAPER = {"width": 680, "height": 990}
PERSON = (
    applicants().query("purpose == 'home' and decision == 'denied' and race == 'Black'").nlargest(1, "income").id.item()
)


@pytest.fixture(scope="module")
def browser_on_site(browser, tmp_path_factory):
    db = database(tmp_path_factory.mktemp("on_screen"))
    columns = {f"a_rather_long_attribute_name_{n}": [row * n % 17 for row in range(30)] for n in range(1, 41)}
    spec = {"name": "wide", "scorecard": False, "outcome": {"column": "y", "positive": 1}}
    icx_sql.audit(pd.DataFrame(columns).assign(y=[0, 1, 1] * 10), spec, db=db)
    with LiveSite(db) as site, window(browser, site.link(), base_url=site.url()) as page:
        yield page


@pytest.fixture
def page(browser_on_site):
    browser_on_site.set_viewport_size(DESKTOP)
    yield browser_on_site
    browser_on_site.unroute_all()
    browser_on_site.emulate_media(media="null")


def visit(page, path, size=DESKTOP):
    page.set_viewport_size(size)
    if path.endswith("report.html"):
        # It is a download, so it is opened as a saved file would be.
        report = page.request.get(f"/-/icx/{path}").text()
        page.goto("about:blank")
        page.set_content(report)
    else:
        assert page.goto(f"/-/icx/{path}").ok, path


def is_uncovered(element):
    """Whether its middle is on the screen, with nothing over it."""
    return element.evaluate("""element => {
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }""")


# Each of these begins its answer in the upper half of the first screen.
FINDINGS = ["", "gaps", "groups", "comparators", "situation", "sensitivity", f"compare/{SECOND}"]
AUDIT_PAGES = [*FINDINGS, "matches", "flagged", "reviews", f"individual/{PERSON}", f"tied/{PERSON}"]
AUDIT_PAGES += ["check", "history", "similarity", "remove", "report.html"]
EVERY_PAGE = ["", "-/new", "-/runs", "-/data/german", "loans/fixout", "pay/groups", f"pay/individual/{PERSON}"]
EVERY_PAGE += [f"{FIRST}/{name}" for name in AUDIT_PAGES]
# Each node costs the checker time, and later rows and cases repeat the markup of the first.
TRIM = "document.querySelectorAll('tbody tr:nth-child(n+5), .case ~ .case, .leading-pair ~ .leading-pair')"


@pytest.mark.parametrize("path", EVERY_PAGE)
def test_a_page_fits_a_phone_and_has_no_serious_barrier(page, path):
    visit(page, path, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    if path.removeprefix(f"{FIRST}/") in FINDINGS and path:
        assert page.locator(".answer").first.bounding_box()["y"] < PHONE["height"] / 2
    page.evaluate(f"{TRIM}.forEach(node => node.remove())")
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    violations = Axe().run(page).response["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"]) for found in serious] == []


@pytest.mark.parametrize("path", [f"{FIRST}/situation?all=1", f"{FIRST}/flagged", "wide/individual/1"])
def test_headings_and_row_names_stay_in_sight_and_cover_no_column(page, path):
    visit(page, path, PHONE)
    frame = page.locator(".scroll:has(.wide, .comparison)").first
    frame.evaluate("frame => { frame.scrollIntoView(); frame.scrollTo(1e6, frame.scrollHeight / 4); }")
    assert frame.evaluate("frame => frame.scrollLeft > 0 && frame.scrollTop > 0")
    assert is_uncovered(frame.locator("thead th").last)
    names = frame.locator("tbody th[scope=row]")
    assert names.first.bounding_box()["width"] < frame.bounding_box()["width"] / 2
    assert names.first.bounding_box()["x"] == pytest.approx(frame.bounding_box()["x"], abs=1)


@pytest.mark.parametrize("path", ["wide", "wide/individuals", "wide/individual/1", "wide/similarity"])
def test_forty_attributes_fit(page, path):
    visit(page, path)
    fits_a_phone(page, path.replace("/", "-"))


def test_a_repair_opens_from_the_list_and_leads_to_its_audits(page):
    visit(page, "")
    page.get_by_role("link", name="FixOut", exact=True).click()
    expect(page.locator(".contributions")).to_contain_text("sex sensitive")
    page.get_by_role("link", name="All dropped").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


def test_a_workbooks_sheet_is_chosen_after_the_upload(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "loans.xlsx") as book:
        for year in (2023, 2024):
            pd.DataFrame({"year": [year] * 3, "decision": "yes"}).to_excel(book, sheet_name=f"of {year}", index=False)
    visit(page, "-/new")
    page.set_input_files("#file", tmp_path / "loans.xlsx")
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Sheet").select_option("of 2024")
    page.get_by_role("button", name="Read it again").click()
    expect(page.locator("tbody td").first).to_have_text("2024")
    fits_a_phone(page, "sheet")


def test_two_audits_with_long_names_are_both_in_sight(page):
    visit(page, f"{FIRST}/compare/{SECOND}")
    frames = page.locator(".scroll")
    assert frames.count() >= 4
    assert frames.evaluate_all("frames => frames.every(frame => frame.scrollWidth <= frame.clientWidth)")


def test_a_tried_delta_is_kept_and_said(page):
    visit(page, FIRST)
    page.locator("#metrics summary").click()
    page.get_by_label("Flag a consistency below").fill("0.7")
    expect(page.locator(".trying")).to_contain_text("trying a delta of 0.7")
    flagged = page.locator("[data-metric=licc]").inner_text()
    tabs = page.get_by_role("navigation", name="This audit", exact=True)
    tabs.get_by_role("link", name="Groups").click()
    expect(page.locator(".trying")).to_contain_text("This page does not use it")
    tabs.get_by_role("link", name="Flagged").click()
    expect(page.locator("main")).to_contain_text(f"{flagged} people")
    page.get_by_role("link", name="Stop trying it").click()
    expect(page.locator(".trying")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text(f"{flagged} people")


def test_the_overview_says_when_its_figures_are_stale(page):
    visit(page, FIRST)
    page.locator("#metrics summary").click()
    problem, penalty = page.get_by_role("alert"), page.get_by_label("Penalty for each")
    penalty.fill("3")
    expect(problem).to_have_text(re.compile("must be a number from -1 to 0.* still for delta 0.5 and penalty -1"))
    page.route("**/*penalty*", lambda route: route.abort())
    penalty.fill("0")
    expect(problem).to_contain_text("could not be reached")
    page.unroute_all()
    penalty.press("Enter")
    expect(problem).to_be_hidden()
    expect(page.locator("[data-metric=bcc_penalty]")).to_have_text(page.locator("[data-metric=bcc]").inner_text())


def test_a_keyboard_filters_the_gaps_and_reaches_their_people(page):
    def tab_to(element):
        for _ in range(60):
            page.keyboard.press("Tab")
            if element.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"{element} is out of the keyboard's reach")

    visit(page, f"{FIRST}/gaps", PHONE)
    tab_to(page.get_by_role("link", name="Skip to content"))
    page.keyboard.press("Enter")
    tab_to(page.locator("select[name=attribute]"))
    page.keyboard.type("sex")
    tab_to(page.get_by_role("button", name="Apply"))
    page.keyboard.press("Enter")
    expect(page.locator("#chart tbody th")).to_have_text([re.compile("sex = female")])
    people = page.locator("#chart tbody td a").first
    tab_to(people)
    count = people.inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text(f"{count} people")


BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) {
        for (const word of walker.currentNode.data.matchAll(/\\b[A-Za-z]{3,}\\b/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def test_the_report_prints_on_clean_a4_pages(page):
    visit(page, f"{FIRST}/report.html", PAPER)
    page.emulate_media(media="print")
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER["width"]

    # Each heading and the first row, card or chart after it get a tiny mark, to look for in the printed text.
    marked = page.evaluate("""() => {
        const starts = "tbody tr:first-child > th, .cards > :first-child dt, figcaption";
        const nodes = [...document.querySelectorAll(`h2, h3, h4, ${starts}`)];
        const mark = (node, text) => node.insertAdjacentHTML("beforeend", `<i style="font-size: 2px"> ${text} </i>`);
        let pairs = 0;
        nodes.forEach((node, place) => {
            const next = nodes[place + 1];
            if (node.matches(starts) || !next?.matches(starts)) return;
            if (next.getBoundingClientRect().top - node.getBoundingClientRect().top > 250) return;
            mark(node, `@${pairs}@`);
            mark(next, `@${pairs++}@`);
        });
        return pairs;
    }""")
    sheets = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert [round(side * 25.4 / 72) for side in sheets[0].mediabox[2:]] == [210, 297]
    marks = [re.findall(r"@(\d+)@", sheet.extract_text()) for sheet in sheets]
    assert sum(map(len, marks)) == 2 * marked > 40
    assert [mark for sheet in marks for mark in sheet if sheet.count(mark) != 2] == []
