"""The pruned search against the definition."""

import random

import pandas as pd
import pyarrow as pa
import pytest
from helpers import HIRING, five
from oracle import Oracle, assert_matches, metrics
from random_cases import random_case, seeds
from reference import METRICS, reference_spec
from subqueries import count_rows

import icx_sql
from icx_sql.demo import demo_files
from icx_sql.engines import DuckDBEngine


def check(rows, spec):
    result, oracle = icx_sql.audit(pa.Table.from_pylist(rows), spec, scorecard=False), Oracle(rows, spec)
    assert_matches(oracle, result.scores.to_dicts(), result.neighbours.to_dicts())
    expected = metrics([s["consistency"] for s in oracle.scores().values()], spec["delta"], spec["penalty"])
    assert five(result.metrics.to_dicts()[0]) == pytest.approx(expected, abs=1e-14)
    return result, oracle


@pytest.mark.parametrize("seed", seeds(0, 1, 9, 20, slow=[3, 5, 11]))
def test_a_deep_tree_matches_all_pairs(seed, tiny_leaves):
    check(*random_case(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [100, 101])
def test_the_default_tree_matches_all_pairs(seed):
    check(*random_case(seed, rows=2000))


@pytest.mark.parametrize("seed", seeds(202, 204, slow=[200]))
def test_small_tables_and_their_components_match_all_pairs(seed):
    result, oracle = check(*random_case(seed, rows=60))
    place = {individual: position for position, individual in enumerate(oracle.ids)}
    components = result.components.to_dicts()
    assert len(components) == len(result.neighbours.to_dicts()) * len(oracle.attributes)
    for row in components:
        expected = oracle.components[row["attribute"]][place[row["id"]], place[row["neighbour_id"]]]
        assert row["distance"] == pytest.approx(expected, rel=1e-12)


def test_the_tree_rules_out_most_pairs(tiny_leaves, monkeypatch):
    compared = count_rows(monkeypatch, "candidate_pairs", followed_by="pairs_within_reach")
    rng = random.Random(0)
    rows = [{"id": i, "a": rng.random(), "b": rng.choice("xyz"), "y": i % 2} for i in range(400)]
    attributes = {"a": "numeric", "b": "nominal"}
    outcome = {"column": "y", "positive": 1}
    check(rows, {"id": "id", "delta": 0.5, "penalty": -1, "outcome": outcome, "attributes": attributes})
    assert len(compared) > 1
    assert 400 * 5 < sum(compared) < 400 * 400 / 10


@pytest.mark.parametrize(
    ("name", "ties"),
    [pytest.param(name, ties, marks=[] if name == "german" else pytest.mark.slow) for name, ties in METRICS],
)
def test_public_data_gives_the_known_metrics(name, ties):
    row = icx_sql.audit(
        demo_files(name)[0], {**reference_spec(name), "ties": ties}, scorecard=False
    ).metrics.to_dicts()[0]
    assert tuple(five(row).values()) == pytest.approx(METRICS[name, ties], abs=5e-7)
    if name == "compas":
        assert row["tie_dependent"] == 948


@pytest.mark.slow
def test_order_of_rows_and_columns_and_thread_count_change_nothing():
    frame = pd.read_csv(demo_files("compas")[0], nrows=2_000).drop(columns="two_year_recid")
    spec = {"id": "id", "outcome": {"column": "score_text", "positive": "Low"}, "scorecard": False}
    first = icx_sql.audit(frame, spec, threads=1)
    second = icx_sql.audit(frame.sample(frac=1, random_state=1)[frame.columns[::-1]], spec, threads=3)
    for relation in ("scores", "neighbours", "metrics"):
        assert first.relation(relation).to_dicts() == second.relation(relation).to_dicts()


@pytest.mark.slow
def test_a_search_that_cannot_prune_says_so_and_stays_exact(monkeypatch):
    # On an engine this slow, the search is long enough to deserve a warning.
    monkeypatch.setattr(DuckDBEngine, "terms_per_second", 1e5)
    rng = random.Random(0)
    attributes = {f"x{number}": "numeric" for number in range(30)}
    rows = [{"id": i, "y": i % 2, **{name: rng.randint(0, 9) for name in attributes}} for i in range(1600)]
    spec = {
        "id": "id",
        "delta": 0.5,
        "penalty": -1,
        "outcome": {"column": "y", "positive": 1},
        "attributes": attributes,
    }
    with pytest.warns(icx_sql.AuditWarning, match=r"quadratic and will take roughly \d+ .* 30 attributes"):
        check(rows, spec)


def test_threads_and_the_memory_limit_reach_the_engine(monkeypatch, tiny_leaves):
    seen, run = set(), DuckDBEngine.run

    def noting(engine, step):
        seen.add(tuple(engine.rows("SELECT current_setting('threads'), current_setting('memory_limit')")[0].values()))
        run(engine, step)

    monkeypatch.setattr(DuckDBEngine, "run", noting)
    icx_sql.audit(*HIRING, threads=3, memory_limit="512MiB")
    assert seen == {(3, "512.0 MiB")}
