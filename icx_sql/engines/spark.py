"""Spark, through PySpark: a cluster, Spark Connect, or a session that is already running."""

import logging
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from ..columns import Column, Kind
from ..compiler.plan import Step
from ..dialects import Dialect, SparkDialect
from ..errors import AuditError, needed
from .base import Engine, Row, Warehouse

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


class SparkEngine(Engine):
    dialect: SparkDialect
    terms_per_second = 2e8

    def __init__(self, session: Any, schema: str | None) -> None:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        self.session, self.dialect = session, SparkDialect(schema)
        self.failures = (PySparkException, Py4JError, ConnectionError)
        self._claimed: set[str] = set()

    def rows(self, sql: str) -> list[Row]:
        return [row.asDict() for row in self.session.sql(sql).collect()]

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
            values = ", ".join(f"({string(n)}, {string(self._comment(n))})" for n in names if string(n) in step.select)
            select = f"SELECT * FROM (VALUES {values or ('', '')}) AS listed (name, comment)"
            self.rows(f"CREATE OR REPLACE TEMPORARY VIEW {self.dialect.catalogue} AS {select}")
        super().run(step)

    def run_together(self, steps: list[Step], finished: Callable[[Step], None]) -> None:
        # Much of a small step's time goes on planning, which the driver can do for several at once.
        if len(steps) == 1:
            return super().run_together(steps, finished)
        with ThreadPoolExecutor(4) as pool:
            for step, _ in zip(steps, pool.map(self.run, steps), strict=True):
                finished(step)

    def has_table(self, name: str) -> bool:
        return bool(self._tables(name))

    def claim_scratch(self, dialect: Dialect) -> None:
        assert isinstance(dialect, SparkDialect)
        self._claimed.add(dialect.scratch_prefix)
        self._clear(dialect.scratch_prefix)

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        finally:
            with suppress(*self.failures):
                for prefix in self._claimed:
                    self._clear(prefix)

    @contextmanager
    def configured(self, settings: dict[str, str]) -> Iterator[None]:
        before = {key: self.session.conf.get(key) for key in settings}
        before = {key: value for key, value in before.items() if value != settings[key]}
        try:
            for key in before:
                self.session.conf.set(key, settings[key])
            yield
        finally:
            with suppress(*self.failures):
                for key, value in before.items():
                    self.session.conf.set(key, value)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        yield

    def explain(self, error: Exception) -> str:
        lines = [line.lstrip(": ") for line in str(error).strip().splitlines()]
        return next((line for line in lines if not line.startswith("An error occurred while")), repr(error))[:600]

    def _tables(self, pattern: str, kinds: str = "TABLES") -> list[Row]:
        within = f"IN {self.dialect.quote(self.dialect.schema)}" if self.dialect.schema else ""
        return [
            r for r in self.rows(f"SHOW {kinds} {within} LIKE {self.dialect.string(pattern)}") if not r["isTemporary"]
        ]

    def _comment(self, name: str) -> str:
        return self.session.catalog.getTable(self.dialect.result_name(name)).description or ""

    def _clear(self, prefix: str) -> None:
        for kind, column in (("VIEW", "viewName"), ("TABLE", "tableName")):
            for row in self._tables(f"{prefix}*", f"{kind}S"):
                self.rows(self.dialect.drop(kind, self.dialect.result_name(row[column])))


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
        return self._backend.table(name, database=self.schema)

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
