"""The page of groups answers in words, has one impact ratio, and does not pass flags off as a test."""

import re
from datetime import date
from html import unescape

import pandas as pd
import pytest
from reviewing import visiting
from site_helpers import LiveSite, window

import icx_sql
from icx_sql.findings.funnel.words import in_a_sentence

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
# For each race: how many were rated low and high among those who did not reoffend, and then among those who did.
CELLS = {"White": (60, 20, 10, 10), "Black": (30, 40, 10, 20), "Other": (35, 5, 5, 5)}
RISKS = pd.DataFrame(
    {"race": race, "risk": risk, "reoffended": again}
    for race, counts in CELLS.items()
    for (risk, again), count in zip([("Low", 0), ("High", 0), ("Low", 1), ("High", 1)], counts, strict=True)
    for _ in range(count)
).assign(priors=range(250))
RISKS["sex"] = ["f", "m"] * 125
RISKS["born"] = ["1960-03-01"] * 100 + ["1995-03-01"] * 150
RISKS["salary"] = RISKS["race"].map({"White": 50_000, "Black": 40_000, "Other": 55_000})
SPEC = {
    "scorecard": False,
    "outcome": {"column": "risk", "positive": "Low", "negative": "High"},
    "truth": {"column": "reoffended", "positive": 0},
    "attributes": {"priors": "numeric"},
    "protected": {"race": {"privileged": ["White"]}, "sex": {}},
}
PAY = {"outcome": {"column": "salary", "better": "higher", "tolerance": "5%"}, "truth": None}
EDGES = {"edges": [date(1980, 1, 1)]}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = tmp_path_factory.mktemp("groups") / "audits.duckdb"
    icx_sql.audit(RISKS, SPEC, db=db, name="risks")
    icx_sql.audit(RISKS, SPEC | PAY, db=db, name="pay")
    # 27 have too few priors, and 3 more have no outcome.
    holed = RISKS.assign(risk=RISKS["risk"].mask(RISKS["priors"] >= 247))
    narrowed = {"where": {"priors": {"at_least": 27}}, "protected": {"born": EDGES, "sex": {}}}
    icx_sql.audit(holed, SPEC | narrowed, db=db, name="narrowed")
    return db


@pytest.fixture(scope="module")
def officer(db):
    with visiting(db) as visitor:
        yield visitor


def prose(officer, path):
    page = officer.get(f"/-/icx/{path}").text
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page[page.index("<main") :])).split())


@pytest.mark.parametrize("page", ["groups", "report.html"])
def test_each_protected_column_gets_an_answer_and_one_impact_ratio(officer, page):
    text = prose(officer, f"risks/{page}")
    assert (
        "By race, yes: the share with risk “Low” is 40.0% for Black, against 80.0% for Other. "
        "That is an impact ratio of 0.50."
    ) in text
    assert "By sex, no group is below four fifths of the highest: the share with risk “Low” is 59.2% for m" in text
    # Against the reference group, the ratio would be 40 / 70.
    assert "Disparate impact" not in text
    assert "Black 40.0% 0.50 -30.0" in text
    assert " 0.57 " not in text[text.index("Black 40.0% 0.50") :][:80]
    assert (
        "By race, among people with reoffended “0”, the share who got risk “High” is 57.1% for Black, "
        "against 25.0% for the reference group (White)."
    ) in text


def test_flags_are_not_shown_as_a_test_of_a_group(officer):
    flags = re.search(r'<section id="flags">.*?</section>', officer.get("/-/icx/risks/groups").text, re.DOTALL)[0]
    assert "no evidence about a group" in flags
    assert not re.search(r"Gap|\d to [-+\d]*\.\d", flags)
    assert "refusal" not in prose(officer, "risks/groups").lower()
    assert "Gap in refusals" not in prose(officer, "risks/report.html")
    assert "unexpected_refusals_low" in officer.get("/-/icx/risks/parity.csv").text


def test_a_ratio_that_chance_could_explain_is_not_a_yes():
    rows = pd.DataFrame({"team": ["a"] * 30 + ["b"] * 30, "risk": ["Low"] * 20 + ["High"] * 25 + ["Low"] * 15})
    result = icx_sql.audit(rows.assign(priors=range(60)), SPEC | {"truth": None, "protected": {"team": {}}})
    shares = r"By team, the share with [^:]* is 50.0% for b, against 66.7% for a"
    assert re.search(rf"{shares}. .* 0.75, which is below four fifths, but it could be as high as", result.report(0))


def test_the_surest_group_leads_and_not_a_handful_with_a_lower_share():
    teams = ["a"] * 200 + ["b"] * 200 + ["c"] * 10
    risks = ["Low"] * 180 + ["High"] * 140 + ["Low"] * 82 + ["High"] * 8
    rows = pd.DataFrame({"team": teams, "risk": risks, "priors": range(410)})
    report = icx_sql.audit(rows, SPEC | {"truth": None, "protected": {"team": {}}}).report(0)
    assert "40.0% for b, against 90.0% for a. That is an impact ratio of 0.44. It falls harder on c too." in report


def test_an_amount_is_answered_in_its_units(officer):
    wanted = "the median salary is lowest for Black: 40,000, which is 20.0% below that of the reference group (White)."
    assert f"By race, {wanted}" in prose(officer, "pay/groups")


@pytest.mark.parametrize(
    ("audit", "figures"),
    [("pay", ["40,000 (-20.0%)", "55,000 (+10.0%)"]), ("risks", ["40.0% (ratio 0.50)", "80.0% (ratio 1.00)"])],
)
def test_a_phone_shows_the_main_figures_and_no_table(browser, db, audit, figures):
    with LiveSite(db) as site, window(browser, site.link(), width=390) as page:
        page.goto(site.url(f"/{audit}/groups"))
        assert (page.locator(".chart").count(), page.locator("table:visible").count()) == (1, 0)
        for figure in figures:
            box = page.locator(".chart").get_by_text(figure).bounding_box()
            assert 0 < box["x"] < box["x"] + box["width"] <= 390


def test_bands_of_dates_are_shown_as_dates_and_stored_as_they_were(officer):
    text = prose(officer, "narrowed/groups")
    assert "born = ≥ 1980-01-01" in text
    assert "< 1980-01-01 × f" in text
    assert "315532800" not in text
    assert "< 315532800" in officer.get("/-/icx/narrowed/groups.csv").text


def test_a_band_of_an_attribute_is_named_by_its_dates():
    attributes = {"born": {"type": "binned", "edges": [date(1980, 1, 1), date(1990, 6, 1)]}}
    (born,) = icx_sql.audit(RISKS, SPEC | {"attributes": attributes})._record.model.attributes
    assert [born.level_name(code) for code in (1, 2)] == ["< 1980-01-01", "1980-01-01 to < 1990-06-01"]


NARROWED = "220 of the 250 rows were audited: 27 were filtered out, and 3 were left out (no outcome)."


def test_what_became_of_the_rows_fits_a_sentence(db):
    for name, sentence in (("risks", "All 250 rows were audited."), ("narrowed", NARROWED)):
        audit = icx_sql.open_audit(db, name)
        with audit._store.reading() as reader:
            assert in_a_sentence(reader, audit._record) == sentence


@pytest.mark.parametrize("page", ["narrowed", "narrowed/report.html"])
def test_no_page_counts_the_rows_left_out_without_those_that_failed_a_condition(officer, page):
    text = prose(officer, page)
    assert NARROWED in text
    assert not re.search(r"\b[03] rows (were )?left out", text)
