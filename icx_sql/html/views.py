"""What the templates show of an audit and of one case."""

from typing import Any

from .. import wording
from ..case import Case, Comparator
from ..engines import Reader, Row
from ..record import Record
from ..spec import Spec


def overview(reader: Reader, record: Record, spec: Spec) -> dict[str, Any]:
    """`spec` is the audit's own, or a copy with another delta or penalty."""
    tables = record.tables(reader)
    metrics = reader.rows(record.query(reader, "3_results/metrics", spec=spec))[0]
    bars = {row["tenth"]: row for row in reader.rows(record.query(reader, "4_reading/histogram", spec=spec))}
    return {
        "metrics": metrics,
        "explained": [metric._asdict() for metric in wording.five_metrics(metrics)],
        "caveats": wording.caveats(metrics),
        "histogram": [bars.get(tenth, {"tenth": tenth, "people": 0, "flagged": 0}) for tenth in range(11)],
        "attributes": [
            {"name": a.name, "weight": a.weight, "comparison": wording.comparison(a.attribute, a.kind)}
            for a in record.model.attributes
        ],
        "rules": wording.rules(spec),
        "exclusions": reader.rows(
            f"SELECT reason, count(*) AS people FROM {tables['excluded']} GROUP BY reason ORDER BY 2 DESC, 1"
        ),
        "notices": reader.rows(f"SELECT * FROM {tables['notices']} ORDER BY severity DESC, message"),
    }


def case_view(record: Record, case: Case) -> dict[str, Any]:
    return {
        "scores": case.scores,
        "verdict": wording.verdict(case, record.spec.outcome.column),
        "arithmetic": wording.arithmetic(case.scores, record.spec.ties),
        "comparison": side_by_side(record, case, case.neighbours),
    }


def side_by_side(record: Record, case: Case, others: list[Comparator]) -> Row:
    spec = record.spec
    compared = list(others[0].components if others else spec.attributes or {})
    context = [c.name for c in record.model.columns if c.name not in (*compared, spec.id, spec.outcome.column)]
    return {
        "id": case.scores["id"],
        "outcome": case.scores["outcome"],
        "own": case.values,
        "others": others,
        "outcome_column": spec.outcome.column,
        "attributes": [name for name in spec.attributes or {} if name in compared],
        "context": sorted(context, key=lambda name: name not in spec.protected),
        "protected": list(spec.protected),
    }
