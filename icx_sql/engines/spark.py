"""Spark, through PySpark: a cluster, Spark Connect, or a session that is already running."""

import logging
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from ..columns import Column, Kind
from ..compiler.steps import Step
from ..dialects import Dialect, SparkDialect
from ..dialects.spark import SmallSparkDialect
from ..errors import AuditError, needed
from .base import Engine, Row, Warehouse
from .scheduling import run_when_ready

if TYPE_CHECKING:
    import ibis
    import pyarrow

_KINDS: dict[str, Kind] = {
    r"(tiny|small|big)?int": "integer",
    r"double": "double",
    r"float|decimal.*": "decimal",
    r"boolean": "boolean",
    r"date": "date",
    r"timestamp(_ntz)?": "timestamp",
    r"string.*|(var)?char.*": "text",
}
# Up to this many rows, planning and scheduling take longer than the work, so each step is one task.
SMALL_ROWS = 5_000


class SparkEngine(Engine):
    dialect: SparkDialect
    terms_per_second = 2e8

    def __init__(self, session: Any, schema: str | None) -> None:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        self.session = session
        self._is_connect = type(session).__module__.startswith("pyspark.sql.connect")
        self.failures = (PySparkException, Py4JError, ConnectionError)
        self._claimed: set[str] = set()
        self._until_done = ExitStack()
        with self.explaining("Spark failed"):
            here = self.rows("SELECT current_catalog() AS catalog, current_schema() AS schema")[0]
        # In full, a name cannot mean a temporary view, nor change its meaning when the session's schema does.
        schema = schema or here["schema"]
        self.dialect = SparkDialect(schema if "." in schema else f"{here['catalog']}.{schema}")

    def rows(self, sql: str) -> list[Row]:
        return [row.asDict() for row in self._query(sql).collect()]

    def _query(self, sql: str) -> Any:
        if not (self._is_connect and sql.startswith(("SELECT", "WITH"))):
            return self.session.sql(sql)
        from pyspark.sql.connect.dataframe import DataFrame
        from pyspark.sql.connect.plan import SQL

        # Over Spark Connect, `sql` has a query analysed at once, and again when it runs.
        return DataFrame(SQL(sql), self.session)

    def batches(self, sql: str) -> Iterator[list[tuple[Any, ...]]]:
        rows = map(tuple, self.session.sql(sql).toLocalIterator())
        return iter(lambda: list(islice(rows, 10_000)), [])

    def arrow(self, sql: str) -> "pyarrow.Table":
        return self.session.sql(sql).toArrow()

    def columns(self, relation: str) -> list[Column]:
        return [
            Column(name, next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, type_name)), "other"))
            for name, type_name in self.session.sql(f"SELECT * FROM {relation}").dtypes
        ]

    def run(self, step: Step) -> None:
        if step.name == "ownership":
            # Only the names that the check asks about, since describing a table is slow.
            string, names = self.dialect.string, (row["tableName"].lower() for row in self._tables("*"))
            comments = self._comments([name for name in names if string(name) in step.select])
            values = ", ".join(f"({string(name)}, {string(comment)})" for name, comment in comments.items())
            listed = f"FROM (VALUES {values or ('', '')}) AS listed (name, comment)"
            step = replace(step, select=step.select.replace(f"FROM {self.dialect.catalogue}", listed))
        if step.kind == "check":
            super().run(step)
            return
        with self.explaining(f"Step {step.name!r} failed"):
            for statement in step.statements:
                self._execute(statement)

    def _execute(self, statement: str) -> None:
        if cached := re.match(r"CACHE TABLE `(\w+)` AS\n", statement):
            # A cached table keeps its plan, which every later step would analyse again. A checkpoint does not.
            table = self._query(statement[cached.end() :]).coalesce(1).localCheckpoint()
            if self._is_connect:
                # PySpark ties a checkpoint to the process's first session, where it does not exist.
                table._session = table._plan._spark_session = self.session
            table.createOrReplaceTempView(cached[1])
        else:
            # A command runs at once, and fetching its empty result would be one more query.
            self.session.sql(statement)

    def run_together(self, steps: list[Step], finished: Callable[[Step], None]) -> None:
        # Much of a small step's time goes on planning, which the driver can do for several at once.
        with ThreadPoolExecutor(4) as pool:
            run_when_ready(steps, pool, 4, self.run, finished)

    def has_table(self, name: str) -> bool:
        return bool(self._tables(name))

    def dialect_for(self, source: str) -> Dialect:
        with self.explaining("Cannot read the table"):
            counted = self.rows(f"SELECT count(*) AS n FROM (SELECT 1 FROM {source} LIMIT {SMALL_ROWS + 1})")
        if counted[0]["n"] > SMALL_ROWS:
            return self.dialect
        small = SmallSparkDialect(self.dialect.schema)
        self._until_done.enter_context(self.configured(dict(small.session_settings)))
        return small

    def claim_scratch(self, dialect: Dialect) -> None:
        assert isinstance(dialect, SparkDialect)
        self._claimed.add(dialect.scratch_prefix)
        self._clear(dialect.scratch_prefix)

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        finally:
            with self._until_done, suppress(*self.failures):
                for prefix in self._claimed:
                    self._clear(prefix)

    @contextmanager
    def configured(self, settings: dict[str, str]) -> Iterator[None]:
        differing = [key for key, value in settings.items() if self.session.conf.get(key) != value]
        # None stands for a key that was left at its default, and is to be left so again.
        chosen = self.session.conf.getAll if differing else {}
        before = {key: chosen.get(key) for key in differing}
        try:
            for key in before:
                self.session.conf.set(key, settings[key])
            yield
        finally:
            with suppress(*self.failures):
                for key, value in before.items():
                    if value is None:
                        self.session.conf.unset(key)
                    else:
                        self.session.conf.set(key, value)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        yield

    def explain(self, error: Exception) -> str:
        lines = [line.lstrip(": ") for line in str(error).strip().splitlines()]
        cause = next((line for line in lines if not line.startswith("An error occurred while")), repr(error))[:600]
        if "ALREADY_EXISTS" in cause and SparkDialect.scratch_prefix in cause:
            return f"{cause} If an interrupted run of an earlier release left it, drop it and the others like it."
        return cause

    def _tables(self, pattern: str, kinds: str = "TABLES", temporary: bool = False) -> list[Row]:
        within = f"IN {self.dialect.table_name(self.dialect.schema)}" if self.dialect.schema else ""
        found = self.rows(f"SHOW {kinds} {within} LIKE {self.dialect.string(pattern)}")
        return [row for row in found if row["isTemporary"] == temporary]

    def _comments(self, names: list[str]) -> dict[str, str]:
        """Of these stored tables and views, in one request."""
        comments = {}
        for row in self._tables("|".join(names), "TABLE EXTENDED") if names else []:
            comment = re.search(r"^Comment: (.*)", row["information"], re.MULTILINE)
            comments[row["tableName"].lower()] = comment[1] if comment else ""
        return comments

    def _clear(self, prefix: str) -> None:
        for row in self._tables(f"{prefix}*", temporary=True):
            self._execute(self.dialect.drop("VIEW", self.dialect.quote(row["tableName"])))
        for kind, column in (("VIEW", "viewName"), ("TABLE", "tableName")):
            names = [row[column] for row in self._tables(f"{prefix}*", f"{kind}S")]
            for name, comment in self._comments(names).items():
                if comment.startswith("icx-sql"):
                    self._execute(self.dialect.drop(kind, self.dialect.result_name(name)))


