"""What is particular to Spark: switching tables without a transaction, Ibis, and the script."""

import os
import subprocess
import sys
from pathlib import Path

import ibis
import pyarrow.parquet
import pytest
from conformance import assert_same_rows, assert_the_registers_figures, awkward_table, register
from helpers import notices
from warehouses import QUICK_SPARK, load_spark, require_spark

import icx_sql
from icx_sql.compiler.tables import ownership_mark
from icx_sql.dialects.spark import SmallSparkDialect, SparkDialect
from icx_sql.engines.spark import SparkEngine
from icx_sql.findings import TABLES

TABLE, SPEC = register()
SPEC["name"] = "Loans"
# The user's own: namesakes in another schema, temporary views, and a table that looks like our scratch.
LOOKALIKE = SparkDialect().for_audit("Loans").scratch_prefix + "mine"
THEIRS = {
    **dict.fromkeys(("elsewhere.loans_scores", "elsewhere.icx_audits", f"results.{LOOKALIKE}"), "TABLE"),
    "elsewhere.loans_flagged": "VIEW",
    **dict.fromkeys(("loans_scores", "loans_flagged", "icx_audits", "icx_catalogue"), "TEMPORARY VIEW"),
}


@pytest.fixture(scope="module")
def source(spark):
    """The register as an Ibis table, in a session that holds the user's own tables too."""
    session, _ = spark
    load_spark(session, "register", TABLE)
    session.sql("CREATE SCHEMA results")
    session.sql("CREATE SCHEMA elsewhere")
    for name, kind in THEIRS.items():
        session.sql(f"CREATE {kind} {name} AS SELECT 'precious' AS kept")
    return ibis.pyspark.connect(session).table("register", database="default")


@pytest.fixture(scope="module")
def audit(spark, source):
    """In the session's current schema, which is `results` meanwhile."""
    session, _ = spark
    session.sql("USE results")
    yield icx_sql.audit(source, SPEC)
    session.sql("USE default")


def tables(session):
    return {row.tableName for row in session.sql("SHOW TABLES IN results").collect() if not row.isTemporary}


def interrupt(stage, share):
    """Stops a run soon after its first scratch tables."""
    if share > 0.03:
        raise KeyboardInterrupt


def test_an_ibis_table_is_audited_where_it_lives(audit):
    assert_the_registers_figures(audit)
    assert "set scorecard = true" in notices(audit)
    scores = audit.scores.to_ibis()
    assert scores.get_backend().name == "pyspark"
    assert scores.filter(scores.flagged).count().to_pyarrow().as_py() == 87


def test_the_users_tables_are_untouched(spark, source, audit):
    session, _ = spark
    assert {session.sql(f"SELECT kept FROM {name}").collect()[0].kept for name in THEIRS} == {"precious"}
    assert {name for name in tables(session) if name.startswith("icx_work_")} == {LOOKALIKE}
    session.sql("CREATE TABLE results.other_scores (precious INT) USING PARQUET")
    with pytest.raises(icx_sql.AuditError, match="other_scores that is not part"):
        icx_sql.audit(source, SPEC, schema="spark_catalog.results", name="other")
    session.sql("DROP TABLE results.other_scores")


def test_an_interrupted_run_restores_the_sessions_settings(spark, source, audit):
    session, _ = spark
    settings = session.conf.getAll
    with pytest.raises(KeyboardInterrupt):
        icx_sql.audit(source, SPEC, k=1, progress=interrupt)
    assert session.conf.getAll == settings


def test_a_crash_keeps_the_audit_and_the_next_run_clears_up(spark, source, audit, monkeypatch):
    session, url = spark
    before = tables(session)
    with monkeypatch.context() as crash, pytest.raises(KeyboardInterrupt):
        # A large table's scratch tables are stored, and a process that dies does not drop them.
        crash.setattr("icx_sql.engines.spark.SMALL_ROWS", 0)
        crash.setattr(SparkEngine, "_clear", lambda engine, prefix: None)
        icx_sql.audit(source, SPEC, k=1, progress=interrupt)
    assert tables(session) > before
    assert_the_registers_figures(icx_sql.open_audit(url, schema="results"))

    # This is not the process's first Spark Connect session, which PySpark ties every checkpoint to.
    with pytest.raises(KeyboardInterrupt):
        icx_sql.audit(url, SPEC, table="default.register", schema="results", name="Loans", progress=interrupt)
    assert tables(session) == before


