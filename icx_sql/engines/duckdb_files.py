"""Create, lock and open DuckDB files."""

import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from ..errors import AuditError

# The newest file format that every supported DuckDB can open.
STORAGE_VERSION = "v1.4.0"
# Long enough to outlast another program's brief look at the file.
LOCK_PATIENCE_SECONDS = 2.0
# Otherwise DuckDB downloads whichever extension a file or a query calls for.
OFFLINE = {"autoinstall_known_extensions": "false"}
# What DuckDB says when another process has the file: on Unix, and on Windows in any language or in English.
_LOCKED = ("Could not set lock on file", "File is already open in", "being used by another process")

_writers: dict[str, threading.RLock] = {}


@contextmanager
def sole_writer(path: Path, label: str) -> Iterator[None]:
    """DuckDB's lock keeps other processes out. This one keeps out other threads."""
    lock = _writers.setdefault(os.path.realpath(path), threading.RLock())
    if not lock.acquire(timeout=LOCK_PATIENCE_SECONDS):
        raise AuditError(f"Another audit is running on {label}; wait for it to finish.")
    try:
        yield
    finally:
        lock.release()


def create(path: Path, label: str) -> bool:
    """Make an empty database, whole or not at all, unless there is a file. Says whether it made one."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".icx-sql-{secrets.token_hex(8)}.part")
    try:
        if target.exists():
            return False
        duckdb.connect(draft, config={**OFFLINE, "storage_compatibility_version": STORAGE_VERSION}).close()
        try:
            # Unlike a rename, a link never replaces a file that another run has just made.
            os.link(draft, target)
        except OSError:
            if target.exists():
                return False
            # Some file systems have no links.
            draft.rename(target)
    except (OSError, duckdb.Error) as error:
        cause = str(error).replace(str(draft), label)
        raise AuditError(
            f"Cannot open {label} as a DuckDB database. {cause}. Check its folder, and the free disk space."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return True


def connect(path: Path, label: str, read_only: bool) -> tuple[duckdb.DuckDBPyConnection, bool]:
    """A connection, and whether the file was made for it."""
    deadline, created = time.monotonic() + LOCK_PATIENCE_SECONDS, False
    while True:
        if not read_only and create(path, label):
            created = True
        try:
            connection = _connect_on_any_terms(path, read_only)
            if path.exists():
                return connection, created
            # The run that made the file failed, and removed it just as we opened it.
            connection.close()
        except duckdb.Error as error:
            cause = str(error).replace(str(path), label)
            if "sqlite_scanner" in cause:
                raise AuditError(f"{label} is a SQLite database, not a DuckDB one. Choose another file.") from None
            if not _is_open_here(error) and not is_locked(cause):
                raise AuditError(f"Cannot open {label} as a DuckDB database. {cause}") from None
        if time.monotonic() > deadline:
            raise AuditError(
                f"The database {label} is locked: another program or audit has it open. "
                "Close that, or choose another file with --db."
            )
        time.sleep(0.05)


def is_locked(message: str) -> bool:
    return any(phrase in message for phrase in _LOCKED)


def _connect_on_any_terms(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    """DuckDB shares a file within a process only among connections that open it on the same terms."""
    # Given a SQLite file, DuckDB would download an extension before there was a connection to forbid it on.
    offline = _try_connect(path, read_only, OFFLINE)
    if offline and read_only:
        return offline
    if offline:
        # It is DuckDB's own. On the usual terms, the caller can open it too while a long audit runs.
        offline.close()
    shared = _try_connect(path, True, {}) if read_only else None
    return shared or duckdb.connect(path)


def _try_connect(path: Path, read_only: bool, config: dict[str, str]) -> duckdb.DuckDBPyConnection | None:
    """None if this process has the file open on other terms."""
    try:
        return duckdb.connect(path, read_only=read_only, config={**config})
    except duckdb.Error as error:
        if _is_open_here(error):
            return None
        raise


def _is_open_here(error: duckdb.Error) -> bool:
    return isinstance(error, duckdb.ConnectionException) or "handle conflict" in str(error)
