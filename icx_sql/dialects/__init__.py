"""Everything that one engine spells differently from another."""

from .base import Dialect
from .duckdb import DuckDBDialect

__all__ = ["Dialect", "DuckDBDialect"]
