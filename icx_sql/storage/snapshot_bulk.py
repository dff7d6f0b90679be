"""Insert a large table from DuckDB, at the least cost for each cell."""

import math
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow
from numpy.typing import NDArray

from ..engines import DuckDBEngine
from .snapshot_table import Table, exact_number

# Each statement costs far more than a cell does, so one inserts many rows. SQLite takes up to 32,766 values.
VALUES_PER_STATEMENT = 8_000
STATEMENTS_PER_BATCH = 25
# SQLite stores NaN as NULL, and Python passes it several times as fast as None.
_NULL = math.nan

Cells = NDArray[Any]


def insert_in_bulk(engine: DuckDBEngine, connection: sqlite3.Connection, table: Table) -> Iterator[int]:
    """Yields the number of rows in each batch that it has inserted."""
    width = len(table.columns)
    at_once = max(VALUES_PER_STATEMENT // width, 1)
    row = f"({', '.join('?' * width)})"
    statements: dict[int, str] = {}
    for batch in engine.connection.sql(table.query).to_arrow_reader(at_once * STATEMENTS_PER_BATCH):
        columns = [_cells(*column) for column in zip(batch.columns, table.columns.values(), strict=True)]
        total = len(batch)
        for start in range(0, total, at_once):
            rows = min(at_once, total - start)
            values: list[Any] = [None] * (rows * width)
            for place, cells in enumerate(columns):
                values[place::width] = cells[start : start + rows].tolist()
            if rows not in statements:
                # Any failure ends the whole transaction, so SQLite need not be able to undo a single statement.
                statements[rows] = f"INSERT OR FAIL INTO {table.quoted} VALUES {', '.join([row] * rows)}"
            connection.execute(statements[rows], values)
        yield total


def _cells(column: pyarrow.Array, declared: str) -> Cells:
    if pyarrow.types.is_string(column.type):
        # Most text repeats, so each value becomes a Python object once.
        coded, read = column.dictionary_encode(null_encoding="encode"), exact_number if declared == "NUMERIC" else str
        values = [_NULL if text is None else read(text) for text in coded.dictionary.to_pylist()]
        return np.array(values, dtype=object)[_numbers(coded.indices, "int32")]
    if column.null_count == len(column):
        return np.full(len(column), _NULL, dtype=object)
    # Booleans become integers, because Python passes them as slowly as None.
    cells = _numbers(column, "float64" if pyarrow.types.is_floating(column.type) else "int64")
    if column.null_count:
        cells = cells.astype(object)
        cells[_numbers(column.is_null(), "int8") == 1] = _NULL
    return cells


def _numbers(column: pyarrow.Array, kind: str) -> Cells:
    """With anything in the place of a NULL. Arrow's own way to NumPy takes half a second to import pandas."""
    numbers = column.cast(kind)
    return np.frombuffer(numbers.buffers()[1], kind, numbers.offset + len(numbers))[numbers.offset :]
