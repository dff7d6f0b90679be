"""The plan of raises, against a search for its level in NumPy and against worlds whose truth is known."""

import csv
import io
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import HIRING, cli, everything_in, shared_audit

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
SPEC = {
    "id": "id",
    "outcome": {"column": "salary", "better": "higher", "tolerance": "5%"},
    "attributes": {"team": "nominal", "grade": "numeric"},
    "protected": {"sex": {"privileged": ["M"]}},
    "pay": {"sex": "sex", "women": "F", "men": "M", "category": "team", "fte": "fte"},
}


def staff(taken=lambda t: 0.1 * ((t.sex == "F") & t.team.isin(["A", "B"])), rows=900):
    """`taken` gives the fall in each person's log pay."""
    rng = np.random.default_rng(3)
    choices = {"sex": ["F", "M"], "race": ["x", "y", "y"], "team": list("ABCD"), "fte": [1, 1, 0.8, 0.5]}
    table = pd.DataFrame({name: rng.choice(values, rows) for name, values in choices.items()})
    table = table.assign(id=np.arange(1, rows + 1), grade=rng.integers(1, 7, rows))
    table["fair"] = np.exp(10.3 + 0.1 * table.grade + 0.2 * (table.team == "B") + rng.normal(0, 0.04, rows)).round()
    return table.assign(salary=(table.fair * np.exp(-taken(table))).round())


@cache
def audited():
    return icx_sql.audit(staff(), SPEC)


def with_raises(table, plan):
    raised = table.set_index("id").join(plan.to_pandas().set_index("id")[["raise", "cost"]]).fillna(0)
    return raised.assign(new=raised.salary + raised["raise"])


def by_bisection(audit, cap=np.inf):
    """Each raise, from the published differences and weights: one level in each team, at which its gap is 0."""
    people = audit.matches.to_pandas().merge(staff(), on="id").set_index("id")
    raises = pd.Series(0.0, people.index)
    for gap in audit.gaps_by.to_pandas().query("verdict == 'worse'").itertuples():
        own, low, high = people[people.team == gap.by_value], -1.0, 1.0
        for _ in range(60):
            rises = ((level := (low + high) / 2) - own.difference).clip(0, np.log1p(cap))
            low, high = (level, high) if np.average(rises, weights=own.weight) < -np.log1p(gap.gap) else (low, level)
        raises[own.index] = own.salary * np.expm1(rises)
    return raises[raises >= 0.01]


@pytest.mark.parametrize(("cap", "share"), [(None, np.inf), ("12%", 0.12), (0.05, 0.05)])
def test_the_plan_is_the_one_that_bisection_finds(cap, share):
    plan = audited().raises(cap=cap).to_pandas().set_index("id").sort_index()
    assert plan["raise"].to_dict() == pytest.approx(by_bisection(audited(), share).to_dict(), abs=0.011)
    assert (plan["raise"] <= plan.own_amount * share + 1e-6).all()
    own = staff().set_index("id").loc[plan.index]
    assert list(plan.own_amount) == list(own.salary)
    assert list(plan.new_amount) == pytest.approx(list(own.salary + plan["raise"]))
    assert list(plan.cost) == pytest.approx(list(own.fte * plan["raise"]))


def test_it_gives_back_about_what_was_taken_and_only_where_it_was():
    table, plan = staff(), audited().raises()
    raised = with_raises(table, plan)
    assert set(raised[raised["raise"] > 0].groupby(["sex", "team"]).groups) == {("F", "A"), ("F", "B")}
    assert plan.cost == pytest.approx(((table.fair - table.salary) * table.fte).sum(), rel=0.1)
    assert plan.cost == pytest.approx(audited().raise_plan.to_pandas().cost.sum())


def test_the_gaps_after_are_those_of_a_new_audit_of_the_raised_pay():
    plan = audited().raises(budget=300_000)
    table = staff().assign(salary=with_raises(staff(), plan).new.to_numpy())
    fresh = icx_sql.audit(table, SPEC)
    expected = {row.get("by_value"): row for row in fresh.gaps.to_dicts() + fresh.gaps_by.to_dicts()}
    assert len(plan.gaps) == 5
    for gap in plan.gaps:
        assert gap["gap_after"] == pytest.approx(expected[gap["by_value"]]["gap"], abs=1e-6)
        assert gap["verdict_after"] == expected[gap["by_value"]]["verdict"]
    was, now = (1 - (pay := t.groupby("sex").salary.mean())["F"] / pay["M"] for t in (staff(), table))
    assert plan.filing == (
        f"The gender pay gap to be filed would go from {was:.1%} to {now:.1%}. It would leave these to assess: "
        + ", ".join(row["category"] for row in fresh.statutory.to_dicts() if row["needs_assessment"])
        + "."
    )


