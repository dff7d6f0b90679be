"""The snapshot that follows a database while it is served, and the one that is exported."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from .compiler.tables import AUDITS_TABLE
from .engines import DuckDBStore, Engine, Location, Store, Warehouse, open_store
from .errors import AuditError
from .files import create_private, replacing, restrict
from .migrations import migrated, migrated_export
from .reviews.log import Reviews
from .scratch import scratch_folder
from .snapshot.plan import AuditPlan, copied_tables
from .snapshot.table import Table, stored_table
from .storage.record import Record, stored_records
from .storage.snapshot_reader import SnapshotReader, SnapshotRecord, reading

# Marks a SQLite file as ours, and so as safe to overwrite: "icxs".
APPLICATION_ID = 0x69637873
# A snapshot with another number is copied afresh.
LAYOUT = 4
# Larger pages are quicker to write, and slower to look one row up in.
PAGE_BYTES = 16_384
ERASING_PATIENCE_SECONDS = 60
_USE_LOG = "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0;"

# The inode, size and time of a database and of its log. None for a file that does not exist.
Signature = list[tuple[int, int, int] | None]
# Called with what is happening and the share that is done.
Progress = Callable[[str, float], None]
# Opens a display of progress.
Watch = Callable[[], AbstractContextManager[Progress]]


def snapshot_beside(db: Path) -> Path:
    return db.with_suffix(".snapshot.sqlite")


def unwatched() -> AbstractContextManager[Progress]:
    return nullcontext(lambda stage, share: None)


@dataclass
class _Audits:
    """The audits of a database, open for reading."""

    label: str
    # None if the database does not exist yet.
    engine: Engine | None = None

    def records(self) -> list[Record]:
        return stored_records(self.engine, self.label) if self.engine else []


class Mirror:
    """The snapshot that is kept beside a database while it is served, and that database's reviews."""

    def __init__(self, db: Location, schema: str | None, tell: Callable[[str], None], watch: Watch = unwatched) -> None:
        self._origin, self._tell, self._watch = open_store(db, schema), tell, watch
        self.is_of_warehouse = isinstance(self._origin, Warehouse)
        # A warehouse has no file, so this only gives the local files their names.
        self.db = self._origin.home or Path(db)
        self.path = snapshot_beside(self.db)
        self.reviews = Reviews(self.db)
        self._copied: Signature | None = None

    def refresh(self) -> bool:
        """Bring the snapshot up to date. False if the database is known not to have changed."""
        now = signature(self.db, ".wal")
        if now == self._copied and not self.is_of_warehouse:
            return False
        is_first = self._copied is None
        if is_first:
            # A file that exists already may be readable by others.
            for ending in ("", "-wal", "-shm"):
                restrict(Path(f"{self.path}{ending}"))
            self.reviews.restrict()
            _complete_reviews(self.reviews, self.path)
        if now[0] is None and is_first and not self.is_of_warehouse:
            _refresh(_Audits(str(self.db)), self.path, self._tell, self._watch)
        else:
            with _unlocked(self._origin) as audits:
                _refresh(audits, self.path, self._tell, self._watch)
        if is_first:
            _complete_reviews(self.reviews, self.path)
        self._copied = now
        return True


def signature(path: Path, log_suffix: str) -> Signature:
    """Changes whenever a database or its write-ahead log does."""

    def stamp(file: str) -> tuple[int, int, int] | None:
        try:
            status = Path(file).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    return [stamp(str(path)), stamp(f"{path}{log_suffix}")]


@contextmanager
def _unlocked(origin: Store) -> Iterator[_Audits]:
    """Read the audits without blocking a run. Opening a DuckDB file would lock it, so a copy of it is opened."""
    if isinstance(origin, Warehouse):
        with _migrated(origin).reading() as engine:
            yield _Audits(origin.label, engine)
        return
    db = origin.home or Path()
    if not db.is_file():
        raise AuditError(f"There is no database at {db}. `icx-sql audit` creates one.")
    with scratch_folder() as folder:
        copy = folder / db.name
        try:
            copy_database(db, copy)
        except PermissionError:
            raise AuditError(
                f"Cannot read {db}: permission denied. On Windows, wait until the program that writes it has closed it."
            ) from None
        except OSError as error:
            raise AuditError(f"Cannot copy {db} to the temporary folder: {error.strerror or error}.") from None
        store = DuckDBStore(copy)
        store.label = str(db)
        with _migrated(store).reading() as engine:
            yield _Audits(origin.label, engine)


def _migrated(store: Store) -> Store:
    with store.reading() as engine:
        records = stored_records(engine, store.label)
    return migrated(store, records)


def copy_database(db: Path, copy: Path) -> None:
    """Copy a DuckDB file and its log. If someone wrote to either meanwhile, the copy may be torn, so start over."""
    while True:
        before = signature(db, ".wal")
        shutil.copyfile(db, copy)
        Path(f"{copy}.wal").unlink(missing_ok=True)
        if before[1]:
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{db}.wal", f"{copy}.wal")
        if signature(db, ".wal") == before:
            return


