"""Connections to the databases that run a plan and hold its results."""

from .base import Engine, Reader, Row, Store, Warehouse
from .duckdb import DuckDBEngine, DuckDBStore
from .locations import Location, is_url, local_store, open_store, warehouse_of
from .supported import DIALECTS

__all__ = [
    "DIALECTS",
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
