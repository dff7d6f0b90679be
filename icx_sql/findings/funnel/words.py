"""What became of every row of the source, in words."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...engines import Reader, Row
from ...presentation.definition import condition
from ...presentation.formatting import listing, percent
from ...presentation.layout import Block, Table
from ...spec import Spec
from ...storage.record import Record
from .queries import Funnel, GroupExclusions, load_funnel

MOST_GROUPS = 8
EXCLUSION_LIMITS = "Leaving out more of one group's rows can hide a gap, or make one."


class Step(NamedTuple):
    text: str
    removed: int
    remaining: int


def summary(reader: Reader, record: Record) -> Iterator[Block]:
    if record.spec.where or record.facts["excluded_rows"]:
        funnel = load_funnel(reader, record)
        yield Table(_step_table(funnel, record.spec), 70)
        yield _exclusions(funnel)


def steps(funnel: Funnel, spec: Spec) -> list[Step]:
    """From the source to the audit: what remains after the last step was audited."""
    return [Step(_step_text(row, spec), row["removed"] or 0, row["remaining"]) for row in funnel.steps]


def _step_text(row: Row, spec: Spec) -> str:
    if row["stage"] == "where":
        return f"Kept only if {condition(row['column_name'], spec.where[row['column_name']])}"
    return "In the source" if row["stage"] == "source" else f"Left out: {row['description']}"


def _step_table(funnel: Funnel, spec: Spec) -> list[list[str]]:
    listed = steps(funnel, spec)
    rows = [
        [step.text, f"{step.removed:,}" if place else "", f"{step.remaining:,}"] for place, step in enumerate(listed)
    ]
    return [["rows", "removed", "remaining"], *rows, ["Audited", "", f"{listed[-1].remaining:,}"]]


def _exclusions(funnel: Funnel) -> list[str]:
    """One sentence for each protected column, and why they matter. Nothing if no row was left out."""
    sentences = [
        f"Left out by {attribute}, the largest share first: {listing(list(map(_share, groups)), MOST_GROUPS)}."
        for attribute, groups in groupby(funnel.groups, lambda group: group.attribute)
    ]
    return [*sentences, EXCLUSION_LIMITS] if sentences else []


def _share(group: GroupExclusions) -> str:
    return f"{group.value} {group.excluded:,} of {group.rows:,} ({percent(group.share)})"
