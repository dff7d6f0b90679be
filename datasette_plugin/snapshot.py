"""Copy audits into SQLite, which is all that Datasette reads."""

import shutil
import sqlite3
import tempfile
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from icx_sql import AuditError
from icx_sql.columns import Column
from icx_sql.compiler.relations import AUDITS_TABLE, RELATIONS
from icx_sql.dialects import SQLiteDialect
from icx_sql.engines import DuckDBStore, Engine, Row, Store, Warehouse
from icx_sql.record import Record, read_records
from icx_sql.repairs import own_repair_tables
from icx_sql.results import stored_records
from icx_sql.reviews import Reviews

# Marks a SQLite file as ours, and so as safe to overwrite: "icxs".
APPLICATION_ID = 0x69637873
_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "double": "REAL", "decimal": "REAL"}
_INDEXES = {
    "scores": ["consistency, id", "flagged", "outcome"],
    "flagged": ["outcome"],
    "situation": ["significant, difference"],
}


class SnapshotReader:
    dialect = SQLiteDialect()

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def rows(self, sql: str, parameters: Any = ()) -> list[Row]:
        cursor = self.connection.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def records(self) -> list[Record]:
        listed = self.rows("SELECT name FROM sqlite_master WHERE name = ?", [AUDITS_TABLE])
        return read_records(self) if listed else []


@contextmanager
def reading(path: Path) -> Iterator[SnapshotReader]:
    """One transaction, so that a page never mixes two runs."""
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None)) as connection:
        connection.create_function("folded", 1, _folded, deterministic=True)
        connection.execute("BEGIN")
        yield SnapshotReader(connection)


def _folded(value: Any) -> str:
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip().casefold()


def signature(path: Path, log_suffix: str) -> list[tuple[int, int, int] | None]:
    """Changes whenever a database or its write-ahead log does."""

    def stamp(file: str) -> tuple[int, int, int] | None:
        try:
            status = Path(file).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    return [stamp(str(path)), stamp(f"{path}{log_suffix}")]


@contextmanager
def unlocked(origin: Store) -> Iterator[Engine]:
    """Opening a DuckDB file locks out its writers. Copying its bytes does not."""
    if isinstance(origin, Warehouse):
        with origin.reading() as engine:
            yield engine
        return
    db = origin.home or Path()
    if not db.is_file():
        raise AuditError(f"There is no database at {db}. `icx-sql audit` creates one.")
    with tempfile.TemporaryDirectory(prefix="icx-sql-") as folder:
        copy, before = Path(folder, db.name), None
        while before != (before := signature(db, ".wal")):
            shutil.copyfile(db, copy)
            Path(f"{copy}.wal").unlink(missing_ok=True)
            if before[1]:
                try:
                    shutil.copyfile(f"{db}.wal", f"{copy}.wal")
                except FileNotFoundError:
                    continue
        store = DuckDBStore(copy)
        store.label = str(db)
        with store.reading() as engine:
            yield engine


def refresh(engine: Engine | None, label: str, path: Path, tell: Callable[[str], None]) -> None:
    """Make the snapshot at `path` match the engine's audits, in one transaction. Unchanged ones are kept."""
    records = stored_records(engine, label) if engine else []
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=600)) as connection:
            snapshot = SnapshotReader(connection)
            is_ours = connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
            if not is_ours and snapshot.rows("SELECT name FROM sqlite_master"):
                raise AuditError(f"{path} is not a snapshot, so it is not replaced. Move it away.")
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0; PRAGMA cache_size = -200000;"
            )
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            held, wanted = _by_run(snapshot.records()), _by_run(records)
            for run in held.keys() - wanted.keys():
                _drop(connection, table_names(held[run]))
            for run in sorted(wanted.keys() - held.keys()):
                tell(f"Copying the audit {wanted[run].name!r}, with all its rows, from {label} into {path.name}")
                assert engine
                _copy_audit(engine, snapshot, wanted[run])
            if held.keys() != wanted.keys():
                _drop(connection, [AUDITS_TABLE])
                if engine and records:
                    _copy_table(engine, connection, AUDITS_TABLE, "name")
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise AuditError(f"Cannot write the snapshot {path}: {error}. Check the disk, or delete it.") from None


