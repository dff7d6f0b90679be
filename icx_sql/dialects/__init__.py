"""Everything that one engine spells differently from another."""

from .base import Dialect
from .duckdb import DuckDBDialect
from .postgres import PostgresDialect
from .reader import ReaderDialect
from .spark import SparkDialect
from .sqlite import SQLiteDialect

# The engines that can run an audit.
DIALECTS: dict[str, type[Dialect]] = {"duckdb": DuckDBDialect, "postgres": PostgresDialect, "spark": SparkDialect}

__all__ = ["DIALECTS", "Dialect", "DuckDBDialect", "PostgresDialect", "ReaderDialect", "SQLiteDialect", "SparkDialect"]
