"""`init` drafts a `[pay]` that runs and is right as it stands, or else only offers it, with the reason."""

import re
import tomllib
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import cli
from payrolls import BONUS, FAMILY, FTE, GRADE, IS_WOMAN, PEOPLE, SALARY, YEARS, payroll, with_cell
from sketches import sketched
from warehouses import load_postgres

import icx_sql
from icx_sql.drafts.advice import notices_of

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
CHOICES = {"outcome": {"column": "salary", "better": "higher"}, "protected": {"sex": {}}}
SEXES = {"sex": "sex", "women": "F", "men": "M"}
PLAIN = SEXES | {"category": "job_family"}
HELD_BACK = {"category": "job_family"}
FAIR = ["job_family", "grade", "years"]
OWN = CHOICES | {"outcome": CHOICES["outcome"] | {"tolerance": "10%"}, "scorecard": False}


def offered(sketch):
    return [advice.cause.code for advice in sketch.advice if advice.kind == "pay" and not advice.applied]


def uncommented(toml):
    """With the keys that are offered for `[pay]` taken up."""
    before, after = re.split(r"(?m)^(?:# )?\[pay\]\n", toml)
    return tomllib.loads(f"{before}[pay]\n" + re.sub(r"(?m)^# (\w+ = )", r"\1", after))


@pytest.mark.slow
def test_a_british_export_as_paid_gives_the_true_gap_and_pay(tmp_path):
    export = {
        "Employee ID": [f"E{number:04}" for number in range(PEOPLE)],
        "Gender": np.where(IS_WOMAN, "Female", "Male"),
        "Job Family": FAMILY,
        "Grade": GRADE,
        "Years of Service": YEARS,
        "FTE %": [f"{100 * share:.0f}%" for share in FTE],
        "Contracted Hours": 37.5 * FTE,
        "Base Salary": [f"£{pay:,.2f}" for pay in SALARY * FTE],
        "Annual Bonus": BONUS,
        "Bonus Target %": 5 * GRADE,
        "Car Allowance": 1200 * (GRADE == 5),
        "Total Compensation": SALARY * FTE + np.nan_to_num(BONUS),
        "Hourly Rate": (SALARY / 1950).round(2),
        "Full Pay Relevant": with_cell(["Y"] * PEOPLE, "N"),
    }
    pd.DataFrame(export).to_csv(source := tmp_path / "hr.csv", index=False)
    run = cli("init", source, "--outcome", "Base Salary", "--protected", "Gender", "-o", spec := tmp_path / "hr.toml")
    assert "Warning: The outcome is `Base Salary` / fte_share, which is pay at full time." in run.stderr
    assert "Which columns add up" in run.stderr and "'Bonus Target %'" in run.stderr
    assert tomllib.loads(spec.read_text())["pay"] == {"category": "Job Family", "fte": "fte_share"}
    drafted = uncommented(spec.read_text())
    assert drafted["derived"] == {"fte_share": "`FTE %` / 100", "fte_salary": "`Base Salary` / fte_share"}
    assert list(drafted["attributes"]) == ["Job Family", "Grade", "Years of Service"]
    assert drafted["pay"] == {
        **{"sex": "Gender", "women": "Female", "men": "Male", "category": "Job Family"},
        **{"variable": ["Annual Bonus", "Car Allowance"], "fte": "fte_share", "full_time_hours": 1950},
        **{"hourly_pay": "Hourly Rate", "full_pay": "Full Pay Relevant"},
    }
    audit = icx_sql.audit(source, drafted)
    (gap,) = audit.gaps.to_dicts()
    assert (gap["value"], gap["gap"]) == ("Female", pytest.approx(-0.08, abs=0.015))
    workers = pd.DataFrame(audit.workers.to_dicts()).sort_values("id")
    assert np.allclose(workers.basic, SALARY) and np.allclose(workers.fte, FTE)


