"""The statutory reports and a worker's answer, against figures worked out by hand."""

import csv
import io
import json
import re
from html import unescape

import pytest
from helpers import FORMAT_1, HIRING, cli, shared_audit, unpacked
from reviewing import visiting

import icx_sql
from icx_sql.findings import filing
from icx_sql.presentation.formatting import to_a_tenth
from icx_sql.results import opened_record

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")

ODD = "<b>R&D</b>"
# Each worker's sex, salary, bonus and share of full time. Their ids are the category's first letter and their place.
STAFF = {
    "Sales": [
        *[("F", 30_000, 1000, 0.5), ("F", 32_000, 2000, 1), ("F", 34_000, 3000, 1), ("F", 36_000, 0, 1)],
        *[("M", 38_000, 4000, 1), ("M", 40_000, 4000, 1), ("M", 42_000, 7000, 1), ("X", 77_700, 0, 1)],
    ],
    "Drivers": [
        *[("F", 19_000, 0, 1), ("F", 19_008, 0, 1), ("F", 19_016, 0, 1)],
        *[("M", 19_000, 0, 1), ("M", 20_000, 0, 1), ("M", 21_000, 0, 1), ("M", None, 0, 1)],
    ],
    ODD: [("F", 66_000, 0, 1), ("M", 58_000, 900, 1), ("M", 60_000, 0, 1), ("M", 62_000, 0, 1), ("M", 60_000, 0, 1)],
}
PAY = {"sex": "sex", "women": "F", "men": "M", "category": "job", "variable": ["bonus"], "fte": "fte"}
PAY |= {"full_time_hours": 2000, "full_pay": "present"}
SPEC = {
    "name": "pay",
    "id": "id",
    "k": 1,
    "scorecard": False,
    "where": {"grade": {"below": 99_000}},
    "outcome": {"column": "salary", "better": "higher", "tolerance": "10%"},
    "attributes": {"grade": "numeric"},
    "protected": {"sex": {"privileged": ["M"]}},
    "pay": PAY,
}


def write_staff(path, staff):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "job", "sex", "salary", "bonus", "fte", "grade", "present"])
        writer.writerow(["worker-gone", "Sales", "F", "€1", 0, 1, 99_000, "yes"])
        for job, workers in staff.items():
            for place, (sex, salary, bonus, fte) in enumerate(workers, start=1):
                name, present = f"worker-{job[0]}{place}", "no" if salary == 66_000 else "yes"
                writer.writerow([name, job, sex, salary and f"€{salary}", bonus, fte, place, present])
    return path


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_staff(tmp_path_factory.mktemp("filing") / "staff.csv", STAFF)


@pytest.fixture(scope="module")
def db(source):
    return shared_audit(source, SPEC)


@pytest.fixture(scope="module")
def audit(db):
    return icx_sql.open_audit(db)


def body(page):
    return page[page.index("<main") :]


def prose(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body(page))).split())


def assert_in_order(text, *phrases):
    for phrase in phrases:
        assert phrase in text
        text = text[text.index(phrase) + len(phrase) :]


def test_the_eu_report_has_article_9s_figures_in_order(audit):
    # Total pay: 8 women get 262,024, and 10 men 435,900. The medians are 33,000 and 46,500.
    # Bonuses: 3 women get 6,000 with a median of 2,000, and 4 men 15,900 with a median of 4,000.
    assert_in_order(
        prose(audit.report(rules="eu")),
        f"The gender pay gap is 24.9%. Of 3 categories, 2 need assessment for a gap of 5% or more: Sales, {ODD}.",
        "National laws may differ",
        "(a) The gender pay gap 24.9% hourly 24.9%",
        "(b) The gender pay gap in complementary or variable components 49.7%",
        "(c) The median gender pay gap 29.0% hourly 29.0%",
        "(d) The median gender pay gap in complementary or variable components 50.0%",
        "receiving complementary or variable components Women 37.5% Men 40.0%",
        "Lower 60.0% 40.0% 5 Lower middle 75.0% 25.0% 4 Upper middle 20.0% 80.0% 5 Upper 25.0% 75.0% 4",
        f"{ODD} few people 5% or more withheld withheld withheld 1 4 0",
        "Drivers 5.0% n/a 4.96% 3 3 0",
        "Sales 5% or more 17.5% 60.0% 22.8% 4 3 1",
        "could reveal a person's pay",
        "Article 10(1)",
        *("at least 5% in any category", "has not justified", "within six months"),
        f"Sales 22.8% not known not known 5.3 not tested {ODD} few people withheld not known not known n/a not tested",
    )


