"""The pruned search against the definition."""

import random

import pyarrow as pa
import pytest
from helpers import five
from oracle import Oracle, assert_matches, metrics
from random_cases import random_case
from reference import METRICS, reference_spec

import icx_sql
from icx_sql.demo import demo_files


def check(rows, spec):
    result, oracle = icx_sql.audit(pa.Table.from_pylist(rows), spec), Oracle(rows, spec)
    assert_matches(oracle, result.scores.to_dicts(), result.neighbours.to_dicts())
    expected = metrics([s["consistency"] for s in oracle.scores().values()], spec["delta"], spec["penalty"])
    assert five(result.metrics.to_dicts()[0]) == pytest.approx(expected, abs=1e-14)
    return result, oracle


@pytest.mark.parametrize("seed", range(60))
def test_a_deep_tree_matches_all_pairs(seed, tiny_leaves):
    check(*random_case(seed))


@pytest.mark.parametrize("seed", range(100, 106))
def test_the_default_tree_matches_all_pairs(seed):
    check(*random_case(seed, rows=2000))


@pytest.mark.parametrize("seed", range(200, 210))
def test_small_tables_and_their_components_match_all_pairs(seed):
    result, oracle = check(*random_case(seed, rows=60))
    place = {individual: position for position, individual in enumerate(oracle.ids)}
    components = result.components.to_dicts()
    assert len(components) == len(result.neighbours.to_dicts()) * len(oracle.attributes)
    for row in components:
        expected = oracle.components[row["attribute"]][place[row["id"]], place[row["neighbour_id"]]]
        assert row["distance"] == pytest.approx(expected, rel=1e-12)


def test_the_tree_rules_out_most_pairs(tiny_leaves, monkeypatch):
    from icx_sql.engines import DuckDBEngine

    compared, run = [], DuckDBEngine.run

    def counting(engine, step):
        if step.kind == "batch":
            descent = step.select[: step.select.index(",\nnear AS")]
            compared.append(engine.rows(f"{descent} SELECT count(*) AS n FROM compared")[0]["n"])
        run(engine, step)

    monkeypatch.setattr(DuckDBEngine, "run", counting)
    rng = random.Random(0)
    rows = [{"id": i, "a": rng.random(), "b": rng.choice("xyz"), "y": i % 2} for i in range(400)]
    attributes = {"a": "numeric", "b": "nominal"}
    outcome = {"column": "y", "positive": 1}
    check(rows, {"id": "id", "delta": 0.5, "penalty": -1, "outcome": outcome, "attributes": attributes})
    assert len(compared) > 1
    assert 400 * 5 < sum(compared) < 400 * 400 / 10


@pytest.mark.parametrize(("name", "ties"), METRICS)
def test_public_data_gives_the_known_metrics(name, ties):
    row = icx_sql.audit(demo_files(name)[0], {**reference_spec(name), "ties": ties}).metrics.to_dicts()[0]
    assert tuple(five(row).values()) == pytest.approx(METRICS[name, ties], abs=5e-7)
    if name == "compas":
        assert row["tie_dependent"] == 948


def test_order_of_rows_and_columns_and_thread_count_change_nothing():
    import pandas as pd

    frame = pd.read_csv(demo_files("compas")[0]).drop(columns="two_year_recid")
    spec = {"id": "id", "outcome": {"column": "score_text", "positive": "Low"}}
    first = icx_sql.audit(frame, spec, threads=1)
    second = icx_sql.audit(frame.sample(frac=1, random_state=1)[frame.columns[::-1]], spec, threads=3)
    for relation in ("scores", "neighbours", "metrics"):
        assert first.relation(relation).to_dicts() == second.relation(relation).to_dicts()
