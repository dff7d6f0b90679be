"""Everything that one engine spells differently from another."""

from .base import Dialect
from .duckdb import DuckDBDialect
from .sqlite import SQLiteDialect

__all__ = ["Dialect", "DuckDBDialect", "SQLiteDialect"]
