"""Gates, on rows written by hand."""

import pytest

from icx_sql import AuditError
from icx_sql.presenting.findings import PARITY_MEASURES
from icx_sql.presenting.gates import tripped_gate
from icx_sql.stored.gates import PARITY_COLUMNS, Gate


def test_a_gate_may_name_the_flags_that_depend_on_a_tie_break():
    gate = Gate.parse("tie_dependent_flagged > 2")
    assert gate.check({"positives": 9, "tie_dependent_flagged": 2}, []) is None
    trip = gate.check({"positives": 9, "tie_dependent_flagged": 3}, [])
    assert tripped_gate(trip) == "tie_dependent_flagged > 2: it is 3."


def test_a_gate_may_name_every_parity_measure_that_is_shown():
    assert tuple(PARITY_MEASURES) == PARITY_COLUMNS


@pytest.mark.parametrize(
    ("condition", "tripped_by"),
    [
        ("verdict = worse", ["f"]),
        ("Verdict=='too few'", ["x"]),
        ("verdict = not_comparable", []),
        ("verdict != inconclusive", ["f", "x"]),
        ("impact_ratio < 0.8", ["f"]),
        ("gap_low < -0.02", ["f", "m"]),
    ],
)
def test_gates_on_groups(condition, tripped_by):
    rows = [
        {"value": "f", "verdict": "worse", "impact_ratio": 0.79, "gap_low": -0.2},
        {"value": "m", "verdict": "inconclusive", "impact_ratio": 0.8, "gap_low": -0.03},
        {"value": "x", "verdict": "too few", "impact_ratio": None, "gap_low": None},
    ]
    trip = Gate.parse(condition).check({"positives": 9}, rows)
    assert [row["value"] for row in (trip.rows if trip else [])] == tripped_by


@pytest.mark.parametrize(
    "condition", ["verdict = unfair", "verdict < worse", "verdict = 1", "gap = worse", "pcs < nan"]
)
def test_a_condition_that_could_never_hold_is_refused(condition):
    with pytest.raises(AuditError, match="verdict"):
        Gate.parse(condition)
