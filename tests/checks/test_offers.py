"""Offers to fresh people, from worlds in which two job families underpay group b."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import icx_sql

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from rules import PAY_SCALES_SPEC, pay_scales

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")

# The middle 80% of the world's own noise, in logarithms.
TRUE_WIDTH = 2 * 1.2816 * 0.05


def offers_in(world, rows, taken, seed=0):
    """Fresh people of group a, with their pay and their offers."""
    rng = np.random.default_rng(seed)
    staff, pay = world(rng, rows)
    staff["pay"] = pay * (1 - taken * (staff.group == "b") * (staff.family < 2))
    fresh, pay = world(rng, 5_000)
    fresh = fresh.assign(pay=pay)[fresh.group == "a"].reset_index(drop=True)
    offers = icx_sql.audit(staff, PAY_SCALES_SPEC).check(fresh.drop(columns=["group", "pay"])).to_pandas()
    return fresh.assign(
        is_held=fresh.pay.between(offers.expected_low, offers.expected_high),
        error=np.log(offers.expected / fresh.pay),
        width=np.log(offers.expected_high / offers.expected_low),
    )


def test_the_range_holds_four_fifths_also_in_the_underpaid_families():
    # In one audit, the share in two families varies by about 3.5 points.
    people = pd.concat(offers_in(pay_scales, 3_000, taken=0.2, seed=seed) for seed in range(3))
    underpaid = people[people.family < 2]
    assert people.is_held.mean() == pytest.approx(0.8, abs=0.03)
    assert underpaid.is_held.mean() == pytest.approx(0.8, abs=0.06)
    assert abs(underpaid.error.mean()) < 0.01
    assert people.width.mean() < 1.3 * TRUE_WIDTH


def test_the_range_follows_a_spread_that_differs_by_family():
    def uneven(rng, rows):
        people, pay = pay_scales(rng, rows)
        return people, pay * rng.lognormal(0, 0.15 * (people.family >= 8))

    people = offers_in(uneven, 3_000, taken=0.08)
    assert list(people.groupby(people.family >= 8).is_held.mean()) == pytest.approx([0.8, 0.8], abs=0.06)
