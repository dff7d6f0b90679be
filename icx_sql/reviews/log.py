"""Reviews of cases: an append-only SQLite file beside the audits, which no run touches.

When an audit is removed, its reviews stay. What they hold of its rows gives way to a trace.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..engines import Reader
from ..errors import AuditError
from ..files import PRIVATE_FILE, create_private, replacing, restrict
from ..storage.case import Case, load_case
from ..storage.record import Record
from .evidence import Evidence, changes, count_copies, gather, run_of
from .identity import Roster, locate
from .traces import Trace, hint_of, recognise

STATUSES = ("justified", "unjustified", "open")
MAX_NOTE_LENGTH = 10_000
REVIEWS_FORMAT = 2
_ROW = "audit, id, status, note, author, created_at, case_digest"
_TABLES = {"reviews", "evidence", "traces"}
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
    id: str
    status: str
    note: str
    author: str
    created_at: str
    case_digest: str
    # Whether no later review of the person exists, and whether the case differs from the one reviewed.
    latest: bool
    changed: bool = False
    # A short phrase on what has changed; empty if nothing has.
    label: str = ""
    # The id that the review was stored under. `attach` sets `id` to the one that the person has in this run.
    reviewed_id: str = ""
    # Whether `id` opens the person who was reviewed.
    attached: bool = True
    number: int = 0
    evidence: Evidence | None = None
    # In place of the evidence and the id, once the audit has been removed.
    trace: Trace | None = None

    def __post_init__(self) -> None:
        self.reviewed_id = self.reviewed_id or self.id

    def public(self) -> dict[str, Any]:
        """Without the evidence, which holds other people's values."""
        return {key: value for key, value in vars(self).items() if key not in ("number", "evidence", "trace")}


class _Stored(NamedTuple):
    number: int
    row: tuple[str, ...]
    seen: str | None
    trace: str | None

    @property
    def identity(self) -> tuple[str, ...]:
        """Without the id, which a removal may have taken from one copy of the review."""
        return self.row[0], *self.row[2:]


class Overtaken(AuditError):
    """A colleague has reviewed the person since the page was opened."""


