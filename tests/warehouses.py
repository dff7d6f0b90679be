"""Real servers on loopback, and one way to load and audit a table on each engine."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pytest

PASSWORD = "s3cret-Pa55"
# On small tables, planning and compiling take longer than running.
QUICK_SPARK = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m -XX:+UseSerialGC",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
}


def require(found, what):
    if not found and os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    if not found:
        pytest.skip(f"{what} is not installed")
    return found


def require_spark():
    require(find_spec("pyspark") and shutil.which("java"), "PySpark with Java")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def postgres_server():
    """Yields its URL. Its collation is a language's, so that ids sort unlike their code points."""
    require(find_spec("psycopg"), "psycopg")
    initdb = require(
        shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None), "PostgreSQL"
    )
    user, port = "postgres" if getpass.getuser() == "root" else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        locale = ["-E", "UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        run("initdb", "-U", "owner", "--pwfile=password", "-A", "scram-sha-256", "--no-sync", *locale)
        run("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k '' -F")
        try:
            yield f"postgresql://owner:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def postgres_rows(url, sql):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def load_postgres(url, name, table):
    import ibis

    ibis.connect(url).create_table(name, table, overwrite=True)


@contextmanager
def spark_server(master="local[2]", **settings):
    """Yields a session that also answers Spark Connect, and that URL."""
    require_spark()
    from pyspark.sql import SparkSession

    port = free_port()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        defaults = {
            "spark.sql.warehouse.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.memory": "2g",
            "spark.sql.shuffle.partitions": "3",
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": str(port),
        }
        session = SparkSession.builder.master(master).config(map=defaults | settings).getOrCreate()
        session.sparkContext.setLogLevel("OFF")
        try:
            yield session, f"sc://127.0.0.1:{port}"
        finally:
            session.stop()


def load_spark(session, name, table):
    texts = [field.with_type(pa.string()) if pa.types.is_null(field.type) else field for field in table.schema]
    session.createDataFrame(table.cast(pa.schema(texts))).write.mode("overwrite").saveAsTable(name)
