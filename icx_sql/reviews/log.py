"""Reviews of cases: an append-only SQLite file beside the audits, which no run touches.

When an audit is removed, its reviews stay, but their ids and evidence are replaced by digests. See `traces.py`.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..errors import AuditError
from ..files import PRIVATE_FILE, create_private, replacing, restrict
from .evidence import Evidence
from .traces import Trace, hint_of

STATUSES = ("justified", "unjustified", "open")
MAX_NOTE_LENGTH = 10_000
REVIEWS_FORMAT = 2
_ROW = "audit, id, status, note, author, created_at, case_digest"
_ADD_EVIDENCE = "INSERT OR IGNORE INTO evidence VALUES (?, ?)"
_NO_UPDATE = (
    "CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON reviews BEGIN SELECT RAISE(ABORT, 'append-only'); END;"
)

# A file that lacks any of these tables gains them with the next write.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS reviews (
  number INTEGER PRIMARY KEY, audit TEXT NOT NULL COLLATE NOCASE, id TEXT NOT NULL, status TEXT NOT NULL,
  note TEXT NOT NULL, author TEXT NOT NULL, created_at TEXT NOT NULL, case_digest TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS reviews_by_case ON reviews (audit, id);
{_NO_UPDATE}
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON reviews BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TABLE IF NOT EXISTS evidence (number INTEGER PRIMARY KEY REFERENCES reviews, seen TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS traces (number INTEGER PRIMARY KEY REFERENCES reviews, trace TEXT NOT NULL);
PRAGMA user_version = {REVIEWS_FORMAT};
"""


@dataclass
class Review:
    number: int
    # The id that it was stored under, and the one that `attach` finds the person to have in this run.
    reviewed_id: str
    id: str
    status: str
    note: str
    author: str
    created_at: str
    case_digest: str
    evidence: Evidence | None
    # In place of the evidence and the id, once the audit has been removed.
    trace: Trace | None
    # `attach` says whether no later review of the person exists, and whether `id` opens the person who was reviewed.
    latest: bool = True
    attached: bool = True
    # A short phrase on what has changed in the case since; empty if nothing has.
    label: str = ""

    @property
    def changed(self) -> bool:
        return bool(self.label)

    def public(self) -> dict[str, Any]:
        """Without the evidence, which holds other people's values."""
        shown = {key: value for key, value in vars(self).items() if key not in ("number", "evidence", "trace")}
        return shown | {"changed": self.changed}


class _Stored(NamedTuple):
    number: int
    row: tuple[str, ...]
    seen: str | None
    trace: str | None

    @property
    def identity(self) -> tuple[str, ...]:
        """What makes two copies the same review. The id is left out, since a removal may have erased it in one."""
        return self.row[0], *self.row[2:]


class Overtaken(AuditError):
    """A colleague has reviewed the person since the page was opened."""


