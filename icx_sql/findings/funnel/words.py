"""What became of every row of the source, in words."""

from collections.abc import Iterator
from itertools import groupby

from ...engines import Reader, Row
from ...grammar import plural
from ...presentation.definition import condition
from ...presentation.formatting import listing, percent
from ...presentation.layout import Block, Table
from ...storage.record import Record
from .queries import exclusions_by_group

MOST_GROUPS = 8
EXCLUSION_LIMITS = "Leaving out more of one group's rows can hide a gap, or make one."


def in_a_sentence(reader: Reader, record: Record) -> str:
    """Such as: 613 of the 640 rows were audited: 27 were filtered out."""
    source, *later = record.rows(reader, "funnel", "position")
    removals = [step for step in later if step["removed"]]
    if not removals:
        return f"All {plural(source['remaining'], 'row was', 'rows were')} audited."
    fates = []
    if unmet := sum(step["removed"] for step in removals if step["stage"] == "where"):
        fates.append(f"{plural(unmet, 'was', 'were')} filtered out")
    if excluded := {step["description"]: step["removed"] for step in removals if step["stage"] == "excluded"}:
        fates.append(f"{plural(sum(excluded.values()), 'was', 'were')} left out ({listing(list(excluded), 2)})")
    audited = removals[-1]["remaining"]
    verb = "was" if audited == 1 else "were"
    return f"{audited:,} of the {source['remaining']:,} rows {verb} audited: {', and '.join(fates)}."


def details(reader: Reader, record: Record) -> Iterator[Block]:
    if not (record.spec.where or record.facts["excluded_rows"]):
        return
    listed = steps(reader, record)
    rows = [[s["text"], f"{s['removed']:,}" if place else "", f"{s['remaining']:,}"] for place, s in enumerate(listed)]
    yield Table([["rows", "removed", "remaining"], *rows, ["Audited", "", f"{listed[-1]['remaining']:,}"]], 70)
    sentences = []
    for attribute, groups in groupby(exclusions_by_group(reader, record), lambda group: group.attribute):
        shares = [f"{group.label} {group.excluded:,} of {group.rows:,} ({percent(group.share)})" for group in groups]
        sentences.append(f"Left out by {attribute}, the largest share first: {listing(shares, MOST_GROUPS)}.")
    yield [*sentences, EXCLUSION_LIMITS] if sentences else []


def steps(reader: Reader, record: Record) -> list[Row]:
    """The rows of `N_funnel` in words. What remains after the last step was audited."""
    listed = []
    for row in record.rows(reader, "funnel", "position"):
        reason = row["description"] if row["stage"] == "excluded" else None
        text = f"Left out: {reason}" if reason else "In the source"
        if row["stage"] == "where":
            text = f"Kept only if {condition(row['column_name'], record.spec.where[row['column_name']])}"
        listed.append({"text": text, "removed": row["removed"] or 0, "remaining": row["remaining"], "reason": reason})
    return listed
