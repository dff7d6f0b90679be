"""The verdict on tables that are built so that their true gap is known."""

import math
import re
import tomllib

import numpy as np
import pyarrow as pa
import pytest
from helpers import column, notices

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def lender(rows, seed=0):
    rng = np.random.default_rng(seed)
    table = {
        "score": rng.normal(size=rows),
        "group": rng.choice(["a", "b"], rows),
        "branch": rng.choice(list("xyz"), rows),
    }
    spec = {
        "outcome": {"column": "y", "positive": True},
        "attributes": {"score": "numeric"},
        "protected": {"group": {"privileged": ["a"]}},
    }
    return table, table["score"] + 0.5 > rng.logistic(0, 0.4, rows), spec


def test_by_finds_the_branch_that_penalises_and_spares_one_that_is_hard_on_everyone():
    table, approved, spec = lender(3000)
    unlucky = np.arange(3000) % 2 == 0
    penalised = ((table["branch"] == "x") & (table["group"] == "b")) | (table["branch"] == "y")
    result = icx_sql.audit(pa.table(table | {"y": approved & ~(penalised & unlucky)}), spec | {"by": ["branch"]})
    parts = {row["by_value"]: row for row in result.relation("gaps_by").to_dicts()}
    assert {name: row["verdict"] for name, row in parts.items()} == {
        "x": "worse",
        "y": "inconclusive",
        "z": "inconclusive",
    }
    assert sum(row["individuals"] for row in parts.values()) == (table["group"] == "b").sum()


def test_a_small_group_and_a_separated_one_get_no_verdict():
    table, approved, spec = lender(600)
    table["group"][:4] = "c"
    table["score"] = np.where(table["group"] == "b", table["score"] - 12, table["score"])
    gaps = icx_sql.audit(pa.table(table | {"y": approved & (table["group"] == "a")}), spec).relation("gaps").to_dicts()
    assert [(row["verdict"], row["p_value"], row["gap_low"]) for row in gaps] == [
        ("not comparable", None, None),
        ("too few", None, None),
    ]


def test_two_protected_columns_that_coincide_each_get_the_whole_gap():
    table, approved, spec = lender(600)
    table["y"] = approved & ~((table["group"] == "b") & (np.arange(600) % 2 == 0))
    (alone,) = icx_sql.audit(pa.table(table), spec).relation("gaps").to_dicts()
    spec["protected"]["twin"] = {"privileged": ["a"]}
    both = icx_sql.audit(pa.table(table | {"twin": table["group"]}), spec)
    assert column(both.relation("gaps"), "gap") == pytest.approx([alone["gap"]] * 2, abs=0.002)
    assert "pick out much the same people" in notices(both)


