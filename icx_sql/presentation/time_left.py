"""How long a run has to go, judged by its pace and said no more exactly than that can tell."""

import math
import time
from bisect import bisect_right
from collections.abc import Callable

from ..grammar import plural

# There is no estimate until the run has been watched this long, and has moved this far and this often.
LEAST_SECONDS, LEAST_SHARE, LEAST_MOVES = 5, 0.1, 3
# The only amounts that are said, in seconds. The first is "a few".
_ROUND = [
    *(5, 15, 30),
    *(60 * minutes for minutes in (1, 2, 3, 5, 10, 15, 20, 30, 45)),
    *(3600 * hours for hours in (1, 2, 3, 5, 10, 15)),
    *(86400 * days for days in (1, 2, 3, 5, 10)),
]
# The amount that was said last counts as nearer by this factor, so that the words do not flicker between two.
_LOYALTY = 1.15


class TimeLeft:
    """Follows one run."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        # When the run reached each share that it has reported.
        self._times: list[float] = []
        self._shares: list[float] = []
        self._said: int | None = None

    def at(self, share: float) -> str:
        """Takes the share that is done now. Gives words such as "about 2 minutes left", or none if it cannot tell."""
        now = self._clock()
        if not self._shares or share > self._shares[-1]:
            self._times.append(now)
            self._shares.append(share)
        seconds = self._seconds_left(now)
        if not seconds:
            return ""

        def distance(amount: int) -> float:
            return abs(math.log(amount / seconds)) - (math.log(_LOYALTY) if amount == self._said else 0)

        self._said = min(_ROUND, key=distance)
        return f"{_in_words(self._said)} left"

    def _seconds_left(self, now: float) -> float | None:
        times, shares = self._times, self._shares
        moves, watched = len(shares) - 1, now - times[0]
        if moves < LEAST_MOVES or watched < LEAST_SECONDS or shares[-1] - shares[0] < LEAST_SHARE:
            return None
        # The pace of the later half, because a quick start says little about a slow search.
        since = min(bisect_right(times, now - watched / 2) - 1, moves - LEAST_MOVES)
        return max(1 - shares[-1], 0) * (now - times[since]) / (shares[-1] - shares[since])


def _in_words(seconds: int) -> str:
    if seconds == _ROUND[0]:
        return "a few seconds"
    if seconds == _ROUND[-1]:
        return "over a week"
    units = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
    unit = next(unit for unit, length in units.items() if seconds >= length)
    return f"about {plural(seconds // units[unit], unit)}"
