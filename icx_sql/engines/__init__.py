"""Connections to the databases that run a plan and hold its results."""

from .base import Engine, Reader, Row, Store
from .duckdb import DuckDBEngine, DuckDBStore

__all__ = ["DuckDBEngine", "DuckDBStore", "Engine", "Reader", "Row", "Store"]
