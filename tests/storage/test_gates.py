"""The conditions of gates. `tests/faults/test_gates_fail_closed.py` holds audits to them."""

import pytest

from icx_sql import AuditError
from icx_sql.findings.groups.words import PARITY_MEASURES
from icx_sql.gates.conditions import Gate


def test_a_gate_may_name_the_flags_that_depend_on_a_tie_break():
    gate = Gate.parse("tie_dependent_flagged > 2")
    assert (gate.is_met_by(2), gate.is_met_by(3)) == (False, True)


def test_a_gate_may_name_every_parity_measure_that_is_shown():
    assert {Gate.parse(f"{name} < 0").relation for name in PARITY_MEASURES} == {"parity"}


@pytest.mark.parametrize(
    ("condition", "values", "met"),
    [
        ("verdict = worse", ["worse", "inconclusive", "too few"], ["worse"]),
        ("Verdict=='too few'", ["worse", "inconclusive", "too few"], ["too few"]),
        ("verdict = not_comparable", ["too few", "not comparable"], ["not comparable"]),
        ("verdict != inconclusive", ["worse", "inconclusive", "too few"], ["worse", "too few"]),
        ("impact_ratio < 0.8", [0.79, 0.7999999999, 0.6 / 0.75, 0.8], [0.79, 0.7999999999]),
        ("gap_low < -0.2", [-0.21, 0.6 - 0.8, -0.03], [-0.21]),
    ],
)
def test_which_values_meet_a_condition(condition, values, met):
    assert [value for value in values if Gate.parse(condition).is_met_by(value)] == met


@pytest.mark.parametrize(
    "condition", ["verdict = unfair", "verdict < worse", "verdict = 1", "gap = worse", "pcs < nan"]
)
def test_a_condition_that_could_never_hold_is_refused(condition):
    with pytest.raises(AuditError, match="verdict"):
        Gate.parse(condition)