def _refresh(audits: _Audits, path: Path, tell: Callable[[str], None], watch: Watch) -> None:
    """Make the snapshot at `path` match the audits, in one transaction. Unchanged ones are kept."""
    try:
        create_private(path)
        with closing(sqlite3.connect(path, isolation_level=None, timeout=600)) as connection:
            _require_ours(connection, path)
            # The log lets pages be read during an update, but everything in it is written twice. A new file has no
            # readers yet, and its journal need only say that it was empty.
            if connection.execute("PRAGMA page_count").fetchone() != (0,):
                connection.executescript(_USE_LOG)
            _update(connection, audits, path, tell, watch)
            connection.executescript(_USE_LOG)
            # Until the log is emptied, both files hold what was dropped. A page that is being read is not waited for.
            connection.executescript("PRAGMA busy_timeout = 0; PRAGMA main.wal_checkpoint(TRUNCATE)")
    except (OSError, sqlite3.Error) as error:
        raise AuditError(f"Cannot write the snapshot {path}: {error}. Check the disk, or delete it.") from None


def erase_from_snapshot(db: Path, records: Sequence[Record]) -> None:
    """Leave nothing but these runs in the snapshot beside `db`. It changes in place, since a site may have it open."""
    path = snapshot_beside(db)
    if not path.exists():
        return
    _complete_reviews(Reviews(db), path)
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
        raise AuditError(f"{path.name} could not be erased: {error}. It is safe to delete.") from None
    if is_being_read:
        raise AuditError(f"{path.name} could not be erased while it is being read. Let any download finish.")


def export(db: Location, schema: str | None, path: Path, tell: Callable[[str], None], watch: Watch = unwatched) -> None:
    """A snapshot in a single file, whole or not at all. The reviews join any that already lie beside it."""
    origin = open_store(db, schema)
    with _unlocked(origin) as audits:
        if not audits.records():
            raise AuditError(f"{origin.label} holds no audit. `icx-sql audit` makes one.")
        if Path(f"{path.resolve()}-wal").exists():
            # SQLite would apply the old file's log to a new file and corrupt it, so the old one is updated in place.
            _refresh(audits, path, tell, watch)
            tell(f"{path} is in use. Stop that Datasette before you move the file.")
            _merge_reviews(origin, path)
            return
        try:
            with replacing(path) as draft:
                with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                    connection.execute("PRAGMA journal_mode = MEMORY")
                    _update(connection, audits, path, tell, watch)
                _merge_reviews(origin, path, draft)
        except sqlite3.Error as error:
            raise AuditError(f"Cannot write {path}: {error}. It is left as it was. Check the path and disk.") from None


def _merge_reviews(origin: Store, path: Path, draft: Path | None = None) -> None:
    ours, theirs = Reviews(origin.home or path), Reviews(path)
    if ours.path.exists() and ours.path.resolve() != theirs.path.resolve():
        ours.merge_into(theirs)
    _complete_reviews(theirs, draft or path)


def _complete_reviews(reviews: Reviews, path: Path) -> None:
    """Add the evidence that a review lacks, while the snapshot at `path` still shows it."""
    # The reviews open without this evidence too, so a failure to add it is no reason to stop.
    with (
        suppress(AuditError, sqlite3.Error),
        scratch_folder() as folder,
        reading(migrated_export(path, folder / path.name)) as reader,
    ):
        for record in reader.records():
            reviews.add_missing_evidence(reader, record)


def _require_ours(connection: sqlite3.Connection, path: Path) -> None:
    is_ours = connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
    if not is_ours and connection.execute("SELECT name FROM sqlite_master").fetchall():
        raise AuditError(f"{path} is not a snapshot, so it is not replaced. Move it away.")


def _update(
    connection: sqlite3.Connection, audits: _Audits, path: Path, tell: Callable[[str], None], watch: Watch
) -> None:
    snapshot, engine, records = SnapshotReader(connection), audits.engine, audits.records()
    connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("BEGIN IMMEDIATE")
    held, wanted = _by_run(snapshot.records()), _by_run(records)
    is_current = connection.execute("PRAGMA user_version").fetchone() == (LAYOUT,)
    kept = held.keys() & wanted.keys() if is_current else set()
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {LAYOUT}")
    for run in held.keys() - kept:
        _drop_audit(connection, held[run])
    if engine and (new := [wanted[run] for run in sorted(wanted.keys() - kept)]):
        for record in new:
            tell(f"Copying the audit {record.name!r}, with all its rows, from {audits.label} into {path.name}")
        with watch() as progress:
            plans = [AuditPlan(engine, record) for record in new]
            _copy(engine, connection, [table for plan in plans for table in plan.tables], progress)
            for plan in plans:
                plan.finish(snapshot)
    if held.keys() | wanted.keys() != kept:
        _drop(connection, [AUDITS_TABLE])
        if engine and records:
            _copy(engine, connection, [stored_table(engine, AUDITS_TABLE, "name")], lambda stage, share: None)
    connection.execute("COMMIT")


def _copy(engine: Engine, connection: sqlite3.Connection, tables: list[Table], progress: Progress) -> None:
    copied, total = 0, sum(table.cells for table in tables) or 1
    for table in tables:
        for cells in table.copy(engine, connection):
            copied += cells
            progress("Copying the tables", min(copied / total, 1.0))


def _by_run(records: Sequence[Record]) -> dict[tuple[str, ...], Record]:
    return {(r.name, str(r.facts["created_at"])[:19], r.facts["fingerprint"], r.facts["spec"]): r for r in records}


def _drop_audit(connection: sqlite3.Connection, record: Record) -> None:
    _drop(connection, [*copied_tables(record), *SnapshotRecord(record.facts).aids.values()])


def _drop(connection: sqlite3.Connection, names: list[str]) -> None:
    for name in names:
        for (kind,) in connection.execute("SELECT type FROM sqlite_master WHERE name = ?", [name]).fetchall():
            connection.execute(f"DROP {kind} {SnapshotReader.dialect.quote(name)}")
