"""Situation testing, the sweep, opposites, reasons, comparison and gates."""

import json
import math
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import HIRING, audit_columns, cli, five
from oracle import Oracle, metrics
from random_cases import random_case, seeds

import icx_sql
from icx_sql.demo import demo_files


@pytest.mark.parametrize("seed", seeds(500, slow=[501, 504]))
def test_situation_tests_match_all_pairs(seed, tiny_leaves):
    rows, spec = random_case(seed)
    spec |= {"within": spec.get("within", [])[:1], "missing": "compare"}
    # The protected column is in the audit's distance, and must stay out of the test's.
    tested = {"attributes": {**spec["attributes"], "group": "nominal"}, "protected": {"group": {"privileged": ["b"]}}}
    result = icx_sql.audit(pa.Table.from_pylist(rows), spec | tested, situation=True, scorecard=False)
    oracle = Oracle(rows, spec)
    groups = np.array([row["group"] or "" for row in oracle.rows])
    privileged, known = groups == "b", groups != ""
    rates, listed, mirrored = {}, {}, 0
    for person in np.flatnonzero((oracle.outcomes == 0) & known):
        own_group = ~privileged & known if privileged[person] else groups == groups[person]
        sides = [oracle.score(person, candidates=side) for side in (own_group, privileged)]
        if privileged[person]:
            mirrored += all(side["neighbours"] for side in sides)
            continue
        rates[oracle.ids[person]] = [
            s["consistency"] if s["consistency"] is None else float(s["consistency"]) for s in sides
        ]
        listed |= {(oracle.ids[person], bool(n)): s["neighbours"] for n, s in enumerate(sides) if s["neighbours"]}
    found = {r["id"]: [r["own_negative_rate"], r["privileged_negative_rate"]] for r in result.situation.to_dicts()}
    assert found == rates
    comparators = {}
    for row in result.relation("situation_neighbours").to_dicts():
        comparators.setdefault((row["id"], row["privileged"]), []).append((row["neighbour_id"], row["distance"]))
    assert comparators == listed
    assert result.relation("situation_summary").to_dicts()[0]["mirror_tested"] == mirrored


@pytest.mark.slow
@pytest.mark.parametrize("handicap", [0, 0.3])
def test_planted_discrimination_is_found_and_chance_is_not(handicap):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"merit": rng.random(3000), "other": rng.random(3000), "sex": rng.choice(["f", "m"], 3000)})
    people["y"] = people["merit"] + rng.normal(0, 0.1, 3000) - handicap * (people["sex"] == "f") > 0.4
    spec = {"k": 10, "situation": True, "scorecard": False, "outcome": {"column": "y", "positive": True}}
    spec["attributes"] = {"merit": "numeric", "other": "numeric"}
    result = icx_sql.audit(people, {**spec, "protected": {"sex": {"privileged": ["m"]}}})
    (row,) = result.relation("situation_summary").to_dicts()
    assert row["mirror_cases"] / row["mirror_tested"] < 0.03
    assert row["cases"] / row["tested"] > 0.3 if handicap else row["cases"] / row["tested"] < 0.03


def test_the_interval_keeps_its_width_when_each_side_is_unanimous():
    spec = {"k": 5, "situation": True, "scorecard": False, "protected": {"g": {"privileged": ["p"]}}}
    result = audit_columns({"x": "numeric"}, [0] * 6 + [1] * 5, spec, x=list(range(11)), g=["u"] * 6 + ["p"] * 5)
    # Wilson's interval for 0 of 5 ends at 0.4345, and that for 5 of 5 starts as far from 1.
    row = result.situation.to_dicts()[0]
    assert (row["difference"], row["ci_low"], row["ci_high"]) == pytest.approx((1, 1 - 0.4345 * 2**0.5, 1), abs=1e-4)
    assert "100% of the most similar people in their own group (u)" in " ".join(result.show(1).split())


def test_situation_testing_says_what_it_needs():
    with pytest.raises(icx_sql.AuditError, match="needs a protected column"):
        audit_columns({"x": "numeric"}, spec={"situation": True}, x=[1, 2, 3])


