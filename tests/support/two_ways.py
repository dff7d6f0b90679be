"""One audit by the method over all pairs, and by the pruned search."""

import duckdb
import pyarrow as pa
import pytest

import icx_sql
from icx_sql.compiler.relations import RELATIONS


def assert_same_audit(plain, pruned, allowance=1e-9):
    for relation in RELATIONS:
        rows = pruned.relation(relation).to_dicts()
        # The search weighs the people of one profile together, which can move the last bit of a mean.
        if relation in ("gaps", "gaps_by", "matches", "balance"):
            rows = [pytest.approx(row, abs=allowance) for row in rows]
        assert plain.relation(relation).to_dicts() == rows, relation


def both_ways(rows, spec, path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(pa.Table.from_pylist(rows)).create("people")
    pruned = icx_sql.audit(path, spec, table="people", db=":memory:")
    script = icx_sql.compile_sql(path, spec, table="people", plain=True)
    with duckdb.connect(path) as connection:
        connection.execute(script).fetchall()
    return icx_sql.open_audit(path), pruned
