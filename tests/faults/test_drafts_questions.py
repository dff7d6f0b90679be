"""Where a wrong guess would reverse the verdict, a draft is right or it asks."""

import re
from contextlib import closing
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from faulty_tables import table
from form_helpers import Filling, as_sent
from helpers import cli
from site_helpers import Visitor
from sketches import sketched
from warehouses import load_postgres

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
PEOPLE = 1200
RNG = np.random.default_rng(1)
IS_WOMAN = RNG.random(PEOPLE) < 0.5
STAFF = pd.DataFrame({"sex": np.where(IS_WOMAN, "F", "M"), "years": RNG.integers(0, 30, PEOPLE)})
NOISE, OTHER_NOISE = RNG.normal(size=(2, PEOPLE))
# Women are in lower grades, work fewer hours and bring lower amounts, and what follows from those is fair.
GRADE = np.clip(np.round(3.5 - 0.9 * IS_WOMAN + 1.3 * NOISE), 1, 6).astype(int)
HOURS = np.clip(36 - 6 * IS_WOMAN + 7 * NOISE, 8, 48).round(1)
BROUGHT = np.exp(10.6 - 0.12 * IS_WOMAN + 0.25 * NOISE).round()
GRADED_PAY = 20_000 + 10_000 * GRADE + RNG.integers(0, 10_000, PEOPLE)
# Here women are paid 8% less for no reason.
UNFAIR = np.exp(10.5 + 0.02 * STAFF.years + 0.25 * NOISE - 0.08 * IS_WOMAN).round()
TAX = (0.2 * (np.maximum(UNFAIR - 12_570, 0) + np.maximum(UNFAIR - 50_270, 0)) * np.exp(0.08 * OTHER_NOISE)).round()
TAXED = STAFF.assign(tax=TAX, salary=UNFAIR)
DEPT = RNG.choice(list("abc"), PEOPLE)
QUARTILE = UNFAIR.groupby(DEPT).transform(lambda pay: pd.qcut(pay, 4, labels=False))
DOUBTFUL = {
    "prior_salary": STAFF.assign(prior_salary=BROUGHT, salary=BROUGHT * RNG.uniform(1.01, 1.06, PEOPLE)),
    "salary": STAFF.assign(salary=BROUGHT, bonus=0.1 * BROUGHT * np.exp(0.15 * OTHER_NOISE)),
    "sales": STAFF.assign(sales=10 * BROUGHT, commission=0.3 * BROUGHT),
    "requested": STAFF.assign(requested=BROUGHT, granted=BROUGHT * np.minimum(1, np.exp(0.1 * OTHER_NOISE))),
    "tax": TAXED,
    "salary_band": STAFF.assign(salary_band=(UNFAIR // 5000).clip(5, 16), salary=UNFAIR.round(-3)),
    "quartile": STAFF.assign(dept=DEPT, quartile=QUARTILE, salary=UNFAIR),
}


def choices(frame, **keys):
    """The last column is the outcome."""
    outcome = {"column": frame.columns[-1], "better": "higher"}
    return {"outcome": outcome, "protected": {"sex": {"privileged": ["M"]}}, **keys}


def attributes(frame, **keys):
    return list(icx_sql.starting_spec(frame, choices(frame, **keys)).spec.attributes)


def verdict(frame, spec):
    (gap,) = icx_sql.audit(frame, spec).gaps.to_dicts()
    return gap["verdict"]


@pytest.mark.parametrize(
    ("names", "cause", "pay"),
    [(["grade", "pay_grade", "job_level"], GRADE, GRADED_PAY), (["hrs", "basic_pay_hours"], HOURS, 20 * HOURS)],
)
def test_what_evidently_comes_first_stays(names, cause, pay):
    assert attributes(STAFF.assign(**dict.fromkeys(names, cause), weekly_pay=pay)) == ["years", *names]


@pytest.mark.slow
def test_a_grade_that_decides_stays_and_another_category_is_asked_about():
    frame = STAFF.assign(credit_grade=np.array(list("FEDCBA"))[GRADE - 1], approved=np.where(GRADE >= 3, "yes", "no"))
    spec = choices(frame, outcome={"column": "approved", "positive": "yes"})
    assert "credit_grade" in icx_sql.starting_spec(frame, spec).spec.attributes
    with pytest.raises(icx_sql.SpecError, match=r"'queue' all but settles.* under the key keep"):
        icx_sql.starting_spec(frame.rename(columns={"credit_grade": "queue"}), spec)


@pytest.mark.slow
def test_an_evident_copy_is_left_out_unless_it_is_kept():
    frame = STAFF.assign(annual_rate_fte=UNFAIR, score=UNFAIR, monthly_pay=(UNFAIR / 12).round(2), salary=UNFAIR)
    assert attributes(frame) == ["years"]
    assert attributes(frame, keep=["score", "monthly_pay"]) == ["years", "score", "monthly_pay"]


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * (name != "tax")) for name in DOUBTFUL])
def test_a_doubtful_column_is_asked_about(name):
    with pytest.raises(icx_sql.SpecError) as asked:
        icx_sql.audit(DOUBTFUL[name], choices(DOUBTFUL[name]))
    assert list(asked.value.by_key) == [("keep", name)]


@pytest.mark.slow
def test_the_answer_gives_the_right_verdict():
    fair = DOUBTFUL["prior_salary"]
    assert verdict(fair, choices(fair, keep=["Prior_Salary"])) != "worse"
    assert '\n# tax = "numeric"' in icx_sql.starting_spec(TAXED, choices(TAXED, leave_out=["tax"])).toml