def test_a_german_export_at_full_time(tmp_path):
    sex = with_cell(np.where(IS_WOMAN, "w", "m"), "d")
    export = {"Geschlecht": sex, "Entgeltgruppe": GRADE, "Jahre": YEARS, "VZÄ": FTE, "Jahresgehalt": SALARY + 0.5}
    pd.DataFrame(export | {"Prämie": BONUS}).to_csv(source := tmp_path / "hr.csv", index=False, sep=";", decimal=",")
    choices = {"outcome": {"column": "Jahresgehalt", "better": "higher"}, "protected": {"Geschlecht": {}}}
    spec = icx_sql.starting_spec(source, choices).spec
    assert (spec.outcome.column, list(spec.attributes)) == ("Jahresgehalt", ["Entgeltgruppe", "Jahre"])
    assert spec.pay == icx_sql.Pay("Geschlecht", "w", "m", "Entgeltgruppe", ["Prämie"], "VZÄ")


@pytest.mark.parametrize(
    ("name", "values", "women", "men"),
    [
        ("gender", ["Woman", "Man", "Non-binary"], "Woman", "Man"),
        ("sex", ["F", "M", "D", "U"], "F", "M"),
        ("sex", ["Female", "Male", "F", "M"], ["F", "Female"], ["M", "Male"]),
        ("sexe", ["F", "H"], "F", "H"),
        ("sexo", ["M", "H"], "M", "H"),
        ("sexo", ["M", "V"], "M", "V"),
        ("sexo", ["F", "M"], "F", "M"),
        ("geslacht", ["V", "M"], "V", "M"),
        ("kön", ["K", "M"], "K", "M"),
        ("group", ["Mujer", "Hombre"], "Mujer", "Hombre"),
        ("sex", ["M", "V"], None, None),
        ("sex", ["M", "H", "F"], None, None),
        ("sex", [1, 2], None, None),
        ("is_female", [True, False], None, None),
        ("marital", ["W", "M"], None, None),
    ],
)
def test_women_and_men_are_named_only_where_the_values_say_so(name, values, women, men):
    table = payroll().drop(columns="sex").assign(**{name: np.resize(values, PEOPLE)})
    pay = sketched(table, CHOICES | {"protected": {name: {}}}).plain["pay"]
    assert (pay.get("sex"), pay.get("women"), pay.get("men")) == (women and name, women, men)


def test_codes_of_sex_are_asked_about_and_merged_groups_go_by_their_names():
    table = payroll(sex=1 + IS_WOMAN)
    toml = icx_sql.starting_spec(table, CHOICES).toml
    assert "Which values of 'sex' are women" in toml and '\n# sex = "sex"\n# women = []\n# men = []\n' in toml
    named = CHOICES | {"protected": {"sex": {"groups": {"Women": [2], "Men": [1]}}}}
    assert sketched(table, named).plain["pay"] == PLAIN | {"women": "Women", "men": "Men"}


@pytest.mark.parametrize("is_as_paid", [True, False])
@pytest.mark.parametrize(
    ("columns", "share"),
    [
        ({"fte": FTE}, None),
        ({"fte": 100 * FTE}, "fte / 100"),
        ({"fte": 40 * FTE}, "fte / 40"),
        ({"weekly_hours": 37.5 * FTE}, "weekly_hours / 37.5"),
        ({"hours": (35 + GRADE) * FTE, "full_time_hours": 35 + GRADE}, "hours / full_time_hours"),
    ],
)
def test_pay_ends_up_at_full_time(columns, share, is_as_paid):
    plain = sketched(payroll(SALARY * FTE if is_as_paid else SALARY, **columns), CHOICES).plain
    derived, fte = plain.get("derived", {}), "fte_share" if share else "fte"
    assert (plain["pay"]["fte"], derived.get("fte_share"), list(plain["attributes"])) == (fte, share, FAIR)
    assert derived.get(plain["outcome"]["column"]) == (f"salary / {fte}" if is_as_paid else None)


def test_part_time_in_the_worst_paid_jobs_is_not_taken_for_pay_as_paid():
    fte = np.where((GRADE == 1) & (YEARS % 4 > 0), 0.6, 1)
    assert np.polyfit(np.log(fte), np.log(SALARY), 1)[0] > 0.8
    assert sketched(payroll(fte=fte), CHOICES).plain["outcome"]["column"] == "salary"


