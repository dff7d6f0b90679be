"""One audit that the site serves."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from icx_sql.reviews.attachment import attach, change_since
from icx_sql.reviews.log import Review, Reviews
from icx_sql.storage.snapshot_reader import SnapshotReader, SnapshotRecord


@dataclass
class Served:
    """A new one is made whenever the snapshot changes, so it can cache what is slow to work out."""

    database: str
    path: Path
    record: SnapshotRecord
    reviews: Reviews
    # The fields of the form that checks one person.
    check_fields: list[dict[str, Any]] = field(default_factory=list)
    # The number of reviews in the file when it was last read, and this audit's reviews at that time.
    _attached: tuple[int, list[Review]] = field(default_factory=lambda: (0, []))
    # What has changed since each review, by its number and time.
    _changes: dict[tuple[int, str], str] = field(default_factory=dict)

    def attached_reviews(self, reader: SnapshotReader) -> list[Review]:
        """Newest first, each under the id that its person has in this run."""
        count = self.reviews.count()
        if count != self._attached[0]:
            self._attached = count, attach(reader, self.record, self.reviews.of(self.record.name))
        return self._attached[1]

    def with_change(self, reader: SnapshotReader, review: Review) -> Review:
        if (key := (review.number, review.created_at)) not in self._changes:
            self._changes[key] = change_since(reader, self.record, review)
        return replace(review, label=self._changes[key])
