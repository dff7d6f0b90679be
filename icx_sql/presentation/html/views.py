"""What the templates show of an audit and of one case."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ...engines import Reader, Row
from ...spec import Spec
from ...storage.case import Case, Comparator, id_literal, nearest_opposite, protected_groups, situation_tests
from ...storage.funnel import load_funnel
from ...storage.reasons import reasons, weakest
from ...storage.record import Record
from ...storage.repairs import audit_name, repair_name
from ...storage.verdicts import load_verdicts
from .. import cases, definition, findings, funnel, rates, repairs
from ..formatting import percent
from . import gaps, pairs
from .groups import MOST_GROUPS


def overview(reader: Reader, record: Record, spec: Spec) -> dict[str, Any]:
    """`spec` is the audit's own, or a copy with another delta or penalty."""
    tables = record.tables(reader)
    metrics = stored = record.metrics(reader)
    if spec != record.spec:
        metrics = stored | reader.rows(record.query(reader, "method/metrics", spec=spec))[0]
    if spec.delta != record.spec.delta:
        # The stored count is of the audit's own flags.
        metrics["supported"] = None
    rows = row_funnel(reader, record)
    bars = {row["tenth"]: row for row in reader.rows(record.query(reader, "queries/histogram", spec=spec))}
    return {
        "verdicts": gaps.verdict(load_verdicts(reader, record)),
        "model": _fixout_model(record),
        "metrics": metrics,
        "leads": findings.leads(metrics),
        "explained": [metric._asdict() for metric in findings.five_metrics(metrics, spec.outcome, rates.counted(spec))],
        "caveats": findings.caveats(metrics, spec.outcome),
        "histogram": [bars.get(tenth, {"tenth": tenth, "individuals": 0, "flagged": 0}) for tenth in range(11)],
        "attributes": [
            {"name": a.name, "weight": a.weight, "comparison": definition.comparison(a.attribute, a.kind)}
            for a in record.model.attributes
        ],
        "rules": definition.rules(spec),
        "funnel": rows,
        "exclusions": [{"reason": s["reason"], "people": s["removed"]} for s in rows["steps"] if s["reason"]],
        "notices": reader.rows(f"SELECT * FROM {tables['notices']} ORDER BY severity DESC, message"),
    }


def _fixout_model(record: Record) -> str | None:
    """What FixOut's page calls the model whose predictions this audit is of, if it is of any."""
    run = repair_name(record)
    titles = {audit_name(run, model): title for model, title in repairs.MODEL_TITLES.items()} if run else {}
    return titles.get(record.name)


def row_funnel(reader: Reader, record: Record) -> Row:
    found = load_funnel(reader, record)
    groups: dict[str, list[Row]] = {}
    for group in found.groups:
        groups.setdefault(group.attribute, []).append(
            asdict(group) | {"excluded": group.excluded, "share": group.share}
        )
    return {
        "steps": [
            step._asdict() | {"reason": row["description"] if row["stage"] == "excluded" else None}
            for step, row in zip(funnel.steps(found, record.spec), found.steps, strict=True)
        ],
        "has_conditions": bool(record.spec.where),
        "groups": groups,
        "most_groups": MOST_GROUPS,
        "limits": funnel.EXCLUSION_LIMITS,
    }


def sweep(reader: Reader, record: Record) -> Row:
    """Up to a dozen values of k, spread from 1 to the audit's."""
    k = record.spec.k
    shown = sorted({1 + round(step * (k - 1) / 11) for step in range(12)})
    table = record.tables(reader)["sweep"]
    rows = reader.rows(f"SELECT * FROM {table} WHERE k IN ({', '.join(map(str, shown))}) ORDER BY k, delta")
    chance = findings.chance(record.metrics(reader))
    return {"k": k, "delta": record.spec.delta, "rows": rows, "chance": chance, "range": _sweep_range(rows, record)}


