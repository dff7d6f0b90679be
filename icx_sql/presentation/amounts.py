"""What every finding says of an outcome that is an amount, such as pay or an interest rate."""

from ..spec import Outcome
from . import outcomes

# What an audit of an amount lacks, and why.
ABSENT = {
    "parity": "There are no parity measures or ratios, because an amount has no rates of yes and no to compare.",
    "situation": "There are no situation tests, because they count negative outcomes, and an amount has none.",
    "opposite": "There are no reasons and no nearest opposite outcome, because an amount has no opposite.",
}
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
