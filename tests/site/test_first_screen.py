"""What a reader sees first, on a laptop, on a phone and on paper."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from pypdf import PdfReader
from reviewing import visiting
from site_helpers import LiveSite, window

import icx_sql
from icx_sql.demo import demo_files

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")]
EXAMPLES = Path(__file__).parents[2] / "examples"
AUDITS = ["boston", "compas", "pay"]
# The text that is wholly in the window, and not cut off by a frame that scrolls.
IN_SIGHT = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), seen = [];
  while (walker.nextNode()) {
    const range = document.createRange(), element = walker.currentNode.parentElement;
    range.selectNodeContents(walker.currentNode);
    const box = range.getBoundingClientRect();
    const right = element.closest(".scroll")?.getBoundingClientRect().right ?? innerWidth;
    if (element.checkVisibility() && box.width && box.top >= 0 && box.bottom <= innerHeight && box.right <= right + 1)
      seen.push([walker.currentNode.data.trim(), parseFloat(getComputedStyle(element).fontSize)]);
  }
  return seen;
}"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = tmp_path_factory.mktemp("first") / "audits.duckdb"
    for name in ("boston", "compas"):
        icx_sql.audit(*demo_files(name), db=db)
    icx_sql.audit(EXAMPLES / "staff.csv", EXAMPLES / "staff.toml", db=db)
    return db


def in_sight(page):
    return " ".join(" ".join(text for text, _ in page.evaluate(IN_SIGHT)).split())


def test_a_yes_or_no_is_balanced_on_its_rarer_level_which_is_named(db):
    rows = pd.read_csv(demo_files("boston")[0])
    black, white = (rows.public_bad_record[rows.race == race].eq("yes").mean() for race in ("Black", "White"))
    wanted = (black - white) / ((black * (1 - black) + white * (1 - white)) / 2) ** 0.5
    assert black > 3 * white
    (row,) = (r for r in icx_sql.open_audit(db, "boston").balance.to_dicts() if r["compared_on"] == "public_bad_record")
    assert (row["level"], row["difference_before"]) == ("yes", pytest.approx(wanted))
    with visiting(db) as officer:
        for page in ("gaps", "report.html"):
            text = " ".join(re.sub("<[^>]+>", " ", officer.get(f"/-/icx/boston/{page}").text).split())
            assert f"public_bad_record “yes” +{wanted:.2f}, then" in text


def test_the_people_behind_a_gap_are_in_the_tables_own_units(db):
    staff = pd.read_csv(EXAMPLES / "staff.csv", index_col="employee_id")
    with visiting(db) as officer:
        paid, decided = (officer.json(f"/-/icx/{name}/matches")["rows"][0] for name in ("pay", "boston"))
        assert paid["shown"][0] in officer.get("/-/icx/pay/matches").text
    own, theirs, difference = paid["shown"]
    assert own == f"{staff.salary[paid['id']]:,}"
    assert difference == f"{staff.salary[paid['id']] / int(theirs.replace(',', '')) - 1:.1%}"
    assert decided["shown"][0] == "other than “approved”"
    assert re.fullmatch(r">?9\d%", decided["shown"][1])


def test_sensitivity_opens_with_the_verdicts_firmness(db):
    (gap,) = icx_sql.open_audit(db, "boston").gaps.to_dicts()
    with visiting(db) as officer:
        page = officer.get("/-/icx/boston/sensitivity").text
    parts = ["twice as much as consumer_credit", f"{gap['robustness']:.1%}", "regression broadly agrees", "k or delta"]
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)


@pytest.mark.parametrize("size", [(1280, 720), (390, 740)], ids=str)
def test_the_first_screen_says_who_how_much_why_and_how_surely(db, browser, size):
    wanted = {
        "boston": ["“Black” fare worse", "6.6 fewer in 100", "consumer_credit"],
        "compas": ["“African-American” fare worse", "priors_count", "“Hispanic”"],
        "pay": ["“Sales” fare worse", "7.3% lower", "level"],
    }
    with LiveSite(db) as site, window(browser, site.link()) as page:
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        for name in AUDITS:
            page.goto(site.url(f"/{name}"))
            seen = in_sight(page)
            assert [part for part in [*wanted[name], "likely", "chance", "not proof"] if part not in seen] == []
            assert "fare worse" in max(page.evaluate(IN_SIGHT), key=lambda found: found[1])[0]
            assert not page.locator("[data-metric=bcc]").is_visible()
        page.get_by_text("The five metrics").click()
        assert page.locator("[data-metric=bcc]").is_visible()


def test_a_phone_shows_each_categorys_gap_itself(db, browser):
    gaps = icx_sql.open_audit(db, "pay").gaps_by.to_dicts()
    assert max(row["gap"] for row in gaps) > 0
    with LiveSite(db) as site, window(browser, site.link(), width=390) as page:
        page.goto(site.url("/pay/gaps"))
        for part in ("figure", "table"):
            page.locator(f"#breakdown {part}").evaluate("element => element.scrollIntoView()")
            assert [row for row in gaps if f"{row['gap']:+.1%}" not in in_sight(page)] == []


def test_a_chart_is_saved_from_the_site(db, browser):
    with LiveSite(db) as site, window(browser, site.link()) as page:
        page.goto(site.url("/boston"))
        with page.expect_download() as download:
            page.get_by_role("link", name="Save the chart").first.click()
        assert download.value.suggested_filename.endswith("race-black.svg")
        saved = download.value.path().read_text(encoding="utf-8")
    assert saved == icx_sql.open_audit(db, "boston").charts()[0].to_svg()
    assert "-19.1 points" in "".join(ElementTree.fromstring(saved).itertext())


@pytest.mark.parametrize("name", AUDITS)
def test_the_reports_first_page_stands_alone(db, browser, name):
    page = browser.new_page()
    page.set_content(icx_sql.open_audit(db, name).report(author="Ana"))
    first, second, *_ = (
        sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    )
    page.close()
    parts = ["Prepared by Ana", "fare worse", "Raw gap", "missing attribute", "Reviews", "not proof", "in no row"]
    assert [part for part in parts if part not in " ".join(first.split())] == []
    assert "Appendix" in second[:30]


def test_a_notebook_keeps_its_own_style(db, browser):
    page = browser.new_page()
    page.set_content(f"<h1 id=own>Mine</h1>{icx_sql.open_audit(db, 'boston')._repr_html_()}")
    size = "element => getComputedStyle(element).fontSize"
    assert (page.locator("#own").evaluate(size), page.locator(".headline").evaluate(size)) == ("32px", "23.2px")
    page.close()