def export(origin: Store, path: Path, tell: Callable[[str], None]) -> None:
    """A snapshot in a single file. The reviews come along, unless some already lie beside it."""
    with unlocked(origin) as engine:
        if not stored_records(engine, origin.label):
            raise AuditError(f"{origin.label} holds no audit. `icx-sql audit` makes one.")
        refresh(engine, origin.label, path, tell)
    reviews = Reviews(origin.home or path)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA busy_timeout = 0")
        try:
            connection.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError:
            tell(f"{path} is in use. Stop that Datasette before you move the file.")
    if reviews.path.exists() and not Reviews(path).path.exists():
        reviews.copy_to(Reviews(path))


def table_names(record: Record) -> list[str]:
    return [*(f"{record.name}_{relation}" for relation in RELATIONS), *own_repair_tables(record)]


def _by_run(records: list[Record]) -> dict[tuple[str, ...], Record]:
    return {(r.name, str(r.facts["created_at"])[:19], r.facts["fingerprint"], r.facts["spec"]): r for r in records}


def _drop(connection: sqlite3.Connection, names: list[str]) -> None:
    for name in names:
        for (kind,) in connection.execute("SELECT type FROM sqlite_master WHERE name = ?", [name]).fetchall():
            connection.execute(f"DROP {kind} {SnapshotReader.dialect.quote(name)}")


def _copy_audit(engine: Engine, snapshot: SnapshotReader, record: Record) -> None:
    connection, quote, model = snapshot.connection, snapshot.dialect.quote, record.model
    for name, info in own_repair_tables(record).items():
        _copy_table(engine, connection, name, info.order)
    for relation, info in RELATIONS.items():
        name = f"{record.name}_{relation}"
        if relation.endswith("components"):
            view = record.query(snapshot, f"3_results/{relation}", pairs=None)
            connection.execute(f"CREATE VIEW {quote(name)} AS\n{view}")
            continue
        _copy_table(engine, connection, name, info.order)
        indexes = [info.order] if info.order.startswith("id") else []
        indexes += [columns for columns in _INDEXES.get(relation, []) if columns not in indexes]
        if relation == "individuals":
            indexes += [quote(field.stored) for field in model.protected]
        for number, columns in enumerate(indexes):
            connection.execute(f"CREATE INDEX {quote(f'{name} {number}')} ON {quote(name)} ({columns})")


def _copy_table(engine: Engine, connection: sqlite3.Connection, name: str, order: str) -> None:
    dialect, quote = engine.dialect, SnapshotReader.dialect.quote
    table = dialect.result_name(name)
    columns = engine.columns(table)

    def plain(column: Column) -> str:
        value = f"stored.{dialect.quote(column.name)}"
        if column.kind in ("double", "decimal"):
            return dialect.as_number(value, column.kind)
        return value if column.kind in _TYPES else dialect.as_text(value, column.kind)

    cells = ", ".join(f"{plain(column)} AS icx_{position}" for position, column in enumerate(columns))
    declared = ", ".join(f"{quote(column.name)} {_TYPES.get(column.kind, 'TEXT')}" for column in columns)
    connection.execute(f"CREATE TABLE {quote(name)} ({declared})")
    insert = f"INSERT INTO {quote(name)} VALUES ({', '.join('?' * len(columns))})"
    with engine.explaining(f"Cannot read {name}"):
        for batch in engine.batches(f"SELECT {cells} FROM {table} AS stored ORDER BY {order}"):
            try:
                connection.executemany(insert, batch)
            except OverflowError:
                raise AuditError(f"{name} has an integer beyond 64 bits. Audit that column as text.") from None