def test_a_gap_that_would_give_a_persons_pay_away_is_only_in_the_tables(audit):
    """With the men's average from a worker's answer, the gap of -10% would give the one woman's salary."""
    assert not re.search(r"-10\.0|-9\.6", body(audit.report(rules="eu")))
    assert "-10.0%" in audit.summary(details=True)


def test_the_uk_report_has_the_six_figures_in_order(audit):
    # On full pay, 7 women get 189,024 with a median of 30,000, and 10 men 420,000 with a median of 41,000.
    assert_in_order(
        prose(audit.report(rules="uk")),
        "35.7% at the mean, and 26.8% at the median",
        "national laws may differ",
        "(a) The difference in the mean hourly rate of pay 35.7%",
        "(b) The difference in the median hourly rate of pay 26.8%",
        "(c) The difference in mean bonus pay 49.7% (d) The difference in median bonus pay 50.0%",
        "(e) The proportions who were paid bonus pay Women 37.5% Men 40.0%",
        "Lower 60.0% 40.0% 5 Lower middle 75.0% 25.0% 4 Upper middle 25.0% 75.0% 4 Upper 0.0% 100.0% 4",
        "the 7 women and 10 men on full pay",
        "Hourly pay is basic pay divided by the hours",
    )


@pytest.mark.parametrize("rules", ["eu", "uk"])
def test_a_filing_counts_who_is_left_out_and_holds_no_id_or_amount(audit, rules):
    page = audit.report(rules=rules)
    assert_in_order(
        prose(page),
        "cover 8 women and 10 men",
        "1 worker is of another or unknown sex: counted here, but in no gap",
        "1 worker has no basic pay",
        "A filter on grade removed 1 row",
    )
    assert re.findall(r"worker-|€|\d\d,?\d{3}|Prepared by|<b>", body(page)) == []
    assert "Prepared by A. Lead" in audit.report(rules=rules, author="A. Lead")


@pytest.mark.parametrize("rules", ["eu", "uk"])
def test_a_filing_repeats_the_warning_that_its_salaries_may_be_monthly(audit, tmp_path, rules):
    monthly = {"Sales": [("F", 2500, 4000, 1), ("F", 2600, 0, 1), ("M", 2700, 5000, 1), ("M", 2800, 0, 1)]}
    doubtful = icx_sql.audit(write_staff(tmp_path / "staff.csv", monthly), SPEC)
    assert "more than basic pay for 2 of 4 workers" in prose(doubtful.report(rules=rules))
    assert "more than basic pay" not in prose(audit.report(rules=rules))


def test_every_category_is_listed_and_the_summary_names_eight(tmp_path):
    jobs = {
        f"{letter} team": [("F", 900 - place, 0, 1), ("M", 1000, 0, 1)] for place, letter in enumerate("ABCDEFGHIJ")
    }
    audit = icx_sql.audit(write_staff(tmp_path / "staff.csv", jobs), SPEC)
    assert_in_order(prose(audit.report(rules="eu")).partition("Article 10(1)")[2], *reversed(jobs))
    with opened_record(audit) as (engine, record):
        line = filing.in_a_line(engine, record)
    assert line.endswith(f"10 need assessment for a gap of 5% or more: {', '.join([*jobs][:1:-1])} and 2 more.")


def test_a_staff_with_no_gap_to_report(tmp_path):
    """Both are women, and neither is on full pay."""
    source = write_staff(tmp_path / "staff.csv", {"Sales": [("F", 66_000, 0, 1), ("F", 66_000, 10, 1)]})
    audit = icx_sql.audit(source, SPEC | {"protected": {"sex": {}}})
    assert_in_order(prose(audit.report(rules="eu")), "cannot be worked out", "Men n/a", "This does not hold")
    assert_in_order(prose(audit.report(rules="uk")), "cannot be worked out", "No one is on full pay", "could reveal")
    assert "(Sales) are withheld" in prose(audit.report(worker="worker-S1"))


