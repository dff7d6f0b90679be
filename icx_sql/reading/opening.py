"""Make any supported source readable by an engine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from ..engines import DuckDBEngine, Engine, Store, is_url
from ..errors import AuditError, suggestion
from .delimited import read_delimited
from .frames import frame_source
from .remote import fetched, warehouse_source
from .source import Source

_ATTACHED = "icx_source"


@contextmanager
def opened(store: Store, source: Any, table: str | None) -> Iterator[tuple[Engine, Source]]:
    with store.writing() as engine, engine.working():
        if isinstance(engine, DuckDBEngine):
            with _local_source(engine, source, table) as rows:
                yield engine, rows
        else:
            yield engine, warehouse_source(engine, store.label, source, table)


@contextmanager
def _local_source(engine: DuckDBEngine, source: Any, table: str | None) -> Iterator[Source]:
    if is_url(source):
        label, rows = fetched(source, table)
        copied = frame_source(engine, rows)
        copied.label, copied.notices = label, [("notice", f"The rows of {label} were copied to this machine.")]
        yield copied
        return
    if not isinstance(source, str | os.PathLike):
        yield frame_source(engine, source)
        return
    path = Path(source).expanduser()
    # A database is not peeked into: closing any handle on a file drops this process's lock on it.
    magic = b"" if table is not None else _magic(path)
    if table is not None or magic[8:12] == b"DUCK":
        with _database_table(engine, path, table) as rows:
            yield rows
    elif magic.startswith(b"PAR1"):
        yield _typed_relation(engine, str(source), f"read_parquet({engine.dialect.file(path)})")
    else:
        yield read_delimited(engine, path, str(source))


def _magic(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise AuditError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _typed_relation(engine: DuckDBEngine, label: str, relation: str) -> Source:
    with engine.explaining(f"Cannot read {label}"):
        return Source(label, relation, engine.columns(relation))


@contextmanager
def _database_table(engine: DuckDBEngine, path: Path, table: str | None) -> Iterator[Source]:
    dialect = engine.dialect
    if not path.is_file():
        raise AuditError(f"There is no database at {path}. Check the path.")
    databases = engine.rows("SELECT database_name, path FROM duckdb_databases() WHERE path IS NOT NULL")
    database = next((row["database_name"] for row in databases if path.samefile(row["path"])), _ATTACHED)
    try:
        if database == _ATTACHED:
            with engine.explaining(f"Cannot open {path}; if it is locked, close the program that has it open"):
                engine.rows(f"ATTACH {dialect.string(str(path))} AS {_ATTACHED} (READ_ONLY)")
        listed = engine.rows(
            "SELECT table_schema AS s, table_name AS t FROM information_schema.tables "
            f"WHERE table_catalog = {dialect.string(database)} ORDER BY ALL"
        )
        tables = {row["t"] if row["s"] == "main" else f"{row['s']}.{row['t']}": row for row in listed}
        wanted = (table or "").lower()
        found = next((row for name, row in tables.items() if wanted in (name.lower(), f"main.{name.lower()}")), None)
        if found is None:
            cause = f"{path} has no table {table!r}" if table else f"{path} is a database: pick a table with --table"
            raise AuditError(f"{cause}. {suggestion(table or '', tables)}")
        within = f"{dialect.quote(found['s'])}.{dialect.quote(found['t'])}"
        source = _typed_relation(engine, f"{path}, table {table}", f"{dialect.quote(database)}.{within}")
        source.standalone = within
        yield source
    finally:
        with suppress(duckdb.Error):
            engine.rows(f"DETACH DATABASE IF EXISTS {_ATTACHED}")
