"""Connections to the databases that run a plan and hold its results."""

from .base import Engine, Reader, Row, Store, Warehouse
from .duckdb import DuckDBEngine, DuckDBStore
from .locations import Location, is_url, open_store, warehouse_of

__all__ = [
    "DuckDBEngine",
    "DuckDBStore",
    "Engine",
    "Location",
    "Reader",
    "Row",
    "Store",
    "Warehouse",
    "is_url",
    "open_store",
    "warehouse_of",
]
