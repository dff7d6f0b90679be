"""DuckDB, through its own driver."""

import os
import re
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from ..columns import Column, Kind
from ..compiler.plan import Step
from ..dialects import DuckDBDialect
from ..errors import AuditError
from .base import Engine, Row, Store

if TYPE_CHECKING:
    import ibis
    import pyarrow

WORKSPACE = "icx_work"
# The newest file format that every supported DuckDB can open.
STORAGE_VERSION = "v1.4.0"
# Long enough to outlast another program's brief look at the file.
LOCK_PATIENCE_SECONDS = 2.0

_KINDS: dict[str, Kind] = {
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER": "integer",
    r"DOUBLE": "double",
    r"FLOAT|DECIMAL.*\)": "decimal",
    r"BOOLEAN": "boolean",
    r"DATE": "date",
    r"TIMESTAMP[A-Z_ ]*": "timestamp",
    r"VARCHAR": "text",
}


class DuckDBEngine(Engine):
    dialect: DuckDBDialect
    failures = (duckdb.Error,)

    def __init__(self, connection: duckdb.DuckDBPyConnection, settings: dict[str, str] | None = None) -> None:
        self.connection = connection
        self.dialect = DuckDBDialect(workspace=WORKSPACE)
        self._settings = settings or {}

    def rows(self, sql: str) -> list[Row]:
        try:
            cursor = self.connection.execute(sql)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
        except (RuntimeError, duckdb.InterruptException) as error:
            # The driver swallows Ctrl-C and reports it in its own way.
            if "interrupted" in str(error).lower():
                self.connection.interrupt()
                raise KeyboardInterrupt from None
            raise

    def batches(self, sql: str) -> Iterator[list[tuple[Any, ...]]]:
        cursor = self.connection.execute(sql)
        return iter(lambda: cursor.fetchmany(10_000), [])

    def arrow(self, sql: str) -> "pyarrow.Table":
        return self.connection.sql(sql).to_arrow_table()

    def columns(self, relation: str) -> list[Column]:
        def kind(type_name: str) -> Kind:
            return next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, type_name)), "other")

        described = self.rows(f"DESCRIBE SELECT * FROM {relation}")
        return [Column(row["column_name"], kind(row["column_type"])) for row in described]

    @contextmanager
    def working(self) -> Iterator[None]:
        # Scratch tables live in memory and spill to a temporary folder, so a killed run leaves
        # nothing in the audit's file. Unlike temporary tables, every cursor sees them.
        with self.configured(self._settings):
            self.workers = int(self.rows("SELECT current_setting('threads') AS n")[0]["n"])
            with self.explaining("Another audit is running on this database; wait for it to finish"):
                self.rows(f"ATTACH ':memory:' AS {WORKSPACE}")
            try:
                yield
            finally:
                with suppress(duckdb.Error):
                    self.rows(f"DETACH {WORKSPACE}")

    @contextmanager
    def configured(self, settings: dict[str, str]) -> Iterator[None]:
        # Settings belong to the whole database, which the caller may have open too.
        before = {key: self.rows(f"SELECT current_setting('{key}') AS v")[0]["v"] for key in settings}
        try:
            for key, value in settings.items():
                with self.explaining(f"Cannot set {key} to {value!r}"):
                    self.rows(f"SET {key} = {self.dialect.string(value)}")
            yield
        finally:
            with suppress(duckdb.Error):
                for key, value in before.items():
                    self.rows(f"SET {key} = {self.dialect.string(str(value))}")

    @contextmanager
    def publishing(self) -> Iterator[None]:
        self.rows("BEGIN")
        try:
            yield
            with self.explaining("The results could not be saved"):
                self.rows("COMMIT")
        except BaseException:
            with suppress(duckdb.Error):
                self.rows("ROLLBACK")
            raise

    def run_together(self, steps: list[Step], finished: Callable[[Step], None]) -> None:
        # DuckDB scans a table of under 120,000 rows on one thread, so the steps share out the cores.
        if len(steps) == 1:
            return super().run_together(steps, finished)
        cursors = {step.name: DuckDBEngine(self.connection.cursor()) for step in steps}
        pool = ThreadPoolExecutor(self.workers)
        try:
            running = {pool.submit(cursors[step.name].run, step): step for step in steps}
            for future in as_completed(running):
                future.result()
                finished(running[future])
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for cursor in cursors.values():
                cursor.connection.interrupt()
            pool.shutdown()
            for cursor in cursors.values():
                cursor.connection.close()

    def explain(self, error: Exception) -> str:
        cause = str(error).strip().splitlines()[0]
        if isinstance(error, duckdb.OutOfMemoryException):
            return f"{cause} Raise --memory-limit, or lower --threads or k."
        if re.search("No space left|File too large|Could not write", cause):
            return f"{cause}. Free some disk space and run again; the previous audit is intact."
        return cause