@pytest.mark.slow
def test_nothing_is_asked_where_no_verdict_is_at_stake():
    # Each woman has a twin among the men.
    half = STAFF.assign(income=BROUGHT, limit=BROUGHT * np.exp(0.2 * OTHER_NOISE))
    assert attributes(pd.concat([half.assign(sex="F"), half.assign(sex="M")])) == ["years", "income"]
    assert attributes(TAXED.drop(columns="sex"), protected={}) == ["years", "tax"]


@pytest.mark.parametrize(
    ("answers", "said"), [({"keep": ["taxes"]}, "no column 'taxes'"), ({"keep": "tax", "leave_out": "tax"}, "both")]
)
def test_a_mistaken_answer_is_refused(answers, said):
    with pytest.raises(icx_sql.AuditError, match=said):
        attributes(TAXED, **answers)


@pytest.mark.slow
def test_the_command_asks_and_takes_the_answer(tmp_path):
    TAXED.to_csv(source := tmp_path / "pay.csv", index=False)
    flags = [source, "--outcome", "salary", "--protected", "sex"]
    for command in (["init"], ["audit", "--db", tmp_path / "a.duckdb"]):
        run = cli(*command, *flags)
        assert (run.exit_code, "--leave-out tax" in run.stderr) == (2, True)
    assert '\ntax = "numeric"' in cli("init", *flags, "--keep", "tax").stdout
    gated = cli("audit", *flags, "--leave-out", "tax", "--db", tmp_path / "a.duckdb", "--fail-if", "verdict = worse")
    assert gated.exit_code == 1


def test_a_warehouse_asks_too(postgres):
    frame = DOUBTFUL["quartile"].reset_index(names="id")
    load_postgres(postgres, "quartiles", pa.table(frame))
    with pytest.raises(icx_sql.SpecError, match="'quartile' cuts the outcome into bands among people with the same"):
        icx_sql.audit(postgres, choices(frame, id="id"), table="quartiles", name="asked")


@pytest.mark.slow
def test_the_form_asks_and_takes_the_answer(tmp_path):
    with closing(Workspace(tmp_path / "a.duckdb", lambda message: None)) as workspace:
        officer, content = Visitor(server.build(workspace), "officer"), TAXED.to_csv(index=False).encode()
        page = officer.submit("/-/icx/-/new", {}, files={"file": ("pay.csv", content)}).headers["location"]
        chosen = as_sent(officer.get(f"{page}?outcome=salary&protected=sex").text)
        asked = officer.get(f"{page}/similarity?{urlencode(chosen, doseq=True)}")
        assert (asked.status_code, as_sent(asked.text)["answer_tax"]) == (400, [""])
        for answer, expected in (("keep", {"years", "tax"}), ("leave_out", {"years"})):
            answered = urlencode(as_sent(asked.text) | {"answer_tax": answer}, doseq=True)
            assert set(Filling(officer, url=f"{page}/similarity?{answered}").downloaded().attributes) == expected


@pytest.mark.slow
def test_a_labelled_zero_is_an_amount(tmp_path):
    frame = table("bonus").astype({"bonus": "int32"})
    frame.to_stata(source := tmp_path / "bonus.dta", write_index=False, value_labels={"bonus": {0: "No bonus"}})
    spec = icx_sql.starting_spec(source, choices(frame)).spec
    assert (spec.missing_values, verdict(source, spec)) == ([], "worse")


def test_a_word_that_may_be_zero_stops_the_audit_until_it_is_explained(tmp_path):
    frame, source, spec = table("bonus"), tmp_path / "bonus.csv", tmp_path / "bonus.toml"
    frame.assign(bonus=["Not known", "Nil", *frame.bonus.astype(object).replace(0, "-")[2:]]).to_csv(
        source, index=False
    )
    drafted = cli("init", source, "--outcome", "bonus", "--protected", "sex", "-o", spec)
    assert re.search(r"Warning: The outcome 'bonus' has '-' \(\d+\), 'Nil' \(1\) among", drafted.stderr)
    assert icx_sql.load_spec(spec).missing_values == ["Not known"]
    with pytest.raises(icx_sql.AuditError, match="as a dash may for 0"):
        icx_sql.audit(source, spec)


def test_counts_with_separators_are_refused(tmp_path):
    counts = table("counts")
    counts.assign(Freq=[f"{9 * count:,}" for count in counts.Freq]).to_csv(source := tmp_path / "c.csv", index=False)
    assert "stand for many people" in cli("init", source, "--outcome", "admitted", "--positive", "yes").stderr


def test_a_group_or_a_refusal_is_one_whatever_follows_its_name():
    races = ["White", "Asian", "Black - not specified", "Race not available"]
    decisions = ["yes", "Rejected", "Rejected - incomplete experience", "Incomplete"]
    frame = STAFF[["years"]].assign(race=np.resize(races, PEOPLE), hired=np.repeat(decisions, PEOPLE // 4))
    given = {"outcome": {"column": "hired", "positive": "yes"}, "protected": {"race": {}}}
    spec = icx_sql.load_spec(sketched(frame, given).plain)
    assert (spec.protected["race"].unknown, sorted(spec.outcome.negatives)) == (races[3:], decisions[1:3])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shift", "is_percentage"),
    [("hourly_rate", 0, True), ("overtime", 0, True), ("commission_rate", 0, False), ("balance", -20, False)],
)
def test_a_tolerance_is_in_units_only_for_a_percentage_or_what_can_be_negative(name, shift, is_percentage):
    frame = STAFF.assign(**{name: np.where(NOISE > 0.5, 0, 25 + 4 * OTHER_NOISE) + shift})
    assert isinstance(icx_sql.starting_spec(frame, choices(frame)).spec.outcome.tolerance, str) == is_percentage