def test_the_report_shows_how_a_gap_splits():
    examples = FORMAT_1.parents[2] / "examples"
    audit = icx_sql.open_audit(shared_audit(examples / "staff.csv", examples / "staff.toml"))
    basic, total, _ = (row for row in audit.statutory.to_dicts() if row["category"] == "Sales")
    parts = [basic[f"unexplained_gap{end}"] for end in ("", "_low", "_high")]
    parts += [basic["explained_gap"], total["from_variable_pay"]]
    row = "Sales {:.1%} {:.1f} {:.1f} to {:.1f} {:.1f} {:.1f} worse".format(
        total["mean_pay_gap"], *(100 * p for p in parts)
    )
    for page in (audit.report(rules="eu"), audit.report(0)):
        assert_in_order(prose(page), row, "alike in level, years_of_service")


@pytest.mark.parametrize(
    ("fraction", "text"), [(0.5625, "56.2%"), (0.4375, "43.8%"), (-1e-9, "0.0%"), (-12, "-1,200.0%")]
)
def test_rounding(fraction, text):
    assert to_a_tenth(fraction) == text


def amounts(page):
    return set(re.findall(r"€([\d,.]*\d)", page))


def test_a_worker_gets_their_pay_beside_the_averages(audit):
    assert_in_order(
        prose(audit.report(worker="worker-S8")),
        "Your total pay is €77,700 a year at full time",
        "(Sales), the average is €34,750 for women and €45,000 for men.",
        "Basic pay a year, at full time €77,700 €33,000 €40,000",
        "who get any none €2,000 €5,000",
        "Basic pay an hour €38.85 €16.50 €20 Total pay an hour €38.85 €17.38 €22.50",
    )


def test_averages_with_variable_pay_are_withheld_where_only_two_colleagues_get_it(audit):
    page = audit.report(worker="worker-S1")
    own, women = {"30,000", "1,000", "32,000", "15", "16", "16,000"}, {"33,000", "16.50"}
    assert amounts(page) == own | women | {"40,000", "5,000", "45,000", "20", "22.50"}
    assert_in_order(
        prose(page),
        "Your basic pay is €30,000",
        "Total pay a year, at full time €32,000 withheld €45,000",
        "Fewer than 3 of the women among these colleagues receive variable pay",
        "At your 50% of full time, your total pay is €16,000 a year.",
    )


@pytest.mark.parametrize(
    ("worker", "shown", "few"),
    [
        # She has two colleagues who are women. He has two paid colleagues who are men.
        ("worker-D2", {"19,008", "9.50", "20,000", "10"}, "women"),
        ("worker-D6", {"21,000", "10.50", "19,008", "9.50"}, "men"),
        ("worker-<3", {"60,000", "30"}, "women"),
    ],
)
def test_an_average_of_under_three_colleagues_is_withheld(audit, worker, shown, few):
    page = audit.report(worker=worker)
    assert amounts(page) == shown
    assert f"Fewer than 3 of these colleagues are {few}" in prose(page)
    assert set(re.findall(r"worker-[^\s<]+", body(page))) == {worker.replace("<", "&lt;")} and "<b>" not in page


def test_an_answer_does_not_change_with_what_is_withheld(audit, tmp_path):
    """So nothing in the file can give it away."""
    changed = STAFF | {ODD: [("F", 51_234, 700, 0.8), ("M", 58_000, 5555, 0.6), *STAFF[ODD][2:]]}
    other = icx_sql.audit(write_staff(tmp_path / "staff.csv", changed), SPEC)
    found, expected = (re.sub(r"\d{4}-\d\d-\d\d", "", each.report(worker="worker-<3")) for each in (other, audit))
    assert found == expected


