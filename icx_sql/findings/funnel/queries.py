"""How many rows each protected group lost."""

from dataclasses import dataclass
from itertools import groupby

from ...compiler.fields import shown_group
from ...engines import Reader
from ...storage.record import Record


@dataclass(frozen=True)
class GroupExclusions:
    """Of one protected group's `rows` that met `[where]`, how many were left out: by reason, in all and as a share."""

    attribute: str
    value: str
    rows: int
    reasons: dict[str, int]
    excluded: int
    share: float
    # The value as a reader sees it.
    label: str = ""


def exclusions_by_group(reader: Reader, record: Record) -> list[GroupExclusions]:
    """Every group of each protected column, the largest share first. Empty if no one was left out."""
    if not (record.spec.protected and record.facts["excluded_rows"]):
        return []
    listed, groups = record.rows(reader, "exclusions", "attribute, value, reason"), []
    for (attribute, value, rows), own in groupby(listed, lambda row: (row["attribute"], row["value"], row["rows"])):
        reasons = {row["reason"]: row["excluded"] for row in own if row["excluded"]}
        excluded = sum(reasons.values())
        label = shown_group(record.model.protected, attribute, value)
        groups.append(GroupExclusions(attribute, value, rows, reasons, excluded, excluded / rows, label))
    return sorted(groups, key=lambda group: (group.attribute, -group.share, group.value))
