"""What is particular to Spark: switching tables without a transaction, Ibis, and the script."""

import os
import subprocess
import sys
from pathlib import Path

import ibis
import pyarrow.csv
import pytest
from helpers import HIRING
from warehouses import QUICK_SPARK, load_spark, require_spark

import icx_sql
from icx_sql.engines.spark import SparkEngine


@pytest.mark.xdist_group("spark")
def test_a_crash_before_the_switch_keeps_the_audit_and_the_next_run_clears_up(spark, monkeypatch):
    session, _ = spark
    load_spark(session, "hiring", pyarrow.csv.read_csv(HIRING[0]))
    session.sql("CREATE SCHEMA results")
    hiring = ibis.pyspark.connect(session).table("hiring")

    def scratch():
        return session.sql("SHOW TABLES IN results LIKE 'icx_work_*'").count()

    def crash(stage, share):
        if share > 0.06:
            monkeypatch.setattr(SparkEngine, "_clear", lambda engine, prefix: None)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        icx_sql.audit(hiring, HIRING[1], schema="results", progress=crash)
    monkeypatch.undo()
    assert scratch() > 0
    scores = icx_sql.audit(hiring, HIRING[1], schema="results").scores.to_ibis()
    assert scratch() == 0

    with pytest.raises(KeyboardInterrupt):
        icx_sql.audit(hiring, HIRING[1], schema="results", k=1, progress=crash)
    assert scores.get_backend().name == "pyspark"
    assert scores.filter(scores.flagged).id.to_pyarrow().to_pylist() == [0]
    session.sql("CREATE TABLE results.other_scores (precious INT) USING PARQUET")
    with pytest.raises(icx_sql.AuditError, match="other_scores that is not part"):
        icx_sql.audit(hiring, HIRING[1], schema="results", name="other")


def test_spark_sql_runs_the_script_unaided(tmp_path):
    require_spark()
    import pyspark

    load = f"CREATE TEMPORARY VIEW hiring USING CSV OPTIONS (path '{HIRING[0]}', header true, inferSchema true);\n"
    check = "SELECT concat('flagged=', licc, ' of ', individuals, ' in ', name) FROM audit_metrics, icx_audits;\n"
    (tmp_path / "audit.sql").write_text(load + icx_sql.compile_sql(*HIRING, dialect="spark") + check, encoding="utf-8")
    command = [Path(pyspark.__file__).parent / "bin/spark-sql", "--master", "local[1]", "-S", "-f", "audit.sql"]
    command += [part for key, value in QUICK_SPARK.items() for part in ("--conf", f"{key}={value}")]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable}
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=environment)
    assert "flagged=1 of 6 in audit" in done.stdout, done.stderr[-3000:]
