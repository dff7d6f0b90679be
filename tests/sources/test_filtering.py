"""A filter reaches the scan, and each row that it keeps has its number in the whole file."""

import subprocess
import sys

import duckdb
import pytest
from tables_as_files import CSV, LOANS, OUTCOME, saved, written, zipped

import icx_sql
from icx_sql.engines import open_store
from icx_sql.sources import delimited
from icx_sql.sources.opener import opened
from icx_sql.spec.loader import draft_spec

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
HEADER, *LINES = CSV.splitlines(keepends=True)
FILES = {
    "text": "".join([HEADER, *LINES[:3], ",,,\n", HEADER, *LINES[3:]]),
    "untidy text": f"Loans\n{CSV}\nTotal: 12".encode("cp1252"),
    "sheet": saved("to_excel", index=False),
    "Parquet": saved("to_parquet", row_group_size=5),
    "zip": zipped({"t": saved("to_parquet")}),
}


@pytest.mark.parametrize("kind", FILES)
def test_kept_rows_have_their_numbers(kind, tmp_path):
    draft = draft_spec({**OUTCOME, "where": {LOANS.columns[2]: "bern"}})
    with opened(open_store(None), written(tmp_path, FILES[kind]), None, {}, draft) as (engine, rows):
        kept = engine.rows(f"SELECT CAST(id AS INTEGER) AS id, {rows.row_column} AS n FROM {rows.relation}")
        assert kept == [{"id": n, "n": n} for n in (2, 5, 8, 11)]
        assert [c.name for c in rows.columns] == list(LOANS.columns)
        assert [condition.removed_earlier for condition in rows.conditions] == [len(LOANS) - 4]


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (7 * 10**8, 7 * 10**8))
from icx_sql.engines.duckdb import DuckDBStore
from icx_sql.sources.opener import opened
from icx_sql.spec.loader import draft_spec
draft = draft_spec({"outcome": {"column": "note", "positive": 1}, "where": {"lender": 7}})
with opened(DuckDBStore(None, threads=2), sys.argv[1], None, {}, draft) as (engine, rows):
    query = f"SELECT count(*), count(*) FILTER (CAST(id AS INTEGER) = {rows.row_column}) FROM {rows.relation}"
    print(*engine.rows(query)[0].values())
"""


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.slow
def test_a_table_larger_than_the_memory_is_filtered(form, tmp_path):
    rows = "SELECT n AS id, n % 250 AS lender, repeat('x', 1400) || n AS note FROM range(1, 500001) AS t(n)"
    duckdb.connect().execute(
        f"COPY ({rows}) TO '{tmp_path / 't'}' (FORMAT {form}{', ROW_GROUP_SIZE 10000' if form == 'parquet' else ''})"
    )
    run = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / "t"], capture_output=True, text=True)
    (tmp_path / "t").unlink()
    assert run.stdout == "2000 2000\n", run.stderr


@pytest.mark.parametrize(("encoding", "letters"), [("utf-8", "€😀"), ("utf-16", "€😀"), ("cp1252", "é")])
def test_the_encoding_is_found_from_a_late_block_that_ends_inside_a_character(encoding, letters, tmp_path, monkeypatch):
    words = ["plain"] * 12 + [letters * 3] * 12
    path = written(tmp_path, ("x,approved\n" + "".join(f"{word},1\n" for word in words)).encode(encoding))
    for size in range(40, 64, 4):
        monkeypatch.setattr(delimited, "_BLOCK_BYTES", size)
        assert icx_sql.preview(path).levels["x"] == ["plain", letters * 3]