class DuckDBStore(Store):
    """A DuckDB file, or with no path a database in memory that lasts as long as this object."""

    def __init__(
        self, path: str | os.PathLike[str] | None, threads: int | None = None, memory_limit: str | None = None
    ) -> None:
        self.path = None if path is None or path == ":memory:" else Path(path).expanduser().absolute()
        self.label, self.home = str(path) if self.path else "memory", self.path
        limits = {"threads": threads, "memory_limit": memory_limit}
        self._settings = {key: str(value) for key, value in limits.items() if value is not None}
        if self.path is None:
            spill = tempfile.mkdtemp(prefix="icx-sql-")
            weakref.finalize(self, shutil.rmtree, spill, ignore_errors=True)
            self._memory = duckdb.connect(config={"temp_directory": spill})

    @contextmanager
    def reading(self) -> Iterator[DuckDBEngine]:
        if self.path and not self.path.is_file():
            raise AuditError(f"There is no database at {self.label}. `icx-sql audit` creates one.")
        with self._engine(True, {}) as engine:
            yield engine

    @contextmanager
    def writing(self) -> Iterator[DuckDBEngine]:
        is_new = self.path is not None and not self.path.exists()
        with self._engine(False, {"storage_compatibility_version": STORAGE_VERSION} if is_new else {}) as engine:
            try:
                yield engine
            except BaseException:
                # Still under the lock, so the file cannot be another run's.
                with suppress(OSError, duckdb.Error):
                    if self.path and is_new and not engine.rows("SHOW TABLES"):
                        self.path.unlink()
                raise

    def ibis_table(self, name: str) -> "ibis.Table":
        import ibis

        # A copy, because a live table would hold the file's lock.
        with self.reading() as engine:
            return ibis.memtable(engine.arrow(f"SELECT * FROM {engine.dialect.result_name(name)}"))

    @contextmanager
    def _engine(self, read_only: bool, config: dict[str, str]) -> Iterator[DuckDBEngine]:
        with closing(self._connect(read_only, config) if self.path else self._memory.cursor()) as connection:
            connection.execute("SET enable_progress_bar = false").fetchall()
            engine = DuckDBEngine(connection, self._settings)
            # Asked to open a CSV or Parquet file, DuckDB makes a database in memory, where results would vanish.
            current = engine.rows("SELECT path FROM duckdb_databases() WHERE database_name = current_database()")
            if self.path and not current[0]["path"]:
                raise AuditError(f"{self.label} is not a DuckDB database. Choose a file that ends in .duckdb.")
            yield engine

    def _connect(self, read_only: bool, config: dict[str, str]) -> duckdb.DuckDBPyConnection:
        path, deadline = str(self.path), time.monotonic() + LOCK_PATIENCE_SECONDS
        while True:
            try:
                return duckdb.connect(path, read_only=read_only, config={**config})
            except duckdb.Error as error:
                held_here = isinstance(error, duckdb.ConnectionException) or "handle conflict" in str(error)
                if held_here and read_only:
                    # This process has it open for writing, and DuckDB shares it only on the same terms.
                    read_only = False
                elif not held_here and "lock" not in str(error).replace(str(self.path), "").lower().split():
                    cause = str(error).replace(path, self.label)
                    raise AuditError(f"Cannot open {self.label} as a DuckDB database. {cause}") from None
                elif time.monotonic() > deadline:
                    raise AuditError(
                        f"The database {self.label} is locked: another program or audit has it open. "
                        "Close that, or choose another file with --db."
                    ) from None
                else:
                    time.sleep(0.05)
