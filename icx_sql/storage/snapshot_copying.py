"""Copy tables into a snapshot, on two cores where that pays.

A SQLite file has one writer. So a second thread builds some tables in files of their own, from which SQLite moves
them whole, with their indexes, several times as fast as they were built.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engines import DuckDBEngine, Engine
from .snapshot_table import Table, exact_number

# Larger pages are quicker to write, and slower to look one row up in.
PAGE_BYTES = 16_384
# A table of less effort is not worth a file, nor the time to import Arrow.
LARGE_EFFORT = 200_000
# SQLite attaches at most ten files, and cannot let go of one before the transaction ends.
MOST_PARTS = 9
REPORT_SECONDS = 0.2


@dataclass
class Spare:
    """What the second thread needs: a connection of its own, and a folder that outlasts the snapshot's connection."""

    engine: Engine
    folder: Path


def copy_table(
    engine: Engine, connection: sqlite3.Connection, table: Table, advance: Callable[[int], None] = lambda effort: None
) -> None:
    connection.execute(table.definition)
    with engine.explaining(f"Cannot read {table.name}"):
        for rows in _insert(engine, connection, table):
            advance(rows * table.row_effort)
    for definition in table.index_definitions:
        connection.execute(definition)
        advance(table.index_effort)


def _insert(engine: Engine, connection: sqlite3.Connection, table: Table) -> Iterator[int]:
    """Yields the number of rows in each batch that it has inserted."""
    if isinstance(engine, DuckDBEngine) and table.effort >= LARGE_EFFORT:
        from .snapshot_bulk import insert_in_bulk

        yield from insert_in_bulk(engine, connection, table)
        return
    decimals = [place for place, declared in enumerate(table.columns.values()) if declared == "NUMERIC"]

    def with_numbers(row: Sequence[Any]) -> list[Any]:
        values = list(row)
        for place in decimals:
            if values[place] is not None:
                values[place] = exact_number(values[place])
        return values

    insert = f"INSERT INTO {table.quoted} VALUES ({', '.join('?' * len(table.columns))})"
    for batch in engine.batches(table.query):
        connection.executemany(insert, map(with_numbers, batch) if decimals else batch)
        yield len(batch)


class Copying:
    """`report` gets the share that is done, on the calling thread."""

    def __init__(
        self, engine: Engine, connection: sqlite3.Connection, tables: Sequence[Table], report: Callable[[float], None]
    ) -> None:
        self._engine, self._connection, self._tables, self._report = engine, connection, tables, report
        self._total = sum(table.effort for table in tables) or 1
        # Each thread adds only to its own.
        self._own_effort = self._spare_effort = 0
        self._stopped = threading.Event()

    def run(self, spare: Spare | None) -> None:
        pool = ThreadPoolExecutor(1)
        try:
            parts = self._offer(pool, spare) if spare else []
            offered = {table.name for table, _ in parts}
            for table in self._tables:
                if table.name not in offered:
                    copy_table(self._engine, self._connection, table, self._advance)
            # The threads work from the two ends of the list until they meet.
            while parts:
                if parts[0][1].done():
                    self._move_in(*parts.pop(0))
                elif parts[-1][1].cancel():
                    copy_table(self._engine, self._connection, parts.pop()[0], self._advance)
                else:
                    wait([parts[0][1]], REPORT_SECONDS)
                    self._advance(0)
        finally:
            self._stopped.set()
            pool.shutdown(cancel_futures=True)

    def _offer(self, pool: ThreadPoolExecutor, spare: Spare) -> list[tuple[Table, Future[Path]]]:
        largest = sorted(self._tables, key=lambda table: -table.effort)[:MOST_PARTS]
        # Moving a table costs by the row and not by the cell, so the second thread starts with the widest.
        tables = sorted((t for t in largest if t.effort >= LARGE_EFFORT), key=lambda table: -len(table.columns))
        return [
            (table, pool.submit(self._build_part, spare.engine, table, spare.folder / f"part_{number}"))
            for number, table in enumerate(tables)
        ]

    def _build_part(self, engine: Engine, table: Table, path: Path) -> Path:
        def advance(effort: int) -> None:
            if self._stopped.is_set():
                raise CancelledError
            self._spare_effort += effort

        try:
            with closing(sqlite3.connect(path, isolation_level=None)) as part:
                part.executescript(
                    f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"
                )
                copy_table(engine, part, table, advance)
                part.execute("COMMIT")
        except sqlite3.Error:
            path.unlink(missing_ok=True)
            raise
        return path

    def _move_in(self, table: Table, part: Future[Path]) -> None:
        execute = self._connection.execute
        try:
            path = part.result()
        except sqlite3.Error:
            # The temporary folder may be full although the snapshot's disk has room.
            copy_table(self._engine, self._connection, table)
            return
        # SQLite's shortcut needs the same definitions on both sides, and this very form of INSERT.
        for definition in (table.definition, *table.index_definitions):
            execute(definition)
        execute(f"ATTACH ? AS {path.name}", [str(path)])
        execute(f"INSERT INTO main.{table.quoted} SELECT * FROM {path.name}.{table.quoted}")
        self._advance(0)

    def _advance(self, effort: int) -> None:
        self._own_effort += effort
        self._report(min((self._own_effort + self._spare_effort) / self._total, 1.0))
