"""An amount's sentences and its list of shortfalls, checked against independent sums."""

import csv
import io
import json
import math
import re
from pathlib import Path

import pandas as pd
import pytest
from helpers import HIRING, cli, shared_audit

import icx_sql
from icx_sql.findings.cases.amounts import is_pay

ROOT = Path(__file__).parent.parent.parent
STAFF = ROOT / "examples/staff.csv", ROOT / "examples/staff.toml"
NOT_OF_AN_AMOUNT = re.compile(r"refus|approv|positive|negative|\bNone\b|\bnan\b", re.IGNORECASE)


def flat(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def pay(tmp_path_factory):
    db = tmp_path_factory.mktemp("pay") / "audits.duckdb"
    return db, cli("audit", STAFF[0], "--spec", STAFF[1], "--db", db, "--details", "--fail-if", "verdict = worse")


def test_the_guide_quotes_what_is_printed(pay):
    db, run = pay
    guide = (ROOT / "docs/amounts.md").read_text(encoding="utf-8")
    assert STAFF[1].read_text() in guide
    person = re.search(r"icx-sql show audits.duckdb (\S+)", guide)[1]
    printed = flat(run.stdout + cli("show", db, person).stdout + cli("raises", db).stderr)
    quotes = [flat(quote.replace("> ", "")) for quote in re.findall(r"(?:^> .*\n)+", guide, re.M)]
    assert len(quotes) == 5
    assert [quote for quote in quotes if quote not in printed] == []
    assert set(re.findall(r"costs ([\d,]+\d)", printed)) == set(re.findall(r"costs ([\d,]+\d)", guide))
    assert not NOT_OF_AN_AMOUNT.search(printed)


def test_the_planted_gap_is_placed_and_trips_the_gate(pay):
    db, run = pay
    verdicts = {row["by_value"]: row for row in icx_sql.open_audit(db).gaps_by.to_dicts()}
    assert [name for name, row in verdicts.items() if row["verdict"] == "worse"] == ["Sales"]
    assert verdicts["Sales"]["gap_low"] < -0.08 < verdicts["Sales"]["gap_high"]
    gap = f"{-verdicts['Sales']['gap']:.1%} lower"
    headline = f"People with sex “female” and job_category “Sales” fare worse: salary was {gap}"
    assert flat(run.stdout).startswith(headline)
    assert f"salary is {gap}" in flat(run.stdout)
    assert run.exit_code == 1
    assert "worse for sex = female, where job_category = Sales" in run.stderr


@pytest.mark.slow
def test_the_wages_demo_has_the_published_gap(tmp_path):
    run = cli("demo", "wages", "--no-serve", "--db", tmp_path / "a.duckdb")
    assert "Current Population Survey" in run.stderr
    gap = re.match(r"People with race “Black” fare worse: weekly_wage was (\S+)% lower", flat(run.stdout))[1]
    assert float(gap) == pytest.approx(20, abs=2)


def test_the_summary_gives_raw_means_and_medians(pay):
    staff = pd.read_csv(STAFF[0]).query("status == 'active'")
    women, men = (staff["salary"][staff["sex"] == sex] for sex in ("female", "male"))
    mean, median = women.mean() / men.mean() - 1, women.median() / men.median() - 1
    line = f"sex = female {len(women)} {women.mean():,.0f} {mean:+.1%} {women.median():,.0f} {median:+.1%}"
    assert line in flat(pay[1].stdout)


# With k = 1, the neighbours are 1 and 2, 3 and 4, and 5 and 6.
RATES = pd.DataFrame(
    {
        "risk": [0, 1, 10, 11, 20, 21],
        "rate": [5.0, 6.5, 7.0, 7.5, 9.0, 8.25],
        "difference": ["a", "=cmd()", "b", "c", "-d", "e"],
    }
)


@pytest.mark.slow
def test_a_lower_amount_may_be_better(tmp_path):
    outcome = {"column": "rate", "better": "lower", "tolerance": 0.5}
    # At this delta no one is flagged, and the list must not depend on it.
    spec = {"k": 1, "delta": 0, "outcome": outcome, "attributes": {"risk": "numeric"}, "scorecard": False}
    result = icx_sql.audit(RATES, spec, db=(db := tmp_path / "a.duckdb"))
    text = flat(result.show(2))
    assert "Their rate is 1.50 higher than that of their nearest: 6.50 against 5. 1.50 less would bring them" in text
    assert "max(0, 1 - |6.5 - 5| / (2 × 0.5)) = 0." in text
    summary = flat(result.summary(details=True))
    assert not NOT_OF_AN_AMOUNT.search(text + summary)
    assert "2 people are worse off" in summary
    # Rates are not added up.
    assert "neighbours' rate, average 1.12. " in summary

    # The fourth is worse off by exactly the tolerance.
    listed = [(row["id"], row["shortfall"], row["difference_audit"], row["difference"]) for row in result.shortfalls()]
    assert listed == [(2, 1.5, 1.5, "=cmd()"), (5, 0.75, 0.75, "-d")]
    file = tmp_path / "list.csv"
    assert cli("shortfalls", db, "-o", file).exit_code == 0
    written = file.read_text(encoding="utf-8-sig")
    assert [(row["id"], row["difference"]) for row in csv.DictReader(io.StringIO(written))] == [
        ("2", "'=cmd()"),
        ("5", "'-d"),
    ]
    assert cli("shortfalls", db).stdout == written
    assert cli("shortfalls", db, "-o", db).exit_code == 2

    icx_sql.audit(RATES, spec | {"delta": 0.5}, db=db, name="flagging")
    compared = cli("compare", db, "audit", "flagging")
    assert "4 became flagged: 1, 2, 5, 6" in compared.stdout
    assert "chance" not in compared.stdout
    assert json.loads(cli("compare", db, "audit", "flagging", "--json").stdout)["sric"] == 4 / 6


def test_pay_is_worded_as_pay():
    staff = pd.DataFrame({"years": [0, 1, 2, 3, 4, 5], "salary": [43_000, *[50_000] * 5]})
    outcome = {"column": "salary", "better": "higher", "tolerance": "10%"}
    result = icx_sql.audit(staff, {"outcome": outcome, "attributes": {"years": "numeric"}, "scorecard": False})
    text = flat(result.show(1))
    assert "Paid 14% less than their five nearest: 43,000 against a geometric mean of 50,000. 7,000 more would" in text
    assert f"|ln(43000 / 50000)| / (2 × ln 1.1)) = {1 - math.log(50 / 43) / (2 * math.log(1.1)):.4g}." in text
    names = ["salary", "weekly_wage", "AnnualSalary", "Base Pay", "pay_grade", "payment", "credit_limit", "ß"]
    assert [is_pay(icx_sql.Outcome(name, better="higher", tolerance=1)) for name in names] == [True] * 4 + [False] * 4


def test_what_does_not_apply_is_refused(pay, tmp_path):
    refused = cli("fixout", STAFF[0], "--spec", STAFF[1], "--model", "lr", "--db", tmp_path / "a.duckdb")
    assert (refused.exit_code, "does not apply to an amount" in refused.stderr) == (2, True)
    with pytest.raises(icx_sql.AuditError, match="yes or no, so no one has a shortfall"):
        icx_sql.open_audit(shared_audit(*HIRING)).shortfalls()
    assert "no hidden threshold" in flat(pay[1].stdout)
