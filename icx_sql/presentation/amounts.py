"""What every finding says of an outcome that is an amount, such as pay or an interest rate."""

from ..spec import Outcome
from . import outcomes

ALL_ABSENT = (
    "An amount has no yes or no, and no hidden threshold makes one, so there are no parity measures, ratios, situation "
    "tests, nearest opposites, chance consistency or FixOut."
)


def mean_name(outcome: Outcome) -> str:
    return "geometric mean" if outcome.in_logarithms else "mean"


def tolerance_text(outcome: Outcome) -> str:
    """A percentage is a ratio, so a smaller fall than rise reaches it."""
    tolerance = outcome.parsed_tolerance
    if not tolerance.is_percentage:
        return str(tolerance)
    return f"{tolerance} (that much more, or {outcomes.hundredths(tolerated_fall(outcome))}% less)"


def tolerated_fall(outcome: Outcome) -> float:
    percentage = float(outcome.parsed_tolerance.value)
    return percentage / (100 + percentage)