@pytest.mark.parametrize("seed", seeds(600, 601, slow=[602, 603]))
def test_the_sweep_and_the_opposites_match_all_pairs(seed, tiny_leaves):
    rows, spec = random_case(seed, rows=120)
    result, oracle = icx_sql.audit(pa.Table.from_pylist(rows), spec, scorecard=False), Oracle(rows, spec)
    by_k = {k: [s["consistency"] for s in oracle.scores(k).values()] for k in range(1, spec["k"] + 1)}
    sweep = result.sweep.to_dicts()
    assert [(row["k"], row["delta"]) for row in sweep] == [(k, step / 20) for k in by_k for step in range(21)]
    for row in sweep:
        assert five(row) == pytest.approx(metrics(by_k[row["k"]], row["delta"], spec["penalty"]), abs=1e-14), row

    expected = []
    for person in (oracle.ids.index(row["id"]) for row in result.flagged.to_dicts()):
        other = oracle.nearest(person, oracle.outcomes != oracle.outcomes[person])[0]
        expected.append((oracle.ids[person], oracle.ids[other], oracle.steps[person, other] / 2**30))
    assert [(row["id"], row["neighbour_id"], row["distance"]) for row in result.opposite.to_dicts()] == expected
    parts = sum(row["distance"] for row in result.relation("opposite_components").to_dicts())
    assert parts == pytest.approx(sum(distance for _, _, distance in expected), abs=1e-6)


def reasons_for_first(y, **columns):
    text = audit_columns(dict.fromkeys(columns, "nominal"), y, {"k": len(y) - 1, "scorecard": False}, **columns).show(1)
    return [
        (name, float(strength)) for name, strength in re.findall(r"(\w+) = \w+ \(([\d.]+)\)", " ".join(text.split()))
    ]


@pytest.mark.slow
def test_reasons_worked_by_hand():
    # One opponent of two, differing on a. Its three values attack with strength 1: 1 / (1 + 3/2).
    assert reasons_for_first([0, 1, 0], a=["x", "z", "z"], b=["x", "x", "z"], c=["x"] * 3) == [("a", 0.4)]
    # Each of two opponents differs on one value and shares the other: s = 1 / (1 + (1 + s) / 2).
    s = pytest.approx((math.sqrt(17) - 3) / 2, abs=5e-4)
    assert reasons_for_first([0, 1, 1], a=["x", "z", "x"], b=["x", "x", "z"]) == [("a", s), ("b", s)]
    # Both differ on b, and one on a too: a = 1 / (1 + 2/2), and then b = 1 / (1 + (2 + 1 + a) / 2).
    assert reasons_for_first([0, 1, 1], a=["x", "z", "x"], b=["x", "z", "z"]) == [("b", 0.364), ("a", 0.5)]
    assert reasons_for_first([0, 0, 0], a=["x", "z", "x"]) == []


@pytest.mark.slow
def test_compare_counts_changes_among_those_in_both(tmp_path):
    db, rows = tmp_path / "a.duckdb", pd.read_csv(demo_files("german")[0])
    first = icx_sql.audit(rows[:900], demo_files("german")[1], db=db, name="q1", scorecard=False).scores.to_pandas()
    second = icx_sql.audit(
        rows[100:], demo_files("german")[1], db=db, name="q2", k=9, scorecard=False
    ).scores.to_pandas()
    both = first.merge(second, on="id")
    compared = json.loads(cli("compare", db, "q1", "q2", "--json").stdout)
    assert (compared["in_both"], compared["sric"]) == (800, (both.flagged_x != both.flagged_y).mean())
    became = both.id[both.flagged_y & ~both.flagged_x].tolist()
    assert compared["became_flagged"] == len(became)
    assert [row["id"] for row in compared["first_became_flagged"]] == became[:50]
    assert {"setting": "k", "before": "5", "after": "9"} in compared["spec_differences"]
    assert f"{len(became)} became flagged: {became[0]}," in cli("compare", db, "q1", "q2").stdout
    assert cli("compare", db, "q1", "q3").exit_code == 2


def test_an_exported_spec_keeps_its_scale_on_later_data(tmp_path):
    spec = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}}
    icx_sql.audit(pa.table({"x": [0, 5, 10], "y": [0, 1, 1]}), spec, db=tmp_path / "a.duckdb")
    (tmp_path / "fixed.toml").write_text(cli("spec", tmp_path / "a.duckdb").stdout)
    later = icx_sql.audit(pa.table({"x": [0, 5, 1000], "y": [0, 1, 1]}), tmp_path / "fixed.toml")
    assert [row["radius"] for row in later.scores.to_dicts()] == [0.5] * 3


@pytest.mark.parametrize(
    ("conditions", "status", "tripped"),
    [
        (["pcs < 0.8"], 0, []),
        (["licc>5", "pcs < 0.9", "equal_accuracy < 0"], 1, ["pcs", "equal_accuracy"]),
        (["pcz < 1"], 2, []),
        (["pcs"], 2, []),
    ],
)
def test_gates(conditions, status, tripped, tmp_path):
    gates = [part for condition in conditions for part in ("--fail-if", condition)]
    result = cli("audit", HIRING[0], "--spec", HIRING[1], "--db", tmp_path / "a.duckdb", "--no-scorecard", *gates)
    assert result.exit_code == status
    assert re.findall(r"Gate tripped: (\w+)", result.stderr) == tripped
    assert (tmp_path / "a.duckdb").exists() == (status != 2)