class Reviews:
    def __init__(self, beside: Path) -> None:
        self.path, self._database = beside.with_suffix(".reviews.sqlite"), beside

    def restrict(self) -> None:
        """Take away any access to the file that the database does not give too."""
        restrict(self.path, PRIVATE_FILE | (self._database.stat().st_mode if self._database.exists() else 0))

    def add(
        self,
        audit: str,
        individual: str,
        status: str,
        note: str,
        author: str,
        case_digest: str,
        evidence: Evidence | None = None,
        known_up_to: int | None = None,
    ) -> None:
        """`known_up_to` is the highest `number` among the reviews when the author opened the page.

        With it, a form that is sent twice is stored once, and a colleague's later review raises `Overtaken`.
        """
        if status not in STATUSES:
            raise AuditError("review_needs_status", statuses=STATUSES)
        if len(note) > MAX_NOTE_LENGTH:
            raise AuditError("review_too_long", length=len(note), limit=MAX_NOTE_LENGTH)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        with self._writing(self.path) as connection:
            since = "SELECT author, status, note FROM reviews WHERE audit = ? AND id = ? AND number > ? ORDER BY number"
            unseen = connection.execute(since, (audit, individual, known_up_to)).fetchall()
            if unseen[-1:] == [(author, status, note)]:
                return
            if colleagues := dict.fromkeys(other for other, _, _ in unseen if other != author):
                raise Overtaken("review_overtaken", colleagues=list(colleagues))
            row = (audit, individual, status, note, author, now, case_digest)
            _insert(connection, row, evidence.to_json() if evidence else None, None)

    def of(self, audit: str) -> list[Review]:
        """Newest first, under the ids that they were stored with. `attach` finds whose they are."""
        with self._reading() as connection:
            rows = _stored(connection, "audit = ?", (audit,))
        reviews = []
        for number, (_, own, status, note, author, created_at, digest), seen, trace in reversed(rows):
            evidence = Evidence.from_json(seen) if seen else None
            if evidence and trace:
                # Their person has been found again since the removal.
                own, trace = evidence.person.id, None
            left = msgspec.json.decode(trace, type=Trace) if trace else None
            reviews.append(Review(number, own, own, status, note, author, created_at, digest, evidence, left))
        return reviews

    def count(self) -> int:
        """Of all audits. It grows with every review, since none is ever deleted."""
        with self._reading() as connection:
            return int(connection.execute("SELECT count(*) FROM reviews").fetchone()[0])

    def add_evidence(self, number: int, evidence: Evidence) -> None:
        """Complete a review that was stored without its evidence."""
        with self._writing(self.path) as connection:
            connection.execute(_ADD_EVIDENCE, (number, evidence.to_json()))

    def audits(self) -> set[str]:
        """The names that have reviews, in lower case."""
        with self._reading() as connection:
            return {stored.row[0].lower() for stored in _stored(connection)}

    def forget(self, audit: str, latest: Mapping[int, Evidence]) -> None:
        """Erase the rows and the ids that an audit's reviews hold. `audit` is in lower case.

        `latest` has the evidence to make a trace from, by a review's number, where it is newer than the stored one.
        """
        with self._writing(self.path) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("DROP TRIGGER no_update")
            for number, (name, stored_id, *_), seen, trace in _stored(connection):
                evidence = latest.get(number) or (Evidence.from_json(seen) if seen else None)
                if name.lower() == audit and (evidence or not trace):
                    hint = hint_of(evidence.person.id if evidence else stored_id)
                    left = msgspec.json.encode(Trace.of(evidence)).decode()
                    connection.execute("UPDATE reviews SET id = ? WHERE number = ?", (hint, number))
                    connection.execute("DELETE FROM evidence WHERE number = ?", [number])
                    connection.execute("REPLACE INTO traces VALUES (?, ?)", (number, left))
            connection.execute(_NO_UPDATE)
        with self._connected(self.path) as connection:
            # SQLite can leave a copy of a row behind when it splits a page. Only rebuilding the file removes that.
            connection.execute("VACUUM")

    def merge_into(self, other: "Reviews") -> None:
        """Give `other` the reviews that it lacks, all or none. It keeps its own."""
        with self._reading() as connection:
            ours = _stored(connection)
        is_new = not other.path.exists()
        with replacing(other.path) if is_new else nullcontext(other.path) as path, other._writing(path) as target:
            theirs = _stored(target)
            unmatched = Counter(stored.identity for stored in theirs)
            numbers = {stored.identity: stored.number for stored in theirs if not stored.trace}
            for own in ours:
                unmatched[own.identity] -= 1
                if unmatched[own.identity] < 0:
                    _insert(target, own.row, own.seen, own.trace)
                elif own.seen and own.identity in numbers:
                    target.execute(_ADD_EVIDENCE, (numbers[own.identity], own.seen))

    @contextmanager
    def _writing(self, path: Path) -> Iterator[sqlite3.Connection]:
        # If it cannot be made, SQLite says why.
        with suppress(OSError):
            create_private(path)
        self.restrict()
        with self._connected(path) as connection:
            connection.executescript(_SCHEMA)
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """It never writes. SQLite finds a table that the file lacks in `blank`, which has no rows."""
        with self._connected(self.path if self.path.exists() else ":memory:") as connection:
            connection.execute("ATTACH ':memory:' AS blank")
            for table, columns in (("reviews", _ROW), ("evidence", "seen"), ("traces", "trace")):
                connection.execute(f"CREATE TABLE blank.{table} (number, {columns})")
            yield connection

    @contextmanager
    def _connected(self, path: Path | str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=10)) as connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > REVIEWS_FORMAT:
                    raise AuditError("reviews_too_new", file=self.path.name, version=version)
                yield connection
        except sqlite3.Error as error:
            raise AuditError("reviews_unusable", file=self.path.name, reason=error) from None


def _insert(connection: sqlite3.Connection, row: tuple[str, ...], seen: str | None, trace: str | None) -> None:
    number = connection.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    if seen:
        connection.execute(_ADD_EVIDENCE, (number, seen))
    if trace:
        connection.execute("INSERT INTO traces VALUES (?, ?)", (number, trace))


def _stored(connection: sqlite3.Connection, condition: str = "TRUE", parameters: tuple[Any, ...] = ()) -> list[_Stored]:
    """Oldest first, by time, because a merge adds old reviews under new numbers."""
    joined = "reviews LEFT JOIN evidence USING (number) LEFT JOIN traces USING (number)"
    query = f"SELECT created_at, number, seen, trace, {_ROW} FROM {joined} WHERE {condition}"
    # SQLite would sort in a temporary file, and so could not read on a full disk.
    return [_Stored(row[1], row[4:], row[2], row[3]) for row in sorted(connection.execute(query, parameters))]
