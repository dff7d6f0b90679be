"""What the templates show of an audit and of one case."""

from collections.abc import Sequence
from typing import Any

from .. import repairs, wording
from ..case import Case, Comparator, nearest_opposite, situation_tests
from ..engines import Reader, Row
from ..reasons import reasons, weakest
from ..record import Record
from ..spec import Spec

# Of each protected column; the tables have them all.
MOST_GROUPS = 40


def overview(reader: Reader, record: Record, spec: Spec) -> dict[str, Any]:
    """`spec` is the audit's own, or a copy with another delta or penalty."""
    tables = record.tables(reader)
    metrics = reader.rows(record.query(reader, "3_results/metrics", spec=spec))[0]
    bars = {row["tenth"]: row for row in reader.rows(record.query(reader, "4_reading/histogram", spec=spec))}
    return {
        "metrics": metrics,
        "explained": [metric._asdict() for metric in wording.five_metrics(metrics)],
        "caveats": wording.caveats(metrics),
        "histogram": [bars.get(tenth, {"tenth": tenth, "individuals": 0, "flagged": 0}) for tenth in range(11)],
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


def groups(reader: Reader, record: Record) -> dict[str, Any]:
    tables = record.tables(reader)

    def largest(relation: str) -> dict[str, list[Row]]:
        ranked = "SELECT *, row_number() OVER (PARTITION BY attribute ORDER BY individuals DESC, value) AS place"
        by_attribute: dict[str, list[Row]] = {name: [] for name in record.spec.protected}
        query = f"SELECT * FROM ({ranked} FROM {tables[relation]}) AS ranked WHERE place <= {MOST_GROUPS}"
        for row in reader.rows(f"{query} ORDER BY attribute, place"):
            by_attribute.setdefault(row["attribute"], []).append(row)
        return by_attribute

    measures = list(wording.PARITY_MEASURES.items())[: None if record.spec.truth else 2]
    return {
        "groups": largest("groups"),
        "parity": largest("parity"),
        "most_groups": MOST_GROUPS,
        "measures": [{"key": key, "title": title, "meaning": meaning} for key, (title, meaning) in measures],
        "situation": reader.rows(f"SELECT * FROM {tables['situation_summary']} ORDER BY attribute"),
    }


def sweep(reader: Reader, record: Record) -> Row:
    """Up to a dozen values of k, spread from 1 to the audit's."""
    k = record.spec.k
    shown = sorted({1 + round(step * (k - 1) / 11) for step in range(12)})
    table = record.tables(reader)["sweep"]
    rows = reader.rows(f"SELECT * FROM {table} WHERE k IN ({', '.join(map(str, shown))}) ORDER BY k, delta")
    return {"k": k, "delta": record.spec.delta, "rows": rows}


def repair(reader: Reader, record: Record) -> Row:
    found = repairs.load_repair(reader, record)
    return {
        "repair": found,
        "verdict": repairs.repair_verdict(found),
        "figures": repairs.repair_figures(found),
        "suggestions": [repairs.suggestion_text(row) for row in found["suggestions"]],
        "models": {repairs.audit_name(found["name"], model): title for model, title in repairs.MODELS.items()},
    }


def case_view(reader: Reader, record: Record, case: Case, accepted: Sequence[str] = ()) -> dict[str, Any]:
    ranked, opposite = reasons(record, case), nearest_opposite(reader, record, case)
    return {
        "reasons": ranked,
        "weakest": [reason.attribute for reason in weakest(ranked, accepted)],
        "accepted": list(accepted),
        "opposite": side_by_side(record, case, opposite) if opposite else None,
        "situation_tests": [
            {
                **test.result,
                "sentence": wording.situation(test.result),
                "own_group": side_by_side(record, case, test.own_group),
                "privileged": side_by_side(record, case, test.privileged),
            }
            for test in situation_tests(reader, record, case)
        ],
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