class Reviews:
    def __init__(self, beside: Path) -> None:
        self.path, self._database = beside.with_suffix(".reviews.sqlite"), beside

    def restrict(self) -> None:
        """The reviews may be shared with those who have the database, and no further."""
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
            raise AuditError(f"Choose one of: {', '.join(STATUSES)}.")
        if len(note) > MAX_NOTE_LENGTH:
            raise AuditError(f"The note has {len(note):,} characters; the limit is {MAX_NOTE_LENGTH:,}. Shorten it.")
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        with self._writing(self.path) as connection:
            since = "SELECT author, status, note FROM reviews WHERE audit = ? AND id = ? AND number > ? ORDER BY number"
            unseen = connection.execute(since, (audit, individual, known_up_to)).fetchall()
            if unseen[-1:] == [(author, status, note)]:
                return
            if colleagues := dict.fromkeys(other for other, _, _ in unseen if other != author):
                raise Overtaken(
                    f"{' and '.join(colleagues)} reviewed this case after you opened it, so yours is not saved yet. "
                    "Read what they wrote. If you save again, your review takes its place, and both are kept."
                )
            row = (audit, individual, status, note, author, now, case_digest)
            _insert(connection, row, evidence.to_json() if evidence else None, None)

    def of(self, audit: str, individual: str | None = None) -> list[Review]:
        """Newest first, under the ids that they were stored with. `attach` finds whose they are."""
        with self._reading() as connection:
            rows = _stored(connection, "audit = ?1 AND id = coalesce(?2, id)", (audit, individual))
        reviews, ids = [], set()
        for number, (_, stored_id, status, note, author, created_at, digest), seen, trace in reversed(rows):
            evidence = Evidence.from_json(seen) if seen else None
            if evidence and trace:
                # Their person has been found again since the removal.
                stored_id, trace = evidence.person.id, None
            review = Review(stored_id, status, note, author, created_at, digest, latest=stored_id not in ids)
            review.number, review.evidence = number, evidence
            review.trace = msgspec.json.decode(trace, type=Trace) if trace else None
            reviews.append(review)
            ids.add(stored_id)
        return reviews

    def count(self) -> int:
        """Of all audits. It grows with every review, since none is ever deleted."""
        with self._reading() as connection:
            return int(connection.execute("SELECT count(*) FROM reviews").fetchone()[0])

    def add_missing_evidence(self, reader: Reader, record: Record) -> None:
        """A review may have only a digest. While a case still has that digest, it is what the reviewer saw."""
        bare = [review for review in self.of(record.name) if review.evidence is None]
        for review in attach(reader, record, bare):
            if review.attached and (case := load_case(reader, record, review.id)).digest == review.case_digest:
                seen = count_copies(reader, record, gather(reader, record, case)).to_json()
                with self._writing(self.path) as connection:
                    connection.execute("INSERT OR IGNORE INTO evidence VALUES (?, ?)", (review.number, seen))

    def audits(self) -> set[str]:
        """The names that have reviews, in lower case."""
        with self._reading() as connection:
            return {stored.row[0].lower() for stored in _stored(connection)}

    def as_they_stand(self, reader: Reader, record: Record) -> dict[int, Evidence]:
        """For `forget`, by number: each reviewed person's rows in this run, which may be later than the review's."""
        attached = [review for review in attach(reader, record, self.of(record.name)) if review.attached]
        return {review.number: gather(reader, record, load_case(reader, record, review.id)) for review in attached}

    def forget(self, audit: str, latest: Mapping[int, Evidence]) -> None:
        """Erase the rows and the ids that an audit's reviews hold. `audit` is in lower case."""
        with self._writing(self.path) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("DROP TRIGGER no_update")
            for number, (name, stored_id, *_), seen, trace in _stored(connection):
                evidence = latest.get(number) or (Evidence.from_json(seen) if seen else None)
                if name.lower() == audit and (evidence or not trace):
                    hint, left = hint_of(evidence.person.id if evidence else stored_id), Trace.of(evidence)
                    connection.execute("UPDATE reviews SET id = ? WHERE number = ?", (hint, number))
                    connection.execute("DELETE FROM evidence WHERE number = ?", [number])
                    connection.execute(
                        "REPLACE INTO traces VALUES (?, ?)", (number, msgspec.json.encode(left).decode())
                    )
            connection.execute(_NO_UPDATE)
        with self._connected(self.path) as connection:
            # A page that was split earlier may still hold a second copy.
            connection.execute("VACUUM")

    def merge_into(self, other: "Reviews") -> None:
        """Give `other` the reviews that it lacks, all or none. It keeps its own."""
        with self._reading() as connection:
            ours = _stored(connection)

        def merge(path: Path) -> None:
            with other._writing(path) as target:
                theirs = _stored(target)
                unmatched = Counter(stored.identity for stored in theirs)
                numbers = {stored.identity: stored.number for stored in theirs if not stored.trace}
                for own in ours:
                    unmatched[own.identity] -= 1
                    if unmatched[own.identity] < 0:
                        _insert(target, own.row, own.seen, own.trace)
                    elif own.seen and own.identity in numbers:
                        target.execute(
                            "INSERT OR IGNORE INTO evidence VALUES (?, ?)", (numbers[own.identity], own.seen)
                        )

        if other.path.exists():
            merge(other.path)
        else:
            with replacing(other.path) as draft:
                merge(draft)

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
        """It never writes, so a file that lacks a table is read through a copy in memory that has it."""
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            if self.path.exists():
                with self._connected(self.path) as connection:
                    if {name for (name,) in connection.execute("SELECT name FROM sqlite_master")} >= _TABLES:
                        yield connection
                        return
                    connection.backup(copy)
            copy.executescript(_SCHEMA)
            yield copy

    @contextmanager
    def _connected(self, path: Path) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=10)) as connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > REVIEWS_FORMAT:
                    raise AuditError(f"{self.path.name} has format {version}, from a later release. Upgrade icx-sql.")
                yield connection
        except sqlite3.Error as error:
            raise AuditError(f"Cannot use {self.path.name}: {error}. Check the disk and its permissions.") from None


