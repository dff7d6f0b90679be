"""What the attributes account for of a raw gap."""

from collections import defaultdict

from ...engines import Row
from ...presentation import outcomes
from .verdicts import Verdicts
from .words import raw_figures

# An attribute is named beside a larger one if it carries this share of what that one does.
WORTH_NAMING = 1 / 3
# Parts of less than this share of the gaps count as almost none.
NEGLIGIBLE = 0.1
COMBINATIONS = "combinations of attributes"


def shown_parts(row: Row, verdicts: Verdicts) -> dict[str, float]:
    """A gap's parts, largest first. Logarithms are scaled, so that the parts add up as the percentages shown.

    Where the outcome follows a ratio, the parts of its two amounts largely cancel, and each alone would mislead. So
    they are shown as one, with what no one attribute carries.
    """
    stored, in_ratios, parts = verdicts.parts_of(row), verdicts.in_ratios, defaultdict[str, float](float)
    combined = verdicts.ratios_in_brief if in_ratios else COMBINATIONS
    total = sum(stored.values())
    scale = (row["raw_gap"] - row["gap"]) / total if verdicts.outcome.in_logarithms and abs(total) > 1e-9 else 1
    for name, part in stored.items():
        parts[combined if name is None or name in in_ratios else name] += part * scale
    return dict(sorted(parts.items(), key=lambda entry: (-abs(entry[1]), entry[0])))


def named_parts(parts: dict[str, float]) -> list[tuple[str, float]]:
    """What no one attribute carries is partly noise, so it is named only where it is the largest."""
    return [(name, part) for place, (name, part) in enumerate(parts.items()) if name != COMBINATIONS or place == 0]


def main_attributes(row: Row, verdicts: Verdicts, way: float) -> str:
    """The one or two that do most to move the raw gap this way. Empty for an audit that has no parts."""
    parts = named_parts({name: part for name, part in shown_parts(row, verdicts).items() if part * way > 0})
    names = [name for name, part in parts[:2] if part / parts[0][1] >= WORTH_NAMING]
    return (", and " if " such as " in "".join(names[:1]) else " and ").join(names)


def why(row: Row, verdicts: Verdicts, with_figures: bool = True) -> str:
    """Of a tested gap."""
    raw_gap, explained = row["raw_gap"], row["raw_gap"] - row["gap"]
    raw = verdicts.size(raw_gap) + f" ({raw_figures(row, verdicts)})" * with_figures
    names = main_attributes(row, verdicts, explained)
    if abs(explained) <= NEGLIGIBLE * max(abs(raw_gap), abs(row["gap"])):
        return f"The raw gap is {raw}, so the attributes account for almost none of it."
    above_all = f", above all {names}" if names else ""
    if explained * raw_gap < 0:
        return f"The raw gap is only {raw}. The rest is hidden by differences in attributes{above_all}."
    if abs(explained) >= abs(raw_gap):
        way = "" if abs(row["gap"]) < abs(raw_gap) / 2 else ", which runs the other way,"
        return f"All of the raw gap of {raw}{way} goes with differences in attributes{above_all}."
    # A percentage here would read as a share of the raw gap.
    size = (
        outcomes.movement(explained, verdicts.outcome)
        if verdicts.outcome.has_relative_gaps
        else verdicts.size(explained)
    )
    return f"The raw gap is {raw}. Differences in attributes account for {size} of it{above_all}."
