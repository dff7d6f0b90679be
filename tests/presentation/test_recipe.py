"""Follow the report's instructions to the letter, and get its audit again."""

import re
import shlex
import shutil
from html import unescape
from itertools import pairwise
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from helpers import FORMAT_1, cli, unpacked
from warehouses import load_postgres, postgres_rows

import icx_sql

SPEC = {"k": 2, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric", "income": "numeric"}}
SPEC["scorecard"] = False
ROWS = {"x": [1, 2, 4, 8, 9], "income": [1000, 2500, 900, 12000, 700], "y": [0, 1, 1, 0, 1]}


@pytest.fixture(autouse=True)
def in_the_folder_of_the_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evidence(audit):
    return audit._record.facts["fingerprint"], audit.scores.to_dicts()


def follow(audit, db, schema=None, table=None, url=None):
    """Checks every way that the report gives, and returns their languages."""
    html, expected = audit.report(0), evidence(audit)
    assert f"Fingerprint</th><td>{expected[0]}" in html
    assert str(Path.cwd()) not in html
    Path("spec.toml").write_text(unescape(re.search(r"<pre>(.*?)</pre>", html, re.DOTALL)[1]), encoding="utf-8")
    ways = re.findall(r'<pre class="(\w+)">(.*?)</pre>', html, re.DOTALL)
    for language, code in ways:
        if language == "python":
            *setup, call = unescape(code).splitlines()
            names = {"DB": db, "SCHEMA": schema, "TABLE": table}
            exec("\n".join(setup), names)
            again = eval(call, names)
        else:
            words = [{"URL": url, "SCHEMA": schema}.get(word, word) for word in shlex.split(unescape(code))]
            run = cli(*words[1:])
            assert run.exit_code == 0, run.stderr
            options = dict(pairwise(words))
            results = options.get("--db", url)
            again = icx_sql.open_audit(results, options["--name"], schema=schema)
        assert again.name != audit.name
        fingerprint, scores = evidence(again)
        # A rerun of format 1 has values in the columns that were added since.
        stored = [key for key in expected[1][0] if any(row[key] is not None for row in expected[1])]
        assert fingerprint == expected[0], code
        assert [[row[key] for key in stored] for row in scores] == [[row[key] for key in stored] for row in expected[1]]
    return [language for language, _ in ways]


def test_a_file_that_needed_a_decimal_mark(tmp_path):
    source, db = tmp_path / "-it's Q1.csv", tmp_path / "a.duckdb"
    source.write_text("x;income;y\n1;1.000;0\n2;2.500;1\n4;900;1\n8;12.000;0\n9;700;\n")
    result = icx_sql.audit(source, SPEC, db=db, decimal=",")
    assert follow(result, db) == ["shell", "python"]
    assert "does not say how the file was read" not in result.report(0)


@pytest.mark.slow
def test_one_sheet_of_several(tmp_path):
    book, db = openpyxl.Workbook(), tmp_path / "a.duckdb"
    for sheet, rows in ((book.active, 4), (book.create_sheet("Q2, final"), 5)):
        for row in [list(ROWS), *list(zip(*ROWS.values(), strict=True))[:rows]]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert follow(icx_sql.audit(tmp_path / "book.xlsx", SPEC, db=db, sheet="Q2, final"), db) == ["shell", "python"]


@pytest.mark.slow
def test_a_duckdb_table_under_the_name_that_a_rerun_would_take(tmp_path):
    db = tmp_path / "bank.duckdb"
    with duckdb.connect(db) as connection:
        connection.from_arrow(pa.table(ROWS)).create("loans")
    assert follow(icx_sql.audit(db, SPEC, table="loans", name="rerun"), db) == ["shell", "python"]


@pytest.mark.slow
def test_a_frame(tmp_path):
    frame, db = pd.DataFrame(ROWS), tmp_path / "a.duckdb"
    assert follow(icx_sql.audit(frame, SPEC, db=db), db, table=frame) == ["python", "python"]


def test_a_warehouse_table_in_place_and_copied(postgres, tmp_path):
    spec, db = SPEC | {"id": "x"}, tmp_path / "a.duckdb"
    load_postgres(postgres, "recipe_rows", pa.table(ROWS))
    postgres_rows(postgres, "CREATE SCHEMA recipes")
    in_place = icx_sql.audit(postgres, spec, table="recipe_rows", schema="recipes")
    assert follow(in_place, postgres, schema="recipes", url=postgres) == ["shell", "python"]
    copied = icx_sql.audit(postgres, spec, table="recipe_rows", copy=True, db=db)
    assert follow(copied, db, url=postgres) == ["shell", "python"]


@pytest.mark.slow
def test_audits_of_format_1(tmp_path):
    db = unpacked(FORMAT_1, tmp_path) / "audits.duckdb"
    stored = icx_sql.open_audit(db, "loans")
    assert "tie-break" in stored.summary(details=True)
    assert "does not say how the file was read" in stored.report(0)
    assert follow(stored, db) == ["shell", "python"]
    assert follow(icx_sql.open_audit(db, "loans_fixout_ensemble"), db) == ["python"]


@pytest.mark.slow
def test_an_audit_made_by_fixout(tmp_path):
    source, db = tmp_path / "loans.csv", tmp_path / "a.duckdb"
    for name in ("loans.csv", "loans.toml"):
        shutil.copy(FORMAT_1 / name, tmp_path)
    assert (
        cli("fixout", source, "--spec", "loans.toml", "--model", "lr", "--explained-rows", 5, "--db", db).exit_code == 0
    )
    assert follow(icx_sql.open_audit(db, "loans_fixout_original"), db) == ["python"]
