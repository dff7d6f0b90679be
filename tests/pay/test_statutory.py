"""The statutory tables equal a computation in pandas, on every engine. Pay that would make them wrong is refused."""

import random
from fractions import Fraction

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from conformance import assert_same_audit, assert_same_raises
from warehouses import load_postgres, load_spark, postgres_rows

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")

SEXES = {"sex": "sex", "women": "F", "men": "M"}
PAY = SEXES | {"category": "job", "variable": ["bonus", "commission"], "fte": "fte", "full_time_hours": "hours"}
PAY |= {"full_pay": "present"}
SPEC = {
    "id": "id",
    "k": 1,
    "scorecard": False,
    "outcome": {"column": "salary", "better": "higher", "tolerance": "10%"},
    "attributes": {"grade": "numeric"},
    "protected": {"sex": {"privileged": ["M"]}},
    "pay": PAY,
}
USUAL = {"job": "a", "grade": 1.0, "bonus": 0.0, "commission": 0.0, "fte": 1.0, "hours": 2000.0, "rate": 20.0}
USUAL |= {"present": "yes"}


def table_of(rows):
    return pa.Table.from_pylist([{"id": number, **USUAL, **row} for number, row in enumerate(rows, start=1)])


def staff(seed, jobs=25):
    """Small categories with zeros, ties, part time, one sex, other sexes and no pay, and gaps at and just under 5%."""
    rng, rows = random.Random(seed), []
    for job in [*(f"job {number}" for number in range(jobs)), None]:
        sexes = rng.choice([["F"], ["M"], ["X", None], *[["F", "f ", "M", "M", "X", None]] * 5])
        salaries = rng.choice(
            [[0.0, 0.0, 30_000.0], [30_000.0, 31_000.0], [rng.randrange(10**7) / 100 for _ in "abcd"]]
        )
        for _ in range(rng.randint(1, 12)):
            row = {"job": job, "sex": rng.choice(sexes), "salary": rng.choice([*salaries * 5, None])}
            row |= {"bonus": rng.choice([None, 0.0, 600.0, 1000.0]), "commission": rng.choice([None, 0.0, 0.0, 70.07])}
            row |= {"fte": rng.choice([1.0, 1.0, 0.6, 0.35]), "hours": rng.choice([1950.0, 2080.0])}
            row |= {"rate": rng.choice([0.0, 12.5, 12.5, 19.99]), "present": rng.choice(["yes", "yes", "yes", "no"])}
            rows.append(row | {"grade": rng.choice([1.0, 2.0, 3.0, None])})
    for number, (hundredths, cents) in enumerate([(95, 0), (105, 0), (95, 1), (105, -1)] * 3):
        for whole in (rng.randrange(20_000, 90_000) for _ in range(rng.randint(1, 3))):
            rows.append({"job": f"edge {number}", "sex": "M", "salary": float(whole)})
            rows.append({"job": f"edge {number}", "sex": "F", "salary": (whole * hundredths + cents) / 100})
    return table_of(rows)


# The same figures in pandas, in exact fractions


def bases(table, pay):
    """For each basis, the workers who count in it, with their amount."""
    frame = table.to_pandas().dropna(subset="salary").fillna({"bonus": 0, "commission": 0, "job": "(missing)"})
    frame["sex"] = frame.sex.str.strip().str.upper()
    exact = frame[["salary", "bonus", "commission", "fte", "hours", "rate"]].map(lambda value: Fraction(str(value)))
    variable = exact.bonus + exact.commission
    total = exact.salary + variable / exact.fte
    hours = exact.hours if pay["full_time_hours"] == "hours" else pay["full_time_hours"]
    amounts = {"basic": exact.salary, "variable": variable, "total": total, "eu_hourly": total / hours}
    amounts["uk_hourly"] = (exact.rate if "hourly_pay" in pay else exact.salary / hours)[frame.present == "yes"]
    return {name: frame.loc[amount.index].assign(amount=amount) for name, amount in amounts.items()}


def mean(amounts):
    return sum(amounts) / len(amounts)


