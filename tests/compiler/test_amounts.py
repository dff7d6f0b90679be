"""Amounts, against the definition and on awkward pay."""

import math
from statistics import mean, median

import numpy as np
import pyarrow as pa
import pytest
from helpers import column, five, notices
from oracle import Oracle
from random_cases import as_amount, random_case, seeds

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def audit_pay(pay, tolerance, better="higher", spec=None, **columns):
    """By default everyone is alike, and has all the others as neighbours."""
    outcome = {"column": "pay", "better": better, "tolerance": tolerance}
    whole = {"k": len(pay) - 1, "scorecard": False, "outcome": outcome, "attributes": {"x": "numeric"}}
    return icx_sql.audit(pa.table({"x": [1] * len(pay), **columns, "pay": pay}), whole | (spec or {}))


def five_of(scores, delta, penalty):
    scored = [score for score in scores if score is not None]
    kept = [score for score in scored if score >= delta - 1e-9]
    n, flagged = len(scored), len(scored) - len(kept)
    sums = [sum(scored), flagged * n, len(kept), sum(kept), sum(kept) + penalty * flagged]
    return pytest.approx([total / n for total in sums] if n else [None, 0, None, None, None], abs=1e-9)


@pytest.mark.parametrize("seed", seeds(403, 405, slow=[404, 407]))
def test_scores_equal_all_pairs(seed, tiny_leaves):
    rows, spec = as_amount(*random_case(seed), seed)
    result, oracle = icx_sql.audit(pa.Table.from_pylist(rows), spec, scorecard=False), Oracle(rows, spec)
    scores = result.scores.to_dicts()
    assert [row["id"] for row in scores] == oracle.ids
    for person, row in enumerate(scores):
        consistency, difference = oracle.amount_score(person)
        assert row["own_amount"] == oracle.rows[person]["pay"]
        assert row["consistency"] == pytest.approx(consistency, abs=1e-9)
        if consistency is None:
            assert (row["flagged"], row["difference"], row["shortfall"]) == (False, None, None)
            continue
        theirs = oracle.y[person] - difference
        theirs = math.exp(theirs) if oracle.is_relative else theirs
        assert row["flagged"] == (consistency < spec["delta"] - 1e-9)
        assert row["outcome"] == (difference * oracle.sign > -1e-9)
        # A step is a ten-billionth of the tolerance.
        close = {"abs": 1e-10 * oracle.tolerance * (theirs if oracle.is_relative else 1)}
        assert row["neighbours_amount"] == pytest.approx(theirs, **close)
        assert row["difference"] == pytest.approx(
            math.expm1(difference) if oracle.is_relative else difference, abs=1e-7
        )
        assert row["shortfall"] == pytest.approx(max(oracle.sign * (theirs - row["own_amount"]), 0), **close)

    at_k = {k: [oracle.amount_score(person, k)[0] for person in range(len(scores))] for k in {1, spec["k"]}}
    assert list(five(result.metrics.to_dicts()[0]).values()) == five_of(at_k[spec["k"]], spec["delta"], spec["penalty"])
    for row in result.sweep.to_dicts():
        if row["k"] in at_k:
            assert list(five(row).values()) == five_of(at_k[row["k"]], row["delta"], spec["penalty"])


