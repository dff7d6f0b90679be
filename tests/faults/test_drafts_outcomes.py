"""An outcome is drafted rightly or asked about, whether by `init`, by flags, or from a spec with no attributes."""

import json

import numpy as np
import pandas as pd
import pytest
from faulty_tables import saved, table
from helpers import DATA, cli, notices
from sketches import sketched

import icx_sql
from icx_sql.drafts.outcomes import sure_direction

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
SEX = {"sex": {"privileged": ["M"]}}


def drafted(frame, outcome, **keys):
    return icx_sql.starting_spec(frame, {"outcome": {"column": outcome, **keys}, "protected": SEX})


def gap_of_women(frame, spec):
    return next(row for row in icx_sql.audit(frame, spec).gaps.to_dicts() if row["value"] == "F")


def test_a_doubtful_direction_is_asked_for(tmp_path):
    doubtful = ["day_rate", "MonthlyRate", "commission_rate", "cost_of_living_allowance", "pay_cut", "fee"]
    assert [name for name in doubtful if sure_direction(name)] == []
    name, source = "day_rate", saved("day_rate", tmp_path)
    for command in (["init"], ["audit", "--db", tmp_path / "a.duckdb"]):
        run = cli(*command, source, "--outcome", name, "--protected", "sex")
        assert (run.exit_code, "--better higher" in run.stderr) == (2, True)
    with pytest.raises(icx_sql.SpecError) as asked:
        icx_sql.starting_spec(source, {"outcome": {"column": name}})
    assert list(asked.value.by_key) == [("outcome", "better")]


@pytest.mark.slow
def test_flags_alone_audit_an_amount(tmp_path):
    flags = ["--outcome", "day_rate", "--better", "higher", "--protected", "sex", "--db", tmp_path / "a.duckdb"]
    run = cli("audit", saved("day_rate", tmp_path), *flags, "--json")
    (gap,) = json.loads(run.stdout)["gaps"]
    assert (gap["value"], gap["verdict"], gap["gap"]) == ("F", "worse", pytest.approx(-0.1, abs=0.015))
    assert icx_sql.open_audit(tmp_path / "a.duckdb").spec.outcome.tolerance.endswith("%")
    assert cli("audit", saved("day_rate", tmp_path), *flags, "--positive", 1).exit_code == 2


@pytest.mark.slow
def test_the_values_and_not_the_direction_decide_whether_a_tolerance_is_a_percentage():
    assert drafted(table("day_rate"), "day_rate", better="lower").spec.outcome.tolerance.endswith("%")
    assert drafted(table("rate"), "rate", better="higher").spec.outcome.tolerance == 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("factor", "codes"), [(1, [99999]), (20, [-1]), (20, [999998, 999999]), (40, [99999]), (0.01, [99.99])]
)
def test_a_code_in_the_outcome_is_no_amount(factor, codes):
    frame = table("coded_wage")
    frame["wage"] = np.where(frame.wage == 99999, np.resize(codes, len(frame)), frame.wage * factor)
    spec = drafted(frame, "wage").spec
    assert spec.missing_values == codes
    if factor == 1:
        gap = gap_of_women(frame, spec)
        assert gap["verdict"] != "worse" and abs(gap["gap"]) < 0.015


def test_a_cap_on_the_outcome_is_an_amount():
    frame = table("payroll")[["sex", "years", "salary"]]
    frame["salary"] = np.minimum(frame.salary * 1.7, 99999).round()
    assert drafted(frame, "salary").spec.missing_values == []


@pytest.mark.slow
def test_a_written_spec_is_warned_of_the_code_and_one_with_no_attributes_is_mended():
    frame, spec = table("coded_wage"), {"protected": SEX, "scorecard": False}
    amount, cut_off = {"column": "wage", "better": "higher", "tolerance": "10%"}, {"column": "wage", "at_least": 2500}
    with pytest.warns(icx_sql.AuditWarning, match=r"'wage' holds 99999.*missing_values = \[99999\]"):
        icx_sql.audit(frame, spec | {"outcome": amount, "attributes": {"years": "numeric"}})
    counts = icx_sql.rehearse(frame, spec | {"outcome": cut_off})
    assert counts.audited == (frame.wage != 99999).sum()
    assert "'wage' holds 99999" in dict(counts.notices)["warning"]


def test_a_price_under_the_preset_is_of_originations_only():
    register = pd.read_csv(DATA / "register.csv")
    register["interest_rate"] = register["total_loan_costs"] = 3 + np.arange(len(register)) % 40 / 8
    for price in ("interest_rate", "total_loan_costs"):
        spec = icx_sql.load_spec(sketched(register, {"outcome": {"column": price}}, "hmda").plain)
        assert (spec.where["action_taken"], spec.outcome.better) == ([1], "lower")
    assert "action_taken" not in sketched(register, {}, "hmda").plain["where"]


def test_a_look_alike_of_a_listed_value_is_that_value():
    written = ["approved.", "ａｐｐｒｏｖｅｄ", "Ａｐｐｒｏｖｅｄ．"]
    decisions = [*written, "approved", "refused.", "refused", "refused", "refused"]
    frame = pd.DataFrame({"x": [1, 5, 2, 4, 3, 9, 7, 8], "y": decisions, "was": decisions, "sex": ["M.", *"MMMFFFF"]})
    spec = {
        "k": 1,
        "scorecard": False,
        "outcome": {"column": "y", "positive": "approved", "negative": "refused"},
        "truth": {"column": "was", "positive": "approved"},
        "attributes": {"x": "numeric"},
        "protected": SEX,
    }
    result = icx_sql.audit(frame, spec)
    assert sorted((row["id"], row["outcome"]) for row in result.scores.to_dicts()) == list(
        enumerate([1] * 4 + [0] * 4, 1)
    )
    assert sorted(row["individuals"] for row in result.groups.to_dicts()) == [4, 4]
    assert f"Spellings merged in 'was': {' = '.join(map(repr, sorted(['approved', *written])))}" in notices(result)
    sketch = sketched(frame.drop(columns="was"), {"outcome": {"column": "y", "positive": "approved"}})
    assert set(sketch.plain["outcome"]["negative"]) == {"refused", "refused."}


def test_look_alikes_that_are_both_listed_stay_apart():
    frame = pd.DataFrame({"x": range(4), "y": ["a", "a.", "a.", "a."]})
    outcome = {"column": "y", "positive": "a", "negative": "a."}
    counts = icx_sql.rehearse(frame, {"k": 1, "outcome": outcome, "attributes": {"x": "numeric"}})
    assert counts.outcomes["outcome"] == {"positive": 1, "negative": 3}


def test_a_third_outcome_is_left_out_by_flags_and_warned_of_under_an_older_spec():
    frame, choices = table("hiring"), {"outcome": {"column": "hired", "positive": "yes"}, "protected": SEX}
    older = sketched(frame, choices).plain
    frame.loc[:49, "hired"] = "withdrawn"
    warning = dict(icx_sql.rehearse(frame, older).notices)["warning"]
    assert warning.startswith("Counted as negative") and "'withdrawn' (50)" in warning
    assert icx_sql.rehearse(frame, choices).audited == len(frame) - 50