def median(amounts):
    return mean(sorted(amounts)[(len(amounts) - 1) // 2 : len(amounts) // 2 + 1])


def gaps_of(workers, component):
    women, men = (workers.amount[workers.sex == sex] for sex in "FM")
    row = {"women": len(women), "men": len(men), "others": len(workers) - len(women) - len(men)}
    row |= {"women_receiving": (women > 0).sum(), "men_receiving": (men > 0).sum()}
    if component == "variable":
        women, men = women[women > 0], men[men > 0]
    for average in (mean, median):
        has_gap = len(women) and len(men) and average(men)
        row[f"{average.__name__}_pay_gap"] = 1 - average(women) / average(men) if has_gap else None
    return row


def quartiles_of(workers):
    """Each person takes a place, and each place holds the mix of all who are on its amount."""
    ranked = workers[workers.sex.isin(["F", "M"])].sort_values("amount")
    mix = (ranked.sex == "F").groupby(ranked.amount).transform("mean").tolist()
    # The UK's guidance says which bands take those who are left over.
    left_over = [(0, 0, 0, 0), (1, 0, 0, 0), (1, 0, 1, 0), (1, 1, 1, 0)][len(mix) % 4]
    for size in [len(mix) // 4 + extra for extra in left_over]:
        women, mix = sum(mix[:size]), mix[size:]
        shares = {"women_share": women / size, "men_share": 1 - women / size} if size else {"women_share": None}
        yield {"workers": size, "women": women, "men": size - women, **shares}


def nearly(value):
    """Amounts are added up to nine decimals, which an hourly rate can have more of."""
    return pytest.approx(float(value), rel=1e-7, abs=1e-9) if isinstance(value, Fraction | float) else value


def assert_agrees(found, expected):
    assert found.keys() == expected.keys()
    for key, row in expected.items():
        assert {name: found[key][name] for name in row} == {name: nearly(value) for name, value in row.items()}, key


def assert_equals_pandas(audit, table, pay):
    gaps, quartiles = {}, {}
    for component, workers in bases(table, pay).items():
        for job, own in [(None, workers), *(workers.groupby("job") if "category" in pay else ())]:
            row = gaps[job, component] = gaps_of(own, component)
            if "hourly" not in component:
                is_wide = abs(row["mean_pay_gap"] or 0) >= Fraction(1, 20)
                row["needs_assessment"] = component == "total" and job is not None and is_wide
            if component == "total":
                total, basic = row["mean_pay_gap"], gaps[job, "basic"]["mean_pay_gap"]
                row["from_variable_pay"] = None if None in (total, basic) else total - basic
        if component in ("total", "uk_hourly"):
            quartiles |= {(component, band): row for band, row in enumerate(quartiles_of(workers), start=1)}
    stored = audit.statutory.to_dicts() + audit.hourly_gaps.to_dicts()
    assert len(stored) == len(gaps)
    assert_agrees({(row["category"], row["component"]): row for row in stored}, gaps)
    assert_agrees({(row["component"], row["quartile"]): row for row in audit.quartiles.to_dicts()}, quartiles)


def pay_of(seed):
    """The seeds take turns at the other ways to give hours, and at having no category."""
    pay = PAY | [{}, {"full_time_hours": 1950}, {"hourly_pay": "rate"}][seed % 3]
    return {key: value for key, value in pay.items() if key != "category" or seed % 4 != 3}


@pytest.mark.parametrize("seed", range(8))
def test_on_duckdb(seed):
    table, pay = staff(seed), pay_of(seed)
    assert_equals_pandas(icx_sql.audit(table, SPEC | {"pay": pay}), table, pay)


@pytest.mark.parametrize("seed", range(8, 12))
def test_on_postgres(postgres, seed):
    table, pay = staff(seed), pay_of(seed)
    load_postgres(postgres, "staff", table)
    postgres_rows(postgres, "CREATE SCHEMA IF NOT EXISTS statutory")
    audit = icx_sql.audit(postgres, SPEC | {"pay": pay}, table="public.staff", schema="statutory", name="pay")
    assert_equals_pandas(audit, table, pay)
    assert audit.report(worker=table.num_rows) == icx_sql.audit(table, audit.spec).report(worker=table.num_rows)


def test_on_spark(spark):
    """One audit, since each takes a minute. It has a verdict, so every step that `[pay]` adds is run."""
    session, url = spark
    table = pa.concat_tables([staff(12, jobs=100), underpaid(first_id=5000)], promote_options="default")
    spec = SPEC | {"name": "pay", "scorecard": True}
    load_spark(session, "default.staff", table)
    session.sql("CREATE SCHEMA statutory")
    found, expected = icx_sql.audit(url, spec, table="default.staff", schema="statutory"), icx_sql.audit(table, spec)
    assert_equals_pandas(found, table, PAY)
    assert "worse" in [row["verdict"] for row in found.statutory.to_dicts()]
    assert_same_audit(found, expected)
    assert_same_raises(found, expected)
    assert found.report(worker=5000) == expected.report(worker=5000)


def test_in_a_script(tmp_path):
    table = staff(13)
    with duckdb.connect(db := tmp_path / "staff.duckdb") as connection:
        connection.from_arrow(table).create("staff")
    script = icx_sql.compile_sql(db, SPEC, table="staff")
    with duckdb.connect(db) as connection:
        connection.execute(script)
    assert_equals_pandas(icx_sql.open_audit(db), table, PAY)


def test_exactly_five_percent_needs_assessment_and_a_cent_less_does_not():
    rows = icx_sql.audit(staff(0, jobs=0), SPEC).statutory.to_dicts()
    marked = {row["category"] for row in rows if row["needs_assessment"]} - {"(missing)"}
    assert marked == {f"edge {number}" for number in (0, 1, 4, 5, 8, 9)}


@pytest.mark.parametrize(("people", "sizes"), [(2, [1, 0, 1, 0]), (5, [2, 1, 1, 1]), (7, [2, 2, 2, 1])])
def test_the_lower_bands_take_those_left_over(people, sizes):
    table = table_of([{"sex": "FM"[number % 2], "salary": 1000.0 + number} for number in range(people)])
    audit = icx_sql.audit(table, SPEC)
    assert [row["workers"] for row in audit.quartiles.to_dicts()] == sizes * 2
    assert_equals_pandas(audit, table, PAY)


def test_equal_pay_is_shared_across_a_boundary_as_in_the_uks_guidance():
    """Of 36 women and 4 men on one rate, 9 and 1 go to the lower band and 27 and 3 to the next."""
    people = [("M", 100.0)] * 20 + [("F", 200.0)] * 36 + [("M", 200.0)] * 4 + [("M", 300.0)] * 60
    audit = icx_sql.audit(table_of([{"sex": sex, "salary": salary} for sex, salary in people]), SPEC)
    assert [(row["women"], row["men"]) for row in audit.quartiles.to_dicts()[:2]] == [(9, 21), (27, 3)]


# How the gap splits


def underpaid(first_id=1, others=()):
    """Women are in lower grades. In sales they also get 4,000 less than men of their grade."""
    rng, rows = random.Random(0), []
    for job in ("sales", "stores"):
        for sex in [*"FM" * 120, *others]:
            grade = float(rng.choices(range(4), [4, 3, 2, 1] if sex == "F" else [1, 2, 3, 4])[0])
            salary = 40_000 + 3000 * grade + rng.randint(-200, 200) - 4000.0 * ((job, sex) == ("sales", "F"))
            rows.append({"id": first_id + len(rows), "job": job, "sex": sex, "grade": grade, "salary": salary})
    return table_of(rows)


def basic_rows(table, tolerance="10%", privileged=("M",), **pay):
    spec = SPEC | {"scorecard": True, "within": ["job"], "protected": {"sex": {"privileged": list(privileged)}}}
    spec |= {"outcome": SPEC["outcome"] | {"tolerance": tolerance}, "pay": PAY | pay}
    return {r["category"]: r for r in icx_sql.audit(table, spec).statutory.to_dicts() if r["component"] == "basic"}


@pytest.mark.parametrize("reference", ["M", "F"])
@pytest.mark.parametrize("scale", ["logarithms", "units", "share"])
def test_the_unexplained_part_is_what_was_taken_over_the_mens_mean(scale, reference):
    # One salary of 0 turns a percentage tolerance from logarithms to shares.
    frame = underpaid(others=["X"]).to_pandas()
    frame.loc[frame.sex == "X", "salary"] *= scale != "share"
    rows = basic_rows(frame, 3000 if scale == "units" else "10%", [reference])
    sales, men = rows["sales"], frame[frame.sex == "M"]
    taken = 4000 / men.salary[men.job == "sales"].mean()
    assert sales["unexplained_gap"] == pytest.approx(taken, abs=0.004 if scale == "logarithms" else 0.002)
    assert sales["unexplained_gap_low"] < sales["unexplained_gap"] < sales["unexplained_gap_high"]
    assert sales["explained_gap"] + sales["unexplained_gap"] == pytest.approx(sales["mean_pay_gap"])
    assert sales["verdict"] == rows[None]["verdict"] == "worse"
    assert rows[None]["unexplained_gap"] == pytest.approx(2000 / men.salary.mean(), abs=0.005)
    assert rows["stores"]["unexplained_gap"] == pytest.approx(0, abs=0.004)


@pytest.mark.parametrize("sides", [{"privileged": ["M", "X"]}, {"privileged": ["X"]}, {"women": ["F", "X"]}])
def test_a_gap_is_not_split_by_a_verdict_on_other_sides(sides):
    sales = basic_rows(underpaid(others="X" * 30), **sides)["sales"]
    assert sales["mean_pay_gap"] > 0.05
    assert (sales["explained_gap"], sales["unexplained_gap"], sales["verdict"]) == (None, None, None)


def test_a_gap_of_too_few_is_not_split():
    frame = underpaid().to_pandas()
    frame.loc[:7, "job"] = "board"
    board = basic_rows(frame)["board"]
    assert (board["women"], board["verdict"]) == (4, "too few")
    assert [board[f"unexplained_gap{end}"] for end in ("", "_low", "_high")] == [None] * 3


# What is refused


def four(**third):
    rows = [{"sex": sex, "salary": 100.0 * number} for number, sex in enumerate("FMFM", start=1)]
    return table_of([*rows[:2], rows[2] | third, rows[3]])


@pytest.mark.parametrize(
    ("third", "message"),
    [
        *(({"fte": fte}, "share of full time in 'fte' is missing") for fte in (None, 0.0, -1.0, 80.0, float("nan"))),
        *(({"hours": hours}, "hours in 'hours' are missing") for hours in (None, 0.0, 37.5, 9000.0)),
        *(({"rate": rate}, "hourly pay in 'rate' is missing") for rate in (None, -1.0, float("inf"))),
        *(({"present": answer}, "'present' says neither yes nor no") for answer in (None, "perhaps")),
        *(({"commission": paid}, "variable pay in 'commission' is negative") for paid in (-0.01, float("inf"))),
    ],
)
def test_a_value_that_would_spoil_a_figure_is_reported_with_its_row(third, message):
    with pytest.raises(icx_sql.AuditError, match=rf"{message}.* in 1 row: 3\."):
        icx_sql.audit(four(**third), SPEC | {"pay": PAY | {"hourly_pay": "rate"}})


def test_only_the_first_ten_rows_are_listed():
    table = table_of([{"sex": "FM"[number % 2], "salary": 100.0 + number, "fte": 0.0} for number in range(12)])
    with pytest.raises(icx_sql.AuditError, match=r"in 12 rows: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, …"):
        icx_sql.audit(table, SPEC)


@pytest.mark.parametrize(
    ("third", "on_full_pay"), [({"salary": None, "fte": None}, 1), ({"present": "No", "rate": None}, 1), ({}, 2)]
)
def test_a_value_that_no_figure_uses_may_be_missing(third, on_full_pay):
    audit = icx_sql.audit(four(**third), SPEC | {"pay": PAY | {"hourly_pay": "rate"}})
    assert [row["women"] for row in audit.hourly_gaps.to_dicts() if row["component"] == "uk_hourly"] == [
        on_full_pay
    ] * 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pay": {"sex": "sex", "women": "F"}}, r"pay\.men.*this is missing"),
        ({"pay": SEXES | {"men": "f"}}, "both"),
        ({"pay": SEXES | {"women": "female"}}, "No one has 'female' in the column 'sex'.*no women"),
        ({"pay": SEXES | {"sex": "job"}}, "'job' is not a protected column"),
        ({"pay": SEXES | {"fte": "job"}}, "'job' does not hold numbers"),
        ({"pay": SEXES | {"full_time_hours": 37.5}}, "hours of a year"),
        ({"sample_weight": "hours"}, "not for a survey"),
        ({"outcome": {"column": "salary", "at_least": 200}}, "must be basic pay"),
        ({"outcome": SPEC["outcome"] | {"better": "lower"}}, "must be basic pay"),
    ],
)
def test_a_spec_that_cannot_give_a_filing(changes, message):
    with pytest.raises(icx_sql.AuditError, match=message):
        icx_sql.audit(four(), SPEC | changes)


def test_variable_pay_in_percent_is_refused():
    with pytest.raises(icx_sql.AuditError, match="'bonus' is in percent"):
        icx_sql.audit(four().to_pandas().assign(bonus="12%"), SPEC)


def test_the_values_of_many_who_are_in_no_gap_are_named():
    with pytest.warns(icx_sql.AuditWarning, match="1 of 4 workers count as neither.*'sex': 'Cis woman'\\."):
        icx_sql.audit(four(sex="Cis woman"), SPEC)


def test_a_staff_of_one_sex_has_counts_and_no_gap():
    table = table_of([{"sex": "M", "salary": 100.0 + number} for number in range(3)])
    assert_equals_pandas(icx_sql.audit(table, SPEC), table, PAY)


def test_rows_that_repeat_a_person_are_warned_of():
    frame = pd.concat([four().to_pandas().assign(who=list("abcd"))] * 2).assign(id=range(8))
    with pytest.warns(icx_sql.AuditWarning, match="8 rows are of 4 people"):
        audit = icx_sql.audit(frame, SPEC | {"person": "who"})
    assert "8 rows are of 4 people" in audit.report(rules="eu")
