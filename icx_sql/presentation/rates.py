"""Each group's raw rate of positive outcomes, and the ratios that regulators ask for."""

from collections import Counter

from ..engines import Row
from ..spec import Outcome, Spec
from . import outcomes
from .formatting import percent

RATIO_WORDS = {
    "impact_ratio": (
        "Impact ratio",
        "The group's rate of positive outcomes over the highest among the known groups that hold at least 2% of rows.",
    ),
    "adverse_ratio": ("Adverse ratio", "The group's rate of negative outcomes over the reference group's."),
    "unexpected_refusals": (
        "Unexpected refusals",
        "The difference from the reference group in the share who are flagged with a negative outcome.",
    ),
}


def ratio(value: float | None) -> str:
    """A ratio just under four fifths must not read as four fifths."""
    if value is None:
        return "n/a"
    return "<0.80" if value < 0.8 and f"{value:.2f}" == "0.80" else f"{value:.2f}"


def counted(spec: Spec) -> str:
    """What the counts beside the rates are of."""
    return "rows" if spec.person else "people"


def weighting(spec: Spec) -> list[str]:
    """Why a weighted figure does not follow from the counts beside it."""
    if not spec.sample_weight:
        return []
    figures = "Means, medians and shares" if spec.outcome.is_amount else "Shares and ratios"
    return [f"{figures} are weighted by {spec.sample_weight}; counts are not."]


def rate_table(groups: list[Row], spec: Spec) -> list[list[str]]:
    """`groups` are those of a `Headline`. An audit stored in format 1 has no ratios."""
    rows = [["group", counted(spec), outcomes.positive(spec.outcome), "impact ratio", "adverse ratio"]]
    for row in sorted(groups, key=lambda row: (row["attribute"], row["positive_rate"] or 0)):
        name = f"{row['attribute']} = {row['value']}{' (reference)' if row['privileged'] else ''}"
        people = f"{row['individuals']:,}{' (small)' if row['small'] else ''}"
        rows.append(
            [name, people, percent(row["positive_rate"]), ratio(row.get("impact_ratio")), _adverse(row["parity"])]
        )
    return rows if "impact_ratio" in groups[0] else [row[:3] for row in rows]


def _adverse(parity: Row | None) -> str:
    if parity is None:
        return ""
    if parity.get("adverse_ratio") is None:
        return "n/a"
    return "{:.2f} ({:.2f} to {:.2f})".format(*(parity[f"adverse_ratio{end}"] for end in ("", "_low", "_high")))


def rate_note(groups: list[Row], outcome: Outcome) -> str:
    note = "These rates are raw: they allow for no attribute."
    if "impact_ratio" in groups[0]:
        note += (
            " The impact ratio is a group's share over the highest among known groups with at least 2% of the rows. "
            f"The adverse ratio is its share with {outcomes.negative(outcome)} over the reference group's, "
            "with a 95% interval."
        )
    return note


def cuts(groups: list[Row]) -> list[str]:
    """Where a protected column has more groups than are listed."""
    sizes = {row["attribute"]: row["group_count"] for row in groups}
    listed = Counter(row["attribute"] for row in groups)
    return [
        f"These are the {listed[attribute]} largest of the {size:,} groups of {attribute}."
        for attribute, size in sizes.items()
        if listed[attribute] < size
    ]
