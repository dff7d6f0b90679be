"""Temporary folders, for a run's working copies of people's rows.

Only their owner can enter them. Each has a lock, which the system releases when a run is killed. The next run deletes
the folders that are not locked.
"""

import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_PREFIX = ".icx-sql-"
# The mark is made once the lock is held, so a folder that is still being set up is never taken for abandoned.
_LOCK, _MARK = ".lock", ".abandoned-unless-locked"


class Scratch:
    """A folder in `parent`, or in the system's. It is deleted on `close`, on garbage collection, or at exit."""

    def __init__(self, parent: Path | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).absolute()
        try:
            self.close = weakref.finalize(self, _remove, self.path, _locked(self.path))
        except sqlite3.Error as error:
            shutil.rmtree(self.path, ignore_errors=True)
            raise OSError(
                f"{self.path.parent} has no room for a temporary folder, or cannot lock it: {error}"
            ) from None
        (self.path / _MARK).touch(0o600)
        self._clear_abandoned(self.path.parent)
        if parent:
            with suppress(OSError):
                self._clear_abandoned(Path(tempfile.gettempdir()))

    def _clear_abandoned(self, parent: Path) -> None:
        owner = self.path.stat().st_uid
        for folder in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError, sqlite3.Error):
                if not folder.is_symlink() and folder.stat().st_uid == owner and (folder / _MARK).exists():
                    _remove(folder, _locked(folder))


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    with closing(Scratch(parent)) as scratch:
        yield scratch.path


def _locked(folder: Path) -> sqlite3.Connection:
    """SQLite's lock works on every system, and holds against other threads as well as other processes."""
    lock = sqlite3.connect(folder / _LOCK, timeout=0, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error:
        lock.close()
        raise
    return lock


def _remove(folder: Path, lock: sqlite3.Connection) -> None:
    # The mark is deleted last, so that if this process is killed here, the next run finishes the job.
    with closing(lock), suppress(OSError):
        for path in folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name not in (_LOCK, _MARK):
                path.unlink()
    shutil.rmtree(folder, ignore_errors=True)