def staff(rows, pay, **columns):
    outcome = {"column": "pay", "better": "higher", "tolerance": "10%"}
    table = {"sex": np.resize(["f", "m"], rows), "x": np.arange(rows) // 2 % 7, "pay": pay, **columns}
    return pa.table(table), {
        "outcome": outcome,
        "attributes": {"x": "numeric"},
        "protected": {"sex": {"privileged": ["m"]}},
    }


@pytest.mark.slow
def test_many_small_jobs_that_differ_by_sex_accuse_no_one():
    # Women hold the lower-paid jobs. Most jobs have one or two people, and pay by the job alone.
    rng = np.random.default_rng(0)
    job = rng.integers(0, 700, 2000) + np.resize([0, 300], 2000)
    table, spec = staff(2000, (30_000 + 30 * job) * rng.lognormal(0, 0.01, 2000), job=job)
    result = icx_sql.audit(table, spec | {"attributes": {"x": "numeric", "job": "nominal"}})
    (row,) = result.gaps.to_dicts()
    assert (row["verdict"], row["compared"]) == ("inconclusive", np.isin(job[::2], job[1::2]).sum())
    assert row["raw_gap"] < -0.15 < -0.005 < row["gap_low"]
    assert f"Only {row['compared']} of the 1,000 have similar people" in " ".join(result.summary().split())


def test_two_categories_of_small_levels_leave_most_people_compared():
    rng = np.random.default_rng(0)
    job, city = rng.integers(0, 70, 300), rng.integers(0, 60, 300)
    pay = 10 + rng.normal(0, 0.3, 70)[job] + rng.normal(0, 0.1, 60)[city] + rng.normal(0, 0.03, 300)
    table, spec = staff(300, np.exp(pay) * np.resize([0.85, 1], 300), job=job, city=city)
    (row,) = icx_sql.audit(table, spec | {"attributes": {"job": "nominal", "city": "nominal"}}).gaps.to_dicts()
    assert row["compared"] in [np.isin(levels[::2], levels[1::2]).sum() for levels in (job, city)]
    assert (row["verdict"], row["gap"]) == ("worse", pytest.approx(-0.15, abs=0.015))


@pytest.mark.slow
def test_executives_who_are_all_men_and_paid_far_more_make_no_gap():
    rng = np.random.default_rng(0)
    level = np.where(np.resize([0, 0.03], 2000) > rng.random(2000), 4, rng.integers(0, 4, 2000))
    pay = np.array([40e3, 50e3, 65e3, 90e3, 1500e3])[level] + rng.normal(0, 2000, 2000)
    table, spec = staff(2000, pay, level=level)
    spec |= {"attributes": {"level": "nominal"}, "outcome": spec["outcome"] | {"tolerance": 1000}}
    (row,) = icx_sql.audit(table, spec).gaps.to_dicts()
    # Noise of 2,000 among 1,000 a side gives an error of 90.
    assert -400 < row["gap_low"] < 0 < row["gap_high"] < 400


@pytest.mark.slow
def test_a_step_that_mostly_members_are_beyond_makes_no_gap():
    gaps = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        member = rng.random(4000) < 0.1
        score = (rng.normal(740, 35, 4000) - 110 * member * (rng.random(4000) < 0.3)).round()
        rate = 6 + 2 * (score < 640) + rng.normal(0, 0.1, 4000)
        table = pa.table({"score": score, "group": np.where(member, "b", "a"), "rate": rate})
        spec = lender(1)[2] | {"outcome": {"column": "rate", "better": "lower", "tolerance": 0.25}}
        gaps += column(icx_sql.audit(table, spec).gaps, "gap")
    # The raw gap is about 0.35. A group's points that stood in for the step would leave 0.05.
    assert abs(np.mean(gaps)) < 0.015


@pytest.mark.slow
def test_many_rows_of_few_people_say_no_more_than_one_each():
    rng = np.random.default_rng(0)
    traits = {name: rng.normal(size=60) for name in "abcde"}
    table, spec = staff(60, rng.lognormal(10 + 0.1 * traits["a"], 0.05), who=np.arange(60), **traits)
    spec |= {"attributes": dict.fromkeys(traits, "numeric"), "person": "who"}
    once, monthly = (icx_sql.audit(rows, spec).gaps.to_dicts()[0] for rows in (table, pa.concat_tables([table] * 24)))
    assert monthly["standard_error"] == pytest.approx(once["standard_error"], rel=0.1)
    assert monthly["gap"] == pytest.approx(once["gap"], abs=once["standard_error"] / 2)


@pytest.mark.slow
def test_a_few_people_who_are_alike_in_two_columns_leave_the_other_groups_held_fixed():
    rng = np.random.default_rng(0)
    race = np.where(rng.random(3000) < np.resize([0.5, 0.15], 3000), "b", "a")
    table, spec = staff(3000, rng.lognormal(10 - 0.1 * (race == "b"), 0.05))
    is_joint = np.arange(3000) < 150
    table = table.drop_columns("sex").append_column("sex", [np.where(is_joint, "joint", table["sex"])])
    spec["protected"]["race"] = {"privileged": ["a"]}
    result = icx_sql.audit(table.append_column("race", [np.where(is_joint, "joint", race)]), spec)
    women = next(row for row in result.gaps.to_dicts() if row["value"] == "f")
    assert (women["raw_gap"], women["gap"]) == pytest.approx((-0.035, 0), abs=0.006)
    assert "pick out much the same people, in 'joint'." in notices(result)


def test_a_site_that_only_the_group_works_at_makes_it_not_comparable():
    site = np.resize(["north", "south"], 600)
    table, spec = staff(600, np.resize([80, 100], 600) * np.random.default_rng(0).lognormal(0, 0.1, 600), site=site)
    result = icx_sql.audit(table, spec | {"attributes": {"x": "numeric", "site": "nominal"}})
    assert column(result.gaps, "verdict") == ["not comparable"]
    assert "have a value of site that no one" in " ".join(result.summary().split())


def test_a_finding_says_what_its_gap_leaves_out():
    # Every second woman's pay is missing.
    table, spec = staff(400, [None, 100, 100, 100] * 100)
    summary = " ".join(icx_sql.audit(table, spec).summary().split())
    assert "100 of this group's 200 rows were left out (50.0%), against 0.0% of the reference group's" in summary


@pytest.mark.slow
def test_a_gap_by_sex_allows_for_the_value_of_a_protected_age():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 60, 4000) - np.resize([8, 0], 4000) * rng.random(4000)
    table, spec = staff(4000, np.exp(10 + 0.02 * age + rng.normal(0, 0.05, 4000)), age=age)
    spec["attributes"]["age"], spec["protected"]["age"] = "numeric", {"edges": [55], "privileged": ["< 55"]}
    by_age, by_sex = icx_sql.audit(table, spec).gaps.to_dicts()
    assert (by_age["verdict"], by_sex["verdict"]) == ("better", "inconclusive")
    assert by_sex["raw_gap"] < -0.06
    assert abs(by_sex["gap"]) < 0.01


