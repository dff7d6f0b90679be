"""The audits that share a definition, and what their gaps do and do not show over time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from icx_sql import Outcome
from icx_sql.findings.gaps.verdicts import UNTESTED, advantage, standing
from icx_sql.findings.repairs.queries import repair_name
from icx_sql.presentation import outcomes
from icx_sql.storage.record import Record
from icx_sql.storage.series import definition

from .served import Served


@dataclass
class Point:
    """One group's gap in one audit."""

    audit: str
    fingerprint: str
    reference: list[str]
    # Its row of `N_gaps`, if it has one.
    gap: dict[str, Any] | None
    by_old_method: bool = False
    in_logarithms: bool = False

    @property
    def is_tested(self) -> bool:
        return self.gap is not None and self.gap["verdict"] not in UNTESTED


def series_of(served: Served, audits: Iterable[Served]) -> list[Served]:
    """In the order in which they were run."""
    wanted = _definition(served.record)
    alike = [other for other in audits if other.path == served.path and _definition(other.record) == wanted]
    return sorted(alike, key=lambda other: (str(other.record.facts["created_at"]), other.record.name))


def remarks(record: Record, earlier: Sequence[Record], by_old_method: bool) -> Iterator[str]:
    """What makes an audit less than a plain repeat of those before it."""
    if by_old_method:
        yield "Its verdict came from the old method. Run it again."
    if same := [other for other in earlier if other.facts["fingerprint"] == record.facts["fingerprint"]]:
        yield f"The same rows as {same[0].name}."
    if earlier and _ranges(record) != _ranges(earlier[-1]):
        yield f"Other ranges than {earlier[-1].name}, so similarity is on another scale."
    if earlier and record.spec.outcome.in_logarithms != earlier[-1].spec.outcome.in_logarithms:
        yield f"Gaps of another kind than {earlier[-1].name}: only one of the two counts amounts of 0 or less."
    if earlier and record.spec.where != earlier[-1].spec.where:
        yield f"Other conditions on the rows than {earlier[-1].name}."


def change(points: list[Point], outcome: Outcome) -> list[str]:
    """The latest gap against the one before, and against the first. Only intervals that part show a change."""
    tested = [point for point in points if point.is_tested]
    if len(tested) < 2:
        return ["The gap was tested in fewer than two audits, so there is nothing to compare."]
    *before, latest = tested
    sentences = [_compared(point, latest, outcome) for point in before[-1:] + before[:-1][:1]]
    if latest.gap and standing(latest.gap) != latest.gap["verdict"]:
        sentences.insert(0, f"In {latest.audit}, the reference group ({latest.gap['worse_off']}) fares worse.")
    return sentences


def _compared(first: Point, second: Point, outcome: Outcome) -> str:
    assert first.gap and second.gap
    span = f"From {first.audit} to {second.audit}"
    if first.reference != second.reference:
        return f"{span} the reference group changed, so the gaps cannot be compared."
    if first.by_old_method != second.by_old_method:
        return f"{span} the method changed, so the gaps cannot be compared."
    if first.in_logarithms != second.in_logarithms:
        return f"{span} the gaps cannot be compared, because only one of the two audits has amounts of 0 or less."
    if first.fingerprint == second.fingerprint:
        return f"{span} the rows are the same, so this says nothing about time."
    if first.gap["gap_low"] <= second.gap["gap_high"] and second.gap["gap_low"] <= first.gap["gap_high"]:
        return f"{span} the intervals overlap. They do not establish a change, and do not rule one out."
    moved = second.gap["gap"] - first.gap["gap"]
    direction = "against this group" if advantage(moved, outcome) < 0 else "in this group's favour"
    return f"{span} the gap moved {outcomes.movement(moved, outcome)} {direction}, and the intervals do not overlap."


def _definition(record: Record) -> Any:
    """The models of a FixOut run share a spec, but are not one thing over time."""
    return record.name if repair_name(record) else definition(record.spec)


def _ranges(record: Record) -> dict[str, Any]:
    return {name: attribute.range for name, attribute in (record.spec.attributes or {}).items()}
