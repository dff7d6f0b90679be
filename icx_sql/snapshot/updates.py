"""Change a snapshot's file, so that it holds a database's audits and nothing of any others."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import NamedTuple

from ..compiler.tables import AUDITS_TABLE
from ..engines import Engine
from ..errors import AuditError
from ..files import create_private
from ..storage.record import Record
from ..storage.snapshot_reader import SnapshotReader, SnapshotRecord
from .plan import AuditPlan, copied_tables
from .table import stored_table

# Marks a SQLite file as ours, and so as safe to overwrite: "icxs".
APPLICATION_ID = 0x69637873
# A snapshot with another number is copied afresh.
LAYOUT = 5
# Larger pages are quicker to write, and slower to look one row up in.
PAGE_BYTES = 16_384
ERASING_PATIENCE_SECONDS = 60
_USE_LOG = "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0;"

# Called with what is happening and the share that is done.
Progress = Callable[[str, float], None]
# Opens a display of progress.
Watch = Callable[[], AbstractContextManager[Progress]]


class Origin(NamedTuple):
    """The database to copy from, open for reading. It has no engine if it does not exist yet."""

    label: str
    engine: Engine | None = None
    records: Sequence[Record] = ()


def unwatched() -> AbstractContextManager[Progress]:
    return nullcontext(lambda stage, share: None)


def update_in_place(origin: Origin, path: Path, tell: Callable[[str], None], watch: Watch) -> None:
    """Update a snapshot that a site may be reading."""
    try:
        create_private(path)
        with closing(sqlite3.connect(path, isolation_level=None, timeout=600)) as connection:
            _require_ours(connection, path)
            # The write-ahead log lets a site read meanwhile, but doubles the writing. A new file has no readers yet.
            if connection.execute("PRAGMA page_count").fetchone() != (0,):
                connection.executescript(_USE_LOG)
            update(connection, origin, path, tell, watch)
            connection.executescript(_USE_LOG)
            # Dropped rows stay on disk until the log is emptied. If someone is reading, do not wait for them.
            connection.executescript("PRAGMA busy_timeout = 0; PRAGMA main.wal_checkpoint(TRUNCATE)")
    except (OSError, sqlite3.Error) as error:
        raise AuditError("snapshot_not_written", file=path, reason=error) from None


def update(
    connection: sqlite3.Connection, origin: Origin, path: Path, tell: Callable[[str], None], watch: Watch
) -> None:
    """In one transaction, drop the audits that have gone or been run again, and copy the new ones."""
    snapshot, engine = SnapshotReader(connection), origin.engine
    connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("BEGIN IMMEDIATE")
    held, wanted = _by_run(snapshot.records()), _by_run(origin.records)
    is_current = connection.execute("PRAGMA user_version").fetchone() == (LAYOUT,)
    kept = held.keys() & wanted.keys() if is_current else set()
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {LAYOUT}")
    for run in held.keys() - kept:
        _drop_audit(connection, held[run])
    if held.keys() | wanted.keys() != kept:
        _drop(connection, [AUDITS_TABLE])
        if engine and wanted:
            new = [wanted[run] for run in sorted(wanted.keys() - kept)]
            for record in new:
                tell(f"Copying the audit {record.name!r}, with all its rows, from {origin.label} into {path.name}")
            with engine.explaining(f"Cannot read the audits in {origin.label}"), watch() as progress:
                _copy(engine, snapshot, new, progress)
    connection.execute("COMMIT")


def erase_all_but(records: Sequence[Record], path: Path) -> None:
    """Leave no byte of any other run in the snapshot. It changes in place, since a site may have it open."""
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=ERASING_PATIENCE_SECONDS)) as connection:
            _require_ours(connection, path)
            connection.execute("BEGIN IMMEDIATE")
            held = _by_run(SnapshotReader(connection).records())
            for run in held.keys() - _by_run(records).keys():
                _drop_audit(connection, held[run])
                connection.execute(f"DELETE FROM {AUDITS_TABLE} WHERE name = ?", [held[run].name])
            if not records:
                _drop(connection, [AUDITS_TABLE])
            connection.execute("COMMIT")
            # This also clears what earlier updates left in the free pages.
            connection.execute("VACUUM")
            is_being_read = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.Error as error:
        raise AuditError("side_file_not_erased", file=path.name, reason=error) from None
    if is_being_read:
        raise AuditError("snapshot_being_read", file=path.name)


def _require_ours(connection: sqlite3.Connection, path: Path) -> None:
    is_ours = connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
    if not is_ours and connection.execute("SELECT name FROM sqlite_master").fetchall():
        raise AuditError("not_a_snapshot", file=path)


def _copy(engine: Engine, snapshot: SnapshotReader, records: list[Record], progress: Progress) -> None:
    """Copy these audits, and the list of all audits."""
    plans = [AuditPlan(engine, record) for record in records]
    tables = [*(table for plan in plans for table in plan.tables), stored_table(engine, AUDITS_TABLE, "name")]
    copied, total = 0, sum(table.cells for table in tables) or 1
    for table in tables:
        for cells in table.copy(engine, snapshot.connection):
            copied += cells
            progress("Copying the tables", min(copied / total, 1.0))
    for plan in plans:
        plan.finish(snapshot)


def _by_run(records: Sequence[Record]) -> dict[tuple[str, ...], Record]:
    return {(r.name, str(r.facts["created_at"])[:19], r.facts["fingerprint"], r.facts["spec"]): r for r in records}


def _drop_audit(connection: sqlite3.Connection, record: Record) -> None:
    _drop(connection, [*copied_tables(record), *SnapshotRecord(record.facts).aids.values()])


def _drop(connection: sqlite3.Connection, names: list[str]) -> None:
    for name in names:
        for (kind,) in connection.execute("SELECT type FROM sqlite_master WHERE name = ?", [name]).fetchall():
            connection.execute(f"DROP {kind} {SnapshotReader.dialect.quote(name)}")
