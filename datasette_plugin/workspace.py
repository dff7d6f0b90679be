"""Behind `icx-sql serve`: the DuckDB file, the snapshot that follows it, uploads and runs."""

import json
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from icx_sql import AuditError
from icx_sql.engines import Location, Warehouse, open_store
from icx_sql.reviews import Reviews

from . import snapshot
from .forms import Form

POLL_SECONDS, SLOW_POLL_SECONDS = 0.5, 10


@dataclass
class Job:
    name: str
    # Where its form is, and what was typed there, in case it fails.
    form_url: str
    form: Form
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: str = "running"
    stage: str = "Waiting for its turn"
    share: float = 0.0
    warning: str = ""
    errors: list[str] = field(default_factory=list)


class Workspace:
    def __init__(self, db: Location, tell: Callable[[str], None], schema: str | None = None) -> None:
        self._store, self._tell = open_store(db, schema), tell
        self.is_warehouse = isinstance(self._store, Warehouse)
        # For a warehouse, only a name for the local files.
        self.db = self._store.home or Path(db)
        self._location = {"db": str(db), "schema": schema} if self.is_warehouse else {"db": str(self.db)}
        self.snapshot = self.db.with_suffix(".snapshot.sqlite")
        self.reviews = Reviews(self.db)
        self.sign_in_token = secrets.token_urlsafe(24)
        self.user = ""
        self.jobs: dict[str, Job] = {}
        self.refreshes = 0
        # Why the snapshot is behind the database, if it is.
        self.problem: str | None = None
        self._seen: Any = None
        self._refreshing = threading.Lock()
        self._closed = threading.Event()
        self._uploads = tempfile.TemporaryDirectory(prefix="icx-sql-uploads-")
        self.uploads = Path(self._uploads.name)
        # DuckDB has one writer at a time.
        self._queue = ThreadPoolExecutor(1)
        self._worker: subprocess.Popen[str] | None = None

    def refresh(self) -> None:
        with self._refreshing:
            now = snapshot.signature(self.db, ".wal")
            if now == self._seen and not self.is_warehouse:
                return
            if now[0] is None and self._seen is None and not self.is_warehouse:
                snapshot.refresh(None, str(self.db), self.snapshot, self._tell)
            else:
                with snapshot.unlocked(self._store) as engine:
                    snapshot.refresh(engine, self._store.label, self.snapshot, self._tell)
            self._seen, self.problem = now, None
            self.refreshes += 1

    def follow(self) -> None:
        """Until closed. A failure leaves the last snapshot in place, and is tried again."""
        while not self._closed.wait(SLOW_POLL_SECONDS if self.problem or self.is_warehouse else POLL_SECONDS):
            try:
                self.refresh()
            except (AuditError, OSError) as error:
                self.problem = str(error)

    def start(self, job: Job, order: dict[str, Any], folder: Path | None = None) -> None:
        self.jobs[job.id] = job
        self._queue.submit(self._run, job, self._location | order, folder)

    def _run(self, job: Job, order: dict[str, Any], folder: Path | None) -> None:
        # In a process of its own, a run cannot take the site down, nor lose its lock to the snapshot's copying.
        command = [sys.executable, "-P", "-m", "datasette_icx_sql.worker"]
        try:
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder) as self._worker:
                assert self._worker.stdin and self._worker.stdout
                self._worker.stdin.write(json.dumps(order))
                self._worker.stdin.close()
                for line in self._worker.stdout:
                    vars(job).update(json.loads(line))
            if self._worker.returncode:
                raise AuditError(*job.errors or ["The run stopped unexpectedly, perhaps out of memory. Try again."])
            job.stage = "Preparing the pages"
            self.refresh()
            job.state = "done"
        except (AuditError, OSError) as error:
            job.errors, job.state = list(getattr(error, "problems", [str(error)])), "failed"

    def close(self) -> None:
        self._closed.set()
        self._queue.shutdown(wait=False, cancel_futures=True)
        if self._worker:
            self._worker.terminate()
        self._uploads.cleanup()
