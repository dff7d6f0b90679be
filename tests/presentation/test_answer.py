"""The answer says who fares worse, by how much, why and how surely, and nothing that its rows do not show."""

import math
import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from helpers import TESTS, cli, shared_audit, unpacked

import icx_sql
from icx_sql.demo import demo_files
from icx_sql.findings.answer.words import answer_of
from icx_sql.findings.gaps.verdicts import Verdicts, worst_first
from icx_sql.findings.regression.words import Regression

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
APPROVED = icx_sql.Outcome("decision", "approved")
STAFF = [Path(__file__).parents[2] / "examples" / name for name in ("staff.csv", "staff.toml")]
RACE = {"race": {"privileged": ["White"]}}


def flat(text):
    return " ".join(text.split())


def gap_row(value="B", verdict="inconclusive", gap=-0.01, error=0.01, raw=-0.02, **more):
    row = {"attribute": "race", "value": value, "verdict": verdict, "individuals": 200, "compared": 200, "people": 200}
    row |= {"gap": gap, "gap_low": gap - 2 * error, "gap_high": gap + 2 * error, "p_value": 0.3, "p_adjusted": 0.3}
    row |= {
        "raw_gap": raw,
        "own_mean": 0.7 + raw,
        "reference_mean": 0.7,
        "raw_p_value": 1e-6 if abs(raw) > 0.1 else 0.5,
    }
    row |= {"reference_individuals": 900, "reference_people": 900, "shortfall": 0}
    return row | {"worse_off": value if verdict == "worse" else None} | more


def answer(*rows, parts=(), terms=(), outcome=APPROVED, **more):
    stored = [
        {"attribute": "race", "value": "B", "compared_on": name, "part": part} for name, part in dict(parts).items()
    ]
    more = {"references": {"race": ["A"]}, "compared_on": ["credit", "debt"], "parts": stored} | more
    verdicts = Verdicts(outcome, gaps=worst_first(list(rows), outcome), **more)
    fitted = [{"attribute": "race", "level": "B", "gap": gap, "p_value": p} for gap, p in terms]
    return answer_of(verdicts, Regression(fitted, None), {("race", "B"): 0.54})


def test_a_gap_is_given_with_its_parts_and_its_firmness():
    found = answer(
        gap_row("B", "worse", -0.08, 0.025, -0.19), parts={"credit": -0.04, "debt": -0.03, None: -0.04 + 1e-9}
    )
    assert found.headline == (
        "People with race “B” fare worse: 8.0 fewer in 100 had the good outcome (decision “approved”) than among "
        "similar people with race “A” (likely 3.0 to 13.0 fewer)."
    )
    assert "19.0 points (51.0% against 70.0%)" in found.why[0]
    assert "(chiefly credit and debt) explain 11.0 points of it" in found.why[0]
    assert "twice as much as credit" in found.firmness[0]
    (chart,) = found.charts
    assert [line.bar for line in chart.lines] == [
        pytest.approx(bar) for bar in [(0, -0.19), (-0.19, -0.15), (-0.15, -0.12), (-0.12, -0.08), (0, -0.08)]
    ]


def test_a_raw_gap_that_the_attributes_account_for_is_a_finding_about_them():
    found = answer(gap_row(gap=0.001, raw=-0.32), parts={"credit": -0.3, "debt": -0.021, None: 0})
    assert "less often than people with race “A”: 38.0% against 70.0%" in found.headline
    assert "No gap was found among similar people, but the attributes themselves fall harder on them" in found.headline
    assert re.search(r"race “B” \(impact ratio 0.54; 1 is equal\), through credit\.", found.rule[0])
    assert "between 1.9 points worse and 2.1 points better" in " ".join(found.why)


def test_a_wide_interval_does_not_credit_the_attributes():
    found = answer(gap_row(gap=-0.1, error=0.06, raw=-0.15), parts={"credit": -0.05, None: 0})
    assert "cannot tell whether similar people are treated differently" in found.headline
    assert "falls harder" not in " ".join(found.rule)


def test_the_surest_gap_leads_and_the_others_get_one_line():
    rows = [gap_row("C", "worse", -0.3, 0.14), gap_row("B", "worse", -0.1), gap_row("D", "better", 0.05)]
    found = answer(*rows, *(gap_row(f"g{number}") for number in range(9)))
    assert found.headline.startswith("People with race “B” fare worse")
    (line,) = found.others
    assert re.search("worse for race “C” .30.0 points.; better for race “D” .5.0 points.; inconclusive .* 6 more", line)


def test_a_reference_group_that_fares_worse_is_named():
    found = answer(gap_row("B", "better", 0.08, worse_off="A", raw=0.08))
    assert found.headline.startswith(
        "People with race “A” fare worse: among similar people with race “B”, 8.0 more in 100 had the good outcome"
    )


