"""Whose cases lead the report and the list, and what is said of them. The rows are few enough to work by hand."""

import re
from collections import Counter
from html import unescape

import pyarrow
import pytest
from helpers import audit_columns, shared_audit
from lending import LENDING, applicants
from reviewing import downloaded, put_audit, review, visiting

import icx_sql
from icx_sql.findings.cases.views import first_to_read
from icx_sql.results import opened_record

# Three grades of eighty. In the north, women are paid 20% less. In the south, they are paid 20% more.
STAFF = [
    {
        "id": n,
        "grade": n % 3,
        "sex": "fmmm"[n // 3 % 4],
        "branch": "north" if n < 120 else "south",
        "salary": round((50_000 + 10_000 * (n % 3)) * (1 if n // 3 % 4 else 0.8 if n < 120 else 1.2)) + n,
    }
    for n in range(240)
]
# A man who is further behind than any woman.
STAFF[3]["salary"] = 30_000
PAY = {
    "outcome": {"column": "salary", "better": "higher", "tolerance": "5%"},
    "attributes": {"grade": "numeric"},
    "protected": {"sex": {"privileged": ["m"]}},
    "by": ["branch"],
}
NORTHERN_WOMEN = {row["id"] for row in STAFF if (row["sex"], row["branch"]) == ("f", "north")}
SOURCE = applicants().query("purpose == 'home' and decision != 'withdrawn'").set_index("id")


def prose(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", html.replace("<wbr>", ""), flags=re.S)).split())


@pytest.fixture(scope="module")
def pay(tmp_path_factory):
    with visiting(db := put_audit(tmp_path_factory.mktemp("pay") / "audits.duckdb", STAFF, **PAY)) as officer:
        yield officer, icx_sql.open_audit(db)


def test_the_flagged_list_opens_with_those_behind_where_their_group_fares_worse(pay):
    officer, audit = pay
    assert [row["worse_off"] for row in audit.gaps.to_dicts()] == [None]
    page, text = officer.json("/-/icx/loans/flagged"), prose(officer.get("/-/icx/loans/flagged").text)
    assert (page["total"], page["rows"][0]["id"], page["worklist"]["total"]) == (61, 3, 30)
    assert text.index("Start with this worklist: 30 of the 61 flagged") < text.index("Everyone who is flagged")
    assert "fares worse (sex = f where branch = north)" in text

    rows = downloaded(officer.get("/-/icx/loans/flagged.csv", worklist=1))
    assert {int(row["id"]) for row in rows} == NORTHERN_WOMEN
    assert [float(row["difference"]) for row in rows] == sorted(float(row["difference"]) for row in rows)
    assert [row["id"] for row in page["worklist"]["rows"]] == [int(row["id"]) for row in rows[:10]]
    last = officer.json(f"/-/icx/loans/individual/{rows[-1]['id']}", worklist=1)
    assert (last["position"], last["total"], last["next"]) == (30, 30, None)


def test_the_report_and_the_suggested_example_take_the_worklist(pay):
    officer, audit = pay
    listed = [row["id"] for row in officer.json("/-/icx/loans/flagged")["worklist"]["rows"]]
    assert re.findall(r"<h4>Individual (\d+)", audit.report()) == list(map(str, listed))
    with opened_record(audit) as (engine, record):
        assert [row["id"] for row in first_to_read(engine, record, 1)] == listed[:1]


def test_the_report_shows_no_one_twice_and_only_those_who_fared_badly_in_the_group_that_fares_worse():
    report = icx_sql.open_audit(shared_audit(applicants(), LENDING | {"situation": False, "by": []})).report()
    subjects = re.findall(r'(?:<h4>Individual|class="leading-pair">\s*<th scope="row">) ?([0-9a-f-]{36})', report)
    assert len(subjects) == 20
    assert {(SOURCE.race[person], SOURCE.decision[person]) for person in subjects} == {("Black", "denied")}
    assert set(Counter(re.findall(r"[0-9a-f]{8}-[0-9a-f-]{27}", prose(report))).values()) == {1}
    assert prose(report).count("cannot say whether any difference") == 1


def test_among_equal_scores_the_worklist_and_the_report_lead_with_the_best_expected_chance(tmp_path):
    """Approval rises with income. Three with high incomes are refused, while all their neighbours are approved."""
    rows = [{"id": 200 - n, "income": n, "y": int(n >= 100 and n not in (140, 165, 190))} for n in range(200)]
    with visiting(db := put_audit(tmp_path / "audits.duckdb", rows, attributes={"income": "numeric"})) as officer:
        listed = officer.json("/-/icx/loans/flagged")["worklist"]["rows"]
    assert [row["consistency"] for row in listed] == [0, 0, 0]
    chances, ids = [row["expected"] for row in listed], [row["id"] for row in listed]
    assert chances == sorted(chances, reverse=True) and ids != sorted(ids)
    assert re.findall(r"<h4>Individual (\d+)", icx_sql.open_audit(db).report()) == list(map(str, ids))


def test_an_outdated_review_does_not_count_as_reviewed(tmp_path):
    rows = [{"id": n, "income": n, "town": "a", "y": int(n not in (5, 15))} for n in range(20)]
    spec = {"attributes": {"income": "numeric"}, "scorecard": False}
    with visiting(put_audit(db := tmp_path / "audits.duckdb", rows, **spec)) as officer:
        for individual in (5, 15):
            review(officer, individual, "seen")
    rows[5]["town"] = "b"
    with visiting(put_audit(db, rows, **spec)) as officer:
        opening, to_do = (officer.json("/-/icx/loans/flagged", **query) for query in ({}, {"review": "to_do"}))
    assert (opening["worklist"]["reviewed"], opening["reviewed"], opening["outdated"]) == (1, 1, 1)
    assert (to_do["total"], to_do["reviewed"], to_do["outdated"]) == (1, 0, 1)


def test_a_typed_number_may_have_commas_for_thousands_and_its_neighbours_are_in_no_list(pay):
    officer = pay[0]
    checked = officer.submit("/-/icx/loans/check", {"value_1": "0", "value_2": "250,000"}).headers["location"]
    assert float(officer.get(f"{checked}&_format=json").json()["result"]["row"]["values"]["salary"]) == 250_000
    neighbour = officer.get(re.search(r'href="([^"]*/individual/[^"]*)', officer.get(checked).text)[1])
    assert (neighbour.status_code, "Back to the list" in neighbour.text) == (200, False)


def test_a_pair_that_two_protected_columns_find_is_shown_once(tmp_path):
    rows = [{"id": n, "income": n, "sex": "mf"[n // 3], "race": "wb"[n // 3], "y": int(n < 3)} for n in range(4)]
    spec = {"attributes": {"income": {"type": "numeric", "better": "higher"}}, "scorecard": False}
    protected = {"sex": {"privileged": ["m"]}, "race": {"privileged": ["w"]}}
    with visiting(put_audit(tmp_path / "audits.duckdb", rows, protected=protected, **spec)) as officer:
        listed, case = (officer.get(f"/-/icx/loans/{page}").text for page in ("comparators", "individual/3"))
        assert len(downloaded(officer.get("/-/icx/loans/comparators.csv"))) == 2
    assert listed.count('class="leading-pair"') == 1
    assert "3 y = 0 race = b sex = f" in prose(listed)
    assert re.findall(r"Comparator \d (\d) by race, sex", prose(case)) == ["2", "1", "0"]


@pytest.fixture(scope="module")
def trivial():
    """The first was refused. The others were approved, with a ratio that is a hair lower, or far higher."""
    spec = {"k": 3, "scorecard": False, "protected": {"g": {}}}
    attributes = {"ratio": {"type": "numeric", "better": "lower"}}
    return audit_columns(attributes, [0, 1, 1, 1], spec, ratio=[0.8036, 0.8, 0.8, 0.95], g=list("abbb"))


def test_no_difference_is_offered_as_the_reason(trivial, tmp_path):
    rows = [{"ratio": ratio, "y": int(ratio != 0.8036)} for ratio in (0.8036, 0.8, 0.8, 0.95)]
    with visiting(put_audit(tmp_path / "a.duckdb", rows, attributes={"ratio": "numeric"}, scorecard=False)) as officer:
        page, data = officer.get("/-/icx/loans/individual/1").text, officer.json("/-/icx/loans/individual/1")
    case = trivial.show(1)
    for text in (prose(page), prose(trivial.report()), " ".join(case.split()), prose(case._repr_html_())):
        assert not re.search(r"likeliest|reason lies|Reasons|weakest", text)
        assert re.search("cannot say whether any difference|does not explain or justify", text)
    # Three opponents of three attack the one value: 1 / (1 + 3/3).
    assert data["reasons"] == [{"attribute": "ratio", "value": "0.8036", "strength": 0.5}]
    assert "ratio = 0.8036 (0.500)" in " ".join(case.split())


def test_where_no_group_fares_worse_the_report_says_whose_its_cases_are(trivial):
    assert "are flagged, and had y other than “1”. No group is shown to fare worse" in prose(trivial.report())


def test_a_notebook_shows_a_case_with_its_chart_once_the_database_is_closed(pay):
    case = pay[1].show(3)
    assert case.startswith("Individual 3: flagged")
    html = case._repr_html_()
    assert '<table class="comparison"' in html
    assert "This person 30,000" in prose(html)
    assert html.count('<figure class="chart">') == 1


def test_a_mean_is_said_to_be_of_everyone_tied(pay):

    assert "than their 79 nearest, counting everyone tied: 30,000" in " ".join(pay[1].show(3).split())
    checked = " ".join(pay[1].check(pyarrow.table({"grade": [0]})).summary().split())
    assert "salary of the 80 most similar people in the audit, counting everyone tied, was" in checked


@pytest.mark.parametrize(
    ("column", "operator", "spellings", "wanted"),
    [
        ("salary", "min", ["70000", "70,000", "$70,000.00"], [r["id"] for r in STAFF if r["salary"] >= 70_000]),
        ("difference", "max", ["-0.3", "-30", "-30%"], [3]),
    ],
)
def test_a_filter_takes_a_number_as_the_page_writes_it(pay, column, operator, spellings, wanted):
    for typed in spellings:
        query = {"column": column, "op": operator, "value": typed, "sort": "id"}
        assert [int(row["id"]) for row in downloaded(pay[0].get("/-/icx/loans/individuals.csv", **query))] == wanted
    assert f'value="{spellings[-1]}"' in pay[0].get("/-/icx/loans/individuals", **query).text
    assert pay[0].get("/-/icx/loans/individuals", **query | {"value": "0,5"}).status_code == 400


def test_the_comparators_page_says_what_it_keeps_and_shows_every_flag_and_outdated_review(tmp_path):
    # With k = 1, number 4 is flagged and number 5 is not. All four of the approved are comparators of both.
    incomes = [(1, 1), (2, 1), (3, 1), (4, 1), (6, 0), (50, 0), (51, 0)]
    rows = [{"id": n, "income": income, "town": "a", "y": y} for n, (income, y) in enumerate(incomes)]
    spec = {"k": 1, "attributes": {"income": {"type": "numeric", "better": "higher"}}, "scorecard": False}
    with visiting(put_audit(db := tmp_path / "audits.duckdb", rows, **spec)) as officer:
        text = prose(officer.get("/-/icx/loans/comparators", all=1).text)
        for individual in (4, 5):
            review(officer, individual, "seen")
    assert "keeps only each person's nearest 1 comparator, and there may be more" in text
    assert "Every comparator" not in text
    assert re.findall(r"(\d) y = 0 ⚑ flagged", text) == ["4"]

    rows[4]["town"] = "b"
    with visiting(put_audit(db, rows, **spec)) as officer:
        pairs = downloaded(officer.get("/-/icx/loans/comparators.csv"))
    marks = [(row["id"], row["flagged"], row["review_outdated"]) for row in pairs]
    assert marks == [("4", "1", "1"), ("5", "0", "0"), ("6", "0", "")]
