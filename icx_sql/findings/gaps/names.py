"""The two sides of a gap, as they read after "people with"."""

from ...engines import Row
from ...presentation import outcomes
from .verdicts import Verdicts
from .words import is_band, label_of

MOST_NAMED = 3


def label(attribute: str, value: str) -> str:
    return f"{attribute} {value if is_band(value) else outcomes.quoted(value)}"


def own_side(row: Row) -> str:
    return label(row["attribute"], label_of(row)) + _place(row)


def reference_side(row: Row, verdicts: Verdicts) -> str:
    values = verdicts.reference_labels(row)
    if len(values) == 1:
        return label(row["attribute"], values[0])
    named = outcomes.quoted([*values]) if 0 < len(values) <= MOST_NAMED else "in the reference group"
    return f"{row['attribute']} {named}"


def side_of_verdict(row: Row, verdicts: Verdicts) -> str:
    """The group that a verdict is about. That is the reference group where it fares worse."""
    return label(row["attribute"], verdicts.shown(row["attribute"], row["worse_off"] or row["value"])) + _place(row)


def _place(row: Row) -> str:
    return f" and {label(row['by_column'], row['by_value'])}" if "by_column" in row else ""


def references(rows: list[Row], verdicts: Verdicts) -> str:
    """What these gaps are measured against."""
    sides = list(dict.fromkeys(reference_side(row, verdicts) for row in rows))
    return " or ".join(sides) if len(sides) <= 2 else "each column's reference group"