@pytest.mark.parametrize(("north", "leads"), [(-0.16, True), (-0.09, False)])
def test_a_breakdown_leads_only_if_it_holds_the_gap(north, leads):
    places = [
        gap_row("B", "worse" if gap else "inconclusive", gap, by_column="branch", by_value=name, compared=100)
        for name, gap in (("North", north), ("South", -0.16 - north))
    ]
    assert ("branch “North”" in answer(gap_row("B", "worse", -0.08), gaps_by=places).headline) == leads


def branches(*gaps):
    return [
        gap_row("B", "worse" if gap < 0 else "better", gap, by_column="branch", by_value=f"b{place}", compared=40)
        for place, gap in enumerate(gaps)
    ]


def test_a_branch_that_is_far_worse_than_the_whole_is_named_and_drawn():
    found = answer(gap_row("B", "worse", -0.1), gaps_by=branches(-0.22, -0.07, -0.07, -0.07, -0.07))
    assert "branch" not in found.headline
    assert found.others == ["Others, compared with race “A”: worse for race “B” and branch “b0” (22.0 points)."]
    assert [line.dot for line in found.charts[0].lines] == [-0.1, -0.22]


def test_a_gap_that_reverses_in_every_branch_says_so():
    found = answer(gap_row("B", "worse", -0.1), gaps_by=branches(0.04, 0.05, 0.06, 0.05, 0.05))
    assert found.others[0].startswith("Within each branch, though, the gap averages 5.0 points the other way.")


def test_a_rule_that_a_favour_hides_still_falls_harder():
    balance = [{"attribute": "race", "value": "B", "compared_on": "credit", "difference_before": -1.0}]
    found = answer(gap_row("B", "better", 0.2, raw=0.0), parts={"credit": -0.2, None: 0}, balance=balance)
    assert found.rule == ["It falls harder on race “B”, through credit."]


def test_another_protected_column_is_no_part_of_the_rule():
    found = answer(gap_row(raw=-0.21), parts={"sex": -0.2, None: 0}, references={"race": ["A"], "sex": ["m"]})
    assert "falls harder" not in found.rule[0]
    assert "fall harder" not in found.headline


def test_a_percentages_firmness_is_taken_in_logarithms():
    row = gap_row("B", "worse", math.expm1(-0.5), raw=math.expm1(-1.5))
    found = answer(row, parts={"credit": -1.0}, outcome=icx_sql.Outcome("pay", better="higher", tolerance="5%"))
    assert "only 50% as much as credit" in found.firmness[0]


@pytest.mark.parametrize(
    ("ours", "theirs", "more", "words"),
    [
        (gap_row("B", "worse", -0.08), (-0.09, 0.001), {}, "agrees (9.0 points)"),
        (gap_row(), (-0.01, 0.4), {}, "finds no gap either"),
        (
            gap_row(),
            (-0.09, 0.001),
            {"ratios": "loan / value"},
            "-9.0 points, but it misses a rule on the ratio loan / value",
        ),
        (gap_row(), (-0.09, 0.001), {}, "assumes straight lines"),
        (gap_row(gap=-0.022, p_value=0.03), (-0.022, 0.03), {}, "does not allow for testing several groups"),
        (gap_row("B", "worse", -0.08), (-0.07, 0.2), {}, "cannot rule out chance"),
    ],
)
def test_the_regression_agrees_or_is_told_why_not(ours, theirs, more, words):
    assert words in answer(ours, terms=[theirs], **more).firmness[-1]


@pytest.mark.slow
def test_bostons_summary_is_one_screen_and_the_details_have_the_rest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    data, spec = demo_files("boston")
    short, long = (cli("audit", data, "--spec", spec, *flags).stdout for flags in ([], ["--details"]))
    assert len(short.split()) <= 200
    assert len(short.splitlines()) <= 24
    assert short.startswith("People with race “Black” fare worse")
    assert long.startswith(short.partition("\n--details")[0])
    assert ("adverse ratio" in short, "adverse ratio" in long) == (False, True)
    assert flat(long).count("not proof") == 1
    assert "scorecard" not in long


