"""Read text such as `20%-<30%`, `>74` or `10+ years` as a band of numbers."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

_NUMBER = r"[$€£]?\s*(\d{1,3}(?:,\d{3})+|\d{1,15}(?:\.\d+)?)\s*(k?)\s*(?:%|years?|yrs?|months?|days?|units?)?"
_BETWEEN = rf"{_NUMBER}\s*(?:-|–|to)\s*<?=?\s*{_NUMBER}"
_BELOW = (rf"(?:<=?|≤|under|below|less than|up to)\s*{_NUMBER}", rf"{_NUMBER}\s*(?:or|and) (?:less|under|below|fewer)")
_ABOVE = (
    rf"(?:>=?|≥|over|above|more than)\s*{_NUMBER}",
    rf"{_NUMBER}\s*(?:\+\s*[a-z]*|(?:or|and) (?:more|over|above|older))",
)
_EXACTLY = rf"(?=.*[a-z]{{3}}){_NUMBER}"


class Band(NamedTuple):
    """An open end is None."""

    low: float | None
    high: float | None


def band_of(text: str) -> Band | None:
    def numbers(*patterns: str) -> list[float]:
        match = next(filter(None, (re.fullmatch(pattern, text.lower()) for pattern in patterns)), None)
        parts = match.groups() if match else ()
        # In 20-30k, the k is meant for both.
        scale = 1000 if "k" in parts else 1
        written = zip(parts[::2], parts[1::2], strict=True)
        return [float(digits.replace(",", "")) * (scale if k or len(digits) <= 3 else 1) for digits, k in written]

    if ends := numbers(_BETWEEN):
        return Band(ends[0], ends[1]) if ends[0] < ends[1] else None
    if ends := numbers(*_BELOW):
        return Band(None, ends[0])
    if ends := numbers(*_ABOVE):
        return Band(ends[0], None)
    return Band(ends[0], ends[0]) if (ends := numbers(_EXACTLY)) else None


def middles(bands: dict[str, Band]) -> dict[str, float]:
    """Each band's middle, in rising order. An open band is taken to be as wide as the others usually are."""
    widths = [high - low for low, high in bands.values() if low is not None and high is not None and low < high]
    half = median(widths or [2]) / 2

    def middle(band: Band) -> float:
        low, high = band
        if low is None:
            assert high is not None
            return max(high - half, high / 2)
        return low + half if high is None else (low + high) / 2

    found = {text: round(middle(band), 10) for text, band in bands.items()}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def follow_each_other(bands: list[Band]) -> bool:
    """Whether each starts no lower than the one before it ends."""
    return all(a.high is not None and b.low is not None and a.high <= b.low for a, b in pairwise(bands))