class SparkStore(Warehouse):
    """Reached by a URL, or through the session of an Ibis backend."""

    def __init__(self, url: str | None, schema: str | None, backend: Any = None) -> None:
        self._url, self._backend = url or "", backend
        self._session = backend._session if backend else None
        # Tokens and settings follow the host.
        super().__init__(re.sub(r"(?<=//).*@", "", re.split(r"/?[;?]", url)[0]) if url else "Spark", schema)

    @contextmanager
    def reading(self) -> Iterator[SparkEngine]:
        engine = SparkEngine(self._connected(), self.schema)
        # PySpark would log each failed query with its Java stack.
        logging.getLogger("SQLQueryContextLogger").disabled = True
        with engine.explaining(f"{self.label} failed"), engine.configured(dict(engine.dialect.session_settings)):
            yield engine

    def ibis_table(self, name: str) -> "ibis.Table":
        import ibis

        self._backend = self._backend or ibis.pyspark.connect(self._connected())
        with self.reading() as engine:
            # Ibis's table() looks up the bare name, and would take a temporary view's columns.
            return self._backend.sql(f"SELECT * FROM {engine.dialect.result_name(name)}")

    def _connected(self) -> Any:
        if self._session is None:
            builder = needed("pyspark.sql", "spark").SparkSession.builder.appName("icx-sql")
            address, _, query = self._url.partition("?")
            master = address.partition("://")[2]
            try:
                if self._url.startswith("sc://"):
                    self._session = builder.remote(self._url).create()
                    # By default, an unreachable server is retried for ten minutes.
                    self._session.client.set_retry_policies([_brief_retries()])
                else:
                    if master:
                        builder = builder.master(
                            master if master.startswith("local") and ":" not in master else address
                        )
                    # Without a metastore, results would last only as long as this process.
                    settings = {"spark.sql.catalogImplementation": "hive", **dict(parse_qsl(query))}
                    self._session = builder.config(map=settings).getOrCreate()
            except Exception as error:
                cause = type(error).__name__ if self._url != self.label else str(error).strip().splitlines()[0]
                raise AuditError(
                    f"Cannot start a session on {self.label} ({cause}). Check the URL, and Java."
                ) from None
        return self._session


def _brief_retries() -> Any:
    from pyspark.sql.connect.client.retries import DefaultPolicy

    return DefaultPolicy(max_retries=5, max_backoff=1_000, jitter=0)
