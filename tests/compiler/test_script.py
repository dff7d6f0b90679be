"""`compile` gives a script for plain DuckDB."""

import contextlib

import duckdb
import pyarrow as pa
import pytest
from conformance import scripted_rows
from helpers import HIRING, cli, dict_rows, shared_audit
from oracle import Oracle, assert_matches
from random_cases import random_case, seeds

import icx_sql
from icx_sql.findings import TABLES


def store(path, rows, schema=None):
    with duckdb.connect(path) as connection:
        connection.register("given", pa.Table.from_pylist(rows, schema))
        connection.execute("CREATE OR REPLACE TABLE people AS FROM given").fetchall()


def test_the_script_gives_the_same_tables(tmp_path):
    script = cli("compile", HIRING[0], "--spec", HIRING[1]).stdout
    with duckdb.connect(tmp_path / "plain.duckdb") as connection:
        for _ in range(2):
            connection.execute(script).fetchall()
        assert connection.execute("SELECT count(*) FROM duckdb_tables() WHERE temporary").fetchall() == [(0,)]
    scripted, direct = icx_sql.open_audit(tmp_path / "plain.duckdb"), icx_sql.open_audit(shared_audit(*HIRING))
    for relation in TABLES:
        assert scripted.relation(relation).to_dicts() == scripted_rows(direct, relation), relation
    assert direct.regression.to_dicts()
    assert scripted.spec == direct.spec
    assert scripted.show(0) == direct.show(0)


@pytest.mark.parametrize("seed", seeds(300, slow=[301, 302]))
def test_the_script_stays_exact_when_the_rows_change(seed, tmp_path, tiny_leaves):
    rows, spec = random_case(seed, rows=300)
    spec |= {"k": 3, "missing": "compare", "scorecard": False}
    path, schema = tmp_path / "data.duckdb", pa.Table.from_pylist(rows).schema
    # At compile time the table has few levels, narrow ranges and as few gaps as the case allows.
    fullest = sorted(rows, key=lambda row: list(row.values()).count(None))
    store(path, [{**fullest[number % 3], "id": row["id"]} for number, row in enumerate(rows[:60])], schema)
    script = icx_sql.compile_sql(path, spec, table="people")
    store(path, rows)
    with duckdb.connect(path) as connection:
        connection.execute(script).fetchall()
        scores, neighbours = (dict_rows(connection, f"FROM audit_{name}") for name in ("scores", "neighbours"))
    assert_matches(Oracle(rows, spec), scores, neighbours)


def test_a_decimal_that_appears_in_a_file_after_compiling_is_not_rounded(tmp_path):
    path = tmp_path / "hiring.csv"
    path.write_text(HIRING[0].read_text())
    script = icx_sql.compile_sql(path, HIRING[1])
    path.write_text(HIRING[0].read_text().replace("Masters,6", "Masters,5.6"))
    with duckdb.connect() as connection:
        connection.execute(script).fetchall()
        found = connection.execute("SELECT distance FROM audit_neighbours WHERE id = 0 AND rank = 1").fetchall()
    assert found == [(0.375,)]


@pytest.mark.parametrize("damage", ["UPDATE people SET id = 1", "ALTER TABLE people DROP university"])
def test_a_failing_script_keeps_the_last_audit_even_if_the_client_carries_on(damage, tmp_path):
    path = tmp_path / "data.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(f"CREATE TABLE people AS FROM '{HIRING[0]}'").fetchall()
    script = icx_sql.compile_sql(path, HIRING[1], table="people")
    with duckdb.connect(path) as connection:
        connection.execute(f"{script}; {damage}").fetchall()
        for statement in script.strip().split(";\n"):
            with contextlib.suppress(duckdb.Error):
                connection.execute(statement).fetchall()
    assert [row["id"] for row in icx_sql.open_audit(path).flagged.to_dicts()] == [0]
