"""Which case each reviewer has open, so that two do not work on one. It is kept only in memory."""

import threading
import time
from typing import NamedTuple

from icx_sql.reviews.evidence import run_of
from icx_sql.storage.record import Record

# A case is free again this long after its reviewer last opened it or typed in it.
HELD_SECONDS = 30 * 60


class _Held(NamedTuple):
    # After a rerun, the id may be someone else's.
    run: str
    individual: str
    last_seen: float


class OpenCases:
    def __init__(self) -> None:
        # Hold it from choosing a free case until that is taken.
        self.lock = threading.RLock()
        # By audit and reviewer, in the order in which they came to their cases.
        self._held: dict[tuple[str, str], _Held] = {}

    def take(self, record: Record, author: str, individual: str) -> None:
        """A reviewer has one case of an audit at a time."""
        with self.lock:
            if self._by_reviewer(record).get(author) != individual:
                self.leave(record, author)
            self._held[record.name, author] = _Held(run_of(record), individual, time.monotonic())

    def leave(self, record: Record, author: str) -> None:
        with self.lock:
            self._held.pop((record.name, author), None)

    def of_colleagues(self, record: Record, author: str) -> dict[str, str]:
        """By id, the colleague who came to each open case first. A case that `author` came to first is left out."""
        first = {individual: reviewer for reviewer, individual in reversed(self._by_reviewer(record).items())}
        return {individual: reviewer for individual, reviewer in first.items() if reviewer != author}

    def _by_reviewer(self, record: Record) -> dict[str, str]:
        run, oldest = run_of(record), time.monotonic() - HELD_SECONDS
        with self.lock:
            return {
                reviewer: held.individual
                for (audit, reviewer), held in self._held.items()
                if (audit, held.run) == (record.name, run) and held.last_seen > oldest
            }
