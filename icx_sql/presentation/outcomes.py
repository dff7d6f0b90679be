"""An outcome and its gaps, in the source's words and units."""

import math
from decimal import Decimal

from ..spec import Label, Outcome
from ..spec.values import as_list, number_text


def quoted(values: Label | list[Label]) -> str:
    return " or ".join(f"“{str(value).lower() if isinstance(value, bool) else value}”" for value in as_list(values))


def positive(outcome: Outcome) -> str:
    """Such as `decision “approved”` or `score of 600 or more`. It reads after "with" and "had"."""
    if outcome.at_least is not None:
        return f"{outcome.column} of {number_text(outcome.at_least)} or more"
    if outcome.below is not None:
        return f"{outcome.column} below {number_text(outcome.below)}"
    return f"{outcome.column} {quoted(outcome.positives)}"


def negative(outcome: Outcome) -> str:
    if outcome.at_least is not None:
        return f"{outcome.column} below {number_text(outcome.at_least)}"
    if outcome.below is not None:
        return f"{outcome.column} of {number_text(outcome.below)} or more"
    if outcome.negatives:
        return f"{outcome.column} {quoted(outcome.negatives)}"
    return f"{outcome.column} other than {quoted(outcome.positives)}"


def measure(outcome: Outcome) -> str:
    """What a gap is a gap in."""
    return outcome.column if outcome.is_amount else f"the share with {positive(outcome)}"


def amount(value: float | None) -> str:
    """In the column's units: whole numbers from 1,000, and otherwise enough digits for cents or a small rate."""
    if value is None:
        return "n/a"
    if abs(value) < 1e-12:
        return "0"
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    decimals = max(2, 2 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}".removesuffix("." + "0" * decimals)


def hundredths(fraction: float) -> str:
    """Without its sign. A figure that lies just off zero must not read as zero."""
    size = abs(100 * fraction)
    return format(Decimal(f"{size:.1g}"), "f") if 1e-6 < size < 0.05 else f"{size:,.1f}"


def size(gap: float, outcome: Outcome, unit: bool = True) -> str:
    """A gap without its sign, such as `7.6 points`, `20.1%` or `1,250`. The ends of an interval omit the `unit`."""
    if not outcome.is_amount:
        return f"{hundredths(gap)} points" if unit else hundredths(gap)
    return f"{hundredths(gap)}%" if outcome.has_relative_gaps else amount(abs(gap))


def movement(change: float, outcome: Outcome) -> str:
    """How far a gap moved. From one percentage to another, that is in points."""
    return f"{hundredths(change)} points" if outcome.has_relative_gaps else size(change, outcome)


def signed(gap: float | None, outcome: Outcome, unit: bool = True) -> str:
    return "n/a" if gap is None else _with_sign(gap, size(gap, outcome, unit))


def difference(value: float | None, outcome: Outcome) -> str:
    """One person's amount against their neighbours'. It may be in the column's units where gaps are not."""
    if value is None or outcome.in_logarithms:
        return signed(value, outcome)
    return _with_sign(value, amount(abs(value)))


def signed_hundredths(fraction: float | None) -> str:
    return "n/a" if fraction is None else _with_sign(fraction, hundredths(fraction))


def signed_percentage(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{signed_hundredths(fraction)}%"


def _with_sign(number: float, text: str) -> str:
    is_zero = not any(digit in text for digit in "123456789")
    return text if is_zero else ("-" if number < 0 else "+") + text


def interval(low: float, high: float, outcome: Outcome) -> str:
    return f"95% interval {signed(low, outcome, unit=False)} to {signed(high, outcome, unit=False)}"