@pytest.mark.parametrize(
    ("salary", "fte", "question"),
    [
        (SALARY * FTE**0.5, FTE, "basis_unclear"),
        (SALARY * FTE, np.where(FTE < 1, FTE, np.nan), "cannot_scale"),
        (with_cell([str(pay) for pay in SALARY * FTE], "TBC"), FTE, "cannot_scale"),
        (SALARY, with_cell(100 * FTE, 1), "fte_unclear"),
        (SALARY, with_cell(FTE, 80), "fte_unclear"),
        (SALARY, 160 * FTE, "fte_unclear"),
    ],
)
def test_doubt_about_part_time_holds_back_the_filing_and_keeps_the_attribute(salary, fte, question):
    sketch = sketched(payroll(salary, fte=fte, bonus=BONUS), CHOICES)
    assert offered(sketch)[:2] == ["pay_held_back", question] and sketch.plain["pay"] == HELD_BACK
    assert (sketch.plain["outcome"]["column"], list(sketch.attributes)) == ("salary", [*FAIR, "fte"])


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"fte": with_cell(FTE, None)}, "'fte' is missing, 0 or less, or over 2 in 1 row: 3"),
        ({"fte": with_cell(FTE, 0), "salary": SALARY * FTE}, "'fte' is missing, 0 or less, or over 2 in 1 row: 3"),
        ({"bonus": with_cell(BONUS, -500)}, "'bonus' is negative or infinite in 1 row: 3"),
        ({"bonus": with_cell(np.nan_to_num(BONUS).astype(str), "see payslip")}, "see payslip"),
        ({"full_pay": with_cell(["yes"] * PEOPLE, "maternity")}, "neither yes nor no in 1 row: 3"),
    ],
)
def test_a_filing_that_would_stop_the_run_is_offered_with_its_rows(columns, said):
    start = icx_sql.starting_spec(table := payroll(**columns), CHOICES)
    assert (start.spec.to_dict()["pay"], list(start.spec.attributes)) == (HELD_BACK, FAIR)
    assert said in start.toml.replace("\n# ", " ")
    with pytest.raises(icx_sql.AuditError, match=said):
        icx_sql.audit(table, uncommented(start.toml))


def test_hourly_pay_that_only_some_have_is_offered_by_itself():
    start = icx_sql.starting_spec(payroll(hourly_rate=np.where(GRADE == 1, SALARY / 1950, np.nan)), CHOICES)
    assert (start.spec.to_dict()["pay"], list(start.spec.attributes)) == (PLAIN, FAIR)
    assert '\n# hourly_pay = "hourly_rate"\n' in start.toml


@pytest.mark.parametrize("names", [["bonus_2025", "overtime_50"], ["bonus_2025", "allowance_2026"], ["total_bonus"]])
def test_bonuses_of_different_kinds_are_all_added_up_and_that_is_said(names):
    sketch = sketched(payroll(**dict.fromkeys(names, BONUS)), CHOICES)
    assert (sketch.plain["pay"], list(sketch.attributes)) == (PLAIN | {"variable": names}, FAIR)
    assert [said.values["columns"] for said in notices_of(sketch.advice) if said.code == "variable_found"] == [names]


@pytest.mark.parametrize(
    "columns",
    [
        {"total_bonus": BONUS, "overtime": BONUS},
        *({"bonus": BONUS, name: BONUS} for name in ("bonus_q1", "bonus_last_year", "bonus_2023", "target_bonus")),
        {"monthly_allowance": BONUS},
        {"overtime": YEARS},
        {"bonus": [f"{years}%" for years in YEARS]},
        {"bonus": np.where(BONUS > 0, "yes", "no")},
    ],
)
def test_a_doubtful_bonus_holds_back_only_the_filing_and_is_no_attribute(columns):
    sketch = sketched(payroll(fte=FTE, **columns), CHOICES)
    assert (sketch.plain["pay"], list(sketch.attributes)) == (HELD_BACK | {"fte": "fte"}, FAIR)
    (question,) = [advice.sentence for advice in sketch.advice if advice.cause.code == "which_variable"]
    assert all(repr(name) in question for name in columns)


