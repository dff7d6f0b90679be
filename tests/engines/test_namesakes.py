"""A user's tables and views with our names, in other schemas and catalogs, stay untouched. Spark's: test_spark.py."""

import shutil
import subprocess

import duckdb
import ibis
import pyarrow.csv
import pytest
from helpers import HIRING, column, everything_in
from warehouses import load_postgres, postgres_rows, require

import icx_sql
from icx_sql import AuditError
from icx_sql.findings import TABLES

RESULTS = {"icx_audits": "TABLE", **{f"audit_{name}": info.kind for name, info in TABLES.items()}}
NAMES = RESULTS | {"icx_work_points": "TABLE", "icx_work_source": "TABLE", "icx_work_shells": "VIEW"}


def create_namesakes(schema, names=NAMES, temporary=""):
    return "".join(f"CREATE {temporary} {kind} {schema}.{name} AS SELECT 42 AS kept;" for name, kind in names.items())


def count_untouched(schema, names=NAMES):
    rows = " UNION ALL ".join(f"SELECT kept FROM {schema}.{name}" for name in names)
    return f"SELECT count(*) FROM ({rows}) AS theirs WHERE kept = 42"


@pytest.mark.parametrize(
    ("choice", "home"),
    [
        ("USE other", "data.other"),
        ("SET search_path = 'other,more,far.main'", "data.other"),
        ("USE far.other", "far.other"),
    ],
)
def test_a_duckdb_script(tmp_path, choice, home):
    script, around = icx_sql.compile_sql(*HIRING), ("data.main", "data.more", "far.main")
    with duckdb.connect(tmp_path / "data.duckdb") as connection:
        connection.execute("ATTACH ':memory:' AS far; CREATE SCHEMA other; CREATE SCHEMA more; CREATE SCHEMA far.other")
        connection.execute("".join(map(create_namesakes, around)) + choice).fetchall()
        for _ in range(2):
            connection.execute(script).fetchall()
        connection.execute("USE data.main").fetchall()
        assert connection.execute(f"SELECT id FROM {home}.audit_flagged").fetchall() == [(0,)]
        for schema in around:
            assert connection.execute(count_untouched(schema)).fetchall() == [(len(NAMES),)]


@pytest.mark.parametrize("name", ["audit_scores", "audit_flagged", "icx_audits"])
def test_a_duckdb_script_stops_at_a_temporary_namesake(name):
    theirs = {name: NAMES[name]}
    with duckdb.connect() as connection:
        connection.execute(create_namesakes("temp.main", theirs, "TEMPORARY")).fetchall()
        with pytest.raises(duckdb.Error, match=f"{name} that is not part of this audit"):
            connection.execute(icx_sql.compile_sql(*HIRING)).fetchall()
        connection.execute("ROLLBACK").fetchall()
        assert connection.execute(count_untouched("temp.main", theirs)).fetchall() == [(1,)]


@pytest.mark.parametrize("stem", ["data", "icx_work", "ICX_WORK", "other", "main", "temp", "memory", "it's-a b"])
def test_a_direct_duckdb_audit_whatever_the_file_is_called(tmp_path, stem):
    db = tmp_path / f"{stem}.duckdb"
    with duckdb.connect(db) as connection:
        own = connection.execute("SELECT current_database()").fetchall()[0][0]
        connection.execute("ATTACH ':memory:' AS far; CREATE SCHEMA other; CREATE SCHEMA icx_work").fetchall()
        around = (f'"{own}".other', f'"{own}".icx_work', "far.main")
        connection.execute("".join(map(create_namesakes, around))).fetchall()
        icx_sql.audit(*HIRING, db=db)
        for schema in around:
            assert connection.execute(count_untouched(schema)).fetchall() == [(len(NAMES),)]
    assert column(icx_sql.open_audit(db.rename(tmp_path / "renamed.duckdb")).flagged, "id") == [0]


@pytest.mark.parametrize("stem", ["icx_source", "data"])
def test_results_go_to_a_file_of_any_name_from_another_database(tmp_path, stem):
    with duckdb.connect(source := tmp_path / "data.duckdb") as connection:
        connection.read_csv(str(HIRING[0])).create("hiring")
    (folder := tmp_path / "results").mkdir()
    result = icx_sql.audit(source, HIRING[1], table="hiring", db=folder / f"{stem}.duckdb")
    assert column(result.flagged, "id") == [0]


@pytest.mark.parametrize(("first", "second"), [("Été", "été"), ("ΟΔΟΣ", "οδος")])
def test_names_that_differ_in_the_case_of_other_letters_than_a_to_z(tmp_path, first, second):
    icx_sql.audit(*HIRING, db=(db := tmp_path / "audits.duckdb"), name=first)
    before = everything_in(db)
    with pytest.raises(AuditError, match=f"named {first}, which differs from {second} only in case"):
        icx_sql.audit(*HIRING, db=db, name=second)
    assert everything_in(db) == before
    assert icx_sql.audit(*HIRING, db=db, name=first, k=1).spec.k == 1


@pytest.mark.parametrize("name", ["İl", "ΟΔΟΣ"])
def test_the_guard_sees_a_name_that_python_lowers_differently(tmp_path, name):
    with duckdb.connect(db := tmp_path / "audits.duckdb") as connection:
        connection.execute(f"CREATE TABLE {name}_scores AS SELECT 42 AS kept").fetchall()
    with pytest.raises(AuditError, match="not part of this audit"):
        icx_sql.audit(*HIRING, db=db, name=name)


@pytest.mark.parametrize("way", ["url", "ibis", "script"])
def test_postgres(postgres, way):
    # With the default search path, the schema that is named after the role comes before public.
    postgres_rows(postgres, f"CREATE DATABASE around_{way}")
    url = postgres.removesuffix("postgres") + f"around_{way}"
    load_postgres(url, "hiring", pyarrow.csv.read_csv(HIRING[0]))
    postgres_rows(
        url, "CREATE SCHEMA owner; CREATE SCHEMA more;" + create_namesakes("public") + create_namesakes("more")
    )
    temporary = RESULTS | {"icx_work_mine": "TABLE"}
    create, count = create_namesakes("pg_temp", temporary), count_untouched("pg_temp", temporary)
    if way == "url":
        for _ in range(2):
            icx_sql.audit(url, HIRING[1], table="hiring")
    elif way == "ibis":
        backend = ibis.connect(url)
        backend.con.execute(create)
        assert column(icx_sql.audit(backend.table("hiring", database="public"), HIRING[1]).flagged, "id") == [0]
        assert backend.con.execute(count).fetchall() == [(len(temporary),)]
    else:
        script = icx_sql.compile_sql(url, HIRING[1], table="hiring")
        command = [require(shutil.which("psql"), "psql"), url, "-qAt", "-v", "ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=f"{create}{script}{script}{count};", capture_output=True, text=True)
        assert done.stdout.split() == [str(len(temporary))], done.stderr
    assert postgres_rows(url, "SELECT id FROM owner.audit_flagged") == [(0,)]
    for schema in ("public", "more"):
        assert postgres_rows(url, count_untouched(schema)) == [(len(NAMES),)]