@pytest.mark.parametrize("seed", seeds(420, slow=[421]))
def test_an_amount_of_0_or_1_scores_exactly_as_a_yes_or_no(seed, tiny_leaves):
    rows, spec = random_case(seed)
    table = pa.Table.from_pylist([row | {"pay": {"yes": 1, "no": 0}.get(row["decision"])} for row in rows])
    decided = icx_sql.audit(table, spec, scorecard=False)
    paid = icx_sql.audit(
        table, spec | {"outcome": {"column": "pay", "better": "higher", "tolerance": 0.5}}, scorecard=False
    )
    for name in ("consistency", "flagged", "radius", "tied"):
        assert column(paid.scores, name) == column(decided.scores, name)
    assert paid.sweep.to_dicts() == decided.sweep.to_dicts()
    assert five(paid.metrics.to_dicts()[0]) == five(decided.metrics.to_dicts()[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tolerance", "teams"),
    [
        (0.2, [[0.3, 0.1]]),
        (0.01, [[1234567.89, 1234567.88]]),
        (0.1, [[0.3, 0.1, 0.2, 0.3]]),
        ("10%", [[110.0, 100.0], [275.0, 125.0, 500.0]]),
        ("3%", [[51500.0, 50000.0]]),
    ],
)
def test_exactly_the_tolerance_is_not_flagged_and_a_hair_more_is(tolerance, teams):
    """The first of each team is paid exactly the tolerance more than the others' mean."""
    both = [*teams, *([first * (1 + 1e-8), *others] for first, *others in teams)]
    team = [number for number, own in enumerate(both) for _ in own]
    scores = audit_pay(np.concatenate(both), tolerance, spec={"within": ["team"]}, team=team).scores.to_dicts()
    firsts = [scores[team.index(number)] for number in range(len(both))]
    assert [row["flagged"] for row in firsts] == [False] * len(teams) + [True] * len(teams)
    assert {row["consistency"] for row in firsts[: len(teams)]} == {0.5}


def test_means_medians_and_quartiles():
    # The quarters are 10 20 | 20 20 | 30 40 | 50 60. Two of the three who earn 20 are women.
    women, men = [10, 20, 20, 50], [20, 30, 40, 60]
    spec = {"protected": {"sex": {"privileged": ["m"]}}}
    result = audit_pay(women + men, "5%", spec=spec, sex=list("ffffmmmm"))
    f, m = result.relation("amounts").to_dicts()
    assert (f["mean"], f["median"], m["mean"], m["median"]) == (mean(women), median(women), mean(men), median(men))
    assert (f["mean_gap"], f["median_gap"], m["mean_gap"]) == (pytest.approx(-1 / 3), pytest.approx(-3 / 7), None)
    shares = [f[f"{part}_quartile"] for part in ("lower", "lower_middle", "upper_middle", "upper")]
    assert shares == pytest.approx([(1 + 2 / 3) / 2, 2 / 3, 0, 1 / 2])


def test_what_has_no_meaning_for_an_amount_is_absent():
    spec = {"situation": True, "truth": {"column": "good", "positive": 1}, "protected": {"sex": {}}}
    result = audit_pay([10, 20, 30, 40], 1, spec=spec, sex=list("ffmm"), good=[1, 0, 1, 0])
    assert [result.relation(name).to_dicts() for name in ("parity", "situation", "opposite")] == [[], [], []]
    assert {row["positive_rate"] for row in result.groups.to_dicts()} == {None}
    assert "Situation tests" in notices(result)
    assert "truth" in notices(result)


def staff(rows=400):
    rng = np.random.default_rng(1)
    grade, sex = rng.integers(1, 6, rows), rng.choice(["f", "m"], rows)
    return grade, sex, {"k": 5, "scorecard": True, "protected": {"sex": {"privileged": ["m"]}}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tolerance", "better", "gap", "verdict"),
    [("5%", "higher", -0.1, "worse"), ("5%", "lower", -0.1, "better"), (500, "higher", -2000, "worse")],
)
def test_a_pay_scale_with_a_flat_penalty(tolerance, better, gap, verdict):
    grade, sex, spec = staff()
    fair = 30_000.0 + 4_000 * grade
    pay = np.where(sex == "f", fair * 0.9 if tolerance == "5%" else fair - 2000, fair)
    (row,) = audit_pay(pay, tolerance, better, spec, x=grade, sex=sex).relation("gaps").to_dicts()
    assert (row["gap"], row["verdict"]) == (pytest.approx(gap), verdict)
    assert row["shortfall"] == pytest.approx((fair - pay).sum() if verdict == "worse" else 0)


@pytest.mark.slow
def test_a_fair_pay_scale_with_no_noise_accuses_no_one():
    grade, sex, spec = staff()
    years = np.random.default_rng(2).gamma(3, np.where(sex == "f", 2, 3))
    spec["attributes"] = {"x": "numeric", "years": "numeric"}
    result = audit_pay(30_000 + 4_000 * grade + 500 * years, 500, spec=spec, x=grade, sex=sex, years=years)
    assert column(result.relation("gaps"), "verdict") == ["inconclusive"]


@pytest.mark.slow
def test_one_salary_a_thousand_times_the_rest_leaves_the_others_expected_pay_alone():
    grade, sex, spec = staff()
    pay = 30_000.0 + 4_000 * grade
    pay[0] *= 1000
    result = audit_pay(pay, 2000, spec=spec, x=grade, sex=sex)
    assert column(result.scores, "expected")[1:] == pytest.approx(pay[1:], rel=0.04)
    assert column(result.relation("gaps"), "verdict") == ["inconclusive"]
    assert result.scores.to_dicts()[0]["supported"]


def test_an_amount_too_large_for_its_tolerance_is_refused():
    with pytest.raises(icx_sql.AuditError, match="too large to compare at this tolerance"):
        audit_pay([1.0, 2.0, 1e30], 0.01)


def test_dollars_with_commas_are_thousands():
    result = audit_pay(["$40,000", "$52,500", "$900"], 1000)
    assert column(result.scores, "own_amount") == [40_000, 52_500, 900]