@pytest.mark.slow
def test_a_lender_who_works_from_a_ratio_is_not_accused_and_the_regression_is_explained():
    rng = np.random.default_rng(0)
    is_black, value = rng.random(4000) < 0.3, rng.lognormal(12, 0.6, 4000)
    share = rng.normal(0.75 + 0.12 * is_black, 0.12).clip(0.2)
    passes = (share < 0.9) ^ (rng.random(4000) < 0.02)
    table = pd.DataFrame(
        {"race": np.where(is_black, "Black", "White"), "value": value, "loan": value * share, "ok": passes}
    )
    spec = {"outcome": {"column": "ok", "positive": True}, "attributes": {"value": "numeric", "loan": "numeric"}}
    text = flat(icx_sql.audit(table, spec | {"protected": RACE}).summary())
    assert f"{passes[is_black].mean():.1%} against {passes[~is_black].mean():.1%}" in text.partition(". ")[0]
    assert "fare worse" not in text
    assert "through the ratio loan / value" in text
    assert re.search(r"regression finds a gap of -[\d.]+ points, but it misses a rule on the ratio loan / value", text)


def priced(tmp_path, written, column, better, tolerance, penalty):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"race": ["White", "Black"] * 100, "grade": rng.integers(0, 5, 200)})
    table[column] = (5 + table.grade / 4 + penalty * (table.race == "Black") + rng.normal(0, 0.01, 200)).map(written)
    table.to_csv(tmp_path / "a.csv", index=False)
    outcome = {"column": column, "better": better, "tolerance": tolerance}
    return icx_sql.audit(
        tmp_path / "a.csv", {"outcome": outcome, "attributes": {"grade": "numeric"}, "protected": RACE}
    )


@pytest.mark.parametrize(("written", "each"), [("{:.3f}", "0.25"), ("{:.3f}%", "0.25 points")])
def test_rates_are_not_added_up(tmp_path, written, each):
    text = flat(priced(tmp_path, written.format, "rate", "lower", 0.1, 0.25).summary(details=True))
    assert f"lowering rate by about {each} each for 100 people" in re.sub(r"0\.2(49|5\d)", "0.25", text)
    assert not re.search("in all|add up to", text)


def test_money_keeps_its_sign(tmp_path):
    result = priced(tmp_path, lambda pay: f"£{10_000 * pay:,.0f}", "salary", "higher", 1000, -0.25)
    assert re.search(r"was £2,\d{3} lower .* costs £2\d\d,\d{3}, by raising salary for 100", flat(result.summary()))
    assert re.search(r"£\d\d,\d{3} against a mean of £", flat(result.show(2)))


def test_an_earlier_releases_verdict_has_its_cases_and_no_claim_about_its_parts(tmp_path):
    db = unpacked(TESTS / "formats/2", tmp_path) / "audits.duckdb"
    audits = [icx_sql.open_audit(db, listed["name"]) for listed in icx_sql.list_audits(db)]
    worse = [audit for audit in audits if "worse" in [row["verdict"] for row in audit.gaps.to_dicts()]]
    assert worse
    for audit in worse:
        assert "in a group that fares worse" in flat(audit.report())
        assert not re.search("were not found to make|missing attribute would", flat(audit.summary()))


@pytest.fixture(scope="module")
def staff():
    return icx_sql.open_audit(shared_audit(*STAFF))


def test_the_first_page_gives_the_breakdown_that_holds_the_gap_and_only_the_plans_cost(staff):
    (whole,), places = staff.gaps.to_dicts(), {row["by_value"]: row for row in staff.gaps_by.to_dicts()}
    report = staff.report(author="Ana <b>")
    page = flat(re.sub("<[^>]+>", " ", report[report.index("<main") : report.index("<h1>Appendix")]))
    for part in (
        "job_category “Sales” fare worse",
        "missing attribute",
        "Prepared by Ana &lt;b&gt;",
        "No case has been",
    ):
        assert part in page
    assert "613 of the 640 rows were audited" in page
    assert f"costs {staff.raises().cost:,.0f}" in page
    assert [row for row in (whole, places["Sales"]) if f"{row['shortfall']:,.0f}" in report] == []
    assert staff.charts()[0].lines[0].dot == places["Sales"]["gap"]


def test_a_notebook_shows_the_first_page_and_the_report(staff):
    page, report = staff._repr_html_(), staff.report()
    assert ("Sales” fare worse" in page, page.count("<svg"), "Appendix" in page) == (True, 2, False)
    assert "<h1>Appendix" in report._repr_html_()
    assert "<html" not in report._repr_html_()
    assert type(pickle.loads(pickle.dumps(report))) is str


def test_a_chart_is_saved_as_svg_with_names_as_text(tmp_path):
    name = "<b>&\x01"
    chart = answer(gap_row(name, "worse", -0.08), gap_row("C")).charts[0]
    chart.save(tmp_path / "gaps.svg")
    texts = "".join(ElementTree.parse(tmp_path / "gaps.svg").getroot().itertext())
    assert "race “<b>&\\x01”" in texts
    assert "-8.0 points, worse" in texts
    with pytest.raises(icx_sql.AuditError, match=r"End the name in \.svg"):
        chart.save(tmp_path / "gaps.png")
