"""The matching, the weights and the variance, against an independent computation over all pairs."""

import math
import random

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from helpers import column, notices
from random_cases import as_amount, random_case
from verdict_oracle import VerdictOracle, holm

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
VERDICT_TABLES = ("gaps", "gaps_by", "matches", "balance", "scorecard")


def case(seed):
    rows, spec = random_case(seed, rows=400)
    rng = random.Random(seed)
    for row in rows:
        row["sex"] = rng.choice("fm")
        if row["group"] == "b" and row["decision"] and rng.random() < 0.5:
            row["decision"] = "no"
    protected = {"group": {"privileged": ["a"]}, "sex": {"privileged": ["m"]}}
    # A protected attribute counts in the scores, and must not count in the matching.
    attributes = spec["attributes"] | {"sex": {"type": "nominal"}}
    spec |= {"within": spec.get("within", [])[:1], "protected": protected, "attributes": attributes}
    return as_amount(rows, spec, seed) if seed % 3 == 0 else (rows, spec)


@pytest.mark.parametrize("seed", range(300, 308))
def test_the_verdict_equals_all_pairs(seed, tiny_leaves):
    rows, spec = case(seed)
    result = icx_sql.audit(pa.Table.from_pylist(rows), spec)
    oracle = VerdictOracle(rows, spec, result.relation("scorecard").to_dicts())
    reported = math.expm1 if oracle.is_relative else float
    close = {"abs": 1e-7 * max(oracle.y.std(), 1)}

    expected = oracle.estimate(as_reference=list(spec["protected"]))
    assert column(result.scores, "expected") == pytest.approx(
        np.exp(expected) if oracle.is_relative else expected, abs=1e-8
    )

    gaps, matches = result.relation("gaps").to_dicts(), result.relation("matches").to_dicts()
    assert [(row["attribute"], row["value"]) for row in gaps] == [("group", "b"), ("group", "c"), ("sex", "f")]
    tested = []
    for row in gaps:
        group = row["attribute"], row["value"]
        want = oracle.gap(*group)
        assert (row["individuals"], row["compared"]) == (want["individuals"], want["compared"])
        assert row["raw_gap"] == pytest.approx(reported(want["raw_gap"]), **close)
        own = {
            m["id"]: (m["matched_outcome"], m["difference"]) for m in matches if (m["attribute"], m["value"]) == group
        }
        assert own == {person: pytest.approx(pair, **close) for person, pair in want["matches"].items()}
        if want["gap"] is None:
            assert row["gap"] is None
            continue
        assert row["gap"] == pytest.approx(reported(want["gap"]), **close)
        assert row["effective_matches"] == pytest.approx(want["effective"])
        for side in result.relation("balance").to_dicts():
            if (side["attribute"], side["value"]) == group:
                found = [
                    math.nan if d is None else abs(d) for d in (side["difference_before"], side["difference_after"])
                ]
                assert found == pytest.approx(want["balance"][side["compared_on"]][:2], abs=1e-5, nan_ok=True)
        if row["p_value"] is not None:
            ends = [reported(want["gap"] + z * want["error"]) for z in (-1.959964, 1.959964)]
            assert row["standard_error"] == pytest.approx(want["error"], rel=1e-4)
            assert [row["gap_low"], row["gap_high"]] == pytest.approx(ends, abs=1e-3 * want["error"])
            assert row["p_value"] == pytest.approx(want["p"], abs=1e-4)
            tested.append((row, want))
    for (row, want), p in zip(tested, holm([want["p"] for _, want in tested]), strict=True):
        direction = "worse" if want["gap"] * oracle.sign < 0 else "better"
        assert row["verdict"] == (direction if p < 0.05 else "inconclusive")


@pytest.mark.parametrize("seed", [300, 301])
def test_the_order_of_rows_and_columns_and_the_threads_change_nothing(seed):
    rows, spec = case(seed)
    spec["by"] = ["region"]
    first = icx_sql.audit(pa.Table.from_pylist(rows), spec, threads=1)
    turned = spec | {"attributes": dict(reversed(spec["attributes"].items()))}
    second = icx_sql.audit(pa.Table.from_pylist(rows[::-1]), turned, threads=3)
    for relation in ("scores", *VERDICT_TABLES):
        assert first.relation(relation).to_dicts() == second.relation(relation).to_dicts(), relation


def lender(rows, seed=0):
    rng = np.random.default_rng(seed)
    table = {
        "score": rng.normal(size=rows),
        "group": rng.choice(["a", "b"], rows),
        "branch": rng.choice(list("xyz"), rows),
    }
    spec = {
        "outcome": {"column": "y", "positive": True},
        "attributes": {"score": "numeric"},
        "protected": {"group": {"privileged": ["a"]}},
    }
    return table, table["score"] + 0.5 > rng.logistic(0, 0.4, rows), spec


