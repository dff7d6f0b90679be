"""Notice that a database's file has changed, and copy it, without taking a lock that would block a run."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..errors import AuditError

# The inode, size and time of a database and of its log. None for a file that does not exist.
Signature = list[tuple[int, int, int] | None]


def signature(path: Path, log_suffix: str) -> Signature:
    """Changes whenever a database or its write-ahead log does."""

    def stamp(file: str) -> tuple[int, int, int] | None:
        try:
            status = Path(file).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    return [stamp(str(path)), stamp(f"{path}{log_suffix}")]


def copy_database(db: Path, copy: Path) -> None:
    """Copy a DuckDB file and its log. If someone wrote to either meanwhile, the copy may be torn, so start over."""
    before = None
    try:
        while before != (now := signature(db, ".wal")):
            shutil.copyfile(db, copy)
            Path(f"{copy}.wal").unlink(missing_ok=True)
            if now[1]:
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{db}.wal", f"{copy}.wal")
            before = now
    except PermissionError:
        raise AuditError("database_not_readable", file=db) from None
    except OSError as error:
        raise AuditError("database_not_copied", file=db, reason=error.strerror or error) from None
