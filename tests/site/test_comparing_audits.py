"""Two audits side by side: breakdowns count, what was not measured is said, and the site runs forwards in time."""

import json
import math
import re
from html import unescape

import pandas as pd
import pytest
from helpers import cli
from reviewing import visiting

import icx_sql
from icx_sql.findings.gaps.changes import answer, changes_chart, gap_changes
from icx_sql.findings.gaps.verdicts import Verdicts

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
SPEC = {
    "within": ["team"],
    "by": ["team"],
    "outcome": {"column": "salary", "better": "higher", "tolerance": "10%"},
    "attributes": {"years": "numeric"},
    "protected": {"sex": {"privileged": ["male"]}},
}


def staff(**factors):
    """In each team, every woman has a male twin, and gets that team's factor of his salary."""
    return pd.DataFrame(
        {"team": team, "sex": sex, "years": n % 10, "salary": (40_000 + 900 * (n % 10) + 700 * (n % 3)) * share}
        for team, factor in factors.items()
        for sex, share in (("male", 1), ("female", factor))
        for n in range(30)
    )


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """A rise for the women of <Tech> closes the whole gap, and leaves Sales. The names do not sort by age."""
    db = tmp_path_factory.mktemp("comparing") / "audits.duckdb"
    raised = staff(**{"Sales": 0.8, "<Tech>": 1.25})
    icx_sql.audit(staff(**{"Sales": 0.8, "<Tech>": 0.9}), SPEC, db=db, name="spring")
    icx_sql.audit(raised, SPEC, db=db, name="autumn")
    icx_sql.audit(raised, SPEC | {"by": []}, db=db, name="whole")
    return db


@pytest.fixture(scope="module")
def officer(db):
    with visiting(db) as visitor:
        yield visitor


def prose(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())


def test_a_breakdown_that_is_still_worse_leads(db, officer):
    compared = icx_sql.open_audit(db, "spring").compare("autumn")
    (whole,), (sales, _) = compared.gaps, compared.gaps_by
    assert (whole["before"]["verdict"], whole["after"]["verdict"]) == ("worse", "inconclusive")
    assert whole["change"] == pytest.approx(1 - math.sqrt(0.8 * 0.9), abs=0.005)
    assert (sales["by_value"], sales["after"]["gap"]) == ("Sales", pytest.approx(-0.2, abs=0.005))
    assert re.fullmatch(
        r"In autumn, .*female.*Sales,? still fares worse than similar people: "
        r"the gap in salary is -20\.0%, and was -20\.0% in spring\.",
        compared.answer,
    )
    assert " ".join(cli("compare", db, "spring", "autumn").stdout.split()).startswith(compared.answer)
    page = officer.get("/-/icx/spring/compare/autumn").text
    assert f"From spring to autumn {compared.answer}" in prose(page)
    assert "-20.0% → -20.0%" in re.search(r"<svg.*?</svg>", page, re.DOTALL)[0]
    assert "<Tech>" not in page


def test_a_gap_that_was_not_measured_is_not_called_absent(officer):
    text = prose(officer.get("/-/icx/spring/compare/whole").text)
    assert re.search(r"Sales,? fared worse than similar people. That gap was not measured in whole, so it may", text)
    assert "-20.0% → not measured" in text
    assert re.search(r"Sales worse -20.0% \S+ to \S+ not measured", text)
    assert "no such gap" not in text.lower()


def test_the_site_runs_from_the_older_audit_and_programs_keep_their_order(db, officer):
    backwards = officer.get("/-/icx/autumn/compare/spring")
    assert (backwards.status_code, backwards.headers["location"]) == (303, "/-/icx/spring/compare/autumn")
    printed = json.loads(cli("compare", db, "autumn", "spring", "--json").stdout)
    for compared in (officer.json("/-/icx/autumn/compare/spring"), printed):
        assert (compared["audits"], compared["gaps"][0]["after"]["verdict"]) == (["autumn", "spring"], "worse")
    assert "autumn_to_spring" in officer.get("/-/icx/autumn/compare/spring.csv").headers["content-disposition"]


def test_a_page_lists_the_audits_to_compare_with(officer):
    page = officer.get("/-/icx/autumn/compare").text
    assert re.findall(r'href="/-/icx/(\w+)/compare/(\w+)"', page) == [("autumn", "whole"), ("spring", "autumn")]
    assert '/-/icx/autumn/similarity">Run another definition' in page


def test_a_notebook_shows_what_the_site_does(db, officer):
    def opening(page):
        return re.search(r'<section class="answer".*?</section>', page, re.DOTALL)[0]

    shown = icx_sql.open_audit(db, "spring").compare("autumn")._repr_html_()
    assert opening(shown) == opening(officer.get("/-/icx/spring/compare/autumn").text)
    assert "<svg" in shown
    assert "/-/icx" not in shown


def side(name, verdict, gap=-0.1, reference="A", worse_off=None):
    row = {"attribute": "group", "value": "B", "verdict": verdict, "worse_off": worse_off, "raw_gap": gap}
    ends = (None, None) if verdict == "too few" else (gap - 0.05, gap + 0.05)
    row |= {"gap": gap, "gap_low": ends[0], "gap_high": ends[1]}
    return name, Verdicts(icx_sql.Outcome("y", 1), gaps=[row] if verdict else [], references={"group": [reference]})


@pytest.mark.parametrize(
    ("first", "second", "wanted", "is_drawn"),
    [
        (["worse"], ["inconclusive", -0.02], "is -2.0 points, and was -10.0 points in q1. A gap of up to 7.0", True),
        (["worse"], ["too few"], "That gap was not measured in q2, so it may remain.", True),
        ([None], ["worse"], "B fares worse than similar people: the gap", True),
        (["worse"], ["worse", -0.1, "C"], "against that of q1, because the reference groups differ.", False),
        (["worse"], ["better", 0.1, "A", "A"], "In q2, the reference group (A), against ", True),
        (["inconclusive", 0], ["better"], "Neither q1 nor q2 shows that a group fares worse", True),
        (["inconclusive", 0], [None], "Only q1 tested a gap", True),
        (["too few"], [None], "Neither q1 nor q2 tested a gap", False),
    ],
)
def test_the_answer_claims_only_what_was_tested(first, second, wanted, is_drawn):
    sides = side("q1", *first), side("q2", *second)
    changes = gap_changes(sides[0][1], sides[1][1])
    assert wanted in answer(changes, *sides)
    assert "still" not in answer(changes, *sides)
    assert (changes_chart(changes, *sides) is not None) == is_drawn
