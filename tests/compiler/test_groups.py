"""Groups and parity, against Fairlearn, SciPy and the oracle."""

import math

import pandas as pd
import pyarrow as pa
import pytest
from helpers import audit_columns, column, five
from oracle import Oracle, metrics
from random_cases import random_case, seeds

import icx_sql
from icx_sql.demo import demo_files


def keyed(relation):
    return {(row["attribute"], row["value"]): row for row in relation.to_dicts()}


@pytest.fixture(scope="module")
def compas():
    data, spec = demo_files("compas")
    return pd.read_csv(data), keyed(icx_sql.audit(data, spec, scorecard=False).parity)


@pytest.mark.parametrize(("attribute", "privileged"), [("race", "Caucasian"), ("sex", "Female")])
def test_parity_matches_fairlearn(compas, attribute, privileged):
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
    from sklearn.metrics import accuracy_score, precision_score

    rows, parity = compas
    rates = {
        "demographic_parity": selection_rate,
        "equal_opportunity": true_positive_rate,
        "predictive_equality": false_positive_rate,
        "equal_accuracy": accuracy_score,
        "false_discovery": lambda truth, decided: 1 - precision_score(truth, decided),
    }
    truth, decided = (rows["two_year_recid"] == 0).astype(int), (rows["score_text"] == "Low").astype(int)
    for groups in (rows[attribute], rows[attribute].where(rows[attribute] == privileged, "(all)")):
        by_group = MetricFrame(metrics=rates, y_true=truth, y_pred=decided, sensitive_features=groups).by_group
        for value, expected in by_group.drop(privileged).iterrows():
            row, reference = parity[attribute, value], by_group.loc[privileged]
            assert {key: row[key] for key in rates} == pytest.approx((expected - reference).to_dict())
            assert row["disparate_impact"] == pytest.approx(expected.iloc[0] / reference.iloc[0])
            assert row["individuals"] == (groups == value).sum()


# The positives and the size of a group, and those of its reference group.
COUNTS, NO_POSITIVES = [(56, 70, 48, 80), (9, 10, 3, 10), (0, 10, 4, 20), (10, 10, 1, 5)], (2, 4, 0, 4)


