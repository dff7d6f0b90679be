"""The scales of the charts, which are drawn in HTML and CSS so that a report needs nothing else."""

import math
from collections.abc import Iterable

from ..engines import Row

_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def axis_end(rows: Iterable[Row | None], *keys: str) -> float:
    """A round number, such that an axis from minus it to plus it holds these figures of every row."""
    largest = max((abs(row[key] or 0) for row in rows if row for key in keys), default=0)
    if largest < 1e-9:
        return 1
    power: float = 10 ** math.floor(math.log10(largest))
    return next((step * power for step in _ROUND_NUMBERS if step * power >= largest), largest)


def place(value: float, low: float, high: float) -> float:
    """How far along an axis a value lies, in percent."""
    return round(100 * (value - low) / (high - low), 1) if high > low else 50
