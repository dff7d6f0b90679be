"""The list of the engines that can run an audit. A new one needs a line in `WAREHOUSES`."""

from typing import NamedTuple

from ..dialects import Dialect, DuckDBDialect
from ..dialects.postgres import PostgresDialect
from ..dialects.spark import SparkDialect
from .base import Warehouse
from .postgres import PostgresStore
from .spark import SparkStore


class Supported(NamedTuple):
    title: str
    dialect: type[Dialect]
    store: type[Warehouse]
    # The schemes of its URLs, and the name of its Ibis backend.
    schemes: tuple[str, ...]


WAREHOUSES = [
    Supported("PostgreSQL", PostgresDialect, PostgresStore, ("postgresql", "postgres")),
    Supported("Spark", SparkDialect, SparkStore, ("spark", "pyspark", "sc")),
]
_DIALECTS: list[type[Dialect]] = [DuckDBDialect, *(warehouse.dialect for warehouse in WAREHOUSES)]
# Each is instantiated here, so one that lacks a method or a setting fails on import.
DIALECTS = {dialect().name: dialect for dialect in _DIALECTS}
