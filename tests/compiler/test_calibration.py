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
    assert stored.items() <= measured.items()
    assert stored["raw_gap"] < -0.2


def test_the_innocent_are_seldom_accused():
    trials = [trial(kind, 1_000, 0, seed) for kind in KINDS for seed in range(3)]
    assert all(t.tested for t in trials)
    # At a true rate of 5%, five or more of 33 would happen one time in 44.
    assert sum(t.accused for t in trials) <= 4


def test_a_planted_penalty_is_found_and_covered():
    trials = [trial(kind, 4_000, 0.05 if kind == "pay" else 0.25, seed=0) for kind in list(KINDS)[:5]]
    assert all(t.found for t in trials)
    assert sum(t.covered for t in trials) >= 4


def test_supported_flags_are_mostly_the_reversed_decisions():
    are_reversals, reversals_covered = leads(seed=0)
    assert are_reversals >= 0.55
    assert reversals_covered >= 0.8
