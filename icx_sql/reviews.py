"""Reviews of cases: an append-only SQLite file beside the audits, which no run touches."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from .case import UnknownIndividual, load_case
from .engines import Reader
from .errors import AuditError
from .record import Record

STATUSES = ("justified", "unjustified", "open")
MAX_NOTE_LENGTH = 10_000
REVIEWS_FORMAT = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS reviews (
  number INTEGER PRIMARY KEY, audit TEXT NOT NULL COLLATE NOCASE, id TEXT NOT NULL, status TEXT NOT NULL,
  note TEXT NOT NULL, author TEXT NOT NULL, created_at TEXT NOT NULL, case_digest TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS reviews_by_case ON reviews (audit, id);
CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON reviews BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON reviews BEGIN SELECT RAISE(ABORT, 'append-only'); END;
PRAGMA user_version = {REVIEWS_FORMAT};
COMMIT;
"""


@dataclass
class Review:
    id: str
    status: str
    note: str
    author: str
    created_at: str
    case_digest: str
    # Whether no later review of the case exists, and whether the case differs from the one reviewed.
    latest: bool
    changed: bool = False


class Reviews:
    def __init__(self, beside: Path) -> None:
        self.path = beside.with_suffix(".reviews.sqlite")

    def add(self, audit: str, individual: str, status: str, note: str, author: str, case_digest: str) -> None:
        if status not in STATUSES:
            raise AuditError(f"Choose one of: {', '.join(STATUSES)}.")
        if len(note) > MAX_NOTE_LENGTH:
            raise AuditError(f"The note has {len(note):,} characters; the limit is {MAX_NOTE_LENGTH:,}. Shorten it.")
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        with self._connected() as (connection, _):
            connection.executescript(_SCHEMA)
            row = (audit, individual, status, note, author, now, case_digest)
            connection.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def of(self, audit: str, individual: str | None = None) -> list[Review]:
        """Newest first."""
        if not self.path.exists():
            return []
        query = (
            "SELECT id, status, note, author, created_at, case_digest, number = max(number) OVER (PARTITION BY id) "
            f"FROM reviews WHERE audit = :audit {'' if individual is None else 'AND id = :id'} ORDER BY number DESC"
        )
        with self._connected() as (connection, version):
            rows = connection.execute(query, {"audit": audit, "id": individual}).fetchall() if version else []
        return [Review(*row[:6], latest=bool(row[6])) for row in rows]  # type: ignore[misc]

    def copy_to(self, other: "Reviews") -> None:
        with self._connected() as (source, _), other._connected() as (target, _):
            source.backup(target)

    @contextmanager
    def _connected(self) -> Iterator[tuple[sqlite3.Connection, int]]:
        try:
            with closing(sqlite3.connect(self.path, isolation_level=None, timeout=10)) as connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > REVIEWS_FORMAT:
                    raise AuditError(f"{self.path.name} has format {version}, from a later release. Upgrade icx-sql.")
                yield connection, version
        except sqlite3.Error as error:
            raise AuditError(f"Cannot use {self.path.name}: {error}. Check the disk and its permissions.") from None


def mark_changed(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    digests: dict[str, str | None] = {}
    for review in reviews:
        if review.id not in digests:
            try:
                digests[review.id] = load_case(reader, record, review.id).digest
            except UnknownIndividual:
                digests[review.id] = None
        review.changed = review.case_digest != digests[review.id]
    return reviews
