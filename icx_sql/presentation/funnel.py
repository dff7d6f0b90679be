"""What became of every row of the source, in words."""

from itertools import groupby
from typing import NamedTuple

from ..engines import Row
from ..spec import Spec
from ..storage.funnel import Funnel, GroupExclusions
from .definition import condition
from .formatting import listing, percent

MOST_GROUPS = 8
EXCLUSION_LIMITS = "Leaving out more of one group's rows can hide a gap, or make one."


class Step(NamedTuple):
    text: str
    removed: int
    remaining: int


def steps(funnel: Funnel, spec: Spec) -> list[Step]:
    """From the source to the audit: what remains after the last step was audited."""
    return [Step(_step_text(row, spec), row["removed"] or 0, row["remaining"]) for row in funnel.steps]


def _step_text(row: Row, spec: Spec) -> str:
    if row["stage"] == "where":
        return f"Kept only if {condition(row['column_name'], spec.where[row['column_name']])}"
    return "In the source" if row["stage"] == "source" else f"Left out: {row['description']}"


def step_table(funnel: Funnel, spec: Spec) -> list[list[str]]:
    listed = steps(funnel, spec)
    rows = [
        [step.text, f"{step.removed:,}" if place else "", f"{step.remaining:,}"] for place, step in enumerate(listed)
    ]
    return [["rows", "removed", "remaining"], *rows, ["Audited", "", f"{listed[-1].remaining:,}"]]


def exclusions(funnel: Funnel) -> list[str]:
    """One sentence for each protected column, and why they matter. Nothing if no row was left out."""
    sentences = [
        f"Left out by {attribute}, the largest share first: {listing(list(map(_share, groups)), MOST_GROUPS)}."
        for attribute, groups in groupby(funnel.groups, lambda group: group.attribute)
    ]
    return [*sentences, EXCLUSION_LIMITS] if sentences else []


def _share(group: GroupExclusions) -> str:
    return f"{group.value} {group.excluded:,} of {group.rows:,} ({percent(group.share)})"
