"""Lists, cases and reviews of an amount, and of a person with comparators."""

import re

import pytest
from reviewing import downloaded, review, reviews_by_note, run, visiting

# Three grades of four people. Everyone's neighbours are the other three of their grade.
SALARIES = [30_000, 50_000, 50_000, 50_000, 60_000, 60_000, 60_000, 57_000, 80_000, 80_000, 80_000, 64_000]
STAFF = [
    {"id": number, "grade": number // 4, "sex": "fm"[number % 2], "salary": salary, "difference": "theirs"}
    for number, salary in enumerate(SALARIES)
]


def audit_pay(db, rows=STAFF, better="higher", tolerance="10%", **spec):
    outcome = {"column": "salary", "better": better, "tolerance": tolerance}
    return run(db, rows, **{"outcome": outcome, "attributes": {"grade": "numeric"}, "scorecard": False} | spec)


def changed(rows, individual, **values):
    return [row | values if row["id"] == individual else row for row in rows]


def test_pay_is_listed_in_its_units_and_no_one_is_refused(tmp_path):
    db = tmp_path / "audits.duckdb"
    audit_pay(db, delta=0.2, scorecard=True, protected={"sex": {}}, within=["grade"], by=["grade"])
    with visiting(db) as officer:
        for path in ("flagged", "individuals?outcome=0&delta=0.9", "individual/0", "tied/0", "reviews"):
            page = officer.get(f"/-/icx/loans/{path}")
            assert (page.status_code, re.findall("refus|approv|negative|positive", page.text.lower())) == (200, []), (
                path
            )
        listed = officer.get("/-/icx/loans/flagged").text
        assert re.search(r">30,000<.*>-40\.0%<.*>50,000<.*>20,000<", "".join(listed.split()))
        table = listed.partition('aria-label="Individuals"')[2]
        assert re.findall(r">(difference.*?)</a>", table, re.IGNORECASE) == ["Difference (audit)", "difference"]
        assert "whatever this list's filters" in listed
        gaps = officer.get("/-/icx/loans/gaps").text
        breakdown = re.search(r'<section id="breakdown">.*?</section>', gaps, re.DOTALL)[0]
        assert "<h2>By grade</h2>" in breakdown and ", where grade = " in breakdown
        assert re.search(r'href="/-/icx/loans/gaps">See the\s+gaps', officer.get("/-/icx/loans").text)
        assert "Paid 40% less" in officer.get("/-/icx/loans/individual/0").text
        # Whatever the audit's delta is. Number 7 is 5% short, which is within the tolerance.
        link = re.search(r'href="([^"]*)">Download all worse off', listed)[1].replace("&amp;", "&")
        shortfalls = {row["id"]: float(row["shortfall"]) for row in downloaded(officer.get(link))}
        rows = downloaded(officer.get("/-/icx/loans/flagged.csv", outcome=0, delta=0.5))
    assert shortfalls == pytest.approx({"0": 20_000, "11": 16_000})
    assert [row["difference"] for row in rows] == ["theirs"] * 2
    assert sorted(float(row["difference_audit"]) for row in rows) == pytest.approx([-0.4, -0.2])


def test_where_lower_is_better_the_dearer_are_worse_off(tmp_path):
    audit_pay(tmp_path / "audits.duckdb", better="lower", tolerance=6_000)
    with visiting(tmp_path / "audits.duckdb") as officer:
        rows = downloaded(officer.get("/-/icx/loans/flagged.csv", outcome=0, delta=0.5))
    assert {row["id"]: float(row["shortfall"]) for row in rows} == pytest.approx(dict.fromkeys("123", 20_000 / 3))


def test_the_largest_difference_leads_among_equal_scores(tmp_path):
    """Numbers 0 to 3 differ by 20,000 and 6,667, 8 to 11 by 5,333 and 16,000, and 7 by 3,000. They all score 0."""
    audit_pay(tmp_path / "audits.duckdb", tolerance=1_000)
    wanted = [0, 11, 1, 2, 3, 8, 9, 10, 7]
    with visiting(tmp_path / "audits.duckdb") as officer:
        for query in ({}, {"sort": "consistency"}, {"delta": 0.1}):
            assert [row["id"] for row in officer.json("/-/icx/loans/flagged", **query)["rows"]] == wanted
            case = officer.json("/-/icx/loans/individual/1", **query)
            assert (case["previous"], case["position"], case["next"]) == (11, 3, 2)


@pytest.mark.slow
def test_any_amount_behind_a_case_outdates_its_review(tmp_path):
    """With k = 1, three are tied and one is listed. Numbers 0 and 11 score 0 before and after."""
    db = tmp_path / "audits.duckdb"
    audit_pay(db, k=1, tolerance=1_000)
    with visiting(db) as officer:
        for individual in (0, 2, 7, 8, 11):
            review(officer, individual, f"of {individual}")
    audit_pay(db, changed(changed(STAFF, 2, salary=50_001), 8, salary=80_001), k=1, tolerance=1_000)
    with visiting(db) as officer:
        labels = {note: each["label"].partition(": ")[2] for note, each in reviews_by_note(officer).items()}
    assert labels == {
        "of 0": "their neighbours' salary",
        "of 2": "their salary",
        "of 7": "",
        "of 8": "their salary",
        "of 11": "a neighbour's values",
    }


@pytest.mark.slow
def test_someone_who_is_not_flagged_is_reviewed_on_their_comparators(tmp_path):
    db = tmp_path / "audits.duckdb"
    # Number 3 is refused like their neighbour, but 0 was approved on less.
    incomes = [(10, 1), (100, 1), (51, 0), (50, 0), (52, 0), (99, 1)]
    rows = [{"id": number, "income": income, "y": y} for number, (income, y) in enumerate(incomes)]
    spec = {"k": 1, "attributes": {"income": {"type": "numeric", "better": "higher"}}, "scorecard": False}
    run(db, rows, **spec)
    with visiting(db) as officer:
        case = officer.json("/-/icx/loans/individual/3")
        assert (case["flagged"], [other["id"] for other in case["pairs"]["tables"][0]["others"]]) == (False, [0])
        assert 'id="comparators"' in officer.get("/-/icx/loans/individual/3").text
        assert officer.get("/audits/loans_comparator_components").status_code == 200
        review(officer, 3, "pulled")
    run(db, changed(rows, 0, y=0), **spec)
    with visiting(db) as officer:
        assert reviews_by_note(officer)["pulled"]["label"] == "case changed since: their comparators"


@pytest.mark.slow
def test_pages_of_pay_with_a_zero_have_no_logarithms(tmp_path):
    db = tmp_path / "audits.duckdb"
    audit_pay(db, changed(STAFF, 0, salary=0), scorecard=True, protected={"sex": {}}, by=["grade"])
    with visiting(db) as officer:
        for path in ("flagged", "individual/0", "gaps", "matches", "history", "report.html"):
            page = officer.get(f"/-/icx/loans/{path}")
            assert page.status_code == 200, path
            assert "geometric" not in page.text and "logarithm" not in page.text, path
        # A gap is a share of the reference group's mean, but each person's difference is in units.
        matches = officer.json("/-/icx/loans/matches")["rows"]
        assert matches
        for row in matches:
            own, theirs, difference = (float(figure.replace(",", "")) for figure in row["shown"])
            assert [own - theirs, difference] == pytest.approx([row["difference"]] * 2, abs=1)
