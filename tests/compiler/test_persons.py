"""With `person`, no row is compared with another of the same person: in the method, the search and the oracle."""

import random
from dataclasses import replace

import duckdb
import pyarrow as pa
import pytest
from helpers import column, five
from oracle import Oracle, assert_matches, metrics
from random_cases import as_amount, random_case, seeds, tied_case, with_limits, with_persons
from subqueries import count_rows
from two_ways import assert_same_audit, both_ways

import icx_sql
from icx_sql.runs import run as runner

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")

SPEC = {"id": "id", "k": 2, "person": "who", "outcome": {"column": "y", "positive": 1}, "scorecard": False}


def audit(rows, spec):
    return icx_sql.audit(pa.Table.from_pylist(rows), spec)


def on_a_line(*rows):
    """Each is whose row it is, where it lies, and its outcome."""
    return [{"id": n, "who": who, "x": x, "y": y} for n, (who, x, y) in enumerate(rows, start=1)]


def listed(result, relation="neighbours", other="neighbour_id"):
    found = {}
    for row in result.relation(relation).to_dicts():
        found.setdefault(row["id"], []).append(row[other])
    return found


def test_by_hand():
    rows = on_a_line(("ann", 0, 1), ("ann", 0, 1), (" ann ", 1, 1), ("bo", 2, 0), (None, 8, 1), ("", 8, 0))
    result = audit(rows, SPEC | {"attributes": {"x": "numeric"}})
    assert listed(result) == {1: [4, 5], 2: [4, 5], 3: [4, 5], 4: [3, 1], 5: [6, 4], 6: [5, 4]}
    # Ann's rows have Bo, who differs, and then two who tie for one place, of whom one agrees.
    assert column(result.scores, "consistency") == [0.25, 0.25, 0.25, 0, 0, 0.5]
    assert column(result.scores, "tied") == [2, 2, 2, 2, 1, 1]
    assert listed(result, "opposite") == {1: [4], 2: [4], 3: [4], 4: [3], 5: [6]}


def test_a_row_with_no_other_person_to_compare_has_no_score():
    rows = on_a_line(("ann", 0, 1), ("ann", 1, 0), ("bo", 9, 1), ("cy", 10, 1))
    result = audit(rows, SPEC | {"attributes": {"x": "numeric"}, "max_distance": 0.2})
    assert column(result.scores, "consistency") == [None, None, 1, 1]


def test_no_one_is_their_own_comparator():
    rows = on_a_line(("ann", 5, 0), ("ann", 4, 1), ("bo", 1, 1), ("bo", 3, 0))
    result = audit(rows, SPEC | {"attributes": {"x": {"type": "numeric", "better": "higher"}}})
    assert listed(result, "comparators", "comparator_id") == {1: [3]}


def test_a_persons_own_better_pay_does_not_crowd_out_their_comparator():
    rows = on_a_line(("ann", 0, 200), ("ann", 0, 100), ("bo", 0, 150), ("cy", 1, 200))
    pay = {"column": "y", "better": "higher", "tolerance": 10}
    result = audit(rows, SPEC | {"k": 1, "outcome": pay, "attributes": {"x": {"type": "numeric", "better": "higher"}}})
    assert listed(result, "comparators", "comparator_id") == {2: [3], 3: [1]}


def assert_all_three_agree(rows, spec, path):
    plain, pruned = both_ways(rows, spec, path / "data.duckdb")
    assert_same_audit(plain, pruned)
    oracle = Oracle(rows, spec)
    if oracle.is_amount:
        expected = [oracle.amount_score(row)[0] for row in range(len(oracle.ids))]
        assert column(pruned.scores, "consistency") == pytest.approx(expected, abs=1e-7)
    else:
        assert_matches(oracle, pruned.scores.to_dicts(), pruned.neighbours.to_dicts())
        (swept,) = [row for row in pruned.relation("sweep").to_dicts() if (row["k"], row["delta"]) == (1, 0.5)]
        expected = metrics([score["consistency"] for score in oracle.scores(k=1).values()], 0.5, spec["penalty"])
        assert five(swept) == pytest.approx(expected)
    whose = {row["id"]: row["employee"] or row["id"] for row in rows}
    for relation, other in (("comparators", "comparator_id"), ("situation_neighbours", "neighbour_id")):
        assert all(whose[row["id"]] != whose[row[other]] for row in pruned.relation(relation).to_dicts())


@pytest.mark.parametrize("seed", seeds(902, slow=[900, 901, 907]))
def test_random_cases(seed, tmp_path, tiny_leaves):
    rows, spec = with_persons(*with_limits(*random_case(seed, rows=200), seed), seed)
    spec |= {"within": spec.get("within", [])[:1], "protected": {"group": {}}, "situation": seed % 4 == 1}
    assert_all_three_agree(*as_amount(rows, spec, seed) if seed % 4 == 0 else (rows, spec), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3])
def test_pools_and_tied_comparators(seed, tmp_path, tiny_leaves, monkeypatch):
    if seed == 3:
        monkeypatch.setattr(runner, "TUNING", replace(runner.TUNING, few_batches=0, batch_rows=100))
    rows, spec = with_persons(*tied_case(seed), seed)
    assert_all_three_agree(*as_amount(rows, spec, seed) if seed % 2 == 0 else (rows, spec), tmp_path)


def test_a_script_stays_exact_when_people_gain_rows(tmp_path, tiny_leaves):
    rows, spec = random_case(910, rows=300)
    spec |= {"person": "employee", "scorecard": False}
    first = [row | {"employee": f"E{n}"} for n, row in enumerate(rows)]
    later = [row | {"employee": f"E{min(n // 10, 9)}"} for n, row in enumerate(rows)]
    with duckdb.connect(path := tmp_path / "data.duckdb") as connection:
        connection.from_arrow(pa.Table.from_pylist(first)).create("people")
    script = icx_sql.compile_sql(path, spec, table="people")
    with duckdb.connect(path) as connection:
        connection.execute("DELETE FROM people")
        connection.from_arrow(pa.Table.from_pylist(later)).insert_into("people")
        connection.execute(script).fetchall()
    result = icx_sql.open_audit(path)
    assert_matches(Oracle(later, spec), result.scores.to_dicts(), result.neighbours.to_dicts())


def heavy_ties(rng, n):
    return {"who": n // 8, "a": n % 8, "b": rng.randrange(3)}


def a_panel(rng, n):
    own = random.Random(n // 8)
    return {"who": n // 8, "a": own.random() + n % 8 / 1000, "b": own.random()}


def one_crowd(rng, n):
    return {"who": 0, "a": 0.5 + rng.random() / 1e4, "b": 0.5} if n < 400 else a_panel(rng, n)


@pytest.mark.slow
@pytest.mark.parametrize("draw", [heavy_ties, a_panel, one_crowd])
def test_the_work_for_each_row_stays_small(draw, monkeypatch):
    compared = count_rows(monkeypatch, "candidate_pairs", followed_by="pairs_within_reach")
    measured = count_rows(monkeypatch, "distances_to_others", followed_by="shells")
    rng, size = random.Random(0), 8000
    rows = [{"id": n, "y": rng.randrange(2), **draw(rng, n)} for n in range(size)]
    audit(rows, SPEC | {"k": 5, "attributes": {"a": "numeric", "b": "numeric"}})
    assert 0 < sum(compared) < 300 * size
    assert size <= sum(measured) < 10 * size
