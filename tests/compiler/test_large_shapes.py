"""The forms that the search takes on large, tied or mostly numeric tables, against the method over all pairs."""

import random
import re
from dataclasses import replace

import duckdb
import pyarrow as pa
import pytest
from oracle import Oracle, assert_matches
from random_cases import as_amount, random_case, seeds, tied_case, with_limits
from subqueries import count_rows
from two_ways import assert_same_audit, both_ways

import icx_sql
from icx_sql.compiler.layout import Tuning
from icx_sql.engines import DuckDBEngine
from icx_sql.runs import run as runner

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def templates_that_ran(monkeypatch):
    seen, run = set(), DuckDBEngine.run
    monkeypatch.setattr(DuckDBEngine, "run", lambda engine, step: seen.update(step.templates) or run(engine, step))
    return seen


def assert_exact(rows, spec, tmp_path):
    plain, pruned = both_ways(rows, spec, tmp_path / "data.duckdb")
    assert_same_audit(plain, pruned)
    if "positive" in spec["outcome"]:
        assert_matches(Oracle(rows, spec), pruned.scores.to_dicts(), pruned.neighbours.to_dicts())


@pytest.mark.parametrize("seed", seeds(2, slow=[1]))
def test_people_counted_in_pools(seed, tmp_path, tiny_leaves, monkeypatch):
    rows, spec = tied_case(seed)
    if seed % 3 == 2:
        rows, spec = as_amount(rows, spec, seed)
    seen = templates_that_ran(monkeypatch)
    assert_exact(rows, spec, tmp_path)
    assert "search/with_pools" in seen


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_batches_that_read_only_their_own_candidates(seed, tmp_path, tiny_leaves, monkeypatch):
    monkeypatch.setattr(runner, "TUNING", replace(runner.TUNING, few_batches=0, batch_rows=100))
    rows, spec = tied_case(seed) if seed else with_limits(*random_case(seed, rows=300), seed)
    assert_exact(rows, spec | {"protected": {"group": {}}}, tmp_path)


@pytest.mark.slow
def test_no_join_reads_a_union_of_many_batches(tmp_path, monkeypatch):
    """DuckDB runs out of memory if such a join spills."""
    monkeypatch.setattr(runner, "TUNING", Tuning(smallest_tree=0, batch_rows=30))
    rng, db = random.Random(0), tmp_path / "data.duckdb"
    rows = [{"id": n, "x": rng.random(), "y": rng.randint(0, 1), "group": rng.choice("ab")} for n in range(300)]
    spec = {"id": "id", "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    spec["protected"] = {"group": {"privileged": ["a"]}}
    spec["scorecard"] = True
    plain, pruned = both_ways(rows, spec, db)
    assert_same_audit(plain, pruned)

    script = icx_sql.compile_sql(db, spec, table="people")
    unions = re.findall(r"CREATE TEMPORARY (\w+) \S+ AS\nSELECT \* FROM \S+_1\nUNION ALL", script)
    # Neighbours, scores, opposites and counts by radius.
    assert unions == ["TABLE"] * 4
    with duckdb.connect(db) as connection:
        connection.execute(script).fetchall()
    assert_same_audit(icx_sql.open_audit(db), pruned)


@pytest.mark.slow
def test_numbers_compared_in_two_passes(tmp_path, tiny_leaves, monkeypatch):
    rng, (rows, spec) = random.Random(0), random_case(0, rows=300)
    names = [f"n{number}" for number in range(7)]
    for row in rows:
        centre = rng.randint(0, 12)
        row |= {name: centre + rng.randint(0, 1) for name in names}
    seen = templates_that_ran(monkeypatch)
    assert_exact(
        rows, spec | {"attributes": {key: {"type": "numeric"} for key in names}, "protected": {"group": {}}}, tmp_path
    )
    assert "search/leaves_of_pass" in seen


def pairs_within_reach(monkeypatch):
    return count_rows(monkeypatch, "pairs_within_reach", followed_by="pairs_to_measure")


def test_a_tie_with_the_whole_table_is_counted_and_never_paired(monkeypatch):
    pairs, rows = pairs_within_reach(monkeypatch), range(3000)
    columns = {"branch": [f"b{row // 3}" for row in rows], "sex": ["fm"[row % 5 % 2] for row in rows]}
    table = pa.table(columns | {"y": [int(row % 4 == 0) for row in rows]})
    spec = {"outcome": {"column": "y", "positive": 1}, "attributes": {"branch": "nominal"}, "protected": {"sex": {}}}
    first = icx_sql.audit(table, spec, scorecard=False).scores.to_dicts()[0]
    # The first person is positive, and the two of their branch are not. Everyone else ties for the three places left.
    assert first["consistency"] == pytest.approx(3 / 5 * 749 / 2997)
    assert 0 < sum(pairs) < 3 * 3000


@pytest.mark.slow
@pytest.mark.parametrize("unseen", ["pay", "score"])
def test_comparators_who_all_tie_are_not_all_paired(unseen, monkeypatch):
    pairs, values = pairs_within_reach(monkeypatch), random.Random(0).sample(range(1000, 9000), 3000)
    table = pa.table({"id": range(3000), "grade": [1] * 3000, unseen: values, "y": [0, 1] * 1500})
    attributes = {"grade": {"type": "numeric", "better": "higher"}}
    if unseen == "pay":
        outcome = {"column": "pay", "better": "higher", "tolerance": 100}
        expected = {q: [c for c in range(3000) if values[c] > values[q] + 100][:5] for q in range(3000)}
    else:
        outcome = {"column": "y", "positive": 1}
        attributes["score"] = {"type": "numeric", "better": "higher", "weight": 0}
        expected = {q: [c for c in range(1, 3000, 2) if values[c] <= values[q]][:5] for q in range(0, 3000, 2)}
    result = icx_sql.audit(table, {"id": "id", "outcome": outcome, "attributes": attributes}, scorecard=False)
    found = {q: [] for q in expected}
    for row in result.relation("comparators").to_dicts():
        found[row["id"]].append(row["comparator_id"])
    assert found == expected
    assert 0 < sum(pairs) < 100 * len(expected)


@pytest.mark.slow
def test_a_piloted_search_with_no_one_in_it():
    rng = random.Random(0)
    answers = {f"x{number}": rng.choices("ab", k=1600) for number in range(25)}
    table = pa.table(answers | {"y": [0, 1] * 800, "sex": ["m"] * 1600})
    spec = {"outcome": {"column": "y", "positive": 1}, "attributes": dict.fromkeys(answers, "nominal")}
    result = icx_sql.audit(table, spec | {"protected": {"sex": {}}}, situation=True, scorecard=False)
    assert result.scores.to_dicts() == icx_sql.audit(table, spec, scorecard=False).scores.to_dicts()
