"""Every kind of source gives the same audit, and results come back in every form."""

import duckdb
import ibis
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import HIRING, audit_columns, column, distances_from
from tables_as_files import read

import icx_sql
from icx_sql import AuditError

CSV, SPEC = HIRING
EXPECTED = [0, *[2 / 3] * 5]


def ibis_on_duckdb(frame):
    return ibis.duckdb.connect().create_table("hiring", frame)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"education": "category", "shortlisted": bool}),
        lambda frame: frame.set_index("id").astype({"shortlisted": float}),
        pa.table,
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        duckdb.from_df,
        ibis.memtable,
        ibis_on_duckdb,
    ],
)
def test_tables_in_memory(convert):
    assert read(convert(frame := pd.read_csv(CSV)), SPEC).rows == frame.to_dict("records")


def test_a_frame_with_an_index_categories_and_booleans():
    frame = pd.read_csv(CSV).astype({"education": "category", "shortlisted": bool}).set_index("id")
    assert column(icx_sql.audit(frame, SPEC).scores, "consistency") == EXPECTED


def test_parquet_with_an_awkward_file_name(tmp_path):
    path = tmp_path / "it's [final].parquet"
    pd.read_csv(CSV).to_parquet(path)
    assert read(path, SPEC).rows == pd.read_csv(CSV).to_dict("records")


@pytest.mark.slow
def test_a_duckdb_table_keeps_its_results_unless_told_otherwise(tmp_path):
    path, elsewhere = tmp_path / "hr.duckdb", tmp_path / "other.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(f"CREATE SCHEMA s; CREATE TABLE s.people AS FROM '{CSV}'").fetchall()
    icx_sql.audit(path, SPEC, table="s.people", db=elsewhere)
    with pytest.raises(AuditError, match="holds no audit"):
        icx_sql.open_audit(path)
    icx_sql.audit(path, SPEC, table="s.people")
    for db in (path, elsewhere):
        assert column(icx_sql.open_audit(db).scores, "consistency") == EXPECTED
    with pytest.raises(AuditError, match=r"Did you mean 's\.people'"):
        icx_sql.audit(path, SPEC, table="s.peopel")


def test_results_can_join_a_database_that_the_caller_has_open(tmp_path):
    with duckdb.connect(tmp_path / "hr.duckdb") as connection:
        connection.execute(f"CREATE TABLE people AS FROM '{CSV}'").fetchall()
        result = icx_sql.audit(connection.table("people"), SPEC, db=tmp_path / "hr.duckdb", threads=1)
        assert connection.execute("SELECT id FROM audit_flagged").fetchall() == [(0,)]
        assert connection.execute("SELECT current_setting('disabled_optimizers')").fetchall() == [("",)]
        assert column(result.metrics, "licc") == [1]


def test_results_as_pandas_arrow_and_ibis():
    result = icx_sql.audit(CSV, SPEC)
    assert result.scores.to_pandas()["consistency"].tolist() == EXPECTED
    assert result.scores.to_pyarrow()["consistency"].to_pylist() == EXPECTED
    assert result.flagged.to_ibis().experience.sum().execute() == 5


def test_notebook_display_keeps_markup_as_text():
    result = audit_columns({"x": "nominal"}, [1, 0, 1], x=["<b>", "<B>", "c"])
    for html in (result._repr_html_(), result.flagged._repr_html_()):
        assert "&lt;b&gt;" in html
        assert "<b>" not in html
    assert "bcc_penalty" in repr(result)


@pytest.mark.slow
def test_a_file_keeps_leading_zeros_and_a_category_in_its_last_row(tmp_path):
    lines = ["ref,postcode,y", "00712,00712,1", "712,712,0", *(f"r{row},712,{row % 2}" for row in range(49_997))]
    (tmp_path / "late.csv").write_text("\n".join([*lines, "last,new,1"]))
    spec = {"id": "ref", "k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": {"postcode": "nominal"}}
    result = icx_sql.audit(tmp_path / "late.csv", spec)
    assert distances_from(result, "00712") == {"712": 1}
    assert distances_from(result, "last") == {"00712": 1}
    assert result.individuals.to_dicts(1)[0]["postcode"] == "00712"


def test_something_that_is_no_table():
    with pytest.raises(AuditError, match="Cannot audit a list"):
        icx_sql.audit([1, 2], SPEC)
