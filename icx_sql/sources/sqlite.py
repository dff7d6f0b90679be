"""A table of a SQLite file, which is only ever read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..engines import DuckDBEngine
from ..errors import AuditError
from .frames import frame_source
from .source import Source, pick_table

# A double holds every whole number up to this.
_EXACT_IN_DOUBLE = 2**53


def read_sqlite(engine: DuckDBEngine, path: Path, label: str, table: str | None) -> Source:
    import pyarrow

    with _connected(path, label) as connection:
        # A view is read only if it is asked for.
        name = pick_table(label, _names(connection, with_views=table is not None), table)
        # An index would give the rows in another order, and so other row numbers.
        cursor = connection.execute(f"SELECT * FROM {engine.dialect.quote(name)} NOT INDEXED")
        headers, rows = [column[0] for column in cursor.description], cursor.fetchall()
    columns = [_in_one_type([row[place] for row in rows]) for place in range(len(headers))]
    source = frame_source(engine, pyarrow.Table.from_arrays(columns, names=headers))
    source.label, source.standalone = f"{label}, table {name}", engine.dialect.quote(name)
    return source


def tables_in_sqlite(path: Path, label: str) -> list[str]:
    with _connected(path, label) as connection:
        return _names(connection, with_views=False)


def _names(connection: sqlite3.Connection, with_views: bool) -> list[str]:
    kinds = ("table", "view") if with_views else ("table",)
    listed = connection.execute("SELECT name, type FROM sqlite_master ORDER BY name")
    return [name for name, kind in listed if kind in kinds and not name.startswith("sqlite_")]


def _in_one_type(values: list[Any]) -> Any:
    """SQLite types each value, not the column. A mixture becomes text, which can be read or its stray named."""
    import pyarrow

    types = {type(value) for value in values if value is not None}
    if types == {int}:
        return pyarrow.array(values, pyarrow.int64())
    if types and types <= {int, float} and all(abs(v) <= _EXACT_IN_DOUBLE for v in values if isinstance(v, int)):
        return pyarrow.array(values, pyarrow.float64())
    texts = [None if value is None else value.hex() if isinstance(value, bytes) else str(value) for value in values]
    return pyarrow.array(texts, pyarrow.string())


@contextmanager
def _connected(path: Path, label: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        message = (
            f"Cannot read the SQLite file {label}: {error}. Close any program that writes to it, or get a new copy."
        )
        raise AuditError(message) from None
