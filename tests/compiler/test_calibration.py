"""A quick, seeded part of `benchmarks/calibration.py`."""

import sys
from pathlib import Path

import pytest

import icx_sql

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from calibration import gaps_of, leads, trial
from worlds import KINDS, world

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def test_the_benchmark_measures_what_an_audit_stores():
    made = world("smooth", 600, seed=1)
    (stored,), (measured,) = icx_sql.audit(*made).relation("gaps").to_dicts(), gaps_of(made)
    assert stored.items() <= (measured | {"method": "weighted counterparts"}).items()
    assert stored["raw_gap"] < -0.2


@pytest.mark.slow
def test_the_innocent_are_seldom_accused():
    trials = [trial(kind, 600, seed) for kind in KINDS for seed in range(2)]
    assert all(t.tested for t in trials)
    # At a true rate of 5%, six or more of 44 would happen one time in 47.
    assert sum(t.accused for t in trials) <= 5


@pytest.mark.slow
def test_a_lender_who_works_from_ratios_is_not_accused():
    # An additive model, with or without matching, accuses most of these.
    assert sum(trial(kind, 10_000, 0).accused for kind in ("ratios", "grid", "rate_sheet", "pay_scales")) <= 1


@pytest.mark.slow
def test_small_groups_are_tested_and_seldom_accused():
    trials = [trial(kind, 300, 0, members=members) for kind in ("smooth", "pay", "panel") for members in (5, 8, 12, 20)]
    assert sum(t.tested for t in trials) >= 11
    assert sum(t.accused for t in trials) <= 2


@pytest.mark.slow
def test_three_points_are_found_under_a_rule_of_ratios():
    for kind in ("ratios", "grid"):
        found = trial(kind, 10_000, 0, effect=0.05)
        assert found.found
        assert found.standard_error < 0.009


def test_a_planted_penalty_is_found_and_covered():
    trials = [trial(kind, 4_000, 0, effect=0.05 if kind == "pay" else 0.25) for kind in list(KINDS)[:5]]
    assert all(t.found for t in trials)
    assert sum(t.covered for t in trials) >= 4


@pytest.mark.slow
def test_supported_flags_are_mostly_the_reversed_decisions():
    are_reversals, reversals_covered = leads(seed=0)
    assert are_reversals >= 0.75
    assert reversals_covered >= 0.9
