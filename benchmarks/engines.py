"""The whole audit inside PostgreSQL and Spark, against the first release and all-pairs SQL there.

Each section starts its own server.
"""

import json
import sys
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from contenders import STRIDE, coded_points, distance_sql
from measure import Measure, in_turns, print_table, whole_audit
from release import RELEASE, unpack_release
from workloads import Workloads

import icx_sql

sys.path.append(str(Path(__file__).parent.parent / "tests" / "support"))
from warehouses import load_postgres, load_spark, postgres_rows, postgres_server, spark_server

ROWS, TINY_ROWS, CLUSTER_ROWS, K = 20_000, 500, 50_000, 5
LOCAL_SPARK = {"spark.driver.memory": "4g", "spark.sql.shuffle.partitions": "4"}


def timed(work: Callable[[], object]) -> tuple[float, object]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def against_release(title: str, tables: Workloads, url: str, rows: int, load: Callable, execute: Callable) -> None:
    """The whole command, on a warm server. Each side replaces its own earlier audit."""
    source, spec = tables.head("adult", rows)
    load("head", pyarrow.csv.read_csv(source))
    for schema in ("earlier", "today"):
        execute(f"CREATE SCHEMA {schema}")

    def audit(schema: str, *flags: str, **variables: str) -> Callable[[], Measure]:
        return whole_audit(url, spec, "--table", "head", "--schema", schema, *flags, **variables)

    release = audit("earlier", PYTHONPATH=str(unpack_release(Path(mkdtemp(dir=tables.scratch)))))
    # The first turn warms the server. In a warehouse, the default is `--no-scorecard`.
    before, default = in_turns(release, audit("today"), at_least=2)
    with_verdict = audit("today", "--scorecard")()
    cells = [f"{side.whole:.1f} s ({side.whole / before.whole:.2f})" for side in (default, with_verdict)]
    header = ["Adult rows", RELEASE, "Default (ratio)", "`--scorecard` (ratio)"]
    print_table(f"{title} against the first release", header, [[f"{rows:,}", f"{before.whole:.1f} s", *cells]])


def warehouses(tables: Workloads) -> None:
    with postgres_server() as url:
        against_release("PostgreSQL", tables, url, ROWS, partial(load_postgres, url), partial(postgres_rows, url))
    with spark_server(**LOCAL_SPARK) as (session, url):
        against_release("Spark", tables, url, TINY_ROWS, partial(load_spark, session), session.sql)


def measure_engine(title: str, tables: Workloads, url: str, load: Callable, radii: Callable) -> None:
    source, spec = tables.head("adult", ROWS)
    points = coded_points(str(source), tomllib.loads(spec.read_text()))
    load("points", pa.Table.from_pandas(points))
    load("adult", pyarrow.csv.read_csv(source))
    # Both are timed on a warm server.
    icx_sql.audit(url, spec, table="adult")
    radii(distance_sql(points), ROWS // 100)
    ours, audit = timed(lambda: icx_sql.audit(url, spec, table="adult"))
    sampled, found = timed(lambda: radii(distance_sql(points), STRIDE))
    np.testing.assert_allclose(found, audit.scores.to_pyarrow()["radius"].to_numpy()[::STRIDE], atol=1e-8)

    seconds = []
    for rows in (ROWS, 10 * ROWS):
        source, spec = tables.scaled(rows)
        load("scaled", pyarrow.parquet.read_table(source))
        seconds.append(timed(partial(icx_sql.audit, url, spec, table="scaled"))[0])
    pairs = {
        "20,000 Adult rows: audit → all-pairs SQL": (ours, sampled * STRIDE),
        "Scaled, 20,000 → 200,000 rows: audit": seconds,
    }
    table = [[name, f"{a:.1f} s", f"{b:.1f} s", f"{b / a:.1f}"] for name, (a, b) in pairs.items()]
    print_table(title, ["Change", "Before", "After", "Ratio"], table)


def postgres(tables: Workloads) -> None:
    def radii(distance: str, stride: int) -> list[float]:
        nearest = f"SELECT {distance} FROM points c ORDER BY 1 OFFSET {K} LIMIT 1"
        sql = f"SELECT ({nearest}) FROM points q WHERE place % {stride} = 0 ORDER BY place"
        return [radius for (radius,) in postgres_rows(url, sql)]

    with postgres_server() as url:
        measure_engine("PostgreSQL", tables, url, partial(load_postgres, url), radii)


def spark(tables: Workloads) -> None:
    def radii(distance: str, stride: int) -> list[float]:
        queries = f"(SELECT /*+ REPARTITION(4) */ * FROM points WHERE place % {stride} = 0)"
        pairs = f"SELECT /*+ BROADCAST(c) */ q.place, {distance} AS d FROM {queries} q CROSS JOIN points c"
        ranked = f"SELECT *, row_number() OVER (PARTITION BY place ORDER BY d) AS n FROM ({pairs})"
        return [row.d for row in session.sql(f"SELECT d FROM ({ranked}) WHERE n = {K + 1} ORDER BY place").collect()]

    with spark_server(**LOCAL_SPARK) as (session, url):
        measure_engine("Spark", tables, url, partial(load_spark, session), radii)


def spark_cluster(tables: Workloads) -> None:
    """Two executor processes. Reports what was shuffled, and the most rows that any one partition of a stage held."""
    rows, (source, spec) = tables.size(CLUSTER_ROWS), tables.scaled(CLUSTER_ROWS)
    settings = {
        "spark.executor.memory": "3g",
        "spark.ui.enabled": "true",
        "spark.sql.shuffle.partitions": "8",
        # On a table this small, Spark would otherwise merge partitions of its own accord.
        "spark.sql.adaptive.coalescePartitions.enabled": "false",
        "spark.ui.retainedStages": "100000",
    }
    with spark_server("local-cluster[2,1,3072]", **settings) as (session, url):
        session.read.parquet(str(source)).repartition(4).write.saveAsTable("scaled")
        audit = icx_sql.audit(url, spec, table="scaled")
        assert audit.scores.to_dicts() == icx_sql.audit(source, spec, scorecard=False).scores.to_dicts()

        def status(path: str) -> list[dict]:
            address = f"{session.sparkContext.uiWebUrl}/api/v1/applications/{session.sparkContext.applicationId}"
            return json.load(build_opener(ProxyHandler({})).open(f"{address}/{path}"))

        stages = status("stages?status=complete&withSummaries=true&quantiles=1.0")
        workers = sum(executor["id"] != "driver" and executor["totalTasks"] > 0 for executor in status("executors"))

    def fullest(stage: dict) -> float:
        return stage["taskMetricsDistributions"]["shuffleReadMetrics"]["readRecords"][0] / stage["shuffleReadRecords"]

    def per_row(total: float) -> str:
        return f"{total / rows:,.0f}"

    large = [stage for stage in stages if stage["shuffleReadRecords"] >= rows / 2]
    facts = {
        "Executor processes that ran tasks": workers,
        "Bytes shuffled per row, all stages": per_row(sum(stage["shuffleWriteBytes"] for stage in stages)),
        "Bytes shuffled per row, largest stage": per_row(max(stage["shuffleWriteBytes"] for stage in stages)),
        "Bytes written to tables per row": per_row(sum(stage["outputBytes"] for stage in stages)),
        "Processor time of all tasks": f"{sum(stage['executorCpuTime'] for stage in stages) / 1e9:,.0f} s",
        "Largest share of a shuffle read by one of 8 tasks": f"{max(map(fullest, large)):.0%}",
    }
    print_table(f"Spark with two executors, {rows:,} scaled rows", ["Measure", "Value"], list(facts.items()))
