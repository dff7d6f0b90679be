"""The runs and removals that the site was asked for, and the file in which they outlast it."""

import secrets
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from icx_sql.files import create_private, restrict
from icx_sql.problems import Problem
from icx_sql.storage.site_files import runs_beside

from .forms import Form

KEPT_JOBS = 200

Status = Literal["queued", "running", "finished", "failed", "cancelled", "interrupted"]
_SHOWN = ("id", "name", "kind", "status", "stage", "share", "time_left", "warning", "errors", "author", "source")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")


@dataclass
class Job:
    name: str
    # Where its form is, and what was typed there, in case it fails.
    form_url: str
    form: Form
    kind: Literal["run", "removal"] = "run"
    author: str = ""
    # In words, and as the upload or the audit that holds the rows.
    source: str = ""
    upload: str | None = None
    rows_of: str | None = None
    # The `created_at` of the audit that its author agreed to replace.
    replaces: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    status: Status = "queued"
    stage: str = "Waiting for its turn"
    share: float = 0.0
    # In words, and empty while there is no telling.
    time_left: str = ""
    warning: str = ""
    errors: list[str] = field(default_factory=list)
    # The same as data, to put each at its field. The log keeps only `errors`, which a removal erases.
    error_rows: list[dict[str, Any]] = field(default_factory=list)
    asked_at: str = field(default_factory=now)
    ended_at: str | None = None

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def state(self) -> str:
        """For the JSON: running, done or failed."""
        return "running" if self.is_active else "done" if self.status == "finished" else "failed"

    def causes(self) -> list[Problem]:
        if self.errors and self.error_rows:
            return [Problem.of_row(row) for row in self.error_rows]
        return [Problem.of_text(error) for error in self.errors]

    def public(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in (*_SHOWN, "state", "asked_at", "ended_at")}


class JobLog:
    """A failure to read or write it must not stop an audit, so it is passed over."""

    def __init__(self, beside: Path) -> None:
        self.path = runs_beside(beside)
        restrict(self.path)

    def read(self) -> list[Job]:
        """Oldest first."""
        if self.path.exists():
            with suppress(sqlite3.Error, msgspec.DecodeError), closing(sqlite3.connect(self.path)) as connection:
                rows = connection.execute("SELECT job FROM runs ORDER BY number").fetchall()
                return [msgspec.json.decode(job, type=Job) for (job,) in rows]
        return []

    def write(self, job: Job) -> None:
        with suppress(OSError):
            create_private(self.path)
        with suppress(sqlite3.Error), closing(sqlite3.connect(self.path)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS runs (number INTEGER PRIMARY KEY, id TEXT UNIQUE, job TEXT)")
            connection.execute(
                "INSERT INTO runs (id, job) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET job = ?2",
                (job.id, msgspec.json.encode(replace(job, error_rows=[])).decode()),
            )
            connection.execute("DELETE FROM runs WHERE number <= (SELECT max(number) FROM runs) - ?", [KEPT_JOBS])