def _sweep_range(rows: list[Row], record: Record) -> str | None:
    """How far the share flagged moves with k alone, and with delta alone."""
    spec, scored = record.spec, [row for row in rows if row["pcs"] is not None]
    if not scored:
        return None
    nearest = min((row["delta"] for row in scored), key=lambda delta: abs(delta - spec.delta))
    by_k = [row for row in scored if row["delta"] == nearest]
    by_delta = [row for row in scored if row["k"] == spec.k and abs(row["delta"] - nearest) < 0.201]

    def span(rows: list[Row], key: str) -> str:
        shares = sorted(1 - row["pcs"] for row in rows)
        least, most = percent(shares[0]), percent(shares[-1])
        flagged = f"stays at {least}" if least == most else f"runs between {least} and {most}"
        return f"the share flagged {flagged} as {key} goes from {rows[0][key]:g} to {rows[-1][key]:g}."

    with_k = f" At a delta of {nearest:g}, {span(by_k, 'k')}" if len(by_k) > 1 else ""
    return f"With the audit's k of {spec.k}, {span(by_delta, 'delta')}{with_k}"


def repair(reader: Reader, record: Record) -> Row:
    found = repairs.repair_with_warnings(reader, record)
    return {
        "repair": found,
        "outcome": record.spec.outcome,
        "verdict": repairs.repair_verdict(found),
        "figures": repairs.repair_figures(found),
        "suggestions": [repairs.suggestion_text(row) for row in found["suggestions"]],
        "models": {audit_name(found["name"], model): title for model, title in repairs.MODEL_TITLES.items()},
    }


def case_view(reader: Reader, record: Record, case: Case, accepted: Sequence[str] = ()) -> dict[str, Any]:
    ranked, opposite = reasons(record, case), nearest_opposite(reader, record, case)
    return {
        "reasons": ranked,
        "weakest": [reason.attribute for reason in weakest(ranked, accepted)],
        "accepted": list(accepted),
        "opposite": side_by_side(reader, record, case, opposite) if opposite else None,
        "situation_tests": [
            {
                **test.result,
                "sentence": cases.situation(test),
                "own_group": side_by_side(reader, record, case, test.own_group),
                "privileged": side_by_side(reader, record, case, test.privileged),
            }
            for test in situation_tests(reader, record, case)
        ],
        "pairs": pairs.of_case(reader, record, case),
        "scores": case.scores,
        "verdict": cases.opening(case, record.spec),
        "support": cases.support(case.scores, record.spec),
        "unlisted": cases.unlisted(case.scores),
        "arithmetic": cases.working(case.scores, record.spec),
        "comparison": side_by_side(reader, record, case, case.neighbours) | {"amounts": _amounts(reader, record, case)},
    }


def side_by_side(reader: Reader, record: Record, case: Case, others: list[Comparator]) -> Row:
    spec = record.spec
    measured = others[0].components if others else spec.attributes or {}
    compared = [a.name for a in record.model.attributes if a.weight > 0 and a.name in measured]
    context = [c.name for c in record.model.columns if c.name not in (*compared, spec.id, spec.outcome.column)]
    groups = protected_groups(reader, record, [case.scores["id"], *(other.id for other in others)])
    return {
        "id": case.scores["id"],
        "outcome": case.scores["outcome"],
        "own": case.values,
        "others": others,
        "outcome_column": spec.outcome.column,
        "is_amount": spec.outcome.is_amount,
        "attributes": compared,
        "context": sorted(context, key=lambda name: name not in spec.protected),
        "protected": list(spec.protected),
        "groups": {str(individual): own for individual, own in groups.items()},
    }


def _amounts(reader: Reader, record: Record, case: Case) -> Row | None:
    """The amounts that a chart of a person among their neighbours needs."""
    own, mean = case.scores.get("own_amount"), case.scores.get("neighbours_amount")
    if own is None or mean is None:
        return None
    ids = ", ".join(id_literal(reader, record, other.id) for other in case.neighbours)
    listed = reader.rows(f"SELECT own_amount FROM {record.tables(reader)['scores']} WHERE id IN ({ids}) ORDER BY 1")
    others = [row["own_amount"] for row in listed]
    return {"own": own, "mean": mean, "others": others, "low": min(own, mean, *others), "high": max(own, mean, *others)}
