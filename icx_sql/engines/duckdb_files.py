"""Create, lock and open DuckDB files."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from ..dialects import DuckDBDialect
from ..errors import AuditError
from ..files import copy_access, create_private, restrict
from ..scratch import Scratch, scratch_folder

# The newest file format that every supported DuckDB can open.
STORAGE_VERSION = "v1.4.0"
# How long to wait for another program to release the file.
LOCK_PATIENCE_SECONDS = 2.0
# Otherwise DuckDB downloads whichever extension a file or a query calls for.
OFFLINE = {"autoinstall_known_extensions": "false"}
# What DuckDB says when another process has the file: on Unix, and on Windows in any language or in English.
_LOCKED = ("Could not set lock on file", "File is already open in", "being used by another process")

_writers: dict[str, threading.RLock] = {}
_still_in_use: list[Scratch] = []


@contextmanager
def sole_writer(path: Path, label: str) -> Iterator[None]:
    """DuckDB's lock keeps other processes out. This one keeps out other threads."""
    lock = _writers.setdefault(os.path.realpath(path), threading.RLock())
    if not lock.acquire(timeout=LOCK_PATIENCE_SECONDS):
        raise AuditError("audit_is_running", database=label)
    try:
        yield
    finally:
        lock.release()


def create(path: Path, label: str) -> bool:
    """Create an empty database atomically, unless the file exists. Returns whether it created one."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists():
            return False
        with scratch_folder(target.parent) as folder:
            draft = folder / "new.duckdb"
            duckdb.connect(draft, config={**OFFLINE, "storage_compatibility_version": STORAGE_VERSION}).close()
            restrict(draft)
            try:
                # Unlike a rename, a link never replaces a file that another run has just made.
                os.link(draft, target)
            except OSError:
                if target.exists():
                    return False
                # Some file systems have no links.
                draft.rename(target)
    except (OSError, duckdb.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AuditError("cannot_create_database", database=label, cause=cause) from None
    return True


def create_log(path: Path) -> None:
    """Create the write-ahead log with the database's permissions. DuckDB's own would follow the umask."""
    log = Path(f"{os.path.realpath(path)}.wal")
    with suppress(OSError):
        if create_private(log):
            copy_access(path, log)


@contextmanager
def private_spill(connection: duckdb.DuckDBPyConnection, path: Path | None) -> Iterator[None]:
    """Spill to a private folder, since anyone could read DuckDB's own. Closes the connection at the end."""

    def spill_to(folder: Path) -> None:
        connection.execute(f"SET temp_directory = {DuckDBDialect().string(str(folder))}").fetchall()

    scratch, usual = None, f"{os.path.realpath(path or '')}.tmp"
    try:
        # A full disk is no reason to stop, as DuckDB could not spill there either. A caller's own folder is kept.
        with suppress(OSError, duckdb.Error):
            [(current,)] = connection.execute("SELECT current_setting('temp_directory')").fetchall()
            if path and os.path.realpath(current) == usual:
                beside = Path(usual).parent
                scratch = Scratch(beside if os.access(beside, os.W_OK) else None)
                spill_to(scratch.path / "spill")
        yield
    finally:
        if scratch:
            with suppress(duckdb.Error):
                spill_to(Path(usual))
        connection.close()
        if scratch and (scratch.path / "spill").exists():
            # The caller has the database open too, and DuckDB cannot change a folder that it has spilled to.
            _still_in_use.append(scratch)
        elif scratch:
            scratch.close()


def connect(path: Path, label: str, read_only: bool, alone: bool = False) -> tuple[duckdb.DuckDBPyConnection, bool]:
    """A connection, and whether the file was made for it. With `alone`, it must be this process's only one."""
    deadline, created = time.monotonic() + LOCK_PATIENCE_SECONDS, False
    while True:
        if not read_only and create(path, label):
            created = True
        try:
            before = _inode(path)
            connection = duckdb.connect(path, config={**OFFLINE}) if alone else _connect_shared(path, read_only)
            if before is not None and _inode(path) == before:
                return connection, created
            # Just as we opened the file, it was rewritten, or removed by the failed run that had made it.
            connection.close()
        except duckdb.Error as error:
            cause = str(error).replace(str(path), label)
            if "sqlite_scanner" in cause:
                raise AuditError("sqlite_not_duckdb", database=label) from None
            if not _is_open_here(error) and not any(phrase in cause for phrase in _LOCKED):
                raise AuditError("cannot_open_database", database=label, cause=cause) from None
        if time.monotonic() > deadline:
            raise AuditError("database_in_use" if alone else "database_locked", database=label)
        time.sleep(0.05)


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def _connect_shared(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    """Connect with the options that any other connection of this process has, as DuckDB requires."""
    # Given a SQLite file, DuckDB would download an extension before there was a connection to forbid it on.
    offline = _try_connect(path, read_only, OFFLINE)
    if offline and read_only:
        return offline
    if offline:
        # It is a DuckDB file. Reopen it with the default options, so that the caller can open it during an audit.
        offline.close()
    shared = _try_connect(path, True, {}) if read_only else None
    return shared or duckdb.connect(path)


def _try_connect(path: Path, read_only: bool, config: dict[str, str]) -> duckdb.DuckDBPyConnection | None:
    """None if this process has the file open with other options."""
    try:
        return duckdb.connect(path, read_only=read_only, config={**config})
    except duckdb.Error as error:
        if _is_open_here(error):
            return None
        raise


def _is_open_here(error: duckdb.Error) -> bool:
    return isinstance(error, duckdb.ConnectionException) or "handle conflict" in str(error)