def test_a_small_budget_is_spent_on_those_furthest_behind_and_the_rest_is_named():
    full, plan = audited().raises(), audited().raises(budget="100,000")
    assert 99_998 < plan.cost <= 100_000
    raised = with_raises(staff(), plan).join(audited().scores.to_pandas().set_index("id").expected)
    for _, women in raised[(raised.sex == "F") & raised.team.isin(["A", "B"])].groupby("team"):
        standing, is_raised = women.new / women.expected, women["raise"] > 0
        assert np.ptp(standing[is_raised]) < 1e-6
        assert standing[is_raised].max() < standing[~is_raised].min() + 1e-6
    summary = " ".join(plan.summary().split())
    assert f"Closing all of it takes a budget of {full.cost:,.0f}." in summary
    assert "a group still fares worse in 3 gaps below." in summary


def test_a_budget_is_a_limit_and_no_target():
    assert audited().raises(budget=1e9) == audited().raises()
    assert audited().raises(budget=0) == []


def test_the_blind_plan_lifts_everyone_who_is_behind_to_one_level():
    raised = with_raises(staff(), audited().raises(blind=True))
    raised = raised.join(audited().scores.to_pandas().set_index("id").expected)
    assert set(raised[raised["raise"] > 0].groupby(["sex", "team"]).groups) == {(s, t) for s in "FM" for t in "AB"}
    for _, team in raised[raised.team.isin(["A", "B"])].groupby("team"):
        standing = team.new / team.expected
        assert list(standing[team["raise"] > 0]) == pytest.approx([standing.min()] * (team["raise"] > 0).sum(), 1e-6)


def test_a_fair_employer_is_asked_for_nothing():
    plan = icx_sql.audit(staff(lambda t: 0), SPEC).raises()
    assert (plan, plan.cost) == ([], 0)
    assert plan.summary().startswith("No raises are proposed, because no group was found to fare worse")


def test_a_named_reference_group_that_is_paid_less_is_not_called_fairly_paid():
    plan = icx_sql.audit(staff(), SPEC | {"protected": {"sex": {"privileged": ["F"]}}}).raises()
    assert (plan, "only the reference group is paid less" in plan.summary()) == ([], True)


def test_a_named_reference_group_that_stays_behind_and_a_stray_salary_are_pointed_out():
    table = staff(lambda t: 0.1 * np.where(t.sex == "F", t.team == "A", t.team == "C"))
    table.loc[table.query("sex == 'F' and team == 'A'").index[0], "salary"] /= 10
    summary = " ".join(icx_sql.audit(table, SPEC).raises().summary().split())
    assert "is paid less in 2 gaps below" in summary
    assert "where team = C" in summary
    assert "may be a mistake in the file" in summary


def in_units(spec):
    return spec | {"outcome": spec["outcome"] | {"tolerance": 2000}}


WORLDS = {
    "a small gap everywhere": (lambda t: 0.015 * (t.sex == "F"), SPEC),
    "in units": (lambda t: 0.1 * ((t.sex == "F") & (t.team == "A")), in_units(SPEC)),
    "no [pay]": (lambda t: 0.1 * (t.sex == "F"), SPEC | {"pay": None}),
    "within teams": (lambda t: 0.1 * ((t.sex == "F") & (t.team == "A")), SPEC | {"within": ["team"]}),
    "in another breakdown": (lambda t: 0.12 * ((t.sex == "F") & (t.race == "x")), SPEC | {"by": ["race"]}),
    "beside another breakdown": (lambda t: 0.12 * ((t.sex == "F") & (t.team == "A")), SPEC | {"by": ["race"]}),
    "two columns": (
        lambda t: 0.08 * (t.sex == "F") + 0.08 * (t.race == "x"),
        SPEC | {"protected": {"sex": {"privileged": ["M"]}, "race": {"privileged": ["y"]}}},
    ),
    "the reference is worse off too": (
        lambda t: 0.1 * np.where(t.sex == "F", t.team.isin(["A", "B"]), t.team == "C"),
        SPEC | {"protected": {"sex": {}}},
    ),
}


