"""The audits of one definition, over time."""

from collections.abc import Sequence
from typing import Any

from icx_sql import Outcome
from icx_sql.findings.gaps.verdicts import SIGNIFICANT, Verdicts, load_verdicts
from icx_sql.findings.gaps.words import ABSENCES, group_name, reference_group
from icx_sql.presentation import outcomes
from icx_sql.storage.record import Record

from .. import series
from ..responses import Page
from ..series import Point
from ..visit import Visit

# The columns that say whose gap a row is.
_GROUP = ("attribute", "value")
_BREAKDOWN = (*_GROUP, "by_column", "by_value")
_METRICS = ("consistency", "chance_consistency", "licc")


def history(visit: Visit) -> Page:
    reader, outcome = visit.reader, visit.record.spec.outcome
    records = [visit.record_of(served) for served in series.series_of(visit.served, visit.visible)]
    verdicts = [load_verdicts(reader, record) for record in records]
    audits = [
        {
            **{key: record.facts[key] for key in ("name", "source", "created_at", "audited_rows")},
            **{key: value for key, value in record.metrics(reader).items() if key in _METRICS},
            "remarks": list(series.remarks(record, records[:place], verdicts[place].by_old_method)),
        }
        for place, record in enumerate(records)
    ]
    groups = _series(records, verdicts, [own.gaps for own in verdicts], _GROUP)
    breakdowns = [
        breakdown
        for breakdown in _series(records, verdicts, [own.gaps_by for own in verdicts], _BREAKDOWN)
        if any(point["row"] and point["row"]["verdict"] in SIGNIFICANT for point in breakdown["gaps"])
    ]
    data = {
        "audits": audits,
        "groups": groups,
        "breakdowns": breakdowns,
        "by": visit.record.spec.by,
        "measure": outcomes.measure(outcome),
        "absences": list(dict.fromkeys(ABSENCES[own.absence] for own in verdicts if own.absence)),
    }
    return Page("history.html", data)


def _series(
    records: Sequence[Record], verdicts: list[Verdicts], gaps: list[list[dict[str, Any]]], keys: tuple[str, ...]
) -> list[dict[str, Any]]:
    """Follow each gap through the audits, of which `gaps` has the rows. The worst in the latest comes first."""
    outcome, followed = records[0].spec.outcome, []
    indexed = [{tuple(row[key] for key in keys): row for row in rows} for rows in gaps]
    for group in dict.fromkeys(group for rows in reversed(indexed) for group in rows):
        whose = dict(zip(keys, group, strict=True))
        points = [
            Point(
                record.name,
                record.facts["fingerprint"],
                own.references[whose["attribute"]],
                rows.get(group),
                own.by_old_method,
                own.outcome.in_logarithms,
            )
            for record, own, rows in zip(records, verdicts, indexed, strict=True)
        ]
        changes = series.change(points, outcome)
        followed.append({**whose, "title": group_name(whose), "changes": changes, "gaps": _shown(points, outcome)})
    return followed


def _shown(points: list[Point], outcome: Outcome) -> list[dict[str, Any]]:
    ends = [abs(p.gap[end]) for p in points if p.gap and p.is_tested for end in ("gap_low", "gap_high")]
    reach = 1.05 * max(ends, default=0) or 1
    rows = []
    row: dict[str, Any]
    for point in points:
        row = {"audit": point.audit, "reference": reference_group(point.reference), "row": point.gap, "words": None}
        if point.gap and point.is_tested:
            low, gap, high = (point.gap[key] for key in ("gap_low", "gap", "gap_high"))
            row["words"] = {
                "gap": outcomes.signed(gap, outcome),
                "interval": " to ".join(outcomes.signed(end, outcome, unit=False) for end in (low, high)),
                # As percentages of the plot's width, which has 0 in the middle.
                "places": [round(50 + 50 * end / reach, 2) for end in (low, gap, high)],
            }
            if point.gap.get("reference_gap") is not None:
                row["words"]["reference_gap"] = outcomes.signed(point.gap["reference_gap"], outcome)
        rows.append(row)
    return rows