@pytest.mark.parametrize(("dash", "unit"), [("-", " €"), ("–", "")])
def test_a_dash_is_no_bonus(tmp_path, dash, unit):
    bonus = [f"{paid:,.0f}{unit}".replace(",", ".") if paid > 0 else dash for paid in BONUS]
    payroll(fte=FTE, bonus=bonus).to_csv(source := tmp_path / "hr.csv", index=False, sep=";", decimal=",")
    audit = icx_sql.audit(source, icx_sql.starting_spec(source, OWN).spec)
    assert sum(row["variable"] for row in audit.workers.to_dicts()) == np.nansum(BONUS)


@pytest.mark.parametrize(
    ("columns", "question"),
    [
        ({"hours_worked": 40 * FTE}, "time_unclear"),
        ({"annual_hours": 2080 * FTE}, "time_unclear"),
        ({"part_time": np.where(FTE < 1, "yes", "no")}, "time_unclear"),
        ({"contract": np.where(FTE < 1, "Part-time", "Full-time")}, "time_unclear"),
        ({"currency": np.resize(["EUR", "SEK"], PEOPLE)}, "units_differ"),
        ({"pay_frequency": np.resize(["Annual", "Hourly"], PEOPLE)}, "units_differ"),
    ],
)
def test_unknown_working_time_or_mixed_units_hold_back_the_filing(columns, question):
    sketch = sketched(payroll(SALARY * FTE, **columns), CHOICES)
    assert offered(sketch)[:2] == ["pay_held_back", question] and sketch.plain["pay"] == HELD_BACK
    assert question in [said.code for said in notices_of(sketch.advice)]


def test_one_currency_and_hours_of_overtime_are_no_doubt_about_basic_pay():
    assert sketched(payroll(currency="EUR", annual_hours=2080), CHOICES).plain["pay"] == PLAIN
    assert "time_unclear" not in offered(sketched(payroll(overtime_hours=YEARS), CHOICES))


def test_an_hourly_rate_for_part_timers_is_not_taken_for_pay_as_paid():
    sketch = sketched(payroll(np.where(FTE < 1, SALARY / 1950, SALARY), fte=FTE), CHOICES)
    assert (sketch.plain["outcome"]["column"], sketch.plain["pay"]) == ("salary", HELD_BACK)


@pytest.mark.parametrize(
    ("outcome", "more"),
    [
        *((name, {}) for name in ("credit_limit", "score", "income", "bonus_paid", "total_pay", "monthly_salary")),
        ("salary", {"outcome": {"column": "salary", "better": "lower"}}),
        ("salary", {"outcome": {"column": "salary", "at_least": 50_000}}),
        ("salary", {"sample_weight": "years"}),
        ("salary", {"pay": {}}),
    ],
)
def test_what_gets_no_pay_section(outcome, more):
    table = payroll(fte=FTE).rename(columns={"salary": outcome})
    sketch = sketched(table, CHOICES | {"outcome": {"column": outcome, "better": "higher"}} | more)
    assert "pay" not in sketch.plain and "fte" in sketch.attributes
    assert offered(sketch) == ["pay_not_yearly"] * (outcome == "monthly_salary")


def test_leavers_are_pointed_out_until_a_condition_leaves_them_out():
    table = payroll(status=np.resize(["Active", "Active", "On leave", "Terminated"], PEOPLE), fte=with_cell(FTE, 0))
    (advice,) = [advice for advice in sketched(table, CHOICES).advice if advice.section == "where"]
    assert (advice.keys, advice.applied) == ({"status": ["Active", "On leave"]}, False)
    start = icx_sql.starting_spec(table, CHOICES | {"where": advice.keys | {"fte": {"at_least": 0.1}}})
    assert start.spec.pay.fte == "fte" and "Terminated" not in start.toml


def test_a_users_own_section_stays_as_it_is_and_its_pay_is_no_attribute():
    pay = PLAIN | {"variable": ["extras"], "hourly_pay": "rate"}
    table = payroll(tips=YEARS**2, top_up=BONUS, rate=SALARY / 1950, commission=BONUS)
    spec = icx_sql.starting_spec(table, OWN | {"pay": pay, "derived": {"extras": "tips + top_up"}}).spec
    assert (spec.to_dict()["pay"], list(spec.attributes)) == (pay, FAIR)


