"""One suite on every engine: each relation equals DuckDB's, and the scores equal the oracle's."""

import random
from dataclasses import replace
from itertools import product

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from conformance import (
    assert_same_audit,
    assert_same_check,
    assert_the_registers_figures,
    awkward_table,
    mortgages,
    panel,
    register,
)
from helpers import column
from oracle import Oracle, assert_matches
from random_cases import random_case, tied_case
from reference import reference_spec
from verdict_oracle import VerdictOracle, watching_the_fit
from warehouses import load_postgres, load_spark

import icx_sql
from icx_sql.demo import demo_files
from icx_sql.runs import run as runner

ON_SPARK = pytest.mark.xdist_group("spark")


@pytest.fixture(params=["duckdb", "postgres"])
def audited(request, tmp_path):
    """Loads a table into an engine, and audits it there."""

    def audit(table, spec, checks=False):
        spec = {"scorecard": True} | spec
        if request.param == "duckdb":
            with duckdb.connect(source := str(tmp_path / "data.duckdb")) as connection:
                connection.from_arrow(table).create("decisions")
        elif request.param == "postgres":
            load_postgres(source := request.getfixturevalue("postgres"), "decisions", table)
        else:
            session, source = request.getfixturevalue("spark")
            load_spark(session, "decisions", table)
        # Another test may have left an audit of the default name, which is replaced only on request.
        result = icx_sql.audit(source, spec, table="decisions", name=spec.get("name", "audit"))
        local = icx_sql.audit(table, spec)
        assert_same_audit(result, local)
        example = local._headline.example_id
        assert result.show(example) == local.show(example)
        if checks:
            assert_same_check(result, local, table)
        return result

    return audit


def sql_that_ran(result):
    with result._store.reading() as engine:
        audits, name = engine.dialect.result_name("icx_audits"), engine.dialect.string(result.name)
        return engine.rows(f"SELECT sql FROM {audits} WHERE name = {name}")[0]["sql"]


@pytest.mark.parametrize("name", ["german", "compas"])
def test_public_data(audited, name):
    result = audited(pyarrow.csv.read_csv(demo_files(name)[0]), reference_spec(name))
    assert result.metrics.to_dicts()[0]["licc"] == {"german": 278, "compas": 1787}[name]


@pytest.mark.parametrize(
    ("audited", "amount"),
    # An audit takes Spark minutes. test_spark.py has its yes-or-no outcomes.
    [*product(["duckdb", "postgres"], [False, True]), pytest.param("spark", True, marks=ON_SPARK)],
    indirect=["audited"],
)
def test_awkward_names_text_decimals_and_dates(audited, amount, tiny_leaves):
    result = audited(*awkward_table(amount, pooled=amount), checks=True)
    assert ("with_pools" in sql_that_ran(result)) == amount
    assert len(result.relation("amounts" if amount else "situation").to_dicts()) > 2
    assert len(result.relation("comparators").to_dicts()) > 50
    assert column(result.relation("gaps"), "verdict") == ["worse", "inconclusive"]
    assert result.compare(result.name)["sric"] == 0
    assert "Größe".casefold() in result.report(cases=1).casefold()


@pytest.mark.parametrize(
    ("audited", "amount"),
    [*product(["duckdb", "postgres"], [False, True]), pytest.param("spark", False, marks=ON_SPARK)],
    indirect=["audited"],
)
def test_people_with_several_rows(audited, amount, tiny_leaves):
    rows, spec = panel(amount)
    result, oracle = audited(pa.Table.from_pylist(rows), spec, checks=True), Oracle(rows, spec)
    assert "with_pools" in sql_that_ran(result)
    assert len(result.relation("comparators").to_dicts()) > 50
    if amount:
        expected = [oracle.amount_score(row)[0] for row in range(len(oracle.ids))]
        assert column(result.scores, "consistency") == pytest.approx(expected, abs=1e-7)
    else:
        assert_matches(oracle, result.scores.to_dicts(), result.neighbours.to_dicts())


@pytest.mark.parametrize("audited", ["postgres", pytest.param("spark", marks=ON_SPARK)], indirect=True)
def test_trees_weights_and_small_levels(audited):
    result = audited(*mortgages())
    sql = sql_that_ran(result)
    assert [part for part in ("WHEN fold = 2", "AS formula_1", "AS small_1") if part not in sql] == []
    assert [(row["people"] < 30, row["verdict"]) for row in result.gaps.to_dicts()] == [
        (False, "worse"),
        (True, "inconclusive"),
    ]


def test_the_register(audited):
    assert_the_registers_figures(audited(*register()))


def test_a_random_case_with_strata(audited, tiny_leaves):
    rows, spec = random_case(3, rows=300)
    spec |= {"within": ["region"], "max_distance": 1, "ties": "share"}
    result = audited(pa.Table.from_pylist(rows), spec)
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())


@pytest.mark.parametrize("audited", ["postgres"], indirect=True)
@pytest.mark.parametrize(("seed", "in_ranges"), [(0, False), (1, True)])
def test_pools_and_batches_in_ranges(audited, seed, in_ranges, tiny_leaves, monkeypatch):
    if in_ranges:
        monkeypatch.setattr(runner, "TUNING", replace(runner.TUNING, few_batches=0, batch_rows=40))
    rows, spec = tied_case(seed)
    spec["protected"] = {"group": {"privileged": ["a"]}}
    with watching_the_fit() as fitted:
        result = audited(pa.Table.from_pylist(rows), spec)
    sql = sql_that_ran(result)
    assert ("with_pools" in sql, "AND profile <= " in sql) == (True, in_ranges)
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())
    oracle, gaps = VerdictOracle(rows, spec, result, *fitted), result.relation("gaps")
    expected = [oracle.gap(row["attribute"], row["value"])["gap"] for row in gaps.to_dicts()]
    assert len(expected) == 2
    assert column(gaps, "gap") == pytest.approx(expected, abs=1e-7)


def test_seventy_nominals(audited):
    rng, attributes = random.Random(0), {f"c{number}": "nominal" for number in range(70)}
    rows = [{"id": n, "y": n % 2, **{c: rng.choice(["a", "A", "b", None]) for c in attributes}} for n in range(30)]
    spec = {"id": "id", "outcome": {"column": "y", "positive": 1}, "attributes": attributes}
    result = audited(pa.Table.from_pylist(rows), spec)
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())


@pytest.mark.parametrize("seed", range(700, 705))
def test_more_random_cases_on_postgres(postgres, seed, tiny_leaves):
    rows, spec = random_case(seed)
    load_postgres(postgres, "decisions", pa.Table.from_pylist(rows))
    result = icx_sql.audit(postgres, spec, table="decisions", name="audit")
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())
