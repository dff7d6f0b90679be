"""The audits that share a definition, and what their gaps do and do not show over time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from icx_sql import Outcome
from icx_sql.findings.gaps.verdicts import SIGNIFICANT, UNTESTED, Verdicts, advantage, load_verdicts, standing
from icx_sql.findings.gaps.words import ABSENCES, group_name, reference_group
from icx_sql.findings.repairs.queries import repair_name
from icx_sql.presentation import outcomes
from icx_sql.storage.record import Record
from icx_sql.storage.series import definition

from ..responses import Page
from ..visit import Visit

# The columns that say whose gap a row is.
_GROUP = ("attribute", "value")
_BREAKDOWN = (*_GROUP, "by_column", "by_value")
_METRICS = ("consistency", "chance_consistency", "licc")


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


def history(visit: Visit) -> Page:
    reader, outcome = visit.reader, visit.record.spec.outcome
    alike = [record for record in visit.audits if _definition(record) == _definition(visit.record)]
    records = [visit.current(record) for record in sorted(alike, key=lambda r: (str(r.facts["created_at"]), r.name))]
    verdicts = [load_verdicts(reader, record) for record in records]
    audits = [
        {
            **{key: record.facts[key] for key in ("name", "source", "created_at", "audited_rows")},
            **{key: value for key, value in record.metrics(reader).items() if key in _METRICS},
            "remarks": list(_remarks(record, records[:place], verdicts[place].by_old_method)),
        }
        for place, record in enumerate(records)
    ]
    breakdowns = [
        breakdown
        for breakdown in _series(records, verdicts, _BREAKDOWN)
        if any(point["row"] and point["row"]["verdict"] in SIGNIFICANT for point in breakdown["gaps"])
    ]
    data = {
        "audits": audits,
        "groups": _series(records, verdicts, _GROUP),
        "breakdowns": breakdowns,
        "by": visit.record.spec.by,
        "measure": outcomes.measure(outcome),
        "absences": list(dict.fromkeys(ABSENCES[own.absence] for own in verdicts if own.absence)),
    }
    return Page("history.html", data, extras={"outcome": records[0].spec.outcome})


def _series(records: Sequence[Record], verdicts: list[Verdicts], keys: tuple[str, ...]) -> list[dict[str, Any]]:
    """Follow each gap of a group, or of a breakdown, through the audits. The worst in the latest comes first."""
    outcome, followed = records[0].spec.outcome, []
    gaps = (own.gaps if keys == _GROUP else own.gaps_by for own in verdicts)
    indexed = [{tuple(row[key] for key in keys): row for row in rows} for rows in gaps]
    for group in dict.fromkeys(group for rows in reversed(indexed) for group in rows):
        whose = dict(zip(keys, group, strict=True))
        points = []
        for record, own, rows in zip(records, verdicts, indexed, strict=True):
            reference, method = own.references[whose["attribute"]], (own.by_old_method, own.outcome.in_logarithms)
            points.append(Point(record.name, record.facts["fingerprint"], reference, rows.get(group), *method))
        shown = [
            {"audit": p.audit, "reference": reference_group(p.reference), "row": p.gap, "is_tested": p.is_tested}
            for p in points
        ]
        followed.append({**whose, "title": group_name(whose), "changes": change(points, outcome), "gaps": shown})
    return followed


def _remarks(record: Record, earlier: Sequence[Record], by_old_method: bool) -> Iterator[str]:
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