@pytest.mark.slow
def test_a_team_of_twenty_women_paid_less_is_found_alone_and_in_a_breakdown():
    rng = np.random.default_rng(0)
    team = np.minimum(np.arange(1000) // 40, 3).astype(str)
    pay = np.exp(10 + 0.05 * (np.arange(1000) // 2 % 7) + rng.normal(0, 0.08, 1000))
    table, spec = staff(1000, pay * np.where(team == "0", np.resize([0.87, 1], 1000), 1), team=team)
    (alone,) = icx_sql.audit(table[:40], spec).gaps.to_dicts()
    # As an attribute, the team's own term takes in half of what its women lose.
    spec |= {"attributes": {"x": "numeric", "team": "nominal"}, "by": ["team"]}
    result = icx_sql.audit(table, spec)
    first, *others = result.gaps_by.to_dicts()
    there = result.matches.to_pandas().query("id <= 40")
    mean = np.average(there.difference, weights=there.weight)
    assert math.log1p(first["gap"]) + math.log1p(first["reference_gap"]) == pytest.approx(mean)
    for row in (alone, first):
        assert (row["people"], row["verdict"]) == (20, "worse")
        assert row["gap_low"] < -0.13 < row["gap_high"]
    assert {row["verdict"] for row in others} == {"inconclusive"}


@pytest.mark.parametrize(("people", "verdict"), [(4, "too few"), (5, "worse")])
def test_a_side_needs_five_people_however_many_rows_they_have(people, verdict):
    rng, rows = np.random.default_rng(0), 2 * people * 6
    who = np.arange(rows) % (2 * people)
    table, spec = staff(rows, np.resize([50, 100], rows) * rng.lognormal(0, 0.03, 2 * people)[who], who=who)
    result = icx_sql.audit(table, spec | {"person": "who"})
    assert [(row["individuals"], row["people"], row["verdict"]) for row in result.gaps.to_dicts()] == [
        (people * 6, people, verdict)
    ]
    said = "With 4 people against 4" if people == 4 else "The group is 5 people, with 30 rows."
    assert said in " ".join(result.summary(details=True).split())


@pytest.mark.slow
def test_a_survey_gives_the_gap_of_its_population():
    # A tenth of the population is on farms, where women are paid 20% less. They are half of the sample.
    rng = np.random.default_rng(0)
    farm = rng.random(2000) < 0.5
    pay = rng.lognormal(10, 0.05, 2000) * np.where(farm, np.resize([0.8, 1], 2000), 1)
    table, spec = staff(2000, pay, farm=farm, weight=np.where(farm, 100, 900))
    spec["attributes"]["farm"] = "nominal"
    for more, share in (({}, 0.5), ({"sample_weight": "weight"}, 0.1)):
        (row,) = icx_sql.audit(table, spec | more).gaps.to_dicts()
        assert row["gap"] == pytest.approx(0.8**share - 1, abs=0.006)


@pytest.mark.slow
def test_the_size_of_a_tolerance_changes_no_gap():
    table, spec = staff(300, np.random.default_rng(0).lognormal(10, 0.2, 300))
    for pair in (("1%", "60%"), (1, 5000)):
        small, large = (icx_sql.audit(table, spec | {"outcome": spec["outcome"] | {"tolerance": t}}) for t in pair)
        assert small.gaps.to_dicts() == large.gaps.to_dicts()


@pytest.mark.slow
def test_a_ratio_that_decides_is_offered_as_a_line_that_works():
    table, _, spec = lender(2000)
    rng = np.random.default_rng(1)
    table["home value"] = rng.lognormal(12, 0.6, 2000)
    table["loan"] = table["home value"] * rng.uniform(0.5, 1.1, 2000)
    table = pa.table(table | {"y": table["loan"] / table["home value"] < 0.9})
    spec["attributes"] |= {"loan": "numeric", "home value": "numeric"}
    before = icx_sql.audit(table, spec)
    (line,) = re.findall(r"under \[derived\], and list it as a numeric attribute: (.*\")", notices(before))
    derived = tomllib.loads(line)
    assert derived == {"loan_to_home value": "loan / `home value`"}

    spec |= {"derived": derived, "attributes": spec["attributes"] | dict.fromkeys(derived, "numeric")}
    after = icx_sql.audit(table, spec)
    assert "explains much" not in notices(after)
    assert column(after.metrics, "licc")[0] < column(before.metrics, "licc")[0] / 2
