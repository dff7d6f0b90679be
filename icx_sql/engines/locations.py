"""From a path, a URL or an Ibis table to the store behind it."""

import os
import re
from typing import Any

from ..errors import AuditError
from .base import Store, Warehouse
from .duckdb import DuckDBStore
from .postgres import PostgresStore
from .spark import SparkStore

Location = str | os.PathLike[str]
NO_SCHEMA = "--schema is for a warehouse. In DuckDB, the results go to the current schema."

# By URL scheme, and by the name of an Ibis backend.
_WAREHOUSES: dict[str, type[PostgresStore] | type[SparkStore]] = {
    **dict.fromkeys(("postgresql", "postgres"), PostgresStore),
    **dict.fromkeys(("spark", "pyspark", "sc"), SparkStore),
}


def is_url(location: Any) -> bool:
    return isinstance(location, str) and bool(re.match(r"[a-zA-Z][\w+]+://", location))


def warehouse_of(source: Any, schema: str | None) -> Warehouse | None:
    """The warehouse that holds a source, or None for a local one."""
    backend: Any = None
    if is_url(source):
        kind, url = re.split("[:+]", source)[0].lower(), source
    elif type(source).__module__.startswith("ibis.") and (backend := source.get_backend()).name != "duckdb":
        kind, url = backend.name, None
    else:
        return None
    if kind not in _WAREHOUSES:
        raise AuditError(
            f"icx-sql runs inside DuckDB, PostgreSQL and Spark, not {kind}. "
            "To copy the rows into a local DuckDB and audit them there, pass --copy, or copy=True in Python."
        )
    return _WAREHOUSES[kind](url, schema, backend)


def open_store(location: Location | None, schema: str | None = None) -> Store:
    if warehouse := warehouse_of(location, schema):
        return warehouse
    if schema:
        raise AuditError(NO_SCHEMA)
    return DuckDBStore(location)


def local_store(source: Any, table: str | None, db: Location | None, **limits: Any) -> DuckDBStore:
    """Without `db`, the results of a DuckDB file's table stay in that file, and any others in memory."""
    in_source = db is None and table is not None and isinstance(source, str | os.PathLike) and not is_url(source)
    store = DuckDBStore(source if in_source else db, **limits)
    if in_source and store.path and not store.path.exists():
        raise AuditError(
            f"There is no database at {source}. Give a DuckDB file, or a URL such as postgresql://host/db."
        )
    return store
