"""A draft judges columns by their values: copies of the outcome, codes, identifiers, and counts of people."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from faulty_tables import table
from helpers import cli, notices
from sketches import sketched
from warehouses import load_postgres

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
SEX = {"sex": {"privileged": ["M"]}}


def drafted(frame, outcome, **keys):
    return icx_sql.starting_spec(frame, {"outcome": {"column": outcome, **keys}, "protected": SEX})


def left_out(start):
    return {advice.column: advice.kind for advice in start.advice if advice.leaves_out}


def graded(noise=0.06, people=800):
    """Pay follows grade and length of service. The names say nothing, so that only the values can."""
    rng = np.random.default_rng(5)
    grade, service = rng.integers(1, 9, people), rng.integers(0, 30, people)
    midpoint = 25_000 * 1.2**grade
    pay = (midpoint * np.exp(noise * (service / 15 + rng.normal(size=people)))).round()
    return pd.DataFrame({"sex": rng.choice(["F", "M"], people), "a": grade, "b": service, "y": pay}), midpoint, rng


@pytest.mark.slow
def test_the_outcome_in_another_form_hides_no_gap():
    outcome = {"column": "interest_rate", "better": "lower", "tolerance": 0.25}
    result = icx_sql.audit(table("echo"), {"outcome": outcome, "protected": SEX})
    (gap,) = result.gaps.to_dicts()
    assert list(result.spec.attributes) == ["years"]
    assert (gap["verdict"], gap["gap"]) == ("worse", pytest.approx(0.15, abs=0.04))
    assert "Left out: Attribute 'rate_spread' moves in step with the outcome" in notices(result)


def test_a_draft_leaves_it_out_too():
    assert left_out(drafted(table("echo"), "interest_rate")) == {"rate_spread": "gives_outcome_away"}


def test_a_written_spec_is_warned_of_it_in_a_warehouse_too(postgres):
    load_postgres(postgres, "echo", pa.table(table("echo").reset_index()))
    outcome = {"column": "interest_rate", "better": "lower", "tolerance": 0.25}
    spec = {"id": "index", "outcome": outcome, "attributes": {"years": "numeric", "rate_spread": "numeric"}}
    with pytest.warns(icx_sql.AuditWarning, match="'rate_spread' moves in step"):
        icx_sql.audit(postgres, spec, table="echo", name="echoed")
    del spec["attributes"]
    assert list(icx_sql.audit(postgres, spec, table="echo", name="echoed").spec.attributes) == ["years"]


def test_each_form_of_pay_is_doubted_for_its_values():
    frame, midpoint, rng = graded()
    forms = {
        "twelfth": (frame.y / 12).round(2),
        "share": (frame.y * rng.uniform(0.08, 0.12, len(frame))).round(),
        "of_midpoint": (frame.y / midpoint).round(2),
        "logarithm": np.log(frame.y).round(3),
        "band": pd.cut(frame.y, [0, 40_000, 60_000, 80_000, np.inf], labels=list("wxyz")).astype(str),
    }
    # A gap that any of them would hide.
    frame["sex"] = np.where(rng.random(len(frame)) < frame.a / 9, "M", "F")
    with pytest.raises(icx_sql.SpecError) as asked:
        drafted(frame.assign(**forms), "y", better="higher")
    assert {column for _, column in asked.value.by_key} == set(forms)


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 0.06])
def test_what_sets_pay_stays_however_well_it_explains_it(noise):
    frame, *_ = graded(noise)
    assert left_out(drafted(frame.assign(y=frame.y + 300 * frame.b), "y", better="higher")) == {}


@pytest.mark.slow
def test_a_cause_with_many_values_stays():
    rng = np.random.default_rng(2)
    skill, hours = rng.normal(100, 15, 800), rng.uniform(10, 40, 800)
    pay = hours * 1000 * np.exp(0.02 * skill + rng.normal(0, 0.05, 800))
    frame = pd.DataFrame({"sex": ["F", "M"] * 400, "a": skill, "b": hours, "y": pay})
    assert left_out(drafted(frame, "y", better="higher")) == {}


def test_codes_are_nominal_and_a_serial_number_is_left_out():
    """By their names, and under other names by their values."""
    frame = table("payroll")
    unnamed = {"c1": frame.JOBCODE.to_numpy()[::-1], "c2": frame.POSITION_NBR.to_numpy()[::-1]}
    start = drafted(frame.assign(**unnamed, term=np.resize([120, 180, 240, 360], len(frame))), "salary")
    kinds = {name: attribute.type for name, attribute in start.spec.attributes.items()}
    assert kinds == {"years": "numeric", "JOBCODE": "nominal", "c1": "nominal", "term": "numeric"}
    assert left_out(start) == {"POSITION_NBR": "identifier", "c2": "identifier"}


@pytest.mark.parametrize("count", ["Freq", "Anzahl"])
def test_a_table_of_counts_is_refused(count, tmp_path):
    # Such tables often leave out their empty cells.
    table("counts").rename(columns={"Freq": count}).iloc[2:].to_csv(source := tmp_path / "counts.csv", index=False)
    for command in (["init"], ["audit", "--db", tmp_path / "a.duckdb"]):
        run = cli(*command, source, "--outcome", "admitted", "--positive", "yes", "--protected", "sex")
        assert run.exit_code == 2
        assert f"Each row seems to stand for many people, counted in '{count}'" in run.stderr


def test_the_same_table_with_a_row_for_each_person_is_drafted():
    counts = table("counts")
    people = counts.loc[counts.index.repeat(counts.Freq // 20)]
    assert (
        "faculty"
        in sketched(people, {"outcome": {"column": "admitted", "positive": "yes"}, "protected": SEX}).attributes
    )


def test_a_repeated_id_is_said_with_its_count(tmp_path):
    ids = [*range(1197), 0, 1, 2]
    table("hiring").assign(id=ids, application_id=ids).to_csv(source := tmp_path / "hiring.csv", index=False)
    run = cli("init", source, "--outcome", "hired", "--positive", "yes", "--protected", "sex")
    for name in ("id", "application_id"):
        said = f"Column '{name}' repeats an earlier value in 3 rows"
        assert said in run.stderr and said in run.stdout


@pytest.mark.slow
def test_flags_weight_a_survey_and_do_not_compare_people_by_its_weights():
    frame = table("hiring").assign(sample_weight=np.resize([1.5, 20, 3.25], 1200))
    counts = icx_sql.rehearse(frame, {"outcome": {"column": "hired", "positive": "yes"}})
    said = " ".join(message for _, message in counts.notices)
    assert list(counts.attributes) == ["years"]
    assert 'Drafted: sample_weight = "sample_weight"' in said and "Left out: Attribute 'sex'" in said


@pytest.mark.slow
def test_a_rerun_with_no_attributes_is_drafted_too(tmp_path):
    table("echo").to_csv(source := tmp_path / "echo.csv", index=False)
    spec = {"outcome": {"column": "interest_rate", "better": "lower", "tolerance": 0.25}, "protected": SEX}
    first = icx_sql.audit(source, spec | {"attributes": {"rate_spread": "numeric"}}, scorecard=False)
    assert list(first.rerun(spec | {"scorecard": False}, name="again").spec.attributes) == ["years"]
