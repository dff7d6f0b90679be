"""Which gap an audit's answer is about."""

from ...engines import Row
from .verdicts import SIGNIFICANT, UNTESTED, Verdicts, advantage, standing

# A difference between groups is large from 5 points or 5%, or where one rate is under four fifths of the other.
LARGE, FOUR_FIFTHS = 0.05, 0.8


def lead(verdicts: Verdicts) -> Row:
    """A gap that leaves a group worse off; or else a large raw gap; or else the gap that is nearest to a finding."""
    worse = [row for row in verdicts.gaps if standing(row) == "worse" and not holding(row, verdicts)]
    worse += [row for whole in verdicts.gaps for row in holding(whole, verdicts)]
    if worse:
        return max(worse, key=surest_size)
    if unequal := [row for row in verdicts.gaps if is_only_raw(row, verdicts)]:
        return max(unequal, key=lambda row: (advantage(row["raw_gap"], verdicts.outcome) < 0, -row["raw_p_value"]))

    def place(row: Row) -> tuple[bool, bool, bool, float]:
        is_adverse = advantage(row["gap"] or 0, verdicts.outcome) < 0
        chance = -row["individuals"] if row["p_value"] is None else row["p_value"]
        return row["verdict"] in UNTESTED, row["verdict"] != "better", not is_adverse, chance

    return min(verdicts.gaps, key=place)


def surest_size(row: Row) -> float:
    """The end of a significant gap's interval that is nearer 0, so that a small group cannot lead by luck."""
    return float(min(abs(row["gap_low"]), abs(row["gap_high"])))


def holding(whole: Row, verdicts: Verdicts) -> list[Row]:
    """The breakdowns that hold a gap: any that is worse where the whole is not, or those that carry most of it."""
    worse = [row for row in verdicts.breakdowns_of(whole) if standing(row) == "worse"]
    if standing(whole) != "worse":
        return worse
    larger = [row for row in worse if row["gap"] * whole["gap"] > 0 and surest_size(row) > abs(whole["gap"])]

    def carried(column: str) -> float:
        return float(sum(abs(row["gap"]) * row["compared"] for row in larger if row["by_column"] == column))

    return [row for row in larger if carried(row["by_column"]) >= abs(whole["gap"]) * whole["compared"] / 2]


def is_large(difference: float, row: Row, verdicts: Verdicts) -> bool:
    outcome, size = verdicts.outcome, abs(difference)
    if not outcome.is_amount:
        return size >= LARGE or size > (1 - FOUR_FIFTHS) * max(row["own_mean"], row["reference_mean"])
    if outcome.has_relative_gaps:
        return size >= LARGE
    return size >= min(LARGE * abs(row["reference_mean"]), float(outcome.parsed_tolerance.value))


def has_raw_gap(row: Row, verdicts: Verdicts) -> bool:
    """Whether it is large, and more than chance would give among so many groups."""
    if row["verdict"] == "too few" or row["raw_p_value"] is None:
        return False
    return row["raw_p_value"] * len(verdicts.gaps) < 0.05 and is_large(row["raw_gap"], row, verdicts)


def is_only_raw(row: Row, verdicts: Verdicts) -> bool:
    """Whether it has a raw gap, and none that way was found among similar people."""
    return has_raw_gap(row, verdicts) and not (row["verdict"] in SIGNIFICANT and row["gap"] * row["raw_gap"] > 0)


def share_left(row: Row) -> float:
    """The largest share of a tested raw gap that may remain among similar people."""
    return float(max(row[end] / row["raw_gap"] for end in ("gap_low", "gap_high")))
