"""One audit that the site serves."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from icx_sql.reviews.attachment import attach, describe_changes
from icx_sql.reviews.log import Review, Reviews
from icx_sql.storage.snapshot_reader import SnapshotReader, SnapshotRecord


@dataclass
class Served:
    """A new one is made whenever the snapshot changes, so it can cache what is slow to work out about the reviews."""

    database: str
    path: Path
    record: SnapshotRecord
    reviews: Reviews
    # The number of reviews in the file when it was last read, and this audit's reviews at that time.
    _attached: tuple[int, list[Review]] = field(default_factory=lambda: (0, []))
    # What has changed since each review, by its number and time.
    _changes: dict[tuple[int, str], str] = field(default_factory=dict)

    def attached_reviews(self, reader: SnapshotReader) -> list[Review]:
        """Newest first, each under the id that its person has in this run."""
        count = self.reviews.count()
        if count != self._attached[0]:
            self._attached = count, attach(reader, self.record, self.reviews.of(self.record.name))
        return [replace(review) for review in self._attached[1]]

    def with_changes(self, reader: SnapshotReader, attached: Iterable[Review]) -> list[Review]:
        reviews = {(review.number, review.created_at): review for review in attached}
        new = {key: review for key, review in reviews.items() if key not in self._changes}
        describe_changes(reader, self.record, list(new.values()))
        self._changes.update({key: review.label for key, review in new.items()})
        for key, review in reviews.items():
            review.changed, review.label = bool(self._changes[key]), self._changes[key]
        return list(reviews.values())
