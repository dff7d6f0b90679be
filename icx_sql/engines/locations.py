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


def open_store(location: Location | None, schema: str | None = None, **limits: Any) -> Store:
    if warehouse := warehouse_of(location, schema):
        return warehouse
    if schema:
        raise AuditError("--schema is for a warehouse. In a DuckDB file, the results go to the main schema.")
    return DuckDBStore(location, **limits)