@pytest.fixture(scope="module")
def parity_of():
    """One audit, in which each case has its own rows and its own protected column."""
    cases, rows = {f"g{number}": counts for number, counts in enumerate([*COUNTS, NO_POSITIVES])}, []
    for name, counts in cases.items():
        for group, (positives, size) in (("u", counts[:2]), ("p", counts[2:])):
            rows += [dict.fromkeys(cases) | {name: group, "x": n, "y": int(n < positives)} for n in range(size)]
    spec = {"outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    spec["protected"] = {name: {"privileged": ["p"]} for name in cases}
    parity = keyed(icx_sql.audit(pa.Table.from_pylist(rows), spec, scorecard=False).parity)
    return {counts: parity[name, "u"] for name, counts in cases.items()}


@pytest.mark.parametrize("counts", COUNTS)
def test_intervals_recover_scipys_wilson_limits(parity_of, counts):
    from scipy.stats import binomtest

    row, (a, b) = parity_of[counts], (binomtest(*counts[:2]), binomtest(*counts[2:]))
    (a_low, a_high), (b_low, b_high) = a.proportion_ci(method="wilson"), b.proportion_ci(method="wilson")

    def limits(ratio):
        """Of a − ratio × b."""
        below = math.hypot(a.statistic - a_low, ratio * (b_high - b.statistic))
        above = math.hypot(a_high - a.statistic, ratio * (b.statistic - b_low))
        return a.statistic - ratio * b.statistic - below, a.statistic - ratio * b.statistic + above

    assert (row["demographic_parity_low"], row["demographic_parity_high"]) == pytest.approx(limits(1))
    ends = limits(row["disparate_impact_low"])[0], limits(row["disparate_impact_high"])[1]
    assert ends == pytest.approx((0, 0), abs=1e-9)
    assert row["small"] == (counts[1] < 30)


def test_a_privileged_group_with_no_positives_gives_null_not_infinity(parity_of):
    row = parity_of[NO_POSITIVES]
    assert (row["demographic_parity"], row["privileged_positives"]) == (0.5, 0)
    undefined = ("disparate_impact", "disparate_impact_low", "disparate_impact_high", "equal_opportunity")
    assert [row[key] for key in undefined] == [None] * 4


def test_the_reference_is_the_largest_audited_group_and_spellings_merge():
    groups = ["b", "B ", "b", "a", "a", "a", "a", None, None, None, None]
    outcomes = [1, 0, 1, 1, 0, None, None, 1, 1, 0, 0]
    found = keyed(
        audit_columns({"x": "numeric"}, outcomes, {"protected": {"g": {}}}, x=list(range(11)), g=groups).groups
    )
    assert {value: (row["individuals"], row["privileged"]) for (_, value), row in found.items()} == {
        "b": (3, True),
        "a": (2, False),
        "(missing)": (4, False),
    }


@pytest.mark.parametrize("seed", seeds(400, slow=[401]))
def test_groups_and_intersections_match_the_oracle(seed):
    rows, spec = random_case(seed, rows=150)
    found = keyed(
        icx_sql.audit(
            pa.Table.from_pylist(rows), {**spec, "protected": {"group": {}, "region": {}}}, scorecard=False
        ).groups
    )
    oracle, members = Oracle(rows, spec), {}
    for row, score in zip(oracle.rows, oracle.scores().values(), strict=True):
        for columns in (["group"], ["region"], ["group", "region"]):
            key = " × ".join(columns), " × ".join(row[name] or "(missing)" for name in columns)
            members.setdefault(key, []).append((row["decision"] == "yes", score["consistency"]))
    assert found.keys() == members.keys()
    for key, people in members.items():
        assert five(found[key]) == pytest.approx(metrics([c for _, c in people], spec["delta"], spec["penalty"]))
        assert found[key]["individuals"] == len(people)
        assert found[key]["positive_rate"] == sum(positive for positive, _ in people) / len(people)
        assert found[key]["flagged_negative"] == metrics([c for yes, c in people if not yes], spec["delta"])["licc"]


def test_chance_consistency_is_the_chance_that_two_people_of_a_stratum_agree():
    # Of 3 positive and 1 negative, 6 of 12 ordered pairs agree. Of 1 and 2, 2 of 6 do.
    table = pa.table({"x": range(7), "team": list("aaaabbb"), "y": [1, 1, 1, 0, 1, 0, 0]})
    spec = {"k": 1, "within": ["team"], "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    metrics = icx_sql.audit(table, spec).metrics
    assert column(metrics, "chance_consistency") == [pytest.approx((4 * 6 / 12 + 3 * 2 / 6) / 7)]


def test_the_ratios_that_regulators_ask_for():
    # Positive rates: a 30 of 50, b 15 of 49, and c, with under 2% of the rows, 1 of 1.
    groups, y = ["a"] * 50 + ["b"] * 49 + ["c"], [1] * 30 + [0] * 20 + [1] * 15 + [0] * 34 + [1]
    spec = {"outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}, "protected": {"group": {}}}
    result = icx_sql.audit(pa.table({"x": range(100), "group": groups, "y": y}), spec, scorecard=False)
    assert column(result.groups, "impact_ratio") == pytest.approx([1, 15 / 49 / 0.6, 1 / 0.6])
    b = next(row for row in result.parity.to_dicts() if row["value"] == "b")
    assert b["adverse_ratio"] == pytest.approx(34 / 49 / 0.4)
    assert b["adverse_ratio_low"] < b["adverse_ratio"] < b["adverse_ratio_high"]
    assert [result.relation(name).to_dicts() for name in ("gaps", "gaps_by", "matches", "balance", "scorecard")] == [
        []
    ] * 5
    assert set(column(result.scores, "expected")) == {None}
