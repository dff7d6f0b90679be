"""Replace a DuckDB file with a fresh copy, because dropped tables stay readable in its free blocks."""

from collections.abc import Callable
from contextlib import closing, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

from ..errors import AuditError
from ..files import copy_access, restrict
from ..scratch import scratch_folder
from .base import Reader
from .duckdb_files import OFFLINE

# DuckDB names a database after its file, so a name with a slash cannot clash.
_COPY = "icx/copy"
# The columns of duckdb_schemas(), duckdb_tables() and so on in which the copy must equal the original.
_CATALOGUE = {
    "schemas": "",
    "tables": "sql",
    "columns": "table_name, column_name",
    "views": "sql",
    "indexes": "sql",
    "sequences": "sql",
    "types": "type_name",
    "functions": "function_name, parameters, macro_definition",
}


def rewrite(engine: Reader, file: Path, close: Callable[[], None]) -> None:
    """`engine` is the file's only connection, and `close` closes it. The file is replaced whole or not at all."""
    dialect, target = engine.dialect, file.resolve()
    try:
        with scratch_folder(target.parent) as folder:
            # This empties the write-ahead log, which would not match the new file.
            engine.rows("CHECKPOINT")
            [own] = engine.rows(
                "SELECT database_name AS name, rtrim(tags['storage_version'], '+') AS version "
                "FROM duckdb_databases() WHERE database_name = current_database()"
            )
            draft, copy = folder / "new.duckdb", dialect.quote(_COPY)
            version = dialect.string(own["version"].split()[0])
            engine.rows(f"ATTACH {dialect.string(str(draft))} AS {copy} (STORAGE_VERSION {version})")
            try:
                engine.rows(f"COPY FROM DATABASE {dialect.quote(own['name'])} TO {copy} (SCHEMA)")
                _copy_rows(engine, own["name"])
                engine.rows(f"CHECKPOINT {copy}")
                _require_the_same(engine, own["name"])
            finally:
                with suppress(duckdb.Error):
                    engine.rows(f"DETACH {copy}")
            restrict(draft)
            copy_access(target, draft)
            # Both files would use one log, so no one may write to the new one until the old one is closed.
            with closing(duckdb.connect(draft, read_only=True, config={**OFFLINE})):
                draft.replace(target)
                close()
    except (OSError, duckdb.Error) as error:
        cause = getattr(error, "strerror", None) or str(error).strip().splitlines()[0]
        raise AuditError("cannot_compact", file=file.name, cause=cause.rstrip(".")) from None


def _copy_rows(engine: Reader, database: str) -> None:
    """One table at a time, each after those that it refers to. DuckDB 1.5's own copy ignores foreign keys."""
    quote, here = engine.dialect.quote, f"database_name = {engine.dialect.string(database)}"
    tables = engine.rows(
        "SELECT schema_name, table_name, list([column_name, column_default] ORDER BY column_index) AS columns "
        f"FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_oid, table_oid) WHERE {here} GROUP BY ALL"
    )
    by_name = {(row["schema_name"], row["table_name"].lower()): row for row in tables}
    order = TopologicalSorter[tuple[str, str]](dict.fromkeys(by_name, ()))
    for key in engine.rows(f"FROM duckdb_constraints() WHERE {here} AND constraint_type = 'FOREIGN KEY'"):
        child, parent = ((key["schema_name"], key[side].lower()) for side in ("table_name", "referenced_table"))
        if child != parent:
            order.add(child, parent)
    for row in (by_name[table] for table in order.static_order()):
        table = f"{quote(row['schema_name'])}.{quote(row['table_name'])}"
        copy = f"{quote(_COPY)}.{table}"
        stored = ", ".join(
            quote(name) for name, default in row["columns"] if default is None or _is_stored(engine, copy, name)
        )
        engine.rows(f"INSERT INTO {copy} ({stored}) SELECT {stored} FROM {quote(database)}.{table}")


def _is_stored(engine: Reader, table: str, column: str) -> bool:
    """The catalogue lists a generated column's formula as if it were a default."""
    try:
        engine.rows(f"EXPLAIN INSERT INTO {table} ({engine.dialect.quote(column)}) VALUES (NULL)")
    except duckdb.BinderException as error:
        if "generated" in str(error):
            return False
        raise
    return True


def _require_the_same(engine: Reader, database: str) -> None:
    for kind, columns in _CATALOGUE.items():
        listed = f"SELECT schema_name, comment, {columns} FROM duckdb_{kind}() WHERE database_name ="
        if engine.rows(f"{listed} {engine.dialect.string(database)} EXCEPT {listed} {engine.dialect.string(_COPY)}"):
            raise AuditError("inexact_compaction", kind=kind)
