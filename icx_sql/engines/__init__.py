"""Connections to the databases that run a plan and hold its results."""

from .base import Engine, Reader, Row, Store, Warehouse
from .duckdb import DuckDBEngine, DuckDBStore
from .locations import NO_SCHEMA, Location, is_url, local_store, open_store, warehouse_of
from .supported import DIALECTS

__all__ = [
    "DIALECTS",
    "NO_SCHEMA",
    "DuckDBEngine",
    "DuckDBStore",
    "Engine",
    "Location",
    "Reader",
    "Row",
    "Store",
    "Warehouse",
    "is_url",
    "local_store",
    "open_store",
    "warehouse_of",
]
