"""A table of a DuckDB file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from ..engines import DuckDBEngine
from ..engines.locations import is_sqlite_or_zip
from ..errors import AuditError
from .source import Source, typed_source

# No other database can have this name: DuckDB names them after their files, and no file's name has a slash.
_ATTACHED = "icx/source"
_ENUM = r"(?s)ENUM\(.*\)"


@contextmanager
def attached(engine: DuckDBEngine, path: Path) -> Iterator[str | None]:
    """The name under which the engine sees the file, or None if it is a SQLite file or a zip."""
    if not path.is_file():
        raise AuditError("no_database_for_table", file=path)
    databases = engine.rows("SELECT database_name, path FROM duckdb_databases() WHERE path IS NOT NULL")
    database = next((row["database_name"] for row in databases if path.samefile(row["path"])), None)
    try:
        yield database or _attach(engine, path)
    finally:
        with suppress(duckdb.Error):
            engine.rows(f"DETACH DATABASE IF EXISTS {engine.dialect.quote(_ATTACHED)}")


def _attach(engine: DuckDBEngine, path: Path) -> str | None:
    with engine.explaining(f"Cannot open {path}; if it is locked, close the program that has it open"):
        try:
            # With no type, DuckDB would look for an extension that reads another kind of database.
            file, name = engine.dialect.string(str(path)), engine.dialect.quote(_ATTACHED)
            engine.rows(f"ATTACH {file} AS {name} (TYPE duckdb, READ_ONLY)")
        except duckdb.IOException:
            if is_sqlite_or_zip(path):
                return None
            raise
    return _ATTACHED


def database_table(engine: DuckDBEngine, database: str, label: str, table: str | None) -> Source:
    dialect = engine.dialect
    listed = engine.rows(
        "SELECT table_schema AS s, table_name AS t FROM information_schema.tables "
        f"WHERE table_catalog = {dialect.string(database)} ORDER BY ALL"
    )
    tables = {row["t"] if row["s"] == "main" else f"{row['s']}.{row['t']}": row for row in listed}
    wanted = (table or "").lower()
    found = next((row for name, row in tables.items() if wanted in (name.lower(), f"main.{name.lower()}")), None)
    if found is None:
        code = "no_such_table" if table else "database_needs_table"
        raise AuditError(code, source=label, table=table or "", known=list(tables))
    within = f"{dialect.quote(found['s'])}.{dialect.quote(found['t'])}"
    source = typed_source(engine, f"{label}, table {table}", f"{dialect.quote(database)}.{within}")
    source.standalone = within
    # An ENUM lists its values whether or not they are ranked, so it has no order here.
    described = engine.rows(f"DESCRIBE SELECT * FROM {source.relation}")
    source.categories = {row["column_name"]: None for row in described if re.fullmatch(_ENUM, row["column_type"])}
    return source
