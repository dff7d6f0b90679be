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
from icx_sql.compiler.relations import RELATIONS
from icx_sql.dialects import SparkDialect
from icx_sql.engines.spark import SparkEngine


@pytest.mark.xdist_group("spark")
def test_a_crash_before_the_switch_keeps_the_audit_and_the_next_run_clears_up(spark, tiny_leaves, monkeypatch, request):
    """As for a large table, whose scratch tables are stored, and so outlive a crash."""
    monkeypatch.setattr("icx_sql.engines.spark.SMALL_ROWS", 0)
    session, _ = spark
    table, spec = register()
    load_spark(session, "register", table)
    session.sql("CREATE SCHEMA results")
    source = ibis.pyspark.connect(session).table("register", database="default")
    # The user's own: namesakes in another schema, temporary views, and a table that looks like our scratch.
    lookalike = "results." + SparkDialect().for_audit("audit").scratch_name("mine")
    session.sql("CREATE SCHEMA elsewhere")
    theirs = {"elsewhere.audit_scores": "TABLE", "elsewhere.icx_audits": "TABLE", "elsewhere.audit_flagged": "VIEW"}
    theirs |= dict.fromkeys(("audit_scores", "audit_flagged", "icx_audits", "icx_catalogue"), "TEMPORARY VIEW")
    theirs[lookalike] = "TABLE"
    for name, kind in theirs.items():
        session.sql(f"CREATE {kind} {name} AS SELECT 'precious' AS kept")
    request.addfinalizer(lambda: [session.catalog.dropTempView(name) for name in theirs if "." not in name])

    def scratch():
        return session.sql("SHOW TABLES IN results LIKE 'icx_work_*'").where("tableName NOT LIKE '%mine'").count()

    def crash(stage, share):
        if share > 0.06:
            crashed.setattr(SparkEngine, "_clear", lambda engine, prefix: None)
            raise KeyboardInterrupt

    with monkeypatch.context() as crashed, pytest.raises(KeyboardInterrupt):
        icx_sql.audit(source, spec, schema="results", progress=crash)
    assert scratch() > 0
    session.sql("USE results")
    try:
        result = icx_sql.audit(source, spec)
        scores = result.scores.to_ibis()
        assert_the_registers_figures(result)
        assert "set scorecard = true" in notices(result)
    finally:
        session.sql("USE default")
    assert scratch() == 0
    for name in theirs:
        assert session.sql(f"SELECT kept FROM {name}").collect()[0].kept == "precious"

    with monkeypatch.context() as crashed, pytest.raises(KeyboardInterrupt):
        icx_sql.audit(source, spec, schema="results", k=1, progress=crash)
    assert scratch() > 0

    def interrupt(stage, share):
        if share > 0.06:
            raise KeyboardInterrupt

    # A small table's run clears up after that crash too, and leaves the session as it was.
    monkeypatch.undo()
    settings = session.conf.getAll
    with pytest.raises(KeyboardInterrupt):
        icx_sql.audit(source, spec, schema="results", k=1, progress=interrupt)
    assert scratch() == 0
    assert session.conf.getAll == settings
    assert scores.get_backend().name == "pyspark"
    assert scores.filter(scores.flagged).count().to_pyarrow().as_py() == 87
    session.sql("CREATE TABLE results.other_scores (precious INT) USING PARQUET")
    with pytest.raises(icx_sql.AuditError, match="other_scores that is not part"):
        icx_sql.audit(source, spec, schema="spark_catalog.results", name="other")


def test_spark_sql_runs_the_plain_script_unaided(tmp_path):
    """The pruned search is the same in a script as in the direct audits, so this one runs the method's own SQL."""
    require_spark()
    import pyspark

    table, spec = awkward_table()
    spec |= {"name": "audit", "situation": False}
    pyarrow.parquet.write_table(table, source := tmp_path / "people.parquet")
    load = f"CREATE TEMPORARY VIEW people USING PARQUET OPTIONS (path '{source}');\n"
    theirs = "CREATE TABLE audit_scores AS SELECT 'precious' AS kept; CREATE SCHEMA results; USE results;\n"
    check = "SELECT concat(name, ' beside ', kept) FROM icx_audits, default.audit_scores;\n"
    script = icx_sql.compile_sql(source, spec, dialect="spark", plain=True)
    # A temporary view hides a result, so the script's check of its names must stop it.
    hidden = "CREATE TEMPORARY VIEW audit_flagged AS SELECT 1;\n" + script.split("-- ownership:")[1].partition("\n")[2]
    (tmp_path / "audit.sql").write_text(load + theirs + script + check + hidden, encoding="utf-8")
    command = [Path(pyspark.__file__).parent / "bin/spark-sql", "--master", "local[1]", "-S", "-f", "audit.sql"]
    command += [part for key, value in QUICK_SPARK.items() for part in ("--conf", f"{key}={value}")]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=environment)
    assert "audit beside precious" in done.stdout, done.stderr[-3000:]
    assert "temporary view `audit_flagged` because it already exists" in done.stderr, done.stderr[-3000:]

    expected = icx_sql.audit(table, spec)
    for relation in (name for name, info in RELATIONS.items() if info.kind == "TABLE"):
        found = pyarrow.parquet.read_table(tmp_path / f"spark-warehouse/results.db/audit_{relation}")
        assert_same_rows(relation, found.to_pylist(), expected.relation(relation).to_dicts())