@pytest.mark.slow
def test_an_audit_by_flags_drafts_what_raises_need_and_no_filing(tmp_path):
    payroll(SALARY * FTE, fte=FTE, bonus=BONUS).to_csv(source := tmp_path / "hr.csv", index=False)
    run = cli("audit", source, "--outcome", "salary", "--protected", "sex", "--db", db := tmp_path / "a.duckdb")
    assert run.exit_code == 0 and "The outcome is salary / fte" in run.stderr
    spec = icx_sql.open_audit(db).spec
    assert (spec.to_dict()["pay"], list(spec.attributes)) == (HELD_BACK | {"fte": "fte"}, FAIR)
    assert run.stderr.count("no statutory reports") == 1 and "icx-sql init" in run.stderr


def test_an_unread_draft_says_when_raises_lack_the_share_of_full_time():
    said = " ".join(text for _, text in icx_sql.rehearse(payroll(fte=with_cell(FTE, None)), CHOICES).notices)
    assert said.count("no statutory reports") == 1 and "as if everyone worked full time" in said and "1 row: 3" in said


def warnings_of(source, attributes, **arguments):
    spec = OWN | {"attributes": {"grade": "numeric"} | attributes, "id": "id"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        icx_sql.audit(source, spec | {"pay": PLAIN | {"fte": "fte", "variable": ["bonus"]}}, **arguments)
    return [own.message.cause.code for own in caught if own.category is icx_sql.AuditWarning]


@pytest.mark.parametrize(
    ("salary", "attributes", "expected"),
    [(SALARY, {}, []), (SALARY * FTE, {}, ["outcome_as_paid"]), (SALARY, {"bonus": "numeric"}, ["pay_as_attribute"])],
)
def test_an_audit_warns_of_pay_as_paid_and_of_pay_as_an_attribute(salary, attributes, expected):
    assert warnings_of(payroll(salary, id=range(PEOPLE), fte=FTE, bonus=BONUS), attributes) == expected


def test_an_outcome_that_is_divided_by_the_share_is_not_to_be_divided_again():
    spec = OWN | {"attributes": {"grade": "numeric"}, "derived": {"full": "salary / fte"}, "pay": {"fte": "fte"}}
    spec["outcome"] = OWN["outcome"] | {"column": "full"}
    assert "as paid" not in str(icx_sql.rehearse(payroll(SALARY * FTE**2, fte=FTE), spec).notices)


DOUBTFUL = [
    ({"salary": SALARY / 12}, "variable_too_large"),
    ({"bonus": BONUS / 1000}, "variable_too_small"),
    ({"sex": np.resize(["F", "M", "F", "M", "Cis woman", None], PEOPLE)}, "many_of_other_sex"),
]


@pytest.mark.parametrize(("columns", "code"), DOUBTFUL)
def test_an_audit_warns_of_unlikely_amounts_and_of_many_in_no_gap(columns, code):
    assert code in warnings_of(payroll(id=range(PEOPLE), fte=FTE, bonus=BONUS).assign(**columns), {})


def test_a_warehouse_warns_of_them_too_and_reads_a_dash(postgres):
    bonus = [f"{paid:.0f}" if paid > 0 else "-" for paid in BONUS]
    table = payroll(SALARY / 12, id=range(PEOPLE), fte=FTE, bonus=bonus, **DOUBTFUL[2][0])
    load_postgres(postgres, "monthly", pa.Table.from_pandas(table))
    assert {"variable_too_large", "many_of_other_sex"} <= set(
        warnings_of(postgres, {}, table="monthly", name="monthly")
    )


def test_on_a_warehouse(postgres):
    table = payroll(SALARY * FTE, id=range(PEOPLE), fte=FTE, bonus=BONUS, hourly_rate=with_cell(SALARY / 1950, None))
    load_postgres(postgres, "payroll", pa.Table.from_pandas(table))
    spec = icx_sql.starting_spec(postgres, CHOICES, table="payroll").spec
    assert spec.derived == {"fte_salary": "salary / fte"}
    assert spec.to_dict()["pay"] == PLAIN | {"variable": ["bonus"], "fte": "fte"}
    assert warnings_of(postgres, {}, table="payroll", name="as_paid") == ["outcome_as_paid"]
