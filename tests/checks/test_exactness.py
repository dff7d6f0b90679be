"""Every way of finding a new row's neighbours gives what all pairs give."""

import csv
import gzip
import tomllib

import pyarrow as pa
import pytest
from helpers import FORMAT_1
from new_rows_oracle import NewRowsOracle, case_with_new_rows
from random_cases import seeds, with_persons
from warehouses import load_postgres, postgres_rows

import icx_sql
from icx_sql.checks import search

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")

WAYS = {
    "scan": {"SCANNED_ROWS": 1000},
    "tree": {"SCANNED_ROWS": 0, "PLAIN_PAIRS": 0, "BATCH_ROWS": 20},
    "all pairs": {"SCANNED_ROWS": 0},
    "scan, then tree": {"SCANNED_ROWS": 1000, "PLAIN_PAIRS": 0},
}


def assert_exact(monkeypatch, ways, check, stored, spec, new):
    oracle = NewRowsOracle(stored, spec)
    expected = [oracle.check(row) for row in new]
    for way in ways:
        with monkeypatch.context() as patch:
            for name, limit in WAYS[way].items():
                patch.setattr(search, name, limit)
            assert list(check()) == expected, way


@pytest.mark.parametrize("seed", seeds(0, 17, slow=[4, 5]))
def test_random_cases(seed, monkeypatch, tiny_leaves):
    stored, spec, new = case_with_new_rows(seed)
    audit = icx_sql.audit(pa.Table.from_pylist(stored), spec, scorecard=False)
    ways = ["scan", "tree", *[["all pairs"], ["scan, then tree"], [], []][seed % 4]]
    assert_exact(monkeypatch, ways, lambda: audit.check(pa.Table.from_pylist(new)), stored, spec, new)


@pytest.mark.slow
def test_an_audit_that_the_first_release_stored(tmp_path, monkeypatch, tiny_leaves):
    db = tmp_path / "audits.duckdb"
    db.write_bytes(gzip.decompress((FORMAT_1 / "audits.duckdb.gz").read_bytes()))
    with (FORMAT_1 / "loans.csv").open(encoding="utf-8") as file:
        stored = [
            row | {name: int(row[name]) if row[name] else None for name in ("id", "income", "age")}
            for row in csv.DictReader(file)
        ]
    new = [row | {"income": 30_000 + 5_000 * row["id"], "purpose": "KÜCHE"} for row in stored[:20]]
    spec, audit = tomllib.loads((FORMAT_1 / "loans.toml").read_text("utf-8")), icx_sql.open_audit(db, "loans")
    # Opening has migrated the file. The checks must not change it.
    content = db.read_bytes()
    assert_exact(monkeypatch, ["scan", "tree"], lambda: audit.check(pa.Table.from_pylist(new)), stored, spec, new)
    assert db.read_bytes() == content


@pytest.mark.parametrize("seed", [6, 17])
def test_in_postgres_from_a_local_table_and_from_its_own(postgres, seed, monkeypatch, tiny_leaves):
    stored, spec, new = case_with_new_rows(seed)
    new = sorted({row["id"]: row for row in new}.values(), key=lambda row: row["id"])
    load_postgres(postgres, "check_stored", pa.Table.from_pylist(stored))
    load_postgres(postgres, "check_new", pa.Table.from_pylist(new[::-1]))
    audit = icx_sql.audit(postgres, spec, table="check_stored", name="checked")
    tables = "SELECT count(*) FROM pg_class WHERE relpersistence <> 't'"
    before = postgres_rows(postgres, tables)
    assert_exact(monkeypatch, ["tree"], lambda: audit.check(pa.Table.from_pylist(new)), stored, spec, new)
    assert_exact(monkeypatch, ["scan"], lambda: audit.check(postgres, table="check_new"), stored, spec, new)
    assert postgres_rows(postgres, tables) == before


@pytest.mark.parametrize("seed", seeds(17, slow=[4]))
def test_a_new_row_is_never_compared_with_the_stored_rows_of_its_person(seed, monkeypatch, tiny_leaves):
    stored, spec, new = case_with_new_rows(seed)
    rows, spec = with_persons(stored + new, spec, seed)
    stored, new = rows[: len(stored)], rows[len(stored) :] + rows[:10]
    audit, oracle = icx_sql.audit(pa.Table.from_pylist(stored), spec, scorecard=False), NewRowsOracle(stored, spec)
    assert any(oracle.check(row) != oracle.check(row | {"employee": None}) for row in new)
    assert_exact(monkeypatch, ["scan", "tree"], lambda: audit.check(pa.Table.from_pylist(new)), stored, spec, new)