def _insert(connection: sqlite3.Connection, row: tuple[str, ...], seen: str | None, trace: str | None) -> None:
    number = connection.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    if seen:
        connection.execute("INSERT INTO evidence VALUES (?, ?)", (number, seen))
    if trace:
        connection.execute("INSERT INTO traces VALUES (?, ?)", (number, trace))


def _stored(connection: sqlite3.Connection, condition: str = "TRUE", parameters: tuple[Any, ...] = ()) -> list[_Stored]:
    """Oldest first. After a merge, only the times give that order."""
    joined = "reviews LEFT JOIN evidence USING (number) LEFT JOIN traces USING (number)"
    query = f"SELECT created_at, number, seen, trace, {_ROW} FROM {joined} WHERE {condition}"
    # SQLite would sort in a temporary file, and so could not read on a full disk.
    return [_Stored(row[1], row[4:], row[2], row[3]) for row in sorted(connection.execute(query, parameters))]


def attach(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    """Put each review on its person's id in this run, or on no one's. `reviews` are newest first."""
    located = iter(locate(reader, record, [review.evidence for review in reviews if review.evidence]))
    traced = iter(recognise(reader, record, [(r.reviewed_id, r.trace, r.case_digest) for r in reviews if r.trace]))
    roster = Roster(reader, record, [review.reviewed_id for review in reviews])
    people: set[Any] = set()
    for review in reviews:
        holder = roster.holder(review.reviewed_id)
        if review.evidence:
            own = next(located)
        elif review.trace:
            own = next(traced)
            review.reviewed_id = review.reviewed_id if own is None else own
        elif holder is not None and record.spec.id is None:
            # Only the digest can vouch for a row number.
            own = holder if load_case(reader, record, holder).digest == review.case_digest else None
        else:
            own = holder
        review.attached = own is not None
        if own is not None:
            review.id = own
        elif review.trace:
            review.changed, review.label = (
                True,
                "case changed since: the audit was removed, and this person is not back",
            )
        elif holder is None:
            review.changed, review.label = True, "case changed since: no one in the audit has this id"
        else:
            review.id = f"formerly {review.reviewed_id}"
            review.changed, review.label = True, "case changed since: this id may be someone else's"
        told_apart_by = review.evidence.person.cells if review.evidence else review.trace
        person = own if review.attached else (review.reviewed_id, told_apart_by)
        review.latest = person not in people
        people.add(person)
    return reviews


def describe_changes(reader: Reader, record: Record, attached: list[Review]) -> list[Review]:
    """Apart from `attach` because it loads each case, which a page needs only for the reviews that it shows."""

    @cache
    def case_of(individual: str) -> Case:
        return load_case(reader, record, individual)

    run = run_of(record)
    for review in attached:
        if review.attached and review.evidence:
            is_of_this_run = review.evidence.run == run
            changed = [] if is_of_this_run else changes(reader, review.evidence, record, case_of(review.id))
            review.changed = bool(changed)
            review.label = f"case changed since: {', '.join(changed)}" if changed else ""
        elif review.attached:
            review.changed = review.case_digest != case_of(review.id).digest
            review.label = "case changed since, if only in its distances" if review.changed else ""
    return attached


def mark_changed(reader: Reader, record: Record, reviews: list[Review]) -> list[Review]:
    """Find whose each review is in this run, and say what has changed since."""
    return describe_changes(reader, record, attach(reader, record, reviews))
