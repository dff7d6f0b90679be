"""The way from the rows of the source to those that were audited."""

from dataclasses import dataclass
from itertools import groupby

from ...engines import Reader, Row
from ...storage.record import Record


@dataclass(frozen=True)
class GroupExclusions:
    """Of one protected group's `rows` that met `[where]`, how many were left out for each reason."""

    attribute: str
    value: str
    rows: int
    reasons: dict[str, int]

    @property
    def excluded(self) -> int:
        return sum(self.reasons.values())

    @property
    def share(self) -> float:
        return self.excluded / self.rows


@dataclass(frozen=True)
class Funnel:
    # The rows of `N_funnel`, in order.
    steps: list[Row]
    # If anyone was left out: every group of each protected column, those that lost the largest share first.
    groups: list[GroupExclusions]


def load_funnel(reader: Reader, record: Record) -> Funnel:
    steps = record.rows(reader, "funnel", "position")
    return Funnel(steps, _by_group(reader, record) if record.spec.protected and record.facts["excluded_rows"] else [])


def _by_group(reader: Reader, record: Record) -> list[GroupExclusions]:
    listed = record.rows(reader, "exclusions", "attribute, value, reason")
    groups = []
    for (attribute, value), of_group in groupby(listed, lambda row: (row["attribute"], row["value"])):
        rows = list(of_group)
        reasons = {row["reason"]: row["excluded"] for row in rows if row["excluded"]}
        groups.append(GroupExclusions(attribute, value, rows[0]["rows"], reasons))
    return sorted(groups, key=lambda group: (group.attribute, -group.share, group.value))