def test_without_categories_or_hours_each_report_says_what_it_lacks(source):
    audit = icx_sql.audit(source, SPEC | {"pay": {key: PAY[key] for key in ("sex", "women", "men")}})
    assert_in_order(prose(audit.report(rules="eu")), "names no category", "Set pay.category", "pay.full_time_hours")
    assert_in_order(prose(audit.report(worker="worker-S2")), "Among all workers", "no hours are on record")
    with pytest.raises(icx_sql.AuditError, match=r"In \[pay\], set hourly_pay or full_time_hours"):
        audit.report(rules="uk")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": "eu", "worker": "worker-S1"}, "either for a set of rules or for one worker"),
        ({"rules": "us"}, "no set of rules 'us'"),
        ({"worker": "worker-gone"}, "No worker in the audit has the id 'worker-gone'"),
        ({"worker": "' OR TRUE --"}, "No worker in the audit has the id"),
        ({"worker": ""}, "No worker in the audit has the id ''"),
        ({"worker": "worker-D7"}, "'worker-D7' has no basic pay"),
    ],
)
def test_what_cannot_be_reported(audit, arguments, message):
    with pytest.raises(icx_sql.AuditError, match=message):
        audit.report(**arguments)


def test_an_audit_without_a_filing_says_what_to_add(source, tmp_path):
    audits = {
        r"has no \[pay\]": icx_sql.open_audit(shared_audit(*HIRING)),
        r"In \[pay\], set sex, women and men": icx_sql.audit(source, SPEC | {"pay": {"category": "job"}}),
        r"'loans' has no \[pay\]": icx_sql.open_audit(unpacked(FORMAT_1, tmp_path) / "audits.duckdb", "loans"),
    }
    for message, audit in audits.items():
        for asked in ({"rules": "eu"}, {"worker": 1}):
            with pytest.raises(icx_sql.AuditError, match=message):
                audit.report(**asked)
        with opened_record(audit) as (engine, record):
            assert filing.in_a_line(engine, record) == ""


def test_the_command_writes_each_and_replaces_its_own(db, audit, tmp_path):
    output = tmp_path / "report.html"
    for option, value in [("rules", "eu"), ("worker", "worker-S1"), ("rules", "uk"), ("rules", "eu")]:
        assert cli("report", db, f"--{option}", value, "-o", output).exit_code == 0
        assert output.read_text(encoding="utf-8") == audit.report(**{option: value})
    refused = cli("report", db, "--rules", "uk", "--worker", "worker-S1", "-o", output)
    assert refused.exit_code and "either for a set of rules" in refused.stderr


def test_the_details_and_the_json(source, audit, tmp_path):
    assert re.search(r"\nSales +4 +3 +17\.5% +60\.0% +22\.8% +n/a +yes\n", audit.summary(details=True) + "\n")
    (spec := tmp_path / "spec.toml").write_text(audit.spec.to_toml(), encoding="utf-8")
    printed = json.loads(cli("audit", source, "--spec", spec, "--db", tmp_path / "a.duckdb", "--json").stdout)
    assert [row["category"] for row in printed["statutory"] if row["needs_assessment"]] == [ODD, "Sales"]


@pytest.mark.slow
def test_the_site_gives_the_same_files(source, tmp_path):
    audit = icx_sql.audit(source, SPEC, db=(db := tmp_path / "audits.duckdb"))
    expected = {f"report-{rules}.html": audit.report(rules=rules) for rules in ("eu", "uk")}
    answer = audit.report(worker="worker-<3")
    with visiting(db) as officer:
        assert {path: officer.get(f"/-/icx/pay/{path}").text for path in expected} == expected
        sent = officer.get("/-/icx/pay/worker.html", id="worker-<3")
        assert (sent.text, sent.headers["content-disposition"]) == (answer, 'attachment; filename="pay_worker-_3.html"')
        page = officer.get("/-/icx/pay/pay").text
        assert "Sales 22.8% not known not known 5.3" in prose(page) and ODD not in page
        offered = re.findall(r'(?:href|action)="/-/icx/pay/([\w-]+\.(?:csv|html))"', page.partition('id="filing"')[2])
        assert offered == [*expected, "statutory.csv", "hourly_gaps.csv", "quartiles.csv", "worker.html"]
        assert officer.json("/-/icx/pay/pay")["filing"]["to_assess"][0]["name"] == "Sales"
        assert officer.get("/-/icx/pay/worker.html", id="nobody").status_code == 404
        rows = csv.DictReader(io.StringIO(officer.get("/-/icx/pay/statutory.csv", category="Sales").text))
        assert [(row["component"], row["women"]) for row in rows] == [("basic", "4"), ("total", "4"), ("variable", "4")]