def test_an_audit_of_format_2_is_migrated_in_place(spark, audit):
    session, url = spark
    # Make the audit look like one of format 2, whose table of gaps has no `method`.
    session.table("results.loans_gaps").drop("method").write.saveAsTable("results.copied")
    session.sql("DROP TABLE results.loans_gaps")
    session.sql("ALTER TABLE results.copied RENAME TO results.loans_gaps")
    session.sql(f"COMMENT ON TABLE results.loans_gaps IS '{ownership_mark('Loans')}'")
    row = session.table("results.icx_audits")
    row.withColumn("format_version", row.format_version * 0 + 2).localCheckpoint().write.insertInto(
        "results.icx_audits", overwrite=True
    )

    assert_the_registers_figures(icx_sql.open_audit(url, schema="results"))
    assert "method" in session.table("results.loans_gaps").columns


def test_removal_leaves_a_namesake(spark, audit):
    """This removes the module's audit, so it comes after the tests that read it."""
    session, url = spark
    session.sql("DROP TABLE results.loans_sweep")
    session.sql("CREATE TABLE results.loans_sweep USING PARQUET AS SELECT 1 AS mine")
    assert [row["name"] for row in icx_sql.list_audits(url, schema="results")] == ["Loans"]
    assert icx_sql.remove_audit(url, "loans", schema="results").kept == ["Loans_sweep"]
    assert tables(session) == {LOOKALIKE, "loans_sweep", "icx_audits"}
    assert icx_sql.list_audits(url, schema="results") == []


@pytest.mark.spark
def test_spark_sql_runs_the_plain_script_unaided(tmp_path):
    """The pruned search and the verdict are as in the direct audits, so this one runs only the method's own SQL."""
    require_spark()
    import pyspark

    table, spec = awkward_table()
    table, spec = table[:120], spec | {"name": "audit", "situation": False, "scorecard": False}
    pyarrow.parquet.write_table(table, source := tmp_path / "people.parquet")
    load = f"CREATE TEMPORARY VIEW people USING PARQUET OPTIONS (path '{source}');\n"
    theirs = "CREATE TABLE audit_scores AS SELECT 'precious' AS kept; CREATE SCHEMA results; USE results;\n"
    check = "SELECT concat(name, ' beside ', kept) FROM icx_audits, default.audit_scores;\n"
    script = icx_sql.compile_sql(source, spec, dialect="spark", plain=True)
    # A temporary view hides a result, so the script's check of its names must stop it.
    hidden = "CREATE TEMPORARY VIEW audit_flagged AS SELECT 1;\n" + script.split("-- ownership:")[1].partition("\n")[2]
    (tmp_path / "audit.sql").write_text(load + theirs + script + check + hidden, encoding="utf-8")
    command = [Path(pyspark.__file__).parent / "bin/spark-sql", "--master", "local[1]", "-S", "-f", "audit.sql"]
    settings = QUICK_SPARK | dict(SmallSparkDialect.session_settings)
    command += [part for key, value in settings.items() for part in ("--conf", f"{key}={value}")]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=environment)
    assert "audit beside precious" in done.stdout, done.stderr[-3000:]
    assert "temporary view `audit_flagged` because it already exists" in done.stderr, done.stderr[-3000:]

    expected = icx_sql.audit(table, spec)
    assert expected.parity.to_dicts() and expected.relation("comparators").to_dicts()
    for relation in (name for name, info in TABLES.items() if info.kind == "TABLE"):
        found = pyarrow.parquet.read_table(tmp_path / f"spark-warehouse/results.db/audit_{relation}")
        assert_same_rows(relation, found.to_pylist(), expected.relation(relation).to_dicts())