def test_by_finds_the_branch_that_penalises_and_spares_one_that_is_hard_on_everyone():
    table, approved, spec = lender(3000)
    unlucky = np.arange(3000) % 2 == 0
    penalised = ((table["branch"] == "x") & (table["group"] == "b")) | (table["branch"] == "y")
    result = icx_sql.audit(pa.table(table | {"y": approved & ~(penalised & unlucky)}), spec | {"by": ["branch"]})
    parts = {row["by_value"]: row for row in result.relation("gaps_by").to_dicts()}
    assert {name: row["verdict"] for name, row in parts.items()} == {
        "x": "worse",
        "y": "inconclusive",
        "z": "inconclusive",
    }
    assert sum(row["individuals"] for row in parts.values()) == (table["group"] == "b").sum()


def test_a_small_group_and_a_separated_one_get_no_verdict():
    table, approved, spec = lender(600)
    table["group"][:20] = "c"
    table["score"] = np.where(table["group"] == "b", table["score"] - 12, table["score"])
    gaps = icx_sql.audit(pa.table(table | {"y": approved & (table["group"] == "a")}), spec).relation("gaps").to_dicts()
    assert [(row["verdict"], row["p_value"], row["gap_low"]) for row in gaps] == [
        ("not comparable", None, None),
        ("too few", None, None),
    ]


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
    assert [result.relation(name).to_dicts() for name in VERDICT_TABLES] == [[]] * 5
    assert set(column(result.scores, "expected")) == {None}


def test_a_script_gives_the_verdict_and_warns_once_its_scorecard_is_stale(tmp_path):
    table, approved, spec = lender(300)
    path = tmp_path / "data.duckdb"
    with duckdb.connect(path) as connection:
        connection.from_arrow(pa.table(table | {"y": approved, "id": range(300)})).create("people")
    spec["id"] = "id"
    direct = icx_sql.audit(path, spec, table="people", db=":memory:")
    script = icx_sql.compile_sql(path, spec, table="people")
    for change, is_stale in (("SELECT 1", False), ("DELETE FROM people WHERE id < 9", True)):
        with duckdb.connect(path) as connection:
            connection.execute(f"{change}; {script}").fetchall()
        scripted = icx_sql.open_audit(path)
        assert ("fitted when this audit was compiled" in notices(scripted)) == is_stale
        assert (scripted.relation("gaps").to_dicts() == direct.relation("gaps").to_dicts()) != is_stale


def test_two_protected_columns_that_coincide_each_get_the_whole_gap():
    table, approved, spec = lender(600)
    table["y"] = approved & ~((table["group"] == "b") & (np.arange(600) % 2 == 0))
    (alone,) = icx_sql.audit(pa.table(table), spec).relation("gaps").to_dicts()
    spec["protected"]["twin"] = {"privileged": ["a"]}
    both = icx_sql.audit(pa.table(table | {"twin": table["group"]}), spec)
    assert column(both.relation("gaps"), "gap") == pytest.approx([alone["gap"]] * 2, abs=0.002)
    assert "pick out much the same people" in notices(both)


def staff(rows, pay, **columns):
    outcome = {"column": "pay", "better": "higher", "tolerance": "10%"}
    table = {"sex": np.resize(["f", "m"], rows), "x": np.arange(rows) // 2 % 7, "pay": pay, **columns}
    return pa.table(table), {
        "outcome": outcome,
        "attributes": {"x": "numeric"},
        "protected": {"sex": {"privileged": ["m"]}},
    }


def test_jobs_that_only_the_group_holds_make_it_not_comparable():
    job = np.random.default_rng(0).integers(0, 700, 2000) + np.resize([0, 300], 2000)
    table, spec = staff(2000, 30_000 + 30 * job, job=job)
    result = icx_sql.audit(table, spec | {"attributes": {"x": "numeric", "job": "nominal"}})
    assert column(result.relation("gaps"), "verdict") == ["not comparable"]
    assert "have a value of job that no one" in " ".join(result.summary().split())


def test_a_finding_says_what_its_gap_leaves_out():
    # Every second woman is paid nothing, which a percentage cannot measure.
    table, spec = staff(400, np.resize([0, 100, 100, 100], 400), age=np.arange(400) % 47 + 20)
    spec["attributes"]["age"], spec["protected"]["age"] = "numeric", {"edges": [62]}
    summary = " ".join(icx_sql.audit(table, spec).summary().split())
    assert "100 of this group's 200 rows were left out (50.0%), against 0.0% of the reference group's" in summary
    assert summary.count("The attribute age is protected too") == 1
