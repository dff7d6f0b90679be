"""Everything that one engine spells differently from another. A warehouse's dialect is imported by its engine."""

from .base import Dialect
from .duckdb import DuckDBDialect
from .reader import ReaderDialect
from .sqlite import SQLiteDialect

__all__ = ["Dialect", "DuckDBDialect", "ReaderDialect", "SQLiteDialect"]
