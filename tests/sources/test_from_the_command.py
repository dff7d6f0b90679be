"""Each kind of source gets a results file by default, and a report that says how to read it again."""

import re
import shlex
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import pytest
from helpers import cli
from tables_as_files import CSV, LOANS, SPEC, zipped

import icx_sql

SOURCES = {
    "SQLite": (["loans.db", "--table", "loans"], ["loans.db", "--table", "loans"]),
    "a zip's folder": (["loans.zip", "--table", "a/2024.csv"], ["loans.zip", "--table", "a/2024.csv"]),
    "Stata": (["loans.dta"], ["loans.dta"]),
    "folder": (["parts"], ["parts"]),
    "pattern": (["parts/town=*/*.parquet"], ["town=*/*.parquet"]),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("loans.db")) as connection:
        LOANS.to_sql("loans", connection, index=False)
    Path("loans.zip").write_bytes(zipped({"a/2023.csv": CSV, "a/2024.csv": CSV}))
    LOANS.to_stata("loans.dta", write_index=False, version=118)
    LOANS.to_parquet("parts", partition_cols=["town"])
    Path("spec.toml").write_text(icx_sql.load_spec(SPEC, scorecard=False).to_toml())
    return tmp_path


@pytest.mark.parametrize(("given", "in_recipe"), SOURCES.values(), ids=SOURCES)
@pytest.mark.slow
def test_the_results_file_and_the_recipe(given, in_recipe, folder):
    run = cli("audit", folder / given[0], *given[1:], "--spec", "spec.toml", "--json")
    assert run.exit_code == 0, run.stderr
    report = icx_sql.open_audit("audits.duckdb").report(0)
    assert str(folder) not in report
    words = shlex.split(unescape(re.search(r'<pre class="shell">(.*?)</pre>', report)[1]))
    assert words[2 : words.index("--spec")] == [*in_recipe, "--db", "rerun.duckdb"]


def test_a_form_can_offer_the_kinds_and_their_tables(folder):
    endings = {ending for endings in icx_sql.READABLE_FILES.values() for ending in endings}
    assert {".csv", ".zip", ".dta", ".sas7bdat", ".sav", ".sqlite"} <= endings
    assert [icx_sql.sheet_names(name) for name in ("loans.zip", "parts")] == [["a/2023.csv", "a/2024.csv"], []]
