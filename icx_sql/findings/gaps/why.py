"""What the attributes account for of a raw gap."""

from collections import defaultdict
from collections.abc import Collection

from ...engines import Row
from ...presentation import outcomes
from .verdicts import SIGNIFICANT, Verdicts
from .words import raw_figures

# An attribute is named beside a larger one if it carries this share of what that one does.
WORTH_NAMING = 1 / 3
# Parts of less than this share of the gaps count as almost none.
NEGLIGIBLE = 0.1
COMBINATIONS = "combinations of attributes"


def grouped_parts(row: Row, verdicts: Verdicts) -> dict[str, float]:
    """A gap's parts, largest first.

    Where the outcome follows a ratio, the parts of its two amounts largely cancel, and each alone would mislead. So
    they count as one, with what no one attribute carries.
    """
    in_ratios, parts = verdicts.in_ratios, defaultdict[str, float](float)
    combined = verdicts.ratios_in_brief if in_ratios else COMBINATIONS
    for name, part in verdicts.parts_of(row).items():
        parts[combined if name is None or name in in_ratios else name] += part
    return dict(sorted(parts.items(), key=lambda entry: (-abs(entry[1]), entry[0])))


def shown_parts(row: Row, verdicts: Verdicts) -> dict[str, float]:
    """The same, with logarithms scaled so that the parts add up as the percentages that a reader sees."""
    parts = grouped_parts(row, verdicts)
    total = sum(parts.values())
    scale = (row["raw_gap"] - row["gap"]) / total if verdicts.outcome.in_logarithms and abs(total) > 1e-9 else 1
    return {name: part * scale for name, part in parts.items()}


def of_other_groups(row: Row, verdicts: Verdicts) -> float:
    """The parts of the other protected columns, together."""
    return sum(part for name, part in shown_parts(row, verdicts).items() if name in verdicts.references)


def named_parts(parts: dict[str, float]) -> list[tuple[str, float]]:
    """What no one attribute carries is partly noise, so it is named only where it is the largest."""
    return [(name, part) for place, (name, part) in enumerate(parts.items()) if name != COMBINATIONS or place == 0]


def main_attributes(row: Row, verdicts: Verdicts, way: float, without: Collection[str] = ()) -> str:
    """The one or two that do most to move the raw gap this way. Empty for an audit that has no parts."""
    every = grouped_parts(row, verdicts).items()
    parts = named_parts({name: part for name, part in every if part * way > 0 and name not in without})
    names = [name for name, part in parts[:2] if part / parts[0][1] >= WORTH_NAMING]
    # Without the comma, the second name would read as one of the ratios.
    return (", and " if names[:1] == [verdicts.ratios_in_brief] else " and ").join(names)


def why(row: Row, verdicts: Verdicts, with_figures: bool = True) -> str:
    """Of a tested gap."""
    outcome, raw_gap, explained = verdicts.outcome, row["raw_gap"], row["raw_gap"] - row["gap"]
    opening = f"The raw gap{' there' if 'by_column' in row else ''} is {verdicts.size(raw_gap)}"
    if with_figures and row["verdict"] in SIGNIFICANT and raw_gap * row["gap"] < 0:
        opening += " the other way"
    if with_figures:
        opening += f" ({raw_figures(row, verdicts)})"
    if abs(explained) <= NEGLIGIBLE * max(abs(raw_gap), abs(row["gap"])):
        return f"{opening}. On balance, the attributes explain almost none of it."
    names = main_attributes(row, verdicts, explained)
    differences = f"Differences in attributes (chiefly {names})" if names else "Differences in attributes"
    # A percentage here would read as a share of the raw gap.
    size = outcomes.movement(explained, outcome) if outcome.has_relative_gaps else verdicts.size(explained)
    if explained * raw_gap < 0:
        return f"{opening}. {differences} hide another {size}."
    if abs(explained) >= abs(raw_gap):
        return (
            f"{opening}. {differences} {'more than explain' if row['verdict'] in SIGNIFICANT else 'explain all of'} it."
        )
    return f"{opening}. {differences} explain {size} of it."