@pytest.mark.parametrize("world", WORLDS)
def test_no_group_is_left_worse_off_and_none_is_overpaid(world):
    taken, spec = WORLDS[world]
    table = staff(taken)
    plan = icx_sql.audit(table, spec).raises()
    assert any(gap["worse_off"] for gap in plan.gaps)
    assert {gap["verdict_after"] for gap in plan.gaps} == {"inconclusive"}
    closed = [gap for gap in plan.gaps if gap["worse_off"] and gap["by_value"]]
    assert all(abs(gap["gap_after"]) < abs(gap["gap"]) / 3 for gap in closed)
    # A gap's standard error is about 0.3% here.
    by_chance = 0.005 * table.salary.sum()
    assert sum(row["raise"] for row in plan) == pytest.approx((table.fair - table.salary).sum(), abs=by_chance)


def test_a_wider_gap_is_closed_only_in_categories_that_share_it():
    """Team C has no men to compare with, and in team D women do better."""
    table = staff(lambda t: (t.sex == "F") * t.team.map({"A": 0.012, "B": 0.012, "C": 0.012, "D": -0.002}), rows=2400)
    table["team"] = table.team.where(table.team.isin(["C", "D"]), table.team + (table.id % 12).astype(str))
    table.loc[table.team == "C", "sex"] = "F"
    audit = icx_sql.audit(table, SPEC)
    adverse = {row["by_value"] for row in audit.gaps_by.to_dicts() if (row["gap"] or 0) < 0}
    raised = set(table.team[table.id.isin([row["id"] for row in audit.raises()])])
    assert len(raised) > 10
    assert raised <= adverse - {"C", "D"}


def test_a_gap_that_lies_in_no_category_gets_no_raises():
    table = staff(lambda t: 0)
    table.loc[(table.team == "B") & (table.id % 3 > 0), "sex"] = "M"
    plan = icx_sql.audit(table, SPEC | {"attributes": {"grade": "numeric"}}).raises()
    assert [gap["by_value"] for gap in plan.gaps if gap["worse_off"]] == [None]
    assert plan == []
    assert "who works in which category" in " ".join(plan.summary().split())


def test_every_page_gives_the_plans_cost_in_the_files_currency(tmp_path):
    table = staff()
    table.assign(paid=(table.pop("salary") * table.fte).map("£{:,.2f}".format)).to_csv(source := tmp_path / "staff.csv")
    audit = icx_sql.audit(source, SPEC | {"derived": {"salary": "paid / fte"}})
    cost = f"£{audited().raises().cost:,.0f}"
    assert f"The plan costs {cost}." in audit.raises().summary()
    for text in (audit.summary(details=True), audit.report()):
        assert f"Closing the gap costs {cost}," in " ".join(text.split())
        # No other sum is larger than a salary.
        assert set(re.findall(r"£[\d,]{6,}\d", text)) == {cost}


def test_the_command_writes_the_same_rows_and_changes_nothing(tmp_path):
    db, output = shared_audit(staff(), SPEC), tmp_path / "raises.csv"
    before = everything_in(db)
    written = cli("raises", db, "--budget", "250000", "--cap", "10%", "-o", output)
    header, *rows = csv.reader(io.StringIO(output.read_text(encoding="utf-8-sig")))
    assert header == ["id", "own_amount", "raise", "new_amount", "cost"]
    assert [list(map(float, row)) for row in rows] == [list(r.values()) for r in audited().raises(250_000, "10%")]
    assert "lawyer" in written.stdout
    assert "A smaller budget" in written.stdout
    assert everything_in(db) == before
    assert cli("raises", db, "-o", output).exit_code == 2
    assert cli("raises", db).stdout.splitlines()[0] == ",".join(header)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--budget", "-1"], "0 or more"),
        (["--budget", "2%"], "0 or more"),
        (["--budget", "nan"], "0 or more"),
        (["--cap", "10"], "Write it as 10%"),
        (["--cap", "-5%"], "Write it as 10%"),
    ],
)
def test_bad_limits_are_refused(flags, message):
    refused = cli("raises", shared_audit(staff(), SPEC), *flags)
    assert (refused.exit_code, message in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        (*HIRING, "more is better"),
        (staff(rows=100), SPEC | {"scorecard": False}, "outcome model"),
        (staff(rows=100), SPEC | {"pay": None, "sample_weight": "fte"}, "survey"),
        (staff(rows=100).eval("salary = salary / 10000"), SPEC | {"pay": None}, "rates or scores"),
    ],
)
def test_an_audit_that_can_have_no_plan_says_why(source, spec, message):
    with pytest.raises(icx_sql.AuditError, match=message):
        icx_sql.audit(source, spec).raises()
